//! Tests the model of Claude Code against recordings of the real client, and against the
//! documentation where nothing could be recorded.
#![cfg(test)]

mod advice;
mod limits;
mod recorded;
mod settings;
mod unobserved;
mod with_gate;

use serde_json::{Value, json};
use toolgate::clients::claude_code::{ClaudeCode, Trace};

fn client(config: Value) -> ClaudeCode {
    ClaudeCode::new(&serde_json::from_value(config).unwrap())
}

/// A client with these `permissions` in its project settings.
fn permitting(permissions: Value) -> ClaudeCode {
    client(json!({"settings": {"project": {"permissions": permissions}}}))
}

fn bash(client: &ClaudeCode, command: &str) -> Trace {
    client.trace("Bash", &json!({"command": command}))
}
