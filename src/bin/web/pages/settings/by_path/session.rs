//! The Session tab for Codex and opencode: what is in force, how the client is started, and what
//! the model leaves out.

use leptos::prelude::*;
use toolgate::base::ClientKind;
use toolgate::clients::common::Setup;
use toolgate::clients::paths::Folders;

use crate::components::{Checkbox, TextField, hint, live, marked_up, non_empty, prose};
use crate::store::store;

const NOT_RECORDED_IN_CODEX: [&str; 4] = [
    "What a command does once it runs, such as the sandbox blocking the network, or a prompt to try again outside it.",
    "“Don't ask again”, the automatic reviewer, hooks, plugins, apps, web search, and calls that are made from code mode.",
    "Requirements that come from the cloud, starting below the repository's top folder, symbolic links and `$TMPDIR`.",
    "macOS, Windows, zsh and PowerShell.",
];

const NOT_RECORDED_IN_OPENCODE: [&str; 4] = [
    "“Always” answers, automatic acceptance, calls inside subagents, and the tools glob, grep, patch, skill and web search.",
    "The shell tool's own working folder, redirects of a fetch, symbolic links, and starting in a subfolder or outside git.",
    "Rules from `OPENCODE_CONFIG` variables, plugins, and remote configuration.",
    "macOS, Windows, zsh and PowerShell.",
];

const OPENCODE_1: [&str; 4] = [
    "It asks about folders outside the project by default, and checks the operands of commands such as `cat` and `rm`.",
    "It merges files key by key, so a user's deny rule can survive a project's file.",
    "It refuses to start on a broken file, and ignores `policies`.",
    "It ignores `write` and `patch` under `permission`, and tries rules on lines that version 2 refuses to read.",
];

#[component]
pub fn Session(client: ClientKind) -> impl IntoView {
    let store = store();
    let change = move |label: &str, set: &dyn Fn(&mut Setup)| {
        store.edit_typing(label, |workspace| _ = workspace.setup_mut(client).map(set));
    };
    let field = move |label: &'static str,
                      placeholder: &'static str,
                      part: fn(&mut Setup) -> &mut Option<String>| {
        let stored = move || store.with(|it| part(&mut it.setup(client)?.clone()).take());
        let value = Signal::derive(move || stored().unwrap_or_default());
        let on_input = move |text: String| {
            change(&format!("Change {label}"), &|it| *part(it) = non_empty(&text))
        };
        view! { <TextField label placeholder value on_input /> }.into_any()
    };
    let summary = move || {
        let lines = store.evaluator.get().clients().modelled(client)?.summary();
        Some(lines.iter().map(|line| view! { <p>{prose(line)}</p> }).collect_view())
    };
    let (own, limits) = match client {
        ClientKind::Codex => {
            let value = Signal::derive(move || {
                store.with(|it| it.setup(client).is_some_and(|it| it.trusted))
            });
            let on_change = move |on: bool| change("Change trust", &|it| it.trusted = on);
            let trust = view! {
                <div>
                    <Checkbox label="I have told Codex to trust this project" value on_change />
                    {hint("Codex reads a project's files only if it is trusted. A trust_level for this folder in config.toml overrides this box.")}
                </div>
            };
            (trust.into_any(), vec![list("What was not recorded", &NOT_RECORDED_IN_CODEX)])
        }
        _ => (
            field("Agent", "build", |it| &mut it.agent),
            vec![
                list("How opencode 1 differs", &OPENCODE_1),
                list("What was not recorded", &NOT_RECORDED_IN_OPENCODE),
            ],
        ),
    };
    view! {
        <section class="card stack tight session">
            <h2>"In force"</h2>
            {live(summary)}
        </section>
        <section class="card stack session">
            <h2>"How it is started"</h2>
            <div class="pair">
                {field("Project folder", Folders::PROJECT, |it| &mut it.cwd)}
                {field("Home folder", Folders::HOME, |it| &mut it.home)}
            </div>
            {own}
        </section>
        {limits}
    }
}

fn list(title: &'static str, items: &[&str]) -> AnyView {
    let items = items.iter().map(|item| view! { <li>{marked_up(item)}</li> }).collect_view();
    view! {
        <section class="card stack tight session">
            <h2>{title}</h2>
            <ul class="bullets">{items}</ul>
        </section>
    }
    .into_any()
}
