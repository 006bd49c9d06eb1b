//! The Enforce page: the settings that install this workspace's gate as a Claude Code hook.

use leptos::prelude::*;
use toolgate::clients::claude_code::hook::settings_snippet;
use toolgate::enforce::hook::check_enforceable;

use super::Page;
use crate::browser;
use crate::components::{
    Button, Choice, CopyButton, Empty, Icon, LinkButton, PageHead, Select, Show, TextField,
    agent_names, bind, code_block, live, problem,
};
use crate::store::store;

pub static PAGE: Page = Page {
    slug: "enforce",
    label: "Hook",
    is_relevant: || true,
    view: || view! { <Enforce /> }.into_any(),
    count: || None,
};

#[component]
fn Enforce() -> impl IntoView {
    let store = store();
    let (chosen, path) = (RwSignal::new(String::new()), RwSignal::new("toolgate.json".to_owned()));
    let names = agent_names();
    let choices =
        Signal::derive(move || names.get().iter().map(|id| Choice::plain(id)).collect::<Vec<_>>());
    let agent = Memo::new(move |_| {
        let evaluator = store.evaluator.get();
        let agents = || evaluator.workspace.agents.iter();
        let agent = agents().find(|agent| agent.id == *chosen.read());
        let agent = agent.or(agents().find(|agent| agent.client.is_some())).or(agents().next());
        agent.map(|agent| agent.id.clone()).unwrap_or_default()
    });
    let remove_limits = move |_| {
        store.edit_and_say("Removed the rate limits", |workspace| {
            for tool in workspace.servers.iter_mut().flat_map(|server| &mut server.tools) {
                tool.rate_limit = None;
            }
        });
    };
    let obstacle = move || {
        let obstacle = store.with(|workspace| check_enforceable(workspace, &agent.read())).err()?;
        Some(view! {
            {problem(&obstacle)}
            <div class="row">
                <Button label="Remove the rate limits" on_click=remove_limits />
                <span class="hint">"The hook refuses every call until they are removed."</span>
            </div>
        })
    };
    let snippet = move || match settings_snippet(path.read().trim(), &agent.read()) {
        Ok(text) => view! {
            {code_block("Hook settings", &text)}
            <div class="row">
                <CopyButton label="Copy the settings" text />
            </div>
        }
        .into_any(),
        Err(flaw) => problem(&flaw),
    };
    let download = move |_| {
        let path = path.get_untracked();
        browser::download(
            path.trim().rsplit('/').next().unwrap_or_default(),
            &store.current().workspace.to_json(),
        );
    };
    let empty = || {
        view! {
            <Empty
                title="No rules to enforce yet"
                meaning="The hook applies one agent's scopes and rules to Claude Code's calls to MCP tools. This workspace has no agent."
            >
                <LinkButton href="#/agents" label="Add an agent" />
            </Empty>
        }
    };
    view! {
        <PageHead
            title="Enforce"
            lead="Apply your MCP server's rules to the real calls that Claude Code makes."
        />
        <Show when=move || !choices.read().is_empty() fallback=empty>
            <section class="card stack session">
                <h2>"Install the hook"</h2>
                <p class="muted">
                    "Claude Code runs "<code>"toolgate hook"</code>
                    " before each tool call. The hook checks calls to MCP tools against one agent's scopes and rules. "
                    "It can refuse a call or add a prompt, and it never removes a prompt."
                </p>
                <div class="pair">
                    <Select
                        label="Claude Code acts as"
                        choices
                        value=agent
                        on_change=bind(chosen)
                    />
                    <TextField
                        label="Policy file"
                        value=path
                        on_input=bind(path)
                        hint="A path inside the project, a path that starts with ~/, or an absolute path."
                    />
                </div>
                {live(obstacle)}
                <ol class="install-steps">
                    <li>
                        "Install the "<code>"toolgate"</code>" command, as its README describes."
                    </li>
                    <li>
                        "Save the policy file at the path above. It contains the whole workspace, with any secrets."
                        <div class="row">
                            <Button
                                label="Download the policy file"
                                icon=Icon::DOWNLOAD
                                kind="primary"
                                on_click=download
                            />
                        </div>
                    </li>
                    <li>
                        "Merge these settings into "<code>".claude/settings.json"</code>". "
                        "If the command or the policy file is ever missing, every tool call is refused."
                    </li>
                </ol>
                {live(snippet)}
            </section>
        </Show>
    }
}
