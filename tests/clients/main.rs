//! Tests the models of Codex and opencode against recordings of the real clients, and the analyses
//! that are built on them.
#![cfg(test)]

mod advice;
mod limits;
mod recorded;

use std::sync::Arc;

use serde_json::{Value, json};
use toolgate::base::{ClientKind, Timestamp};
use toolgate::decision::Evaluator;
use toolgate::workspace::Workspace;

const CLIENTS: [ClientKind; 2] = [ClientKind::Codex, ClientKind::Opencode];

fn now() -> Timestamp {
    "2030-01-01T00:00:00Z".parse().unwrap()
}

/// A workspace with one client, whose section is taken from a scenario.
fn evaluator_of(client: ClientKind, scenario: &Value) -> Arc<Evaluator> {
    let mut section = scenario.as_object().unwrap().clone();
    section.retain(|key, _| ["files", "mcp", "agent", "trusted"].contains(&key.as_str()));
    let text = json!({"version": 1, client.key(): section}).to_string();
    Arc::new(Evaluator::new(Workspace::load(&text).unwrap()))
}

fn with_file(client: ClientKind, name: &str, text: &str) -> Arc<Evaluator> {
    evaluator_of(client, &json!({"files": {name: text}}))
}
