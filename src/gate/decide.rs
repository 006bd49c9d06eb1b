//! Runs the gate's seven checks in order: input, identity, tool, scope, policy, schema and rate
//! limit. The first refusal ends the decision.

use std::num::NonZeroU32;

use super::catalog::{Entry, RateLimit};
use super::identity::Identity;
use super::{Gate, GateTrace, History, Refusal};
use crate::base::{Budget, Input, Timestamp, Verdict};

/// A call to a tool, with the time and history that the program hosting the gate supplies.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The tool's full name, or its bare name where only one server has it.
    pub tool: &'a str,
    pub input: &'a Input,
    pub now: Timestamp,
    /// The calls that ran earlier, which count against rate limits.
    pub history: &'a dyn History,
}

impl Gate {
    /// Decides a call. The identity must be from this gate's directory, and already authenticated.
    pub fn decide(&self, identity: &Identity, request: &Request<'_>) -> GateTrace {
        let mut trace = GateTrace::default();
        trace.refusal = self.check(identity, request, &mut trace).err();
        trace
    }

    /// Checks only the input and the identity, for a tool that is built into the caller's client.
    pub(crate) fn decide_built_in(&self, identity: &Identity, request: &Request<'_>) -> GateTrace {
        let mut trace = GateTrace { built_in: true, ..GateTrace::default() };
        trace.refusal = self.check(identity, request, &mut trace).err();
        trace
    }

    fn check(
        &self,
        identity: &Identity,
        request: &Request<'_>,
        trace: &mut GateTrace,
    ) -> Result<(), Refusal> {
        let input = request.input.arguments().map_err(|_| Refusal::UnusableInput)?;

        trace.identity = Some(identity.id);
        match identity.lapse(request.now) {
            Some(_) if identity.hops.is_empty() => return Err(Refusal::AgentKilled),
            Some(lapse) => return Err(Refusal::ChainLapsed(lapse)),
            None if trace.built_in => return Ok(()),
            None => {}
        }

        let entry = self.catalog.resolve(request.tool).ok_or(Refusal::UnknownTool)?;
        trace.tool = Some(entry.id);
        if !identity.granted().contains(&entry.tool.required_scope) {
            return Err(Refusal::MissingScope);
        }

        let mut budget = Budget::default();
        let agents = identity.agents.iter();
        let runs =
            agents.map(|agent| self.policy.run_within(agent, entry, input, &mut budget)).collect();
        if budget.is_overspent() {
            return Err(Refusal::TooMuchWork);
        }
        trace.runs = runs;
        if trace.policy_verdict() == Verdict::Deny {
            return Err(Refusal::Policy);
        }

        entry.validate(input).map_err(Refusal::Schema)?;
        check_rate(identity, entry, request)
    }
}

fn check_rate(identity: &Identity, entry: &Entry, request: &Request<'_>) -> Result<(), Refusal> {
    let Some(RateLimit { calls, seconds }) = entry.tool.rate_limit else { return Ok(()) };
    let calls = NonZeroU32::new(calls).ok_or(Refusal::RateLimited { retry_at: None })?;
    let oldest =
        request.history.nth_latest(&identity.root.id, &entry.full_name, calls, request.now);
    match oldest.map(|at| at.plus_seconds(seconds.get().into())) {
        Some(free_at) if free_at > request.now => {
            Err(Refusal::RateLimited { retry_at: Some(free_at) })
        }
        _ => Ok(()),
    }
}
