//! The Enforce tab: the settings that install this workspace's gate as a Claude Code hook.

use leptos::prelude::*;
use toolgate::clients::claude_code::hook::settings_snippet;
use toolgate::enforce::hook::check_enforceable;

use crate::components::{
    Button, Choice, CopyButton, Empty, LinkButton, Select, Show, TextField, agent_names, bind,
    code_block, live, problem,
};
use crate::store::store;

#[component]
pub fn Enforce() -> impl IntoView {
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
                <span class="hint">"Until then, the hook blocks every call."</span>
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
    let empty = || {
        view! {
            <Empty
                title="No gate to enforce"
                meaning="The hook applies one agent's scopes and rules to Claude Code's MCP calls."
            >
                <LinkButton href="#/agents" label="Add an agent" />
            </Empty>
        }
    };
    view! {
        <Show when=move || !choices.read().is_empty() fallback=empty>
            <section class="card stack session">
                <h2>"Run the gate as a hook"</h2>
                <p class="muted">
                    "Settings cannot express a range, a folder or a host in an MCP argument. The gate can, and "
                    <code>"toolgate hook"</code>" applies it to real calls. "
                    "It refuses or asks, and never skips a prompt."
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
                        hint="Inside the project, under ~/, or absolute."
                    />
                </div>
                {live(obstacle)}
                <ol class="install-steps">
                    <li>
                        "Install "<code>"toolgate"</code>
                        ", and export this workspace as the policy file."
                    </li>
                    <li>
                        "Merge this into "<code>".claude/settings.json"</code>". "
                        "If the command or the file goes missing, every call is blocked."
                    </li>
                </ol>
                {live(snippet)}
            </section>
        </Show>
    }
}
