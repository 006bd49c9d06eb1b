//! The panel's fields for the caller and the tool.

use leptos::prelude::*;
use toolgate::base::json;
use toolgate::decision::Evaluator;
use toolgate::gate::identity::jwt;

use super::built_in;
use crate::components::{Choice, Select, Show, TextArea, code_block, live};
use crate::store::{Draft, store};

const PASTED: &str = "jwt:";

/// Returns the caller's value in the "Call as" list: `agent:ID`, `token:ID`, `jwt:` for a pasted
/// JWT, or an empty string for no caller.
fn caller_key(draft: &Draft, evaluator: &Evaluator) -> String {
    match (&draft.agent, &draft.token) {
        (Some(agent), _) => format!("agent:{agent}"),
        (_, Some(id)) if evaluator.workspace.tokens.iter().any(|token| token.id == *id) => {
            format!("token:{id}")
        }
        (_, Some(_)) => PASTED.to_owned(),
        (None, None) => String::new(),
    }
}

#[component]
pub fn Caller() -> impl IntoView {
    let store = store();
    let named = Memo::new(move |_| store.draft.read().agent.clone());
    let choices = Signal::derive(move || {
        let evaluator = store.evaluator.get();
        let workspace = &evaluator.workspace;
        let nobody = workspace.claude_code.as_ref().map(|_| Choice::new("", "Claude Code only"));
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
        nobody.into_iter().chain(gone).chain(agents).chain(tokens).chain(pasted).collect()
    });
    let choose = move |key: String| {
        let id = |kind: &str| key.strip_prefix(kind).map(str::to_owned);
        store.change_draft(|draft| {
            draft.agent = id("agent:");
            draft.token = id("token:").or(id(PASTED));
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
    let choices = Signal::derive(move || {
        let evaluator = store.evaluator.get();
        let has_client = evaluator.workspace.uses_client();
        let entries = evaluator.gate.catalog.entries().iter();
        let listed = entries.map(|e| Choice::new(&e.full_name, &e.tool.name).under(&e.server));
        let own = built_in::names(&evaluator).into_iter().filter(|_| has_client);
        listed.chain(own.map(|tool| Choice::plain(&tool).under("Claude Code"))).collect()
    });
    let value = Signal::derive(move || {
        let (evaluator, draft) = (store.evaluator.get(), store.draft.read());
        let (tool, catalog) = (&draft.tool, &evaluator.gate.catalog);
        match store.is_in_client(&draft) {
            true => evaluator.tool_name_in(&evaluator.clients().claude_code, tool),
            false => catalog.resolve(tool).map_or(tool, |entry| &entry.full_name),
        }
        .to_owned()
    });
    view! {
        <Select label="Tool" choices value on_change=move |tool: String| store.choose_tool(&tool) />
    }
}
