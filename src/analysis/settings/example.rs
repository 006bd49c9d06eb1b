//! Natural calls that a rule is about. They are candidates: the evaluator says what happens to them.

use serde_json::{Value, json};

use super::tables::{COMMANDS, first_word};
use crate::call::Call;
use crate::claude_code::paths::Place;
use crate::claude_code::{
    Access, Client, CommandPattern, Form, Matcher, PathPattern, Root, Rule, Ruling, Source,
    main_field,
};
use crate::glob;

pub const OPERATORS: [char; 5] = ['|', '&', ';', '<', '>'];
/// Each costs a pass over the pattern, and no real rule has as many.
const MOST_FILLED_STARS: usize = 16;

pub fn decide(client: &Client, call: &Call) -> Ruling {
    client.decide(&call.tool, call.input.arguments().unwrap_or(&Value::Null))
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
        let text = parameter.value.replace('*', "1");
        let scalar =
            text.parse().ok().filter(|value: &Value| value.is_number() || value.is_boolean());
        fields.insert(parameter.name.clone(), scalar.unwrap_or(Value::String(text)));
    }
    Call::new(None, &call.tool, input)
}

pub fn command(pattern: &CommandPattern) -> String {
    match pattern {
        CommandPattern::Exact(text) => text.clone(),
        CommandPattern::Prefix(text) => {
            close_quote(format!("{text} {}", arguments(text, "").join(" ")))
        }
        CommandPattern::Wildcard(text) => fill(text),
    }
}

/// A wildcard pattern with something likely in place of each star.
pub fn fill(pattern: &str) -> String {
    let (mut line, mut rest) = (String::new(), pattern);
    for _ in 0..MOST_FILLED_STARS {
        let Some((before, after)) = rest.split_once('*') else { break };
        rest = after.trim_start_matches('*');
        line += before;
        line += &filler(&line, rest, pattern.matches('*').count() == 1);
    }
    close_quote((line + &rest.replace('*', "x")).replace('\u{1}', "*"))
}

fn filler(before: &str, after: &str, only_star: bool) -> String {
    let current = before.rsplit(OPERATORS).next().unwrap_or(before).trim_start();
    let later = after.split(OPERATORS).next().unwrap_or(after);
    let joins = after.starts_with(|c: char| c.is_alphanumeric() || c == '-');
    let gap = if joins || after.starts_with(OPERATORS) { " " } else { "" };
    let is_piped_into = before.contains('|');
    let mut words = if is_piped_into { Vec::new() } else { arguments(current, later) };
    if later.split(' ').any(|word| !word.is_empty() && !word.starts_with('-')) {
        words.truncate(1);
    }
    let words = words.join(" ");
    let last = before.chars().next_back().unwrap_or(' ');
    let filler = match last {
        _ if unquoted(before).1.is_some() => {
            if last == ' ' || after.starts_with('.') {
                "example"
            } else {
                ""
            }
        }
        _ if current.is_empty() && before.trim_end().ends_with(['<', '>']) => "notes.txt",
        _ if before.is_empty() && !joins => return format!("echo hello{gap}"),
        ' ' if current.is_empty() => {
            if joins {
                ""
            } else {
                "cat"
            }
        }
        _ if current.is_empty() => {
            if joins {
                " "
            } else {
                " cat"
            }
        }
        ' ' if current.ends_with(" -c ") && !after.is_empty() => "\"",
        ' ' if after.starts_with(['.', ':', '/']) => "feature",
        ' ' if !words.is_empty() => return words + gap,
        ' ' if joins || (after.is_empty() && only_star) => "",
        ' ' if after.is_empty() && COMMANDS.for_command(current).is_some() => "--verbose",
        _ if last.is_alphanumeric() && !words.is_empty() && !after.starts_with('.') => {
            return format!(" {words}{gap}");
        }
        _ if last.is_alphanumeric() || "\"'~".contains(last) || current.ends_with(" .") => gap,
        _ => "example",
    };
    filler.to_owned()
}

