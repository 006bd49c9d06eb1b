//! Calls to Claude Code's own tools, whose one argument is typed as plain text.

use leptos::prelude::*;
use serde_json::{Value, json};
use toolgate::base::{OrderBy, json, main_field};
use toolgate::clients::claude_code::is_built_in;
use toolgate::decision::Evaluator;

use crate::components::{TextArea, TextField};
use crate::store::store;

/// For each main field: its label, and something worth tracing.
fn describe(field: &str) -> (&'static str, &'static str) {
    match field {
        "command" => ("Command", "git status && git push"),
        "url" => ("URL", "https://example.com/"),
        "subagent_type" => ("Subagent", "Explore"),
        "skill" => ("Skill", "deploy"),
        "path" => ("Path", "src"),
        _ => ("Path", ".env"),
    }
}

/// The client's tools beyond the catalog, with those that rules are mostly about first.
pub fn names(evaluator: &Evaluator) -> Vec<String> {
    let offers = evaluator.clients().claude_code.tools().into_iter().map(|offer| offer.tool);
    let unlisted =
        |tool: &String| is_built_in(tool) || evaluator.gate.catalog.resolve(tool).is_none();
    let mut names: Vec<String> = offers.filter(unlisted).chain(["PowerShell".to_owned()]).collect();
    names.order_by(|tool| {
        let common =
            ["Bash", "Read", "Edit", "Write", "WebFetch"].iter().position(|own| own == tool);
        (common.unwrap_or(usize::MAX), main_field(tool).is_none())
    });
    names
}

pub fn sample_input(tool: &str) -> Value {
    main_field(tool).map_or(json!({}), |field| json!({field: describe(field).1}))
}

/// Other arguments, typed under JSON, are kept.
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
    // A text box cannot show what draws nothing.
    let hint = Signal::derive(move || {
        let value = value.read();
        let hidden = value
            .matches(|c| !matches!(c, '\n' | '\t') && toolgate::base::text::is_invisible(c))
            .next();
        hidden
            .map(|c| {
                format!("This holds the invisible character {}.", toolgate::base::text::visible(c))
            })
            .unwrap_or_default()
    });
    let label = describe(field).0;
    match field {
        "command" => view! { <TextArea label rows=2 value on_input hint /> }.into_any(),
        _ => view! { <TextField label value on_input hint /> }.into_any(),
    }
}
