//! Each client's page: its settings files, their rules, its tools and how it is started.
//!
//! The files here serve every client. `claude_code/` has what only Claude Code has, and `by_path/`
//! what Codex and opencode have in its place.

mod by_path;
mod claude_code;
mod editor;
mod file;
mod highlight;
mod merged;
mod problems;
mod starter;
mod tools;

use leptos::prelude::*;
use toolgate::base::ClientKind;

use super::{Count, Page};
use crate::components::{Button, Icon, LinkButton, Menu, PageHead, Show, effect, live, tabs};
use crate::route::href;
use crate::store::store;

pub static CLAUDE_CODE: Page = Page {
    slug: "claude-code",
    label: "Claude Code",
    is_relevant: || is_used(ClientKind::ClaudeCode),
    view: || page(ClientKind::ClaudeCode, "Claude Code settings"),
    count: || unread_files(ClientKind::ClaudeCode),
};

pub static CODEX: Page = Page {
    slug: "codex",
    label: "Codex",
    is_relevant: || is_used(ClientKind::Codex),
    view: || page(ClientKind::Codex, "Codex settings"),
    count: || unread_files(ClientKind::Codex),
};

pub static OPENCODE: Page = Page {
    slug: "opencode",
    label: "opencode",
    is_relevant: || is_used(ClientKind::Opencode),
    view: || page(ClientKind::Opencode, "opencode settings"),
    count: || unread_files(ClientKind::Opencode),
};

/// Each tab's route detail and label. Any other detail, such as `user:12`, opens the Files tab.
const TABS: [(&str, &str); 5] = [
    ("", "Files"),
    ("rules", "All rules"),
    ("tools", "What the model sees"),
    ("session", "Session"),
    (starter::TAB, "Starter settings"),
];

fn is_used(client: ClientKind) -> bool {
    store().with(|it| it.chosen_clients().contains(&client))
}

fn unread_files(client: ClientKind) -> Option<Count> {
    let unread = store().with_client(client, |it| it.ignored_files().len());
    (unread > 0).then(|| Count { text: unread.to_string(), urgent: true })
}

fn lead(client: ClientKind) -> &'static str {
    match client {
        ClientKind::ClaudeCode => "Toolgate reads these files in the same way as Claude Code does.",
        ClientKind::Codex => {
            "Toolgate reads these files in the same way as Codex does. The Session tab says what was not recorded."
        }
        ClientKind::Opencode => {
            "Toolgate reads these files in the same way as opencode 2 does. opencode 1 differs. The Session tab says how, and what was not recorded."
        }
    }
}

fn page(client: ClientKind, title: &'static str) -> AnyView {
    let store = store();
    let tab = Memo::new(move |_| {
        TABS.iter().map(|(tab, _)| *tab).find(|tab| store.is_target(tab)).unwrap_or("")
    });
    let links = TABS.map(|(own, label)| {
        (href(client.slug(), own), label.into_any(), Signal::derive(move || tab.get() == own))
    });
    let section = move || match (tab.get(), client) {
        ("rules", _) => view! { <merged::MergedRules client /> }.into_any(),
        ("tools", _) => view! { <tools::OfferedTools client /> }.into_any(),
        (starter::TAB, _) => view! { <starter::StarterBuilder client /> }.into_any(),
        ("session", ClientKind::ClaudeCode) => view! { <claude_code::Session /> }.into_any(),
        ("session", _) => view! { <by_path::Session client /> }.into_any(),
        (_, ClientKind::ClaudeCode) => view! { <claude_code::Files /> }.into_any(),
        _ => view! { <by_path::Files client /> }.into_any(),
    };
    let deciding = move || Some(store.trace.get().ok()?.decision.client.as_ref()?.client);
    // A call that a client decides by itself moves to the client whose page is opened.
    effect(move || {
        untrack(|| {
            let is_alone = store.draft.read().caller().is_none() && deciding().is_some();
            if is_alone && store.with(|it| it.config(client).is_some()) {
                store.ensure_call_uses(client);
            }
        })
    });
    let try_command = move |_| {
        store.add_client(client);
        store.ensure_call_uses(client);
    };
    let other = |other: ClientKind| view! { <LinkButton href=format!("#/{}", other.slug()) label=other.to_string() /> };
    let others = ClientKind::ALL.into_iter().filter(|it| *it != client).map(other).collect_view();
    let version = store.current().clients().get(client).map(|it| it.version());
    view! {
        {tabs(links.into())}
        <PageHead title lead=lead(client)>
            <Show when=move || deciding() != Some(client)>
                <Button label="Try a command" icon=Icon::PLAY on_click=try_command />
            </Show>
            <span class="tag">{format!("Follows {client} {}", version.unwrap_or(""))}</span>
            <div class="menu-end"><Menu label="Another client">{others}</Menu></div>
        </PageHead>
        {live(section)}
    }
    .into_any()
}
