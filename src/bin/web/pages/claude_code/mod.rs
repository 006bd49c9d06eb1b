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
use toolgate::claude_code::settings::{self, Status};
use toolgate::claude_code::{Config, Layer, VERSION};
use toolgate::problem::Problem;
use toolgate::verdict::Verdict;
use toolgate::workspace::Workspace;

use super::{Count, Page};
use crate::browser;
use crate::components::{Button, Icon, PageHead, Show};
use crate::panel::choose_tool;
use crate::route::{self, href};
use crate::store::{Store, store};

pub static PAGE: Page = Page {
    slug: SLUG,
    label: "Claude Code",
    group: "Client",
    icon: Icon::TERMINAL,
    view: || view! { <ClaudeCode /> }.into_any(),
    count: || {
        let evaluator = store().evaluator.get();
        let unread = evaluator.client.files().values().filter(|file| file.status != Status::Read);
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
    Effect::new(move || {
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
        store.edit("Add Claude Code", |workspace| _ = config(workspace));
        choose_tool(store, "Bash");
    };
    view! {
        <PageHead title="Claude Code" lead="Your settings, read as the client reads them.">
            <Show when=bypassed>
                <Button label="Try a command" icon=Icon::PLAY on_click=try_command />
            </Show>
            <span class="tag">"Models version "{VERSION}</span>
        </PageHead>
        <div class="tabs" role="group" aria-label="Sections">
            {links}
        </div>
        {section}
    }
}

/// The client's part of a workspace, which a first edit creates.
fn config(workspace: &mut Workspace) -> &mut Config {
    workspace.claude_code.get_or_insert_default()
}

fn text_of(workspace: &Workspace, layer: Layer) -> String {
    let text = workspace.claude_code.as_ref().and_then(|config| config.text(layer));
    text.unwrap_or_default().into_owned()
}

/// A link to a layer's file, or to a line of it.
pub fn place_href(layer: Layer, line: Option<usize>) -> String {
    href(SLUG, &line.map_or(layer.to_string(), |line| format!("{layer}:{line}")))
}

/// Makes this text a layer's file, as one undo step, and shows it with a call that it decides.
fn load(store: Store, layer: Layer, text: String) {
    let done = format!("Loaded the {layer} settings");
    store.edit_and_say(&done, |workspace| config(workspace).set_text(layer, Some(text)));
    involve_client(store);
    let evaluator = store.now_open();
    let fault = evaluator.client.files().get(&layer).and_then(|file| file.status.problem());
    route::go(&place_href(layer, fault.map(|fault| fault.line)));
}

/// A call that the gate alone decides would show nothing of the settings.
fn involve_client(store: Store) {
    if !store.trace.get_untracked().is_ok_and(|trace| trace.decision.client.is_some()) {
        choose_tool(store, "Bash");
    }
}

/// Adds rules at the end of one list, and leaves the rest of the file as it is.
fn add_rules(
    workspace: &mut Workspace,
    layer: Layer,
    list: Verdict,
    rules: &[String],
) -> Result<(), Problem> {
    let text = text_of(workspace, layer);
    let is_read = settings::Settings::read(layer, &text).status == Status::Read;
    let added = rules.iter().try_fold(text, |text, rule| settings::add_rule(&text, list, rule));
    let added = added.filter(|_| is_read).ok_or_else(|| {
        Problem::new(format!(
            "Claude Code cannot read the {layer} settings, so the rule would do nothing"
        ))
        .help("repair the file first")
    })?;
    config(workspace).set_text(layer, Some(added));
    Ok(())
}

/// What "don't ask again" does: allows these in the local layer. False if it could not.
pub fn allow_locally(store: Store, rules: &[String]) -> bool {
    let done =
        format!("Added {} to the local settings", toolgate::text::count(rules.len(), "rule"));
    let added = store
        .try_edit(&done, |workspace| add_rules(workspace, Layer::Local, Verdict::Allow, rules));
    match &added {
        Ok(()) => store.say_with_undo(format!("{done}."), move || store.travel(true)),
        Err(problem) => store.say(format!("{problem}.")),
    }
    added.is_ok()
}
