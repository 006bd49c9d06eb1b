//! The client's tools, and which of them the model is offered.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::rules::index::Index;
use super::{Cause, ClaudeCode, HookAnswer, Rule, lists};
use crate::base::names;
use crate::gate::catalog::full_name;

/// Whether the name is that of a built-in tool, current or old.
pub fn is_built_in(tool: &str) -> bool {
    lists::OFFERED_TOOLS.has(tool)
        || lists::OTHER_TOOLS.has(tool)
        || lists::RENAMED_TOOLS.get(tool).is_some()
}

/// What the client's rules know of an MCP tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct McpTool {
    /// `mcp__server__tool`
    pub name: String,
    /// `mcp__server`
    pub server: String,
    /// The name that its server gives it.
    pub own_name: String,
    /// Its annotation says that it only reads.
    pub read_only: bool,
    /// It probably only reads, going by its annotations or else by its name.
    pub seems_to_only_read: bool,
    /// It has an argument named `path`.
    pub takes_path: bool,
    pub needs_person: bool,
}

impl McpTool {
    /// From the server's configured name, the tool's name and the rest of its MCP definition.
    pub fn new(
        server: &str,
        name: &str,
        definition: &Map<String, Value>,
        schema: Option<&Value>,
    ) -> Self {
        let is_true = |key: &str, field: &str| {
            definition.get(key).and_then(|object| object.get(field)).and_then(Value::as_bool)
                == Some(true)
        };
        let prefix = full_name(server, "");
        Self {
            name: full_name(server, name),
            server: prefix.strip_suffix("__").unwrap_or(&prefix).to_owned(),
            own_name: name.to_owned(),
            seems_to_only_read: names::only_reads(name, definition),
            takes_path: schema
                .and_then(|it| it.pointer("/properties/path"))
                .is_some_and(Value::is_object),
            read_only: is_true("annotations", "readOnlyHint"),
            needs_person: is_true("_meta", "anthropic/requiresUserInteraction"),
        }
    }
}

/// A tool, and whether the model sees it.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub tool: String,
    /// Why it is not offered; `None` when it is.
    pub hidden_by: Option<Cause>,
}

impl ClaudeCode {
    /// The built-in tools, then the known MCP tools.
    pub fn tools(&self) -> Vec<Offer> {
        let names = lists::OFFERED_TOOLS.keys().map(str::to_owned).chain(self.mcp.keys().cloned());
        names.map(|tool| Offer { hidden_by: self.hidden_by(&tool), tool }).collect()
    }

    pub(crate) fn hidden_by(&self, tool: &str) -> Option<Cause> {
        if let Some(rule) = self.restricting(&self.deny, tool) {
            return Some(Cause::Rule(rule.clone()));
        }
        if self.mcp.get(tool).is_some_and(|known| lists::RESERVED_SERVERS.has(&known.server))
            && !lists::OFFERED_THOUGH_RESERVED.has(tool)
        {
            return Some(Cause::ReservedServer);
        }
        match &self.only_tools {
            Some(_) if tool.starts_with("mcp__") => None,
            Some(only) => {
                let lists_it =
                    |name: &String| lists::RENAMED_TOOLS.get(name).unwrap_or(name) == tool;
                (!only.iter().any(lists_it)).then_some(Cause::NotInToolsFlag)
            }
            None => {
                let off = matches!(tool, "Grep" | "Glob")
                    && !self.switches.search_tools_requested
                    && self.hidden_by("Bash").is_none();
                off.then_some(Cause::SearchToolsOff)
            }
        }
    }

    /// A bare deny or ask rule for the tool. These also know a server `a__b` by its full name.
    pub(crate) fn restricting<'a>(&self, index: &'a Index, tool: &str) -> Option<&'a Arc<Rule>> {
        covering(index, tool).or_else(|| match tool {
            // It runs shell commands, so it goes with Bash, and with a pattern that has no words.
            "Monitor" => index.bare("Bash").or_else(|| index.bash.pattern(" ", |_| true)),
            _ => index.bare_named(&self.mcp.get(tool)?.server),
        })
    }

    /// Whether a bare rule or the hook approves the shell lines that no rule for a command does.
    pub(crate) fn approves_any_line(&self) -> bool {
        self.allowing("Bash").is_some() || self.config.hook == Some(HookAnswer::Allow)
    }

    pub(crate) fn allowing(&self, tool: &str) -> Option<&Arc<Rule>> {
        let names_other_server = |rule: &&Arc<Rule>| {
            let server = self.mcp.get(tool).map(|known| known.server.as_str());
            server.is_some_and(|server| !rule.text.starts_with(server))
        };
        covering(&self.allow, tool).filter(|rule| !names_other_server(rule))
    }
}

/// A bare rule that names the tool, fits it as a glob, or names its server.
fn covering<'a>(index: &'a Index, tool: &str) -> Option<&'a Arc<Rule>> {
    index.bare(tool).or_else(|| {
        let (server, _) = tool.strip_prefix("mcp__")?.split_once("__")?;
        index.bare_named(tool.get(.."mcp__".len() + server.len())?)
    })
}
