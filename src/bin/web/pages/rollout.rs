//! The Rollout page: a checklist for going live, who enforces what, and the limits of each control.

use leptos::prelude::*;
use toolgate::clients::claude_code::VERSION;
use toolgate::learn::checklist::{self, ChecklistItem};

use super::Page;
use crate::components::{Checkbox, Icon, PageHead, TextField, live, marked_up, prose};
use crate::store::{Background, store};

pub static PAGE: Page = Page {
    slug: "rollout",
    label: "Rollout",
    is_relevant: || true,
    view: || view! { <Rollout /> }.into_any(),
    count: || None,
};

const DUTIES: [(&str, &str, &[&str]); 3] = [
    (
        "The client",
        "The MCP specification says that it should",
        &[
            "ask before a sensitive call",
            "show the inputs first",
            "validate results",
            "set a time limit for calls",
            "log them",
        ],
    ),
    (
        "The person",
        "is asked, and can",
        &[
            "read the inputs",
            "refuse the call",
            "approve it once",
            "approve all similar calls, and not be asked again",
        ],
    ),
    (
        "The server",
        "The MCP specification says that it must",
        &[
            "validate every input",
            "control access",
            "limit the rate of calls",
            "sanitize its output",
        ],
    ),
];

/// Each control, what it stops, and what it does not.
const LIMITS: [[&str; 3]; 7] = [
    ["Scopes", "Calls to whole groups of tools", "A harmful call to a tool that the agent needs"],
    [
        "Delegation",
        "A helper getting more than its issuer has",
        "Misuse of the scopes that were passed on",
    ],
    [
        "Kill switch",
        "Every later call of an agent and its tokens",
        "What has already run, or is running",
    ],
    [
        "Rules with constraints",
        "Amounts, folders and hosts outside the limits",
        "Symbolic links, redirects, another tool that does the same, or many small calls",
    ],
    [
        "Client rules",
        "Commands and paths as they are written",
        "The same command written differently, and whatever an allowed script does",
    ],
    ["A prompt", "What a person notices", "An approval given by habit"],
    [
        "Annotations",
        "Nothing, because `readOnlyHint` is only the server's claim",
        "A server that is wrong, or lies",
    ],
];

#[component]
fn Rollout() -> impl IntoView {
    let duty = |(who, must, all): (&'static str, &'static str, &[&'static str])| {
        view! {
            <div class="card stack">
                <h3>{who}<span class="hint">{must}</span></h3>
                <ul>{all.iter().map(|duty| view! { <li>{*duty}</li> }).collect_view()}</ul>
            </div>
        }
    };
    let limit = |[control, stops, misses]: [&'static str; 3]| {
        view! {
            <tr>
                <th scope="row">{control}</th>
                <td>{marked_up(stops)}</td>
                <td>{misses}</td>
            </tr>
        }
    };
    view! {
        <PageHead
            title="Rollout"
            lead="What to have in place before agents run unattended, and who is responsible for it."
        />
        <Checklist />
        <h2>"Who enforces what"</h2>
        <div class="duties">{DUTIES.map(duty)}</div>
        <p class="hint">
            "Only the server's duties are required. A server cannot assume that the client or a person has checked a call."
        </p>
        <h2>"What each control can and cannot stop"</h2>
        <div class="card">
            <table class="control-limits">
                <thead>
                    <tr>
                        <th>"Control"</th>
                        <th>"Stops"</th>
                        <th>"Does not stop"</th>
                    </tr>
                </thead>
                <tbody>{LIMITS.map(limit)}</tbody>
            </table>
        </div>
    }
}

#[component]
fn Checklist() -> impl IntoView {
    let store = store();
    let items = Background::new(move |now| {
        let evaluator = store.evaluator.get();
        (checklist::gather(&evaluator, now), move |facts| checklist::items(&evaluator, facts))
    });
    let from_workspace = |ChecklistItem { title, is_met, evidence, page }| {
        let title = view! { <a href=format!("#/{page}")>{title}</a> };
        line(
            is_met.into(),
            view! {
                {title}
                <p class="hint">{prose(&evidence)}</p>
            }
            .into_any(),
        )
    };
    let committed = store.persisted::<bool>("checklist");
    // If the workspace has no Claude Code configuration, store the version separately, so that
    // typing here does not create one.
    let noted = store.persisted::<String>("tested-version");
    let version = Signal::derive(move || {
        let own = store.with(|it| it.claude_code.as_ref()?.tested_version.clone());
        own.unwrap_or_else(|| noted.value.get())
    });
    let record = move |text: String| {
        let has_client = store.current().workspace.claude_code.is_some();
        noted.update_if_changed(|noted| {
            *noted = if has_client { String::new() } else { text.clone() }
        });
        store.edit_typing("Record the tested version", |workspace| {
            if let Some(config) = &mut workspace.claude_code {
                config.tested_version = Some(text).filter(|text| !text.is_empty());
            }
        });
    };
    let in_version_control = view! {
        <Checkbox
            label="The settings are in version control"
            value=committed.value
            on_change=move |on| committed.update(|committed| *committed = on)
        />
        <p class="hint">"Toolgate cannot check this, so tick it yourself."</p>
    };
    let tested_version = view! {
        <TextField
            label="The version of Claude Code that you tested with"
            placeholder=VERSION
            value=version
            on_input=record
            hint="Paste the output of claude --version. Another version may decide some calls differently."
        />
    };
    view! {
        <ul
            class="card list checklist"
            aria-label="Checklist"
            aria-busy=move || items.is_busy.get().to_string()
        >
            {live(move || items.get().map(|items| Vec::from((*items).clone().map(from_workspace))))}
            {line(committed.value.into(), in_version_control.into_any())}
            {line(
                Signal::derive(move || !version.read().trim().is_empty()),
                tested_version.into_any(),
            )}
        </ul>
    }
}

fn line(is_met: Signal<bool>, words: AnyView) -> AnyView {
    view! {
        <li class="guide-line">
            <span class="step-mark" class:done=is_met>
                {live(move || is_met.get().then(|| Icon::CHECK.view()))}
                <span class="hidden-label">
                    {live(move || if is_met.get() { "Done: " } else { "To do: " })}
                </span>
            </span>
            <div class="grow">{words}</div>
        </li>
    }
    .into_any()
}
