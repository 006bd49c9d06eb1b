//! Finds the entries in a client's settings that run Toolgate's hook.

use regex::Regex;
use serde_json::Value;

use super::EVENT;
use crate::base::Layer;
use crate::clients::claude_code::{ClaudeCode, HooksOff};

/// One entry that runs `toolgate hook` before tool calls.
pub struct Installed {
    pub layer: Layer,
    /// The hook runs for the tools of every MCP server, and the client waits for its answer.
    pub guards_every_server: bool,
    pub switched_off: Option<HooksOff>,
}

pub(crate) fn installed(client: &ClaudeCode) -> Vec<Installed> {
    let mut found = Vec::new();
    for (&layer, file) in client.files() {
        for group in items(file.get(&format!("/hooks/{EVENT}"))) {
            for hook in items(group.get("hooks")).filter(|hook| runs_toolgate(hook)) {
                let waits = hook.get("async") != Some(&Value::Bool(true));
                let guards_every_server =
                    waits && hook.get("if").is_none() && matches_every_server(group);
                let switched_off = client.hooks_off(layer);
                found.push(Installed { layer, guards_every_server, switched_off });
            }
        }
    }
    found
}

fn items(list: Option<&Value>) -> impl Iterator<Item = &Value> {
    list.and_then(Value::as_array).into_iter().flatten()
}

fn runs_toolgate(hook: &Value) -> bool {
    let command = hook.get("command").and_then(Value::as_str).unwrap_or_default();
    let command = command.replace(['"', '\''], "").replace(".exe", "");
    let words: Vec<&str> = command.split_whitespace().collect();
    let is_program = |word: &str| word.rsplit(['/', '\\']).next() == Some("toolgate");
    words.windows(2).any(|pair| matches!(pair, [program, "hook"] if is_program(program)))
}

/// Returns true if a hook's matcher covers every MCP tool. The client treats a matcher as a regular
/// expression unless it is a list of plain names.
fn matches_every_server(group: &Value) -> bool {
    let matcher = group.get("matcher").and_then(Value::as_str).unwrap_or_default();
    let is_names = matcher.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c));
    let unrelated_tools = ["mcp__a__b", "mcp__Z-9__Y_8"];
    matches!(matcher, "" | "*")
        || !is_names
            && Regex::new(matcher)
                .is_ok_and(|it| unrelated_tools.iter().all(|tool| it.is_match(tool)))
}
