//! Compares the tools that a server offers with the catalog, and filters its list.

use std::collections::HashMap;

use serde_json::Value;

use crate::analysis::could_use;
use crate::base::{Caller, Timestamp};
use crate::decision::Evaluator;
use crate::enforce::Obstacle;
use crate::gate::catalog::{Entry, Tool};

/// Whether a server's definition of a tool has the description and the schemas that were imported.
/// An output schema counts only if the catalog has one, because the gate does not use it.
pub(super) fn is_as_imported(definition: &Value, tool: &Tool) -> bool {
    let description = definition.get("description").filter(|it| !it.is_null());
    description.map_or(Some(""), Value::as_str) == Some(tool.description())
        && definition.get("inputSchema") == Some(&tool.input_schema)
        && tool
            .other
            .get("outputSchema")
            .is_none_or(|it| definition.get("outputSchema") == Some(it))
}

pub(super) fn name_of(definition: &Value) -> Option<&str> {
    definition.get("name")?.as_str()
}

/// The catalog's entry for a server's tool, if the caller could ever use that tool.
pub fn usable<'a>(
    policy: &'a Evaluator,
    caller: Caller<'_>,
    server: &str,
    tool: &str,
    now: Timestamp,
) -> Option<&'a Entry> {
    let identity = policy.gate.directory.find(caller)?;
    policy.gate.catalog.on_server(server, tool).filter(|it| could_use(policy, identity, it, now))
}

/// The definitions in a server's whole list, by name. A faulty server may repeat a name.
pub(super) struct Offered(HashMap<String, Vec<Value>>);

impl Offered {
    pub(super) fn new(definitions: Vec<Value>) -> Self {
        let mut by_name: HashMap<String, Vec<Value>> = HashMap::new();
        for definition in definitions {
            if let Some(name) = name_of(&definition) {
                by_name.entry(name.to_owned()).or_default().push(definition);
            }
        }
        Self(by_name)
    }

    pub(super) fn has(&self, definition: &Value) -> bool {
        name_of(definition)
            .and_then(|it| self.0.get(it))
            .is_some_and(|all| all.contains(definition))
    }

    pub(super) fn obstacle(&self, tool: &Tool) -> Option<Obstacle> {
        let Some(all) = self.0.get(&tool.name) else { return Some(Obstacle::ToolNotOffered) };
        all.iter().any(|it| !is_as_imported(it, tool)).then_some(Obstacle::ToolChanged)
    }
}
