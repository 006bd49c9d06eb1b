//! One module for each page, and the list of pages that the navigation and the router read.

mod activity;
mod agents;
mod catalog;
mod changes;
mod claude_code;
mod delegation;
mod findings;
mod goals;
mod learn;
mod matrix;
mod replay;
mod rollout;
mod rules;
mod tests;
mod tidy;

use leptos::prelude::*;

use crate::components::Icon;
pub use learn::Guide;

pub struct Page {
    /// The route is `#/slug`.
    pub slug: &'static str,
    pub label: &'static str,
    /// The heading that the page is listed under in the navigation.
    pub group: &'static str,
    pub icon: Icon,
    pub view: fn() -> AnyView,
    /// A reactive count to show beside the label.
    pub count: fn() -> Option<Count>,
}

#[derive(Clone, PartialEq)]
pub struct Count {
    pub text: String,
    /// Whether the count is highlighted as needing attention.
    pub urgent: bool,
}

/// Every page, in the order of the navigation.
pub static PAGES: &[&Page] = &[
    &learn::PAGE,
    &catalog::PAGE,
    &agents::PAGE,
    &delegation::PAGE,
    &rules::PAGE,
    &activity::PAGE,
    &claude_code::PAGE,
    &goals::PAGE,
    &tidy::PAGE,
    &findings::PAGE,
    &tests::PAGE,
    &changes::PAGE,
    &matrix::PAGE,
    &replay::PAGE,
    &rollout::PAGE,
];

/// The page that is shown when the URL names no known page.
pub static HOME: &Page = &rules::PAGE;

/// Creates the state that belongs to one page but must survive navigating away from it.
pub fn provide_state() {
    learn::provide_state();
    rules::provide_state();
    catalog::provide_state();
    tests::provide_state();
}