/// The usual arguments of a known command that neither its start nor its end has yet.
/// There are none once it has an operand of its own.
pub fn arguments(start: &str, end: &str) -> Vec<&'static str> {
    let folder = first_word(start).rfind('/').map_or(0, |slash| slash + 1);
    let start = start.get(folder..).unwrap_or(start);
    let Some((known, usual)) = COMMANDS.for_command(start.trim_end()) else { return Vec::new() };
    let given: Vec<&str> = start.get(known.len()..).unwrap_or("").split_whitespace().collect();
    let is_usual = |word: &&str| usual.split(' ').any(|usual| usual == *word);
    let takes_mode = matches!(known, "chmod" | "dd") && given.len() == 1;
    if !takes_mode && given.iter().any(|word| !word.starts_with('-') && !is_usual(word)) {
        return Vec::new();
    }
    let end = end.replace("master", "main");
    usual.split_whitespace().filter(|word| !given.contains(word) && !end.contains(word)).collect()
}

fn close_quote(line: String) -> String {
    match unquoted(&line).1 {
        Some(quote) => format!("{line}{quote}"),
        None => line.trim_end().to_owned(),
    }
}

/// The characters of a shell line outside quotes, and the quote that is left open, if any.
pub fn unquoted(line: &str) -> (String, Option<char>) {
    let (mut outside, mut open, mut chars) = (String::new(), None, line.chars());
    while let Some(c) = chars.next() {
        match (open, c) {
            (None | Some('"'), '\\') => drop(chars.next()),
            (None, '"' | '\'') => open = Some(c),
            (None, _) => outside.push(c),
            (Some(quote), _) => open = open.filter(|_| c != quote),
        }
    }
    (outside, open)
}

/// An absolute path that the pattern covers.
pub fn path(pattern: &PathPattern, source: Source, place: &Place) -> String {
    let glob = pattern.glob.strip_prefix('!').filter(|_| pattern.negated).unwrap_or(&pattern.glob);
    let mut names: Vec<String> =
        glob.split('/').filter(|name| !matches!(*name, "" | "**")).map(file_name).collect();
    if glob.is_empty() || glob.ends_with('/') || glob.ends_with("**") {
        let usual = match names.last().map(String::as_str) {
            Some(".ssh") => "id_ed25519",
            Some(".aws") => "credentials",
            _ => "notes.txt",
        };
        names.push(usual.to_owned());
    }
    match pattern.root {
        Root::Drive => names.join("/"),
        root => format!("{}/{}", root.folder(source, place).trim_end_matches('/'), names.join("/")),
    }
}

fn file_name(glob: &str) -> String {
    if glob == "*" {
        return "notes.txt".to_owned();
    }
    let (mut name, mut chars) = (String::new(), glob.chars());
    while let Some(c) = chars.next() {
        match c {
            '*' if name.ends_with(char::is_alphanumeric) => {}
            '*' => name += if name.ends_with('.') { "local" } else { "app" },
            '?' => name.push('x'),
            '\\' => name.extend(chars.next()),
            '[' => {
                let class: String = chars.by_ref().take_while(|&c| c != ']').collect();
                name.extend(class.chars().next().map(|c| if "!^".contains(c) { '_' } else { c }));
            }
            _ => name.push(c),
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_filled_with_likely_words() {
        for (specifier, line) in [
            ("git push:*", "git push origin main"),
            ("git push --force*", "git push --force origin main"),
            ("git push *--force*", "git push origin main --force"),
            ("git push * -f *", "git push origin -f main"),
            ("git push * main", "git push origin main"),
            ("curl*|*sh", "curl https://example.com | sh"),
            ("rm -rf /opt/*", "rm -rf /opt/example"),
            ("* > *", "echo hello > notes.txt"),
            ("deploy *", "deploy"),
            ("ruby -e 'system*", "ruby -e 'system'"),
        ] {
            let pattern = CommandPattern::parse(specifier);
            assert_eq!(command(&pattern), line);
            assert!(pattern.matches(line), "{specifier}");
        }
    }
}
