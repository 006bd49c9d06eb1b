//! Builds realistic calls that a rule is meant to match. The rule may not really match the call, or
//! may be overruled, so callers must decide the call to learn its verdict.

pub(crate) mod spelling;

use serde_json::Value;

use super::rules::rule::tool_glob;
use crate::base::{Call, glob, main_field};
use crate::clients::claude_code::{
    ClaudeCode, CommandPattern, FileAccess, Form, Matcher, Origin, Rule,
};
pub(crate) use crate::commands::{OPERATORS, fill, unquoted};

/// The most rules whose examples are tried when searching for a call that shows a change.
pub(super) const MOST_RULE_EXAMPLES: usize = 200;

/// Returns a call that a rule with this form and source is meant to match.
pub(crate) fn of(client: &ClaudeCode, form: &Form, source: Origin) -> Call {
    match &form.matcher {
        Matcher::Tool => of_tool(client, &form.tool),
        // Parse again: a PowerShell pattern is in lower case, which would hide a secret from
        // masking.
        Matcher::Command(_) => Call::about(
            &form.tool,
            &CommandPattern::parse(form.specifier.as_deref().unwrap_or("")).example(),
        ),
        Matcher::Path(access, pattern) => {
            let tool = if *access == FileAccess::Read { "Read" } else { "Write" };
            Call::about(tool, &pattern.example(source, &client.folders))
        }
        Matcher::Domain(host) if host == "*" => Call::about("WebFetch", "example.com"),
        Matcher::Domain(host) => Call::about("WebFetch", &host.replace('*', "www")),
        Matcher::Name(name) | Matcher::NamePrefix(name) => Call::about(&form.tool, name),
        Matcher::Parameter => with_parameter(of_tool(client, &form.tool), form),
    }
}

/// Returns a call to a tool that the name, glob or server covers. Where possible, the call is one
/// that prompts by default.
pub(super) fn of_tool(client: &ClaudeCode, name: &str) -> Call {
    let pattern = tool_glob(name);
    let offered = || client.tools().into_iter().map(|offer| offer.tool);
    let tool = match pattern.as_str() {
        name if !name.contains('*') => name.to_owned(),
        _ if let Some(tool) = offered().find(|tool| glob::matches(&pattern, tool)) => tool,
        "mcp__*" => "mcp__server__tool".to_owned(),
        _ => pattern.replace('*', "tool"),
    };
    let folders = &client.folders;
    let subject = match tool.as_str() {
        "Bash" | "PowerShell" | "Monitor" => "npm test".to_owned(),
        "Read" => folders.resolve("~/notes.txt"),
        "Grep" | "Glob" => folders.cwd.clone(),
        "Edit" | "Write" => folders.resolve("notes.txt"),
        "NotebookEdit" => folders.resolve("notes.ipynb"),
        "WebFetch" => "example.com".to_owned(),
        "Agent" => "general-purpose".to_owned(),
        _ => "example".to_owned(),
    };
    Call::about(&tool, &subject)
}

/// Returns a call that the rule is meant to match, if the rule is well formed.
pub(super) fn of_rule(client: &ClaudeCode, rule: &Rule) -> Option<Call> {
    Some(of(client, rule.form.as_ref().ok()?, rule.source))
}

/// Returns ordinary calls whose verdicts depend on the mode, the working directories and other
/// settings.
pub(super) fn everyday_calls(client: &ClaudeCode) -> Vec<Call> {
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
