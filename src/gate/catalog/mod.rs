//! The tools that servers offer, the scopes they need, and the input they accept.

pub mod import;
pub mod schema;
pub mod scopes;
mod tool;

use std::collections::HashSet;
use std::sync::OnceLock;

use foldhash::HashMap;
use serde_json::Value;

pub use tool::{RateLimit, Server, Tool, full_name};

use crate::base::glob;
use schema::{InputFault, Validator};

/// The most tools that [`Catalog::arguments_of`] reads. Its results are only suggestions.
const TOOLS_READ: usize = 100;

/// A tool's position in a [`Catalog`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ToolId(pub usize);

/// A tool with the server that offers it.
pub struct Entry {
    pub id: ToolId,
    pub server: String,
    pub tool: Tool,
    /// The tool's qualified name, such as `mcp__files__read_file`.
    pub full_name: String,
    shares_name: bool,
    validator: OnceLock<Result<Validator, String>>,
}

impl Entry {
    /// The shortest name that a call can use.
    pub fn call_name(&self) -> &str {
        if self.shares_name { &self.full_name } else { &self.tool.name }
    }

    /// Whether the tool and its server match these patterns, in which `*` is any run of characters.
    pub fn is_named(&self, server: Option<&str>, tool: &str) -> bool {
        glob::matches(tool, &self.tool.name)
            && server.is_none_or(|server| glob::matches(server, &self.server))
    }

    /// The schema's validator. It is compiled at first use, so that a large catalog loads quickly.
    pub fn validator(&self) -> Result<&Validator, &String> {
        self.validator.get_or_init(|| Validator::compile(&self.tool.input_schema)).as_ref()
    }

    pub fn validate(&self, input: &Value) -> Result<(), InputFault> {
        self.validator().map_err(|cause| InputFault::UnusableSchema(cause.clone()))?.validate(input)
    }
}

/// Every server's tools, indexed by name.
pub struct Catalog {
    entries: Vec<Entry>,
    by_name: HashMap<String, Vec<ToolId>>,
}

impl Catalog {
    pub fn new(servers: &[Server]) -> Self {
        let tools = servers.iter().flat_map(|s| s.tools.iter().map(move |tool| (&s.name, tool)));
        let mut entries: Vec<Entry> = tools
            .enumerate()
            .map(|(position, (server, tool))| Entry {
                id: ToolId(position),
                server: server.clone(),
                tool: tool.clone(),
                full_name: full_name(server, &tool.name),
                shares_name: false,
                validator: OnceLock::new(),
            })
            .collect();
        let mut by_name: HashMap<String, Vec<ToolId>> = HashMap::default();
        for entry in &entries {
            by_name.entry(entry.tool.name.clone()).or_default().push(entry.id);
        }
        // A full name always means its own tool, even if it is also another tool's bare name.
        by_name.extend(entries.iter().map(|entry| (entry.full_name.clone(), vec![entry.id])));
        for entry in &mut entries {
            entry.shares_name = by_name.get(&entry.tool.name).is_none_or(|ids| *ids != [entry.id]);
        }
        Self { entries, by_name }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn get(&self, id: ToolId) -> Option<&Entry> {
        self.entries.get(id.0)
    }

    /// The tool with this full name, or with this bare name on exactly one server.
    pub fn resolve(&self, name: &str) -> Option<&Entry> {
        match self.candidates(name) {
            [only] => self.get(*only),
            _ => None,
        }
    }

    /// The tool with exactly this name on exactly this server. Full names cannot tell `a.b` from
    /// `a_b`.
    pub fn on_server(&self, server: &str, tool: &str) -> Option<&Entry> {
        self.resolve(&full_name(server, tool))
            .filter(|it| it.server == server && it.tool.name == tool)
    }

    /// The distinct arguments of the first `TOOLS_READ` tools that match the patterns.
    pub fn arguments_of(&self, server: Option<&str>, tools: &[String]) -> Vec<schema::Field> {
        let named =
            self.entries.iter().filter(|entry| tools.iter().any(|it| entry.is_named(server, it)));
        let mut seen = HashSet::new();
        let all = named.take(TOOLS_READ).flat_map(|e| schema::argument_paths(&e.tool.input_schema));
        all.filter(|field| seen.insert(field.name.clone())).collect()
    }

    /// Every tool that the name could mean.
    pub fn candidates(&self, name: &str) -> &[ToolId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }
}
