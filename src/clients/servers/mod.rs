//! The MCP servers that a client is configured to start, as in `.mcp.json`.

mod variables;

use std::ops::Range;

use serde_json::{Value, json};

pub use variables::expand;

use super::codex::tables::{self, quoted};
use super::common::{Entry, Node, NodeValue};
use super::opencode::document;
use crate::base::json::edit::splice;
use crate::base::{ClientKind, OrderBy, Problem, json, text};

/// Where each kind of file lists its servers: most clients, VS Code, Codex, and opencode 2 and 1.
const LISTS: [&[&str]; 5] =
    [&["mcpServers"], &["servers"], &["mcp_servers"], &["mcp", "servers"], &["mcp"]];

/// One server of a client's configuration. Its variables are not expanded.
#[derive(Clone, Debug, PartialEq)]
pub struct Configured {
    pub name: String,
    /// The program and its arguments. Empty for a server that is reached over HTTP.
    pub command: Vec<String>,
    pub environment: Vec<(String, String)>,
    /// The folder that the program starts in, if the file sets one.
    pub folder: Option<String>,
    pub is_disabled: bool,
    form: Form,
}

/// Where the command is written.
#[derive(Clone, Debug, PartialEq)]
enum Form {
    /// As one list.
    List(Range<usize>),
    /// As a program, and a list of arguments that may be missing.
    Apart {
        program: Range<usize>,
        arguments: Option<Range<usize>>,
    },
    Remote,
}

pub fn is_toml(text: &str) -> bool {
    text.contains("mcp_servers")
        && !text.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '/'])
}

/// The servers in a configuration file, in its order.
pub fn read(text: &str) -> Result<Vec<Configured>, Problem> {
    let at = |offset, problem| Problem { position: Some(text::position(text, offset)), ..problem };
    let root =
        if is_toml(text) { tables::parse_alone(text) } else { document::parse_as_written(text) };
    let root = root.map_err(|(offset, cause)| at(offset, Problem::new(cause.to_string())))?;
    let is_server = |it: &Node| {
        ["command", "url"].iter().any(|key| it.get(&[key]).is_some_and(|it| !it.is_map()))
    };
    // In opencode 1, `servers` may itself be the name of a server.
    let list =
        LISTS.iter().find_map(|path| root.get(path).filter(|it| it.is_map() && !is_server(it)));
    let entries = list.map_or(&[][..], Node::entries).iter().filter(|it| it.node.is_map());
    entries.map(|entry| server(entry).map_err(|problem| at(entry.at, problem))).collect()
}

fn server(Entry { key: name, node, .. }: &Entry) -> Result<Configured, Problem> {
    let wrong = |key: &str, what: &str| {
        Problem::new(format!("`{key}` of the server `{name}` must be {what}"))
    };
    let words = |key, list: &Node| match list.texts() {
        Some(words) => Ok(Vec::from_iter(words.into_iter().map(str::to_owned))),
        None => Err(wrong(key, "a list of texts")),
    };
    let (command, form) = match node.get(&["command"]) {
        None => (Vec::new(), Form::Remote),
        Some(Node { value: NodeValue::Text(program), span }) => {
            let arguments = node.get(&["args"]);
            let rest = arguments.map_or(Ok(Vec::new()), |it| words("args", it))?;
            let form = Form::Apart {
                program: span.clone(),
                arguments: arguments.map(|it| it.span.clone()),
            };
            ([vec![program.clone()], rest].concat(), form)
        }
        Some(list) => (words("command", list)?, Form::List(list.span.clone())),
    };
    let variables =
        node.get(&["env"]).or(node.get(&["environment"])).map_or(&[][..], Node::entries);
    let variable = |it: &Entry| {
        (it.key.clone(), it.node.text().map_or_else(|| it.node.written(), str::to_owned))
    };
    Ok(Configured {
        name: name.clone(),
        command,
        environment: variables.iter().map(variable).collect(),
        folder: node.text_at(&["cwd"]).map(str::to_owned),
        is_disabled: node.bool_at(&["enabled"]) == Some(false)
            || node.bool_at(&["disabled"]) == Some(true),
        form,
    })
}

/// Gives servers of this file other commands, and changes nothing else in it.
pub fn with_commands(
    text: &str,
    commands: &[(&Configured, Vec<String>)],
) -> Result<String, Problem> {
    let is_toml = is_toml(text);
    let mut edits = Vec::new();
    for (server, command) in commands {
        let Some((first, rest)) = command.split_first() else { continue };
        match &server.form {
            Form::Remote => {}
            Form::List(span) => edits.push((span.clone(), list(command))),
            Form::Apart { program, arguments: Some(span) } => {
                edits.extend([(program.clone(), quoted(first)), (span.clone(), list(rest))]);
            }
            Form::Apart { program, arguments: None } => {
                let member = if is_toml {
                    toml_key_beside(text, program.start)
                } else {
                    r#", "args": "#.to_owned()
                };
                edits.push((program.clone(), [quoted(first), member, list(rest)].concat()));
            }
        }
    }
    edits.order_by(|(span, _)| usize::MAX - span.start);
    let edited =
        edits.into_iter().try_fold(text.to_owned(), |text, (span, new)| splice(&text, span, &new));
    let has_commands = |edited: &String| {
        let after = read(edited).unwrap_or_default();
        commands
            .iter()
            .all(|(old, new)| after.iter().any(|it| it.name == old.name && it.command == *new))
    };
    edited.filter(has_commands).ok_or_else(|| {
        Problem::new("the commands in this file could not be changed automatically")
            .help("change them by hand")
    })
}

/// What starts an `args` key after the value of `command`, which starts at this offset.
fn toml_key_beside(text: &str, value: usize) -> String {
    let line = text.get(..value).and_then(|it| it.rsplit('\n').next()).unwrap_or_default();
    match line.rsplit_once("command") {
        Some((before, after)) if !before.contains('{') => {
            format!("{}{before}args{after}", if text.contains("\r\n") { "\r\n" } else { "\n" })
        }
        _ => ", args = ".to_owned(),
    }
}

/// A list of texts, which JSON and TOML read alike.
fn list(words: &[String]) -> String {
    format!("[{}]", Vec::from_iter(words.iter().map(|it| quoted(it))).join(", "))
}

/// The file in which a client's servers are usually configured.
pub fn usual_file(client: ClientKind) -> &'static str {
    match client {
        ClientKind::ClaudeCode => ".mcp.json",
        ClientKind::Codex => "~/.codex/config.toml",
        ClientKind::Opencode => "opencode.json",
    }
}

/// The settings with which a client starts one server.
pub fn settings(client: ClientKind, name: &str, command: &[String]) -> String {
    let (program, arguments) =
        command.split_first().map_or(("", command), |(first, rest)| (first, rest));
    let printed = |settings: Value| json::printable(&json::pretty(&settings));
    match client {
        ClientKind::ClaudeCode => {
            printed(json!({"mcpServers": {name: {"command": program, "args": arguments}}}))
        }
        ClientKind::Opencode => {
            printed(json!({"mcp": {name: {"type": "local", "command": command}}}))
        }
        ClientKind::Codex => {
            let is_bare = !name.is_empty()
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
            let key = if is_bare { name.to_owned() } else { quoted(name) };
            format!(
                "[mcp_servers.{key}]\ncommand = {}\nargs = {}",
                quoted(program),
                list(arguments)
            )
        }
    }
}
