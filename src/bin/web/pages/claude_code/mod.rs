//! The Claude Code page: its settings files, their merged rules, and its session options.

mod editor;
mod file;
mod highlight;
mod ignored;
mod merged;
mod problems;
mod rule_form;
mod session;
mod starter;
mod tools;

use leptos::prelude::*;
use toolgate::clients::Client;
use toolgate::clients::claude_code::VERSION;

use super::{Count, Page};
use crate::components::{Button, Icon, PageHead, Show, live, tabs};
use crate::route::href;
use crate::store::store;

pub static PAGE: Page = Page {
    slug: SLUG,
    label: "Settings",
    is_relevant: || true,
    view: || view! { <ClaudeCode /> }.into_any(),
    count: || {
        let unread = store().with_client(|client| client.ignored_files().len());
        (unread > 0).then(|| Count { text: unread.to_string(), urgent: true })
    },
};

const SLUG: &str = "claude-code";

/// Each tab's route detail and label. Any other detail, such as `user:12`, opens the Files tab.
const TABS: [(&str, &str); 5] = [
    ("", "Files"),
    ("rules", "All rules"),
    ("tools", "What the model sees"),
    ("session", "Session"),
    (starter::TAB, "Starter settings"),
];

#[component]
fn ClaudeCode() -> impl IntoView {
    let store = store();
    let tab = Memo::new(move |_| {
        TABS.iter().map(|(tab, _)| *tab).find(|tab| store.is_target(tab)).unwrap_or("")
    });
    let links = TABS.map(|(own, label)| {
        (href(SLUG, own), label.into_any(), Signal::derive(move || tab.get() == own))
    });
    let section = move || match tab.get() {
        "rules" => view! { <merged::MergedRules /> }.into_any(),
        "tools" => view! { <tools::OfferedTools /> }.into_any(),
        "session" => view! { <session::Session /> }.into_any(),
        starter::TAB => view! { <starter::StarterBuilder /> }.into_any(),
        _ => view! { <file::Files /> }.into_any(),
    };
    let bypassed = move || store.trace.read().as_ref().is_ok_and(|t| t.decision.client.is_none());
    let try_command = move |_| {
        store.add_client();
        store.choose_tool("Bash");
    };
    view! {
        {tabs(links.into())}
        <PageHead
            title="Claude Code settings"
            lead="Toolgate reads these files in the same way as Claude Code does."
        >
            <Show when=bypassed>
                <Button label="Try a command" icon=Icon::PLAY on_click=try_command />
            </Show>
            <span class="tag">"Follows Claude Code "{VERSION}</span>
        </PageHead>
        {live(section)}
    }
}
