//! Claude Code: its settings files, the rules that they add up to, and how it is started.

mod editor;
mod file;
mod highlight;
mod hook;
mod ignored;
mod merged;
mod problems;
mod rule_form;
mod session;
mod tools;

use leptos::prelude::*;
use toolgate::base::Layer;
use toolgate::clients::claude_code::VERSION;
use toolgate::clients::claude_code::settings::FileStatus;

use super::{Count, Page};
use crate::browser;
use crate::components::{Button, Icon, PageHead, Show, effect, live};
use crate::panel::choose_tool;
use crate::route::{self, href, settings_href};
use crate::store::settings::config;
use crate::store::{Store, store};

pub static PAGE: Page = Page {
    slug: SLUG,
    label: "Claude Code",
    group: "Client",
    icon: Icon::TERMINAL,
    view: || view! { <ClaudeCode /> }.into_any(),
    count: || {
        let evaluator = store().evaluator.get();
        let unread = evaluator
            .clients()
            .claude_code
            .files()
            .values()
            .filter(|file| file.status != FileStatus::Read);
        let unread = unread.count();
        (unread > 0).then(|| Count { text: unread.to_string(), urgent: true })
    },
};

const SLUG: &str = "claude-code";

/// What follows the page's address, and the tab's label. Any other address is a place in a file.
const TABS: [(&str, &str); 5] = [
    ("", "Files"),
    ("rules", "All rules"),
    ("tools", "What the model sees"),
    ("session", "Session"),
    ("hook", "Enforce"),
];

#[component]
fn ClaudeCode() -> impl IntoView {
    let store = store();
    let tab = Memo::new(move |_| {
        TABS.iter().map(|(tab, _)| *tab).find(|tab| store.is_target(tab)).unwrap_or("")
    });
    effect(move || {
        tab.track();
        browser::reveal(".tabs [aria-current]");
    });
    let links = TABS.map(|(own, label)| {
        view! {
            <a href=href(SLUG, own) aria-current=move || (tab.get() == own).then_some("true")>
                {label}
            </a>
        }
    });
    let section = move || match tab.get() {
        "rules" => view! { <merged::MergedRules /> }.into_any(),
        "tools" => view! { <tools::OfferedTools /> }.into_any(),
        "session" => view! { <session::Session /> }.into_any(),
        "hook" => view! { <hook::Enforce /> }.into_any(),
        _ => view! { <file::Files /> }.into_any(),
    };
    let bypassed = move || store.trace.read().as_ref().is_ok_and(|t| t.decision.client.is_none());
    let try_command = move |_| {
        store.add_client();
        choose_tool(store, "Bash");
    };
    view! {
        <PageHead title="Claude Code" lead="Your settings, read as the client reads them.">
            <Show when=bypassed>
                <Button label="Try a command" icon=Icon::PLAY on_click=try_command />
            </Show>
            <span class="tag">"Modelled on version "{VERSION}</span>
        </PageHead>
        <div class="tabs" role="group" aria-label="Sections">
            {links}
        </div>
        {live(section)}
    }
}

/// Makes these texts their layers' files, as one undo step, and shows the first with a call.
pub fn load(store: Store, files: Vec<(Layer, String)>) {
    let Some(&(layer, _)) = files.first() else { return };
    let names: Vec<&str> = files.iter().map(|(layer, _)| layer.as_str()).collect();
    store.edit_and_say(&format!("Loaded the {} settings", names.join(" and ")), |workspace| {
        files.into_iter().for_each(|(layer, text)| config(workspace).set_text(layer, Some(text)));
    });
    involve_client(store);
    let evaluator = store.now_open();
    let fault =
        evaluator.clients().claude_code.files().get(&layer).and_then(|file| file.status.problem());
    route::go(&settings_href(layer, fault.map(|fault| fault.line)));
}

/// A call that the gate alone decides would show nothing of the settings.
fn involve_client(store: Store) {
    if !store.trace.get_untracked().is_ok_and(|trace| trace.decision.client.is_some()) {
        choose_tool(store, "Bash");
    }
}
