//! The hook's protocol: the event that Claude Code sends, and the answer that it reads.

use serde::Deserialize;
use serde_json::{Value, json};

use super::EVENT;
use crate::base::{Input, Problem, Sentence, Verdict, json, text};
use crate::gate::catalog::{Entry, full_name};

/// The event that the client writes to a hook's standard input.
#[derive(Deserialize)]
pub struct HookEvent {
    hook_event_name: Option<String>,
    pub tool_name: String,
    pub tool_input: Input,
    /// The folder that the agent is in, which may be below the project folder.
    pub cwd: Option<String>,
    mcp_server: Option<McpServer>,
}

#[derive(Deserialize)]
struct McpServer {
    name: String,
}

impl HookEvent {
    pub fn read(event: &str) -> Result<Self, Problem> {
        text::check_size(event.len())?;
        if !event.trim_start().starts_with('{') {
            return Err(Problem::new(format!(
                "expected Claude Code's {EVENT} event, which is a JSON object"
            ))
            .help(format!("install this command as a `{EVENT}` hook, or pass it such an event on standard input")));
        }
        let event: Self = json::read_typed(event)?;
        match &event.hook_event_name {
            Some(other) if other != EVENT => Err(Problem::new(format!(
                "the hook received a `{other}` event, but it handles only `{EVENT}` events"
            ))
            .help(format!("move the hook to `{EVENT}` in your Claude Code settings"))),
            _ => Ok(event),
        }
    }

    pub(crate) fn is_mcp(&self) -> bool {
        self.mcp_server.is_some() || self.tool_name.starts_with("mcp__")
    }

    /// Returns true if the event is about this tool. `mcp__a__b__c` may be a tool of `a` or of
    /// `a__b`, so the server is compared too where the event names it.
    pub(crate) fn is_about(&self, entry: &Entry) -> bool {
        let prefix = self.mcp_server.as_ref().map(|server| full_name(&server.name, ""));
        let prefix = prefix.filter(|prefix| self.tool_name.starts_with(prefix));
        entry.full_name == self.tool_name
            && prefix.is_none_or(|it| it == full_name(&entry.server, ""))
    }
}

/// A deny or an ask. The hook never answers "allow", which would skip the client's own prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct Objection {
    pub verdict: Verdict,
    pub reason: Sentence,
}

impl Objection {
    /// Returns the answer that the client reads from the hook's standard output.
    pub fn to_json(&self) -> Value {
        json!({"hookSpecificOutput": {
            "hookEventName": EVENT,
            "permissionDecision": self.verdict,
            "permissionDecisionReason": format!("Toolgate: {}", self.reason),
        }})
    }
}
