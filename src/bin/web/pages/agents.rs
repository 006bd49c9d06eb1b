//! Agents: their scopes, default modes and kill switches.

use leptos::prelude::*;
use toolgate::base::{Caller, ClientKind, Verdict, text};
use toolgate::gate::identity::Agent;

use super::Page;
use crate::components::{
    Button, Choice, Empty, For, Form, Icon, IconButton, KillEffect, KillSwitch, Note, PageHead,
    Pager, ScopeChip, ScopeList, Select, Show, TextField, VerdictChoice, agent_names, bind, code,
    live,
};
use crate::store::store;
use crate::{browser, route};

pub static PAGE: Page = Page {
    slug: "agents",
    label: "Agents",
    is_relevant: || true,
    view: || view! { <Agents /> }.into_any(),
    count: || None,
};

#[component]
fn Agents() -> impl IntoView {
    let names = agent_names();
    let ids = Memo::new(move |_| names.get());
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
            lead="An agent can call a tool only if it has the scope that the tool requires. Rules then decide each call."
        >
            <Button label="Add an agent" icon=Icon::PLUS kind="primary" on_click=start />
        </PageHead>
        <Show when=move || adding.get()>
            <NewAgent adding />
        </Show>
        <Show when=move || ids.read().is_empty() && !adding.get()>
            <Empty
                title="No agents"
                meaning="Nobody can call the server's tools until you add an agent."
            >
                <Button label="Add the first agent" on_click=start />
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
    let (name, mode) = (RwSignal::new(String::new()), RwSignal::new(Verdict::Ask));
    let add = move || {
        let (id, default_mode) = (name.get_untracked().trim().to_owned(), mode.get_untracked());
        let agent =
            Agent { id: id.clone(), scopes: vec![], default_mode, killed: false, client: None };
        store.try_edit("Add an agent", |workspace| {
            workspace.agents.push(agent);
            Ok(())
        })?;
        adding.set(false);
        route::replace(&route::href(PAGE.slug, &id));
        Ok(())
    };
    let cancel = move |()| {
        adding.set(false);
        browser::focus(".page-head button");
    };
    view! {
        <Form
            class="card editor row bottom new-agent"
            name="New agent"
            submit="Add"
            on_submit=add
            on_cancel=cancel
        >
            <TextField label="Name" value=name on_input=bind(name) placeholder="support-bot" />
            <VerdictChoice label="When no rule matches" value=mode on_change=bind(mode) />
        </Form>
    }
}

#[component]
fn AgentCard(id: String) -> impl IntoView {
    let store = store();
    let (name, shown) = (id.clone(), text::visible(&id));
    let id = StoredValue::new(id);
    let agent = Memo::new(move |_| {
        store.with(|w| w.agents.iter().find(|a| a.id == *id.read_value()).cloned())
    });
    let change = move |label: &str, change: &dyn Fn(&mut Agent)| {
        store.edit(label, |workspace| _ = workspace.agent_mut(&id.get_value()).map(change));
    };
    let implied = move || {
        let evaluator = store.evaluator.get();
        let identity = evaluator.gate.directory.find(Caller::Agent(&id.read_value()))?;
        let implied = identity.granted().iter().filter(|it| !identity.root.scopes.contains(it));
        Some(
            implied
                .map(|it| view! { <ScopeChip scope=it.clone() state="implied" /> })
                .collect_view(),
        )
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
    let set_client = move |word: String| {
        change("Change an agent's client", &|it| it.client = ClientKind::from_word(&word));
    };
    let clients = ClientKind::ALL.map(|it| Choice::new(it.slug(), &it.to_string()));
    let clients = Vec::from_iter([Choice::new("", "No coding agent")].into_iter().chain(clients));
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
                {live(implied)}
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
                <Select label="Runs in" choices=clients value=Signal::derive(move || agent.get().and_then(|it| it.client).map_or("", ClientKind::slug).to_owned())
                    on_change=set_client
                />
            </div>
            <KillEffect agent=name />
        </section>
    }
}

#[component]
fn Name(id: String) -> impl IntoView {
    let store = store();
    let typed = RwSignal::new(id.clone());
    let (id, renaming) = (StoredValue::new(id), RwSignal::new(false));
    let rename = move || {
        let (old, new) = (id.get_value(), typed.get_untracked().trim().to_owned());
        store.try_rename("Rename an agent", |workspace| {
            workspace.rename_agent(&old, &new);
            Ok(())
        })?;
        renaming.set(false);
        route::replace(&route::href(PAGE.slug, &new));
        Ok(())
    };
    let start = move |_| {
        renaming.set(true);
        browser::focus(".rename input");
    };
    // A signed JWT names every agent in its chain, so a rename invalidates copies of it.
    let warning = move || {
        let evaluator = store.evaluator.get();
        let agent = id.get_value();
        let tokens = evaluator.gate.directory.tokens_through(&agent).count();
        let words = format!(
            "This name is in the JWTs of {}. Any that you have copied will stop working, so copy them again from the Delegation tab.",
            text::count(tokens, "token")
        );
        (tokens > 0).then(|| view! { <Note>{words}</Note> })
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
            <Form
                class="row rename"
                submit="Rename"
                on_submit=rename
                on_cancel=move |()| renaming.set(false)
            >
                <TextField label="New name" hide_label=true value=typed on_input=bind(typed) />
                {live(warning)}
            </Form>
        </Show>
    }
}
