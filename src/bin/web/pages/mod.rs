//! One module a page, and the table that the navigation and the router both read.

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
    /// The heading that it is under in the navigation.
    pub group: &'static str,
    pub icon: Icon,
    pub view: fn() -> AnyView,
    /// A reactive count to show beside the label.
    pub count: fn() -> Option<Count>,
}

#[derive(Clone, PartialEq)]
pub struct Count {
    pub text: String,
    /// Whether it calls for a look.
    pub urgent: bool,
}

/// In the order of the navigation.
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

/// Where an address with no page leads.
pub static HOME: &Page = &rules::PAGE;

/// Makes the state that outlives a visit to its page.
pub fn provide_state() {
    learn::provide_state();
    rules::provide_state();
    catalog::provide_state();
    tests::provide_state();
}
