//! The names in the open workspace, and the form fields that suggest them.

use leptos::prelude::*;
use toolgate::gate::catalog::schema::Field;
use toolgate::gate::policy::ToolNames;
use toolgate::workspace::Workspace;

use super::fields::TextBinding;
use super::{Choice, Select, TextField, non_empty};
use crate::store::{Store, store};

fn names(of: fn(&Workspace) -> Vec<String>) -> Signal<Vec<String>> {
    let store = store();
    Signal::derive(move || store.with(of))
}

pub fn scope_names() -> Signal<Vec<String>> {
    names(|workspace| workspace.known_scopes().into_iter().map(str::to_owned).collect())
}

pub fn server_names() -> Signal<Vec<String>> {
    names(|workspace| workspace.servers.iter().map(|server| server.name.clone()).collect())
}

fn tool_names() -> Signal<Vec<String>> {
    names(|it| it.servers.iter().flat_map(|s| &s.tools).map(|tool| tool.name.clone()).collect())
}

pub fn agent_names() -> Signal<Vec<String>> {
    names(|workspace| workspace.agents.iter().map(|agent| agent.id.clone()).collect())
}

/// Returns a "no agent" choice with the label `none`, followed by a choice for each agent.
pub fn agent_choices(none: &'static str) -> Signal<Vec<Choice>> {
    let agents = agent_names();
    Signal::derive(move || {
        let agents = agents.get().into_iter().map(|id| Choice::plain(&id));
        std::iter::once(Choice::new("", none)).chain(agents).collect()
    })
}

/// The arguments of the tools that a form's `server` and `tools` fields describe.
pub fn typed_tool_arguments(store: Store, server: &str, tools: &str) -> Vec<Field> {
    let (server, evaluator) = (non_empty(server.trim()), store.evaluator.get());
    let arguments =
        |tools: ToolNames| evaluator.gate.catalog.arguments_of(server.as_deref(), tools.names());
    ToolNames::from_typed(tools).map(arguments).unwrap_or_default()
}

pub fn tool_field((value, on_input): TextBinding) -> AnyView {
    let suggestions = tool_names();
    view! {
        <TextField
            label="Tool"
            placeholder="a name, several with commas, or *"
            value
            on_input
            suggestions
        />
    }
    .into_any()
}

pub fn server_field((value, on_input): TextBinding) -> AnyView {
    let suggestions = server_names();
    view! { <TextField label="Server" placeholder="any" value on_input suggestions /> }.into_any()
}

pub fn agent_field((value, on_change): TextBinding) -> AnyView {
    view! { <Select label="Agent" choices=agent_choices("all agents") value on_change /> }
        .into_any()
}
