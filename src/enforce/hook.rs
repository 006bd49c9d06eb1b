//! The gate as a PreToolUse hook of Claude Code, so that the tested policy is the one that runs.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::call::{Call, Input};
use crate::base::problem::Problem;
use crate::base::sentence::{Sentence, sentence};
use crate::base::time::Timestamp;
use crate::base::verdict::Verdict;
use crate::base::{json, text};
use crate::decision::explain::Traced;
use crate::decision::{Context, Evaluator};
use crate::gate::catalog::full_name;
use crate::gate::decide::Refusal;
use crate::workspace::Workspace;

pub(crate) const EVENT: &str = "PreToolUse";

/// What the client writes to a hook's standard input.
#[derive(Deserialize)]
struct Event {
    hook_event_name: Option<String>,
    tool_name: String,
    tool_input: Input,
    mcp_server: Option<McpServer>,
}

#[derive(Deserialize)]
struct McpServer {
    name: String,
}

/// A deny or an ask. The hook never answers "allow", which would skip the client's own prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct Objection {
    pub verdict: Verdict,
    pub reason: Sentence,
}

impl Objection {
    /// What the client reads from the hook's standard output.
    pub fn to_json(&self) -> Value {
        json!({"hookSpecificOutput": {
            "hookEventName": EVENT,
            "permissionDecision": self.verdict,
            "permissionDecisionReason": format!("Toolgate: {}", self.reason),
        }})
    }
}

/// A workspace's gate, applied to the calls of one agent.
pub struct Hook {
    evaluator: Evaluator,
    agent: String,
}

/// Why a hook could not enforce this workspace for this agent, if it could not.
pub fn check_enforceable(workspace: &Workspace, agent: &str) -> Result<(), Problem> {
    workspace.require_agent(agent)?;
    let mut tools = workspace.servers.iter().flat_map(|server| &server.tools);
    match tools.find(|tool| tool.rate_limit.is_some()) {
        Some(tool) => Err(Problem::new(format!(
            "`{}` has a rate limit, which a hook cannot enforce: it never learns which calls ran",
            tool.name
        ))
        .help("remove each `rate_limit` from this workspace, and let the server count calls")),
        None => Ok(()),
    }
}

impl Hook {
    pub fn new(mut workspace: Workspace, agent: &str) -> Result<Self, Problem> {
        check_enforceable(&workspace, agent)?;
        // The real client applies its own rules, so the model of them stays out.
        workspace.agents.iter_mut().for_each(|agent| agent.client = None);
        Ok(Self { evaluator: Evaluator::new(workspace), agent: agent.to_owned() })
    }

    /// The answer to one event, as the client wrote it. `None` is no opinion.
    pub fn answer(&self, event: &str, now: Timestamp) -> Result<Option<Objection>, Problem> {
        let Event { tool_name: tool, tool_input: input, mcp_server, .. } = read_event(event)?;
        let is_mcp = mcp_server.is_some() || tool.starts_with("mcp__");
        let input = input.mended().filter(|_| !is_mcp).unwrap_or(input);
        let call = Call { agent: Some(self.agent.clone()), tool, input, ..Call::default() };
        let decision = self.evaluator.decide(&call, &Context::at(now))?;
        let refusal = decision.gate.as_ref().and_then(|gate| gate.refusal.as_ref());
        if !matches!(refusal, Some(Refusal::UnusableInput | Refusal::AgentKilled)) {
            if !is_mcp {
                return Ok(None);
            }
            if !self.in_catalog(&call.tool, mcp_server) {
                let reason = sentence!("Refused: {} is not in the policy's catalog.", call.tool);
                return Ok(Some(Objection { verdict: Verdict::Deny, reason }));
            }
        }
        let traced = Traced { evaluator: &self.evaluator, call: &call, decision: &decision };
        Ok((decision.verdict != Verdict::Allow)
            .then(|| Objection { verdict: decision.verdict, reason: traced.explain().headline }))
    }

    /// Only a full name counts here, and `mcp__a__b__c` may be a tool of `a` or of `a__b`.
    fn in_catalog(&self, tool: &str, server: Option<McpServer>) -> bool {
        let prefix = server.map(|server| full_name(&server.name, ""));
        let prefix = prefix.filter(|prefix| tool.starts_with(prefix));
        self.evaluator.catalog.resolve(tool).is_some_and(|entry| {
            entry.full_name == tool
                && prefix.is_none_or(|prefix| prefix == full_name(&entry.server, ""))
        })
    }
}

fn read_event(event: &str) -> Result<Event, Problem> {
    text::check_size(event.len())?;
    if !event.trim_start().starts_with('{') {
        return Err(Problem::new(format!("expected Claude Code's {EVENT} event, a JSON object")));
    }
    let event: Event = json::read_typed(event)?;
    match &event.hook_event_name {
        Some(other) if other != EVENT => Err(Problem::new(format!("this is a `{other}` event"))
            .help(format!("install the hook under `{EVENT}`"))),
        _ => Ok(event),
    }
}
