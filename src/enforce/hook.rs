//! The gate as a PreToolUse hook of Claude Code, so that the tested policy is the one that runs.

use super::{Attempt, Disposition, Enforcer, Host, Obstacle};
use crate::base::Caller;
use crate::clients::claude_code::hook::{HookEvent, Objection};
use crate::decision::Evaluator;

/// Answers one event, for this caller. `None` leaves the decision to Claude Code.
pub fn answer(
    enforcer: Enforcer,
    host: &mut dyn Host,
    policy: &Evaluator,
    caller: Caller<'_>,
    event: &HookEvent,
) -> Option<Objection> {
    let mended = event.tool_input.with_surrogates_replaced().filter(|_| !event.is_mcp());
    let attempt =
        Attempt::new(caller, &event.tool_name, mended.as_ref().unwrap_or(&event.tool_input));
    // Unreadable input and a killed agent stop every call, even one to a built-in tool.
    let is_active =
        policy.gate.directory.find(caller).is_some_and(|it| it.lapse(host.now()).is_none());
    let is_stopped = !is_active || attempt.input.arguments().is_err();
    let is_in_catalog =
        || policy.gate.catalog.resolve(attempt.tool).is_some_and(|it| event.is_about(it));
    let outcome = match event.is_mcp() {
        false if !is_stopped => return None,
        true if !is_stopped && !is_in_catalog() => {
            enforcer.refuse(host, Some(policy), Some(&attempt), &Obstacle::NotInCatalog)
        }
        _ => enforcer.decide(host, policy, &attempt),
    };
    let (verdict, reason) = (outcome.disposition.verdict(), outcome.message);
    (outcome.disposition != Disposition::Forward).then_some(Objection { verdict, reason })
}
