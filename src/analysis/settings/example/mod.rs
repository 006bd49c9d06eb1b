//! Natural calls that a rule is about. They are candidates: the evaluator says what happens to them.

mod file;
mod line;

use serde_json::{Value, json};

pub use file::path;
pub use line::{OPERATORS, arguments, command, fill, unquoted};

use crate::call::Call;
use crate::claude_code::{
    Access, Client, CommandPattern, Form, Matcher, Mode, Rule, Ruling, Session, Source, main_field,
};
use crate::glob;

pub fn decide(client: &Client, call: &Call) -> Ruling {
    decide_in(client, None, call)
}

/// The same in another mode than the one that a session starts in.
pub fn decide_in(client: &Client, mode: Option<Mode>, call: &Call) -> Ruling {
    let session = Session { mode, ..Session::default() };
    client.decide_in(session, &call.tool, call.input.arguments().unwrap_or(&Value::Null))
}

/// A valid call of a tool, about a command, path, host or name.
pub fn call(tool: &str, subject: &str) -> Call {
    let input = match tool {
        "Bash" | "PowerShell" => json!({"command": subject}),
        "Monitor" => json!({"command": subject, "description": "Watch it"}),
        "Read" => json!({"file_path": subject}),
        "Edit" => json!({"file_path": subject, "old_string": "old", "new_string": "new"}),
        "Write" => json!({"file_path": subject, "content": "new"}),
        "NotebookEdit" => json!({"notebook_path": subject, "new_source": "new"}),
        "Grep" | "Glob" => json!({"pattern": "*", "path": subject}),
        "WebFetch" => json!({"url": format!("https://{subject}/"), "prompt": "Summarise"}),
        "WebSearch" => json!({"query": subject}),
        "Agent" => {
            json!({"subagent_type": subject, "description": "Look", "prompt": "Look around"})
        }
        "Skill" => json!({"skill": subject}),
        _ => json!({}),
    };
    Call::new(None, tool, input)
}

pub fn bash(line: &str) -> Call {
    call("Bash", line)
}

/// What a call is about, in a few words: its command, path or URL, or else its tool.
pub fn subject(call: &Call) -> &str {
    let field = main_field(&call.tool);
    field.and_then(|field| call.input.arguments().ok()?.get(field)?.as_str()).unwrap_or(&call.tool)
}

/// A call that a rule of this form, written in `source`, is meant to match.
pub fn of(client: &Client, form: &Form, source: Source) -> Call {
    match &form.matcher {
        Matcher::Tool => of_tool(client, &form.tool),
        // A PowerShell matcher is in lower case, in which a secret is no longer recognised.
        Matcher::Command(_) => call(
            &form.tool,
            &command(&CommandPattern::parse(form.specifier.as_deref().unwrap_or(""))),
        ),
        Matcher::Path(access, pattern) => {
            let tool = if *access == Access::Read { "Read" } else { "Write" };
            call(tool, &path(pattern, source, client.place()))
        }
        Matcher::Domain(host) if host == "*" => call("WebFetch", "example.com"),
        Matcher::Domain(host) => call("WebFetch", &host.replace('*', "www")),
        Matcher::Name(name) | Matcher::NamePrefix(name) => call(&form.tool, name),
        Matcher::Parameter => with_parameter(of_tool(client, &form.tool), form),
    }
}

/// A call of a tool that the name, glob or server stands for, which by default needs approval.
pub fn of_tool(client: &Client, name: &str) -> Call {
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
    let place = client.place();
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
    call(&tool, &subject)
}

/// The tools that a bare rule names, as a glob: a server stands for all of its tools.
pub fn tool_glob(name: &str) -> String {
    let is_server =
        name.strip_prefix("mcp__").is_some_and(|rest| !rest.contains("__") && !rest.contains('*'));
    if is_server { format!("{name}__*") } else { name.to_owned() }
}

/// A call that the rule is meant to match, if it is well formed.
pub fn of_rule(client: &Client, rule: &Rule) -> Option<Call> {
    Some(of(client, rule.form.as_ref().ok()?, rule.source))
}

/// Calls that modes, working directories and switches decide.
pub fn everyday(client: &Client) -> Vec<Call> {
    let tools = client.tools().into_iter().filter(|offer| {
        offer.tool.starts_with("mcp__")
            || offer.tool.starts_with("Web")
            || main_field(&offer.tool).is_some()
    });
    let mut calls = vec![bash("npm test"), bash("rm notes.txt"), bash("ls")];
    calls.extend(tools.map(|offer| of_tool(client, &offer.tool)));
    for folder in client.working_directories() {
        let file = format!("{}/notes.txt", folder.trim_end_matches('/'));
        calls.extend([call("Read", &file), call("Write", &file)]);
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
