//! The gate as a PreToolUse hook of Claude Code, so that the tested policy is the one that runs.

use super::{Disposition, admit};
use crate::base::{Caller, Problem, Timestamp, Verdict, sentence};
use crate::clients::claude_code::hook::{HookEvent, Objection};
use crate::decision::{Evaluator, Options};
use crate::gate::{Refusal, Request};
use crate::workspace::Workspace;

/// A workspace's gate, applied to the calls of one agent.
pub struct Hook {
    evaluator: Evaluator,
    agent: String,
}

/// Fails if the agent does not exist, or if the workspace needs something that a hook cannot do.
pub fn check_enforceable(workspace: &Workspace, agent: &str) -> Result<(), Problem> {
    workspace.require_agent(agent)?;
    let mut tools = workspace.servers.iter().flat_map(|server| &server.tools);
    match tools.find(|tool| tool.rate_limit.is_some()) {
        Some(tool) => Err(Problem::new(format!(
            "`{}` has a rate limit, which the hook cannot enforce because it is not told which calls ran",
            tool.name
        ))
        .help("remove each `rate_limit` from this workspace, and enforce the limit in the MCP server instead")),
        None => Ok(()),
    }
}

impl Hook {
    pub fn new(workspace: Workspace, agent: &str) -> Result<Self, Problem> {
        check_enforceable(&workspace, agent)?;
        Ok(Self { evaluator: Evaluator::new(workspace), agent: agent.to_owned() })
    }

    /// Answers one event, given as JSON. `None` leaves the decision to Claude Code.
    pub fn answer(&self, event: &str, now: Timestamp) -> Result<Option<Objection>, Problem> {
        let (event, gate) = (HookEvent::read(event)?, &self.evaluator.gate);
        let mended = event.tool_input.with_surrogates_replaced().filter(|_| !event.is_mcp());
        let (tool, input) = (&event.tool_name, mended.as_ref().unwrap_or(&event.tool_input));
        let principal = self.evaluator.identify(Caller::Agent(&self.agent), None);
        // The real Claude Code applies its own rules, so only the gate decides here.
        let options = Options { gate_only: true, ..Options::default() };
        let request = Request { tool, input, now, history: &[] };
        let admission = admit(&self.evaluator, principal, &request, &options, None)?;

        let refusal = admission.decision.gate.as_ref().and_then(|trace| trace.refusal.as_ref());
        // Unreadable input and a killed agent stop every call, even one to a built-in tool.
        if !matches!(refusal, Some(Refusal::UnusableInput | Refusal::AgentKilled)) {
            if !event.is_mcp() {
                return Ok(None);
            }
            if !gate.catalog.resolve(tool).is_some_and(|entry| event.is_about(entry)) {
                let reason = sentence!("Refused: {} is not in the policy's catalog.", tool);
                return Ok(Some(Objection { verdict: Verdict::Deny, reason }));
            }
        }
        let (verdict, reason) = (admission.disposition.verdict(), admission.summary);
        Ok((admission.disposition != Disposition::Forward).then_some(Objection { verdict, reason }))
    }
}
