//! The Enforce page: the settings that put this workspace's gate in front of real calls.

use leptos::prelude::*;
use toolgate::base::{ClientKind, Problem};
use toolgate::clients::claude_code::hook::settings_snippet;
use toolgate::clients::servers;
use toolgate::enforce::CallerId;
use toolgate::enforce::setup::{Proxy, typed_command};

use super::Page;
use crate::browser;
use crate::components::{
    Button, Choice, CopyButton, Empty, Icon, LinkButton, PageHead, Select, Show, TextField,
    agent_names, bind, code, code_block, live, problem,
};
use crate::store::store;

pub static PAGE: Page = Page {
    slug: "enforce",
    label: "Install",
    is_relevant: || true,
    view: || view! { <Enforce /> }.into_any(),
    count: || None,
};

/// The value of the hook among the ways to enforce. The others are the proxy in each client.
const HOOK: &str = "hook";

#[component]
fn Enforce() -> impl IntoView {
    let store = store();
    let text = |initial: &str| RwSignal::new(initial.to_owned());
    let (way, chosen, chosen_server) = (text(ClientKind::ClaudeCode.slug()), text(""), text(""));
    let (path, log, command) = (text("toolgate.json"), text("toolgate.jsonl"), text(""));
    let client = Memo::new(move |_| ClientKind::from_word(&way.read()));
    let mut ways =
        Vec::from(ClientKind::ALL.map(|it| Choice::new(it.slug(), &format!("Proxy for {it}"))));
    ways.push(Choice::new(HOOK, "Hook for Claude Code"));
    let names = agent_names();
    let choices =
        Signal::derive(move || Vec::from_iter(names.get().iter().map(|id| Choice::plain(id))));
    let servers = Signal::derive(move || {
        store.with(|it| Vec::from_iter(it.servers.iter().map(|it| Choice::plain(&it.name))))
    });
    let agent = Memo::new(move |_| {
        let evaluator = store.evaluator.get();
        let agents = || evaluator.workspace.agents.iter();
        let agent = agents().find(|agent| agent.id == *chosen.read());
        let agent = agent.or(agents().find(|agent| agent.client.is_some())).or(agents().next());
        agent.map(|agent| agent.id.clone()).unwrap_or_default()
    });
    let server = Memo::new(move |_| {
        let evaluator = store.evaluator.get();
        let all = &evaluator.workspace.servers;
        all.iter()
            .find(|it| it.name == *chosen_server.read())
            .or(all.first())
            .map(|it| it.name.clone())
            .unwrap_or_default()
    });
    let settings = move || -> Result<String, Problem> {
        let (policy, log) = (path.read().trim().to_owned(), log.read().trim().to_owned());
        let log = Some(log).filter(|it| !it.is_empty());
        let Some(client) = client.get() else {
            return settings_snippet(&policy, &agent.read(), log.as_deref(), None);
        };
        let options = Vec::from_iter(log.map(|it| ("--log", Some(it))));
        let proxy = Proxy { policy, caller: CallerId::Agent(agent.get()), options };
        proxy.check_paths()?;
        Ok(servers::settings(
            client,
            &server.read(),
            &proxy.command(&server.read(), &typed_command(&command.read())?),
        ))
    };
    let snippet = move || {
        match settings() {
        Ok(text) => view! {
            {code_block(if client.get().is_some() { "Proxy settings" } else { "Hook settings" }, &text)}
            <div class="row">
                <CopyButton label="Copy the settings" text />
            </div>
        }
        .into_any(),
        Err(flaw) => problem(&flaw),
    }
    };
    let meaning = move || match client.get() {
        Some(_) => {
            "The client starts the server through the proxy, which hides the tools that the agent cannot use and decides every call. A refused call never reaches the server."
        }
        None => {
            "Claude Code runs the hook before each tool call. It covers every MCP server, also those on HTTP. It can refuse a call or add a prompt, and it never removes a prompt."
        }
    };
    let last_step = move || {
        let file = code(client.get().map_or(".claude/settings.json", servers::usual_file));
        let more = match client.get() {
            Some(ClientKind::Codex) => {
                ", in place of the server's own entry. That file serves every project, so give absolute paths above."
            }
            Some(_) => ", in place of the server's own entry, and restart the client.",
            None => {
                ". If the command or the policy file is ever missing, every tool call is refused."
            }
        };
        view! { "Merge these settings into "{file}{more} }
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
                meaning="The proxy and the hook apply one agent's scopes and rules to real calls to MCP tools. This workspace has no agent."
            >
                <LinkButton href="#/agents" label="Add an agent" />
            </Empty>
        }
    };
    view! {
        <PageHead title="Enforce" lead="Apply your MCP server's rules to the real calls that a client makes." />
        <Show when=move || !choices.read().is_empty() fallback=empty>
            <section class="card stack session">
                <h2>"Install the gate"</h2>
                <Select label="How to enforce" choices=Signal::stored(ways.clone()) value=way on_change=bind(way) />
                <p class="muted">{live(meaning)}</p>
                <div class="pair">
                    <Select label="The client acts as" choices value=agent on_change=bind(chosen) />
                    <Show when=move || client.get().is_some()>
                        <Select label="Server" choices=servers value=server on_change=bind(chosen_server) />
                    </Show>
                </div>
                <Show when=move || client.get().is_some()>
                    <TextField
                        label="Command that starts the server"
                        value=command
                        on_input=bind(command)
                        placeholder="npx -y @modelcontextprotocol/server-filesystem ."
                    />
                </Show>
                <div class="pair">
                    <TextField
                        label="Policy file"
                        value=path
                        on_input=bind(path)
                        hint="A path inside the project, or an absolute path."
                    />
                    <TextField
                        label="Log file"
                        value=log
                        on_input=bind(log)
                        hint="Open it under History to get a narrower policy. Leave it empty for no log."
                    />
                </div>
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
                    <li>{live(last_step)}</li>
                </ol>
                {live(snippet)}
            </section>
        </Show>
    }
}
