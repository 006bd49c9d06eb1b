//! The client's tools, and which of them the model is offered.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::rules::index::RuleIndex;
use super::{Cause, ClaudeCode, HookAnswer, Rule, lists};
use crate::base::names;
use crate::gate::catalog::full_name;

/// Returns true if the name is that of a built-in tool, current or old.
pub fn is_built_in(tool: &str) -> bool {
    lists::OFFERED_TOOLS.has(tool)
        || lists::OTHER_TOOLS.has(tool)
        || lists::RENAMED_TOOLS.get(tool).is_some()
}

/// The facts about an MCP tool that decisions and lints depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct McpTool {
    /// `mcp__server__tool`
    pub name: String,
    /// `mcp__server`
    pub server: String,
    /// The tool's name without the `mcp__server__` prefix.
    pub own_name: String,
    /// The tool has the `readOnlyHint` annotation.
    pub read_only: bool,
    /// The tool probably only reads, judging by its annotations or, without any, by its name.
    pub seems_to_only_read: bool,
    /// The tool has an argument named `path`.
    pub takes_path: bool,
    /// The tool declares that every call needs a person's approval.
    pub needs_person: bool,
}

impl McpTool {
    /// Takes the server's configured name, the tool's name, and the rest of its MCP definition.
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
    /// Why the tool is hidden from the model, or `None` if it is offered.
    pub hidden_by: Option<Cause>,
}

impl ClaudeCode {
    /// Returns the built-in tools, then the known MCP tools.
    pub fn tools(&self) -> Vec<Offer> {
        let names = lists::OFFERED_TOOLS.keys().map(str::to_owned).chain(self.mcp.keys().cloned());
        names.map(|tool| Offer { hidden_by: self.hidden_by(&tool), tool }).collect()
    }

    pub(super) fn hidden_by(&self, tool: &str) -> Option<Cause> {
        if let Some(rule) = self.bare_restriction(&self.deny, tool) {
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

    /// Returns the bare rule in a deny or ask `index` that covers the tool. Unlike allow rules,
    /// these also match a server whose name contains `__`.
    pub(super) fn bare_restriction<'a>(
        &self,
        index: &'a RuleIndex,
        tool: &str,
    ) -> Option<&'a Arc<Rule>> {
        covering(index, tool).or_else(|| match tool {
            // Monitor runs shell commands, so a rule for all of Bash covers it, and so does
            // `Bash(**)`.
            "Monitor" => index.bare("Bash").or_else(|| index.bash.pattern(" ", |_| true)),
            _ => index.bare_named(&self.mcp.get(tool)?.server),
        })
    }

    /// Returns true if a bare `Bash` rule or the hook approves lines that no command rule approves.
    pub(super) fn approves_any_line(&self) -> bool {
        self.bare_allowance("Bash").is_some() || self.config.hook == Some(HookAnswer::Allow)
    }

    /// Returns the bare allow rule, if any, that covers the tool.
    pub(super) fn bare_allowance(&self, tool: &str) -> Option<&Arc<Rule>> {
        let names_other_server = |rule: &&Arc<Rule>| {
            let server = self.mcp.get(tool).map(|known| known.server.as_str());
            server.is_some_and(|server| !rule.text.starts_with(server))
        };
        covering(&self.allow, tool).filter(|rule| !names_other_server(rule))
    }
}

/// Returns a bare rule that names the tool, matches it as a glob, or names its server.
fn covering<'a>(index: &'a RuleIndex, tool: &str) -> Option<&'a Arc<Rule>> {
    index.bare(tool).or_else(|| {
        let (server, _) = tool.strip_prefix("mcp__")?.split_once("__")?;
        index.bare_named(tool.get(.."mcp__".len() + server.len())?)
    })
}
