//! Agents: their scopes, default modes and kill switches.

use leptos::prelude::*;
use toolgate::call::Caller;
use toolgate::identity::{Agent, ClientKind};
use toolgate::problem::Problem;
use toolgate::text;
use toolgate::verdict::Verdict;

use super::Page;
use super::kill_switch::{CutOff, KillSwitch};
use crate::browser;
use crate::components::{
    Button, Checkbox, Empty, For, Icon, IconButton, PageHead, Pager, ScopeChip, ScopeList, Show,
    Submit, TextField, VerdictChoice, bind, code, problem,
};
use crate::store::store;

pub static PAGE: Page = Page {
    slug: "agents",
    label: "Agents",
    group: "Server",
    icon: Icon::AGENT,
    view: || view! { <Agents /> }.into_any(),
    count: || None,
};

#[component]
fn Agents() -> impl IntoView {
    let store = store();
    let ids = Memo::new(move |_| {
        store.with(|w| w.agents.iter().map(|a| a.id.clone()).collect::<Vec<_>>())
    });
    let pager = Pager::new(25, move || ids.read().len());
    pager.follow_route(move |id| ids.read_untracked().iter().position(|own| own == id));
    let adding = RwSignal::new(false);
    let start = move |_| {
        adding.set(true);
        browser::focus(".new-agent input");
    };
    view! {
        <PageHead
            title="Agents"
            lead="An agent reaches a tool only if it holds the tool's scope. Rules can only narrow that."
        >
            <Button label="Add an agent" icon=Icon::PLUS kind="primary" on_click=start />
        </PageHead>
        <Show when=move || adding.get()>
            <NewAgent adding />
        </Show>
        <Show when=move || ids.read().is_empty() && !adding.get()>
            <Empty title="No agents" meaning="Nobody can call a tool of the server.">
                <Button label="Add the first" on_click=start />
            </Empty>
        </Show>
        <For each=move || pager.of(ids.get()) key=String::clone let:id>
            <AgentCard id />
        </For>
        {pager.controls()}
    }
}

#[component]
fn NewAgent(adding: RwSignal<bool>) -> impl IntoView {
    let store = store();
    let (name, mode) = (RwSignal::new(String::new()), RwSignal::new(Verdict::Allow));
    let fault = RwSignal::new(None::<Problem>);
    let add = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let id = name.get_untracked().trim().to_owned();
        let default_mode = mode.get_untracked();
        let agent =
            Agent { id: id.clone(), scopes: vec![], default_mode, killed: false, client: None };
        let added = store.try_edit("Add an agent", |workspace| {
            workspace.agents.push(agent);
            Ok(())
        });
        match added {
            Ok(()) => {
                adding.set(false);
                crate::route::replace(&crate::route::href("agents", &id));
            }
            Err(problem) => fault.set(Some(problem)),
        }
    };
    view! {
        <form class="card stack editor new-agent" aria-label="New agent" on:submit=add>
            <div class="row bottom">
                <TextField label="Name" value=name on_input=bind(name) placeholder="support-bot" />
                <VerdictChoice label="When no rule matches" value=mode on_change=bind(mode) />
                <Submit label="Add" />
                <Button label="Cancel" kind="quiet" on_click=move |_| adding.set(false) />
            </div>
            {move || fault.read().as_ref().map(problem)}
        </form>
    }
}

#[component]
fn AgentCard(id: String) -> impl IntoView {
    let store = store();
    let (name, shown) = (id.clone(), text::visible(&id));
    let id = StoredValue::new(id);
    let identity = move |read: &mut dyn FnMut(&toolgate::identity::Identity)| {
        store.evaluator.get().directory.find(Caller::Agent(&id.read_value())).map(read);
    };
    let agent = Memo::new(move |_| {
        store.with(|w| w.agents.iter().find(|a| a.id == *id.read_value()).cloned())
    });
    let change = move |label: &str, change: &dyn Fn(&mut Agent)| {
        store.edit(label, |workspace| _ = workspace.agent_mut(&id.get_value()).map(change));
    };
    let implied = move || {
        let mut implied = Vec::new();
        identity(&mut |it| {
            implied.extend(it.granted().iter().filter(|s| !it.root.scopes.contains(s)).cloned())
        });
        implied
            .into_iter()
            .map(|scope| view! { <ScopeChip scope state="implied" /> })
            .collect_view()
    };
    let delete = move |_| {
        let id = id.get_value();
        let done = format!("Deleted {}, with its rules and tokens", text::visible(&id));
        store.edit_and_say(&done, |workspace| workspace.delete_agent(&id));
    };
    let grant =
        move |new: Vec<String>| change("Grant a scope", &|it| it.scopes.extend(new.clone()));
    let remove =
        move |scope: String| change("Remove a scope", &|it| it.scopes.retain(|s| *s != scope));
    let set_client = move |on: bool| {
        change("Change an agent's client", &|it| it.client = on.then_some(ClientKind::ClaudeCode));
    };
    view! {
        <section
            class="card agent"
            class:lapsed=move || agent.read().as_ref().is_some_and(|it| it.killed)
            class:target=move || store.is_target(&id.read_value())
            tabindex="-1"
            aria-label=format!("Agent {shown}")
        >
            <div class="row spread">
                <Name id=name.clone() />
                <div class="row">
                    <KillSwitch agent=name.clone() />
                    <IconButton icon=Icon::DELETE label=format!("Delete {shown}") on_click=delete />
                </div>
            </div>
            <ScopeList
                scopes=Signal::derive(move || agent.get().map(|it| it.scopes).unwrap_or_default())
                on_add=grant
                on_remove=remove
            >
                {implied}
            </ScopeList>
            <div class="row inline-fields">
                <VerdictChoice
                    label="When no rule matches"
                    value=Signal::derive(move || {
                        agent.get().map_or(Verdict::Deny, |it| it.default_mode)
                    })
                    on_change=move |mode| change(
                        "Change a default mode",
                        &|it| it.default_mode = mode,
                    )
                />
                <Checkbox
                    label="Runs in Claude Code"
                    value=Signal::derive(move || agent.get().is_some_and(|it| it.client.is_some()))
                    on_change=set_client
                />
            </div>
            <CutOff agent=name />
        </section>
    }
}

#[component]
fn Name(id: String) -> impl IntoView {
    let store = store();
    let (typed, fault) = (RwSignal::new(id.clone()), RwSignal::new(None::<Problem>));
    let (id, renaming) = (StoredValue::new(id), RwSignal::new(false));
    let rename = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let (old, new) = (id.get_value(), typed.get_untracked().trim().to_owned());
        let renamed = store.try_edit("Rename an agent", |workspace| {
            workspace.rename_agent(&old, &new);
            Ok(())
        });
        if let Err(problem) = renamed {
            return fault.set(Some(problem));
        }
        renaming.set(false);
        crate::route::replace(&crate::route::href("agents", &new));
    };
    let start = move |_| {
        renaming.set(true);
        browser::focus(".rename input");
    };
    let heading = move || {
        let label = format!("Rename {}", text::visible(&id.read_value()));
        view! {
            <div class="row tight">
                <h2>{code(&id.read_value())}</h2>
                <IconButton icon=Icon::EDIT label on_click=start />
            </div>
        }
    };
    view! {
        <Show when=move || renaming.get() fallback=heading>
            <form class="row rename" on:submit=rename>
                <TextField label="New name" hide_label=true value=typed on_input=bind(typed) />
                <Submit label="Rename" />
                <Button label="Cancel" kind="quiet" on_click=move |_| renaming.set(false) />
                {move || fault.read().as_ref().map(problem)}
            </form>
        </Show>
    }
}
