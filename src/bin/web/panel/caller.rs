//! The panel's fields for the caller and the tool.

use leptos::prelude::*;
use toolgate::base::{ClientKind, json};
use toolgate::decision::Evaluator;
use toolgate::gate::identity::jwt;

use super::built_in;
use crate::components::{Choice, Select, Show, TextArea, code_block, live};
use crate::store::{Draft, store};

const PASTED: &str = "jwt:";

/// Returns the caller's value in the "Call as" list: `agent:ID`, `token:ID`, `jwt:` for a pasted
/// JWT, or a client's name for no caller.
fn caller_key(draft: &Draft, evaluator: &Evaluator) -> String {
    match (&draft.agent, &draft.token) {
        (Some(agent), _) => format!("agent:{agent}"),
        (_, Some(id)) if evaluator.workspace.tokens.iter().any(|token| token.id == *id) => {
            format!("token:{id}")
        }
        (_, Some(_)) => PASTED.to_owned(),
        (None, None) => draft
            .client
            .or(evaluator.workspace.default_client().ok())
            .map_or("", ClientKind::slug)
            .to_owned(),
    }
}

#[component]
pub fn Caller() -> impl IntoView {
    let store = store();
    let named = Memo::new(move |_| store.draft.read().agent.clone());
    let choices = Signal::derive(move || {
        let evaluator = store.evaluator.get();
        let workspace = &evaluator.workspace;
        let alone = |client: ClientKind| Choice::new(client.slug(), &format!("{client} only"));
        let nobody = workspace.configured_clients().into_iter().map(alone);
        let agents = workspace.agents.iter();
        let agents = agents.map(|a| Choice::new(format!("agent:{}", a.id), &a.id).under("Agents"));
        let tokens = workspace.tokens.iter().map(|token| {
            let label = format!("{} with {}", token.to, token.id);
            Choice::new(format!("token:{}", token.id), &label).under("Tokens")
        });
        let pasted = Choice::new(PASTED, "a pasted JWT").under("Tokens");
        let pasted = (!workspace.agents.is_empty()).then_some(pasted);
        let is_gone = |id: &&String| workspace.agents.iter().all(|agent| agent.id != **id);
        let named = named.get();
        let gone = named.as_ref().filter(is_gone).map(|id| Choice::new(format!("agent:{id}"), id));
        nobody.chain(gone).chain(agents).chain(tokens).chain(pasted).collect()
    });
    let choose = move |key: String| {
        let id = |kind: &str| key.strip_prefix(kind).map(str::to_owned);
        store.change_draft(|draft| {
            draft.agent = id("agent:");
            draft.token = id("token:").or(id(PASTED));
            draft.client = ClientKind::from_word(&key)
                .filter(|it| Ok(*it) != store.current().workspace.default_client());
        });
    };
    let value = Signal::derive(move || caller_key(&store.draft.read(), &store.evaluator.read()));
    view! { <Select label="Call as" choices value on_change=choose /> }
}

#[component]
pub fn Jwt() -> impl IntoView {
    let store = store();
    let is_pasted = move || caller_key(&store.draft.read(), &store.evaluator.read()) == PASTED;
    let text = Memo::new(move |_| store.draft.read().token.clone().unwrap_or_default());
    let claims = move || {
        let claims = json::pretty(&jwt::decode(&text.read())?);
        Some(view! {
            <details>
                <summary>"Show its claims"</summary>
                {code_block("Claims", &claims)}
            </details>
        })
    };
    view! {
        <Show when=is_pasted>
            <TextArea
                label="JWT"
                rows=4
                value=text
                on_input=move |text| store.change_draft(|draft| draft.token = Some(text))
            />
            {live(claims)}
        </Show>
    }
}

#[component]
pub fn Tool() -> impl IntoView {
    let store = store();
    let client = Memo::new(move |_| store.client_of(&store.draft.read()));
    let choices = Signal::derive(move || {
        let evaluator = store.evaluator.get();
        let has_client = evaluator.workspace.uses_client();
        let entries = evaluator.gate.catalog.entries().iter();
        let listed = entries.map(|e| Choice::new(&e.full_name, &e.tool.name).under(&e.server));
        let client = client.get().or(evaluator.workspace.chosen_clients().first().copied());
        let client = client.filter(|_| has_client).and_then(|it| evaluator.client(it));
        let own = client.into_iter().flat_map(|client| {
            let choice = move |tool: String| Choice::plain(&tool).under(&client.kind().to_string());
            built_in::names(&evaluator, client).into_iter().map(choice)
        });
        listed.chain(own).collect()
    });
    let value = Signal::derive(move || {
        let (evaluator, draft) = (store.evaluator.get(), store.draft.read());
        let (tool, catalog) = (&draft.tool, &evaluator.gate.catalog);
        match client.get().and_then(|it| evaluator.client(it)) {
            Some(client) => evaluator.tool_name_in(client, tool),
            None => catalog.resolve(tool).map_or(tool, |entry| &entry.full_name),
        }
        .to_owned()
    });
    view! {
        <Select label="Tool" choices value on_change=move |tool: String| store.choose_tool(&tool) />
    }
}
