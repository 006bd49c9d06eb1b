//! Calls to a client's built-in tools, whose main argument is typed as plain text.

use leptos::prelude::*;
use toolgate::base::{OrderBy, json, main_field, text};
use toolgate::clients::Client;
use toolgate::decision::Evaluator;

use crate::components::{TextArea, TextField};
use crate::store::{describe_field, store};

/// Returns the client's tools that are not in the catalog, with the most commonly used first.
pub fn names(evaluator: &Evaluator, client: &dyn Client) -> Vec<String> {
    let unlisted =
        |tool: &String| client.is_built_in(tool) || evaluator.gate.catalog.resolve(tool).is_none();
    let mut names: Vec<String> = client.tool_names().into_iter().filter(unlisted).collect();
    names.order_by(|tool| {
        let common =
            ["Bash", "Read", "Edit", "Write", "WebFetch"].iter().position(|own| own == tool);
        (common.unwrap_or(usize::MAX), main_field(tool).is_none())
    });
    names
}

/// The field for a built-in tool's main argument. Any other arguments in the call are preserved.
#[component]
pub fn PlainArgument(field: &'static str) -> impl IntoView {
    let store = store();
    let arguments = move || {
        json::parse(&store.draft.read().input).ok().and_then(|input| input.as_object().cloned())
    };
    let value = Memo::new(move |_| {
        arguments()
            .and_then(|arguments| Some(arguments.get(field)?.as_str()?.to_owned()))
            .unwrap_or_default()
    });
    let on_input = move |text: String| {
        let mut arguments = untrack(arguments).unwrap_or_default();
        arguments.insert(field.to_owned(), text.into());
        store.change_draft(|draft| draft.input = json::printable(&json::pretty(&arguments)));
    };
    // A text box does not show invisible characters, so point out the first one.
    let hint = Signal::derive(move || {
        let value = value.read();
        let mut hidden = value.matches(|c| !matches!(c, '\n' | '\t') && text::is_invisible(c));
        let warn = |c| format!("This contains the invisible character {}.", text::visible(c));
        hidden.next().map(warn).unwrap_or_default()
    });
    let label = describe_field(field).0;
    match field {
        "command" => view! { <TextArea label rows=2 value on_input hint /> }.into_any(),
        _ => view! { <TextField label value on_input hint /> }.into_any(),
    }
}
