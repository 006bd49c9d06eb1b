//! The form that mints a token.

use leptos::prelude::*;
use toolgate::base::{Caller, OrderBy};
use toolgate::workspace::NewToken;

use crate::components::{Checkbox, Choice, Dialog, Form, Note, Select, bind, effect, live};
use crate::store::store;
use crate::{browser, route};

const LIFETIMES: [(i64, &str); 5] = [
    (60, "in a minute"),
    (900, "in 15 minutes"),
    (3_600, "in an hour"),
    (86_400, "in a day"),
    (30 * 86_400, "in 30 days"),
];

/// The agent or the parent token that a token is minted from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Issuer {
    Agent(String),
    Token(String),
}

impl Issuer {
    fn caller(&self) -> Caller<'_> {
        match self {
            Self::Agent(id) => Caller::Agent(id),
            Self::Token(id) => Caller::Token(id),
        }
    }
}

#[component]
pub fn Mint(issuer: Issuer, minting: RwSignal<Option<Issuer>>) -> impl IntoView {
    let store = store();
    let evaluator = store.current();
    let identities = evaluator.gate.directory.identities();
    let issuers = identities.iter().map(|it| match it.hops.first() {
        Some(token) => {
            let label = format!("{} with {}", it.holder.id, token.id);
            Choice::new(it.id.0.to_string(), &label).under("Tokens")
        }
        None => Choice::new(it.id.0.to_string(), &it.holder.id).under("Agents"),
    });
    let first = evaluator.gate.directory.find(issuer.caller()).map(|it| it.id.0.to_string());
    let from = RwSignal::new(first.unwrap_or_default());
    let issuers: Vec<Choice> = issuers.collect();
    // The form uses the workspace as it was when the dialog opened. Minting validates again.
    // `source` is the issuer, the agents that it can delegate to, its scopes and its expiry.
    let source = Memo::new(move |_| {
        let it = evaluator.gate.directory.identities().get(from.read().parse::<usize>().ok()?)?;
        let issuer = match it.caller() {
            Caller::Agent(id) => Issuer::Agent(id.to_owned()),
            Caller::Token(id) => Issuer::Token(id.to_owned()),
        };
        let mut others = Vec::from_iter(
            evaluator.workspace.agents.iter().filter(|agent| agent.id != it.holder.id),
        );
        // The first is preselected, and a token is rarely handed back to an agent in its own chain.
        others.order_by(|agent| it.agents.iter().any(|earlier| earlier.id == agent.id));
        let holders: Vec<Choice> =
            others.into_iter().map(|agent| Choice::plain(&agent.id)).collect();
        Some((issuer, holders, it.granted().clone(), it.expires_at()))
    });
    let (to, lifetime) = (RwSignal::new(String::new()), RwSignal::new("3600".to_owned()));
    let scopes = RwSignal::new(Vec::<String>::new());
    let holders = Signal::derive(move || source.get().map(|source| source.1).unwrap_or_default());
    let parent_ends = move || source.get().and_then(|source| source.3);
    effect(move || {
        to.set(holders.read().first().map(|first| first.value.clone()).unwrap_or_default());
        scopes.set(Vec::new());
        lifetime.set(if parent_ends().is_some() { "" } else { "3600" }.to_owned());
    });
    let lifetimes = Signal::derive(move || {
        let fits = |seconds: i64| {
            parent_ends().is_none_or(|end| browser::now().plus_seconds(seconds) <= end)
        };
        let offered = LIFETIMES.iter().filter(|(seconds, _)| fits(*seconds));
        let longest = if parent_ends().is_some() { "when its parent token does" } else { "never" };
        let offered = offered.map(|(seconds, words)| Choice::new(seconds.to_string(), words));
        offered.chain([Choice::new("", longest)]).collect()
    });
    let scope_box = move |scope: String| {
        let (shown, toggled) = (scope.clone(), scope.clone());
        let toggle = move |on: bool| {
            scopes.write().retain(|chosen| *chosen != toggled);
            scopes.write().extend(on.then(|| toggled.clone()));
        };
        let value = Signal::derive(move || scopes.read().contains(&shown));
        view! { <Checkbox label=scope value on_change=toggle /> }
    };
    let offered = move || {
        match source.get().map(|source| source.2).filter(|all| !all.is_empty()) {
        Some(all) => all.into_iter().map(scope_box).collect_view().into_any(),
        None => view! { <span class="muted">"It has no scope to pass on. Grant it one on the Agents tab."</span> }.into_any(),
    }
    };
    let mint = move || {
        let Some((issuer, _, _, parent_ends)) = source.get_untracked() else { return Ok(()) };
        let now = browser::now().to_the_second();
        let expires_at = lifetime.get_untracked().parse().ok().map(|s| now.plus_seconds(s));
        let (to, scopes) = (to.get_untracked(), scopes.get_untracked());
        let grant = NewToken { to, scopes, expires_at: expires_at.or(parent_ends) };
        let mut id = String::new();
        store.try_edit("Create a token", |workspace| {
            id = workspace.mint(issuer.caller(), grant, now)?;
            Ok(())
        })?;
        minting.set(None);
        route::replace(&route::href("delegation", &id));
        Ok(())
    };
    let is_alone = Signal::derive(move || holders.read().is_empty());
    let disabled = Signal::derive(move || is_alone.get() || scopes.read().is_empty());
    view! {
        <Dialog title="Create a token" on_close=move |()| minting.set(None)>
            <Form submit="Create" disabled on_submit=mint>
                <div class="pair">
                    <Select label="From" choices=issuers value=from on_change=bind(from) />
                    <Select label="To" choices=holders value=to on_change=bind(to) />
                </div>
                <fieldset class="field">
                    <legend>"Scopes to pass on"</legend>
                    <div class="row mono">{live(offered)}</div>
                </fieldset>
                <Select label="Expires" choices=lifetimes value=lifetime on_change=bind(lifetime) />
                <Note>
                    {live(move || match is_alone.get() {
                        true => "There is nobody to give it to. Add a second agent first.",
                        false => {
                            "A token cannot have more scopes than its issuer, or last longer than its parent token."
                        }
                    })}
                </Note>
            </Form>
        </Dialog>
    }
}
