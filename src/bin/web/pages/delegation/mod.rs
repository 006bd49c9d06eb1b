//! The Delegation page: a tree of tokens under each root agent.

mod mint;
mod token;

use std::collections::HashMap;

use leptos::prelude::*;
use toolgate::base::{Caller, text};

use super::Page;
use crate::components::{
    Button, Empty, For, Icon, KillEffect, KillSwitch, PageHead, Pager, ScopeChip, Show,
    agent_names, code, live,
};
use crate::store::store;
use mint::{Issuer, Mint};
use token::TokenNode;

pub static PAGE: Page = Page {
    slug: "delegation",
    label: "Delegation",
    is_relevant: || true,
    view: || view! { <Delegation /> }.into_any(),
    count: || None,
};

/// The state that all the nodes of the tree share.
#[derive(Clone, Copy)]
struct Tree {
    /// The ids of the tokens that each issuer minted.
    children: Memo<HashMap<Issuer, Vec<String>>>,
    minting: RwSignal<Option<Issuer>>,
    /// The agent whose kill switch has the pointer or the focus.
    hovered_agent: RwSignal<Option<String>>,
}

#[component]
fn Delegation() -> impl IntoView {
    let store = store();
    let children = Memo::new(move |_| {
        let mut children: HashMap<Issuer, Vec<String>> = HashMap::new();
        for token in &store.evaluator.get().workspace.tokens {
            let issuer =
                token.parent.clone().map_or(Issuer::Agent(token.from.clone()), Issuer::Token);
            children.entry(issuer).or_default().push(token.id.clone());
        }
        children
    });
    let minting = RwSignal::new(None);
    let tree = Tree { children, minting, hovered_agent: RwSignal::new(None) };
    let agents = agent_names();
    let roots = Memo::new(move |_| {
        let is_root = |id: &String| children.read().contains_key(&Issuer::Agent(id.clone()));
        agents.get().into_iter().filter(is_root).collect::<Vec<_>>()
    });
    let pager = Pager::new(10, move || roots.read().len());
    pager.follow_route(move |token| {
        let evaluator = store.current();
        let root = &evaluator.gate.directory.find(Caller::Token(token))?.root.id;
        roots.read_untracked().iter().position(|id| id == root)
    });
    let start = move |_| {
        let evaluator = store.current();
        let agents = &evaluator.workspace.agents;
        match agents.iter().find(|agent| !agent.scopes.is_empty()).or(agents.first()) {
            Some(agent) => tree.minting.set(Some(Issuer::Agent(agent.id.clone()))),
            None => store.say("Add an agent first. A token passes on some of an agent's scopes."),
        }
    };
    view! {
        <PageHead
            title="Delegation"
            lead="An agent can pass some of its scopes to another agent with a token. If it loses a scope, so do its tokens."
        >
            <Button label="Create a token" icon=Icon::PLUS kind="primary" on_click=start />
        </PageHead>
        <Show when=move || roots.read().is_empty()>
            <Empty
                title="No tokens"
                meaning="Each agent has only its own scopes. Create a token to pass some of them to another agent."
            >
                <Button label="Create the first token" on_click=start />
            </Empty>
        </Show>
        <For each=move || pager.of(roots.get()) key=String::clone let:agent>
            <Root agent tree />
        </For>
        {pager.controls()}
        {live(move || minting.get().map(|issuer| view! { <Mint issuer minting /> }))}
    }
}

#[component]
fn Root(agent: String, tree: Tree) -> impl IntoView {
    let store = store();
    let id = StoredValue::new(agent.clone());
    let state = Memo::new(move |_| {
        let evaluator = store.evaluator.get();
        let identity = evaluator.gate.directory.find(Caller::Agent(&id.read_value()));
        identity.map(|it| (it.root.killed, it.granted().clone())).unwrap_or_default()
    });
    let scopes =
        move || state.get().1.into_iter().map(|scope| view! { <ScopeChip scope /> }).collect_view();
    view! {
        <div class="tree">
            <section
                class="card node"
                class:lapsed=move || state.read().0
                aria-label=format!("Root {}", text::visible(&agent))
            >
                <div class="row spread">
                    <h2>{code(&agent)}<span class="muted">" root agent"</span></h2>
                    <div class="row tight">
                        {delegate_button(tree, Issuer::Agent(agent.clone()))}
                        {kill_switch(tree, &agent)}
                    </div>
                </div>
                <div class="chips">{live(scopes)}</div>
                <KillEffect agent=agent.clone() />
            </section>
            {branches(tree, Issuer::Agent(agent))}
        </div>
    }
}

fn branches(tree: Tree, issuer: Issuer) -> AnyView {
    let ids = Memo::new(move |_| tree.children.read().get(&issuer).cloned().unwrap_or_default());
    let pager = Pager::new(25, move || ids.read().len());
    view! {
        <Show when=move || !ids.read().is_empty()>
            <ul>
                <For each=move || pager.of(ids.get()) key=String::clone let:id>
                    <li>
                        <TokenNode id=id.clone() tree />
                        {branches(tree, Issuer::Token(id))}
                    </li>
                </For>
            </ul>
            {pager.controls()}
        </Show>
    }
    .into_any()
}

fn delegate_button(tree: Tree, issuer: Issuer) -> AnyView {
    let start = move |_| tree.minting.set(Some(issuer.clone()));
    view! { <Button label="Delegate" icon=Icon::PLUS kind="quiet" on_click=start /> }.into_any()
}

fn kill_switch(tree: Tree, agent: &str) -> AnyView {
    let id = StoredValue::new(agent.to_owned());
    let hover = move |on: bool| tree.hovered_agent.set(id.try_get_value().filter(|_| on));
    view! {
        <span
            on:pointerenter=move |_| hover(true)
            on:pointerleave=move |_| hover(false)
            on:focusin=move |_| hover(true)
            on:focusout=move |_| hover(false)
        >
            <KillSwitch agent=agent.to_owned() />
        </span>
    }
    .into_any()
}
