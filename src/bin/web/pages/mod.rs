//! One module for each page, and the groups of pages that the navigation and the router read.

mod activity;
mod agents;
mod catalog;
mod changes;
mod compare;
mod delegation;
mod enforce;
mod findings;
mod goals;
mod guided;
mod learn;
mod matrix;
mod replay;
mod rollout;
mod rules;
mod settings;
mod tests;
mod tidy;

use leptos::prelude::*;

use crate::components::Icon;
use crate::store::store;
pub use learn::Guide;

pub struct Page {
    /// The route is `#/slug`.
    pub slug: &'static str,
    pub label: &'static str,
    /// Whether the page is of use for the open workspace. If not, its tab is left out.
    pub is_relevant: fn() -> bool,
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

/// One entry of the navigation. If it has several pages, they are its tabs.
pub struct Section {
    pub label: &'static str,
    pub icon: Icon,
    pub pages: &'static [&'static Page],
}

impl Section {
    pub fn has(&self, slug: &str) -> bool {
        self.pages.iter().any(|page| page.slug == slug)
    }
}

/// The entries under one heading of the navigation.
pub struct Group {
    pub heading: &'static str,
    /// Whether the workspace has anything for this group. If not, the group is one link, which is
    /// labelled `add`.
    pub is_relevant: fn() -> bool,
    pub add: &'static str,
    pub sections: &'static [Section],
}

pub static GROUPS: [Group; 4] = [
    Group {
        heading: "",
        is_relevant: || true,
        add: "",
        sections: &[Section { label: "Learn", icon: Icon::BOOK, pages: &[&learn::PAGE] }],
    },
    Group {
        heading: "MCP server",
        is_relevant: has_server,
        add: "Add a server",
        sections: &[
            Section { label: "Catalog", icon: Icon::BOX, pages: &[&catalog::PAGE] },
            Section {
                label: "Agents",
                icon: Icon::AGENT,
                pages: &[&agents::PAGE, &delegation::PAGE],
            },
            Section { label: "Rules", icon: Icon::LIST, pages: &[&rules::PAGE, &guided::PAGE] },
            Section {
                label: "Enforce",
                icon: Icon::SHIELD,
                pages: &[&enforce::PAGE, &rollout::PAGE],
            },
        ],
    },
    Group {
        heading: "Coding agents",
        is_relevant: has_client,
        add: "Add settings",
        sections: &[
            Section {
                label: "Settings",
                icon: Icon::TERMINAL,
                pages: &[&settings::CLAUDE_CODE, &settings::CODEX, &settings::OPENCODE],
            },
            Section {
                label: "Compare",
                icon: Icon::COLUMNS,
                pages: &[&compare::PAGE, &compare::CONVERT],
            },
        ],
    },
    Group {
        heading: "Check",
        is_relevant: || true,
        add: "",
        sections: &[
            Section {
                label: "Findings",
                icon: Icon::ALERT,
                pages: &[&findings::PAGE, &goals::PAGE, &tidy::PAGE],
            },
            Section {
                label: "Tests",
                icon: Icon::FLASK,
                pages: &[&tests::PAGE, &changes::PAGE, &matrix::PAGE],
            },
            Section {
                label: "History",
                icon: Icon::CLOCK,
                pages: &[&activity::PAGE, &replay::PAGE],
            },
        ],
    },
];

pub fn sections() -> impl Iterator<Item = &'static Section> {
    GROUPS.iter().flat_map(|group| group.sections)
}

fn has_server() -> bool {
    store().with(|it| !it.servers.is_empty() || it.has_policy())
}

fn has_client() -> bool {
    store().with(|it| it.uses_client())
}

/// The page that is shown when the URL names no known page.
pub static HOME: &Page = &rules::PAGE;

/// Creates the state that belongs to one page but must survive navigating away from it.
pub fn provide_state() {
    learn::provide_state();
    rules::provide_state();
    catalog::provide_state();
    tests::provide_state();
}
