//! Servers and tools as a workspace stores them.

use std::num::NonZeroU32;

use crate::base::names;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// An MCP server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Server {
    /// The server's name, as it is written in the client's configuration.
    pub name: String,
    pub tools: Vec<Tool>,
}

/// An MCP tool definition, with the scope that a caller needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Tool {
    pub name: String,
    /// The scope that an agent or a token must have to call this tool.
    pub required_scope: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rate_limit: Option<RateLimit>,
    /// The tool's other fields, which are kept unchanged.
    #[serde(flatten)]
    pub other: Map<String, Value>,
    /// The JSON Schema that the arguments must fit.
    #[serde(rename = "inputSchema")]
    #[cfg_attr(feature = "schema", schemars(with = "Map<String, Value>"))]
    pub input_schema: Value,
}

/// At most `calls` calls may run in any period of `seconds` seconds. Calls are counted separately
/// for each root agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RateLimit {
    pub calls: u32,
    pub seconds: NonZeroU32,
}

impl Tool {
    pub fn description(&self) -> &str {
        self.other.get("description").and_then(Value::as_str).unwrap_or_default()
    }

    /// An annotation such as `readOnlyHint`. It is only the server's claim, so the gate ignores it.
    pub fn hint(&self, name: &str) -> Option<bool> {
        self.other.get("annotations")?.get(name)?.as_bool()
    }

    pub fn claims_read_only(&self) -> bool {
        self.hint("readOnlyHint") == Some(true)
    }

    /// Whether the annotations, or else the name, suggest that the tool changes nothing.
    pub fn seems_read_only(&self) -> bool {
        names::only_reads(&self.name, &self.other)
    }

    /// Whether the tool may be destructive. MCP assumes so unless the annotations say otherwise.
    pub(crate) fn may_destroy(&self) -> bool {
        !self.claims_read_only() && self.hint("destructiveHint") != Some(false)
    }
}

/// The qualified name of a server's tool, `mcp__server__tool`, spelt as Claude Code spells it.
pub fn full_name(server: &str, tool: &str) -> String {
    // Claude Code replaces each UTF-16 unit, so a character such as an emoji becomes two `_`.
    let normal = |name: &str| -> String {
        let kept = |unit: u16| {
            char::from_u32(unit.into()).filter(|c| c.is_ascii_alphanumeric() || *c == '-')
        };
        name.encode_utf16().map(|unit| kept(unit).unwrap_or('_')).collect()
    };
    format!("mcp__{}__{}", normal(server), normal(tool))
}
