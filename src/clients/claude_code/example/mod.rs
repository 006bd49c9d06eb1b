//! Natural calls that a rule is about. They are candidates: the evaluator says what happens to them.

pub(crate) mod runner;
pub(crate) mod spelling;

use serde_json::Value;

pub(crate) use super::rules::command_pattern::{OPERATORS, arguments, fill, unquoted};
use super::rules::rule::tool_glob;
use crate::base::{Call, glob, main_field};
use crate::clients::claude_code::{
    ClaudeCode, CommandPattern, FileAccess, Form, Matcher, Origin, Rule,
};

/// The most rules whose examples are tried when searching for a call that shows a change.
pub(crate) const MOST_RULE_EXAMPLES: usize = 200;

/// A call that a rule of this form, written in `source`, is meant to match.
pub(crate) fn of(client: &ClaudeCode, form: &Form, source: Origin) -> Call {
    match &form.matcher {
        Matcher::Tool => of_tool(client, &form.tool),
        // A PowerShell matcher is in lower case, in which a secret is no longer recognised.
        Matcher::Command(_) => Call::about(
            &form.tool,
            &CommandPattern::parse(form.specifier.as_deref().unwrap_or("")).example(),
        ),
        Matcher::Path(access, pattern) => {
            let tool = if *access == FileAccess::Read { "Read" } else { "Write" };
            Call::about(tool, &pattern.example(source, &client.place))
        }
        Matcher::Domain(host) if host == "*" => Call::about("WebFetch", "example.com"),
        Matcher::Domain(host) => Call::about("WebFetch", &host.replace('*', "www")),
        Matcher::Name(name) | Matcher::NamePrefix(name) => Call::about(&form.tool, name),
        Matcher::Parameter => with_parameter(of_tool(client, &form.tool), form),
    }
}

/// A call of a tool that the name, glob or server stands for, which by default needs approval.
pub(crate) fn of_tool(client: &ClaudeCode, name: &str) -> Call {
    let pattern = tool_glob(name);
    let tool = match pattern.contains('*') {
        true => client
            .tools()
            .into_iter()
            .map(|offer| offer.tool)
            .find(|tool| glob::matches(&pattern, tool)),
        false => None,
    };
    let tool = tool.unwrap_or_else(|| match pattern.as_str() {
        "mcp__*" => "mcp__server__tool".to_owned(),
        _ => pattern.replace('*', "tool"),
    });
    let place = &client.place;
    let subject = match tool.as_str() {
        "Bash" | "PowerShell" | "Monitor" => "npm test".to_owned(),
        "Read" => place.resolve("~/notes.txt"),
        "Grep" | "Glob" => place.cwd.clone(),
        "Edit" | "Write" => place.resolve("notes.txt"),
        "NotebookEdit" => place.resolve("notes.ipynb"),
        "WebFetch" => "example.com".to_owned(),
        "Agent" => "general-purpose".to_owned(),
        _ => "example".to_owned(),
    };
    Call::about(&tool, &subject)
}

/// A call that the rule is meant to match, if it is well formed.
pub(crate) fn of_rule(client: &ClaudeCode, rule: &Rule) -> Option<Call> {
    Some(of(client, rule.form.as_ref().ok()?, rule.source))
}

/// Calls that modes, working directories and switches decide.
pub(crate) fn everyday(client: &ClaudeCode) -> Vec<Call> {
    let tools = client.tools().into_iter().filter(|offer| {
        offer.tool.starts_with("mcp__")
            || offer.tool.starts_with("Web")
            || main_field(&offer.tool).is_some()
    });
    let mut calls = vec![Call::bash("npm test"), Call::bash("rm notes.txt"), Call::bash("ls")];
    calls.extend(tools.map(|offer| of_tool(client, &offer.tool)));
    for folder in client.working_directories() {
        let file = format!("{}/notes.txt", folder.trim_end_matches('/'));
        calls.extend([Call::about("Read", &file), Call::about("Write", &file)]);
    }
    calls
}

fn with_parameter(call: Call, form: &Form) -> Call {
    let mut input = call.input.arguments().cloned().unwrap_or_default();
    if let (Some(parameter), Some(fields)) = (&form.parameter, input.as_object_mut()) {
        let text = parameter.value.replace('*', if parameter.value == "*" { "1" } else { "" });
        let scalar =
            text.parse().ok().filter(|value: &Value| value.is_number() || value.is_boolean());
        fields.insert(parameter.name.clone(), scalar.unwrap_or(Value::String(text)));
    }
    Call::new(None, &call.tool, input)
}
