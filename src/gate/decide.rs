//! The server's gate: seven steps, of which the first that refuses ends the decision.

use super::catalog::schema::InputFault;
use super::catalog::{Entry, ToolId};
use super::identity::{Identity, IdentityId, Lapse, jwt};
use super::policy::PolicyRun;
use crate::base::budget::Budget;
use crate::base::call::{Call, Caller};
use crate::base::reason::Reason;
use crate::base::time::Timestamp;
use crate::base::verdict::Verdict;
use crate::decision::{Context, Evaluator};

/// How far a call got, and what stopped it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GateTrace {
    pub identity: Option<IdentityId>,
    pub tool: Option<ToolId>,
    /// One run for each of the identity's agents, in the same order.
    pub runs: Vec<PolicyRun>,
    pub refusal: Option<Refusal>,
    /// The tool is the client's own, so the gate looks only at the input and the identity.
    pub built_in: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    UnusableInput,
    UnknownAgent,
    AgentKilled,
    InvalidToken,
    ChainLapsed(Lapse),
    UnknownTool,
    MissingScope,
    /// Running the rules on these arguments is past the limit on work.
    TooMuchWork,
    Policy,
    Schema(InputFault),
    /// `retry_at` is absent where the limit is no calls at all.
    RateLimited {
        retry_at: Option<Timestamp>,
    },
}

impl GateTrace {
    /// The position of the strictest run; among equals, the one nearest the holder.
    pub fn deciding_position(&self) -> Option<usize> {
        let strictest = self.runs.iter().map(|run| run.verdict).max()?;
        self.runs.iter().position(|run| run.verdict == strictest)
    }

    pub fn deciding_run(&self) -> Option<&PolicyRun> {
        self.runs.get(self.deciding_position()?)
    }

    /// Whether the gate has a verdict of its own. It has none on a built-in tool that it lets by.
    pub fn has_verdict(&self) -> bool {
        !self.built_in || self.refusal.is_some()
    }

    pub fn outcome(&self) -> (Verdict, Reason) {
        let reason = match &self.refusal {
            None | Some(Refusal::Policy) => return self.policy_outcome(),
            Some(Refusal::UnusableInput | Refusal::TooMuchWork | Refusal::Schema(_)) => {
                Reason::InvalidArguments
            }
            Some(Refusal::UnknownAgent) => Reason::UnknownAgent,
            Some(Refusal::AgentKilled) => Reason::AgentInactive,
            Some(Refusal::InvalidToken) => Reason::InvalidToken,
            Some(Refusal::ChainLapsed(Lapse::Expired { .. })) => Reason::TokenExpired,
            Some(Refusal::ChainLapsed(_)) => Reason::ChainInactive,
            Some(Refusal::UnknownTool) => Reason::UnknownTool,
            Some(Refusal::MissingScope) => Reason::InsufficientScope,
            Some(Refusal::RateLimited { .. }) => Reason::RateLimited,
        };
        (Verdict::Deny, reason)
    }

    /// The verdict of steps 0 to 4, which is what proofs speak of.
    pub fn policy_verdict(&self) -> Verdict {
        let without_policy = if self.has_verdict() { Verdict::Deny } else { Verdict::Allow };
        self.deciding_run().map_or(without_policy, |run| run.verdict)
    }

    fn policy_outcome(&self) -> (Verdict, Reason) {
        let verdict = self.policy_verdict();
        let reason = match (verdict, self.deciding_run().and_then(|run| run.rule)) {
            (Verdict::Allow, Some(_)) => Reason::RuleAllow,
            (Verdict::Ask, Some(_)) => Reason::RuleAsk,
            (Verdict::Deny, Some(_)) => Reason::RuleDeny,
            (Verdict::Allow, None) => Reason::DefaultAllow,
            (Verdict::Ask, None) => Reason::DefaultAsk,
            (Verdict::Deny, None) => Reason::DefaultDeny,
        };
        (verdict, reason)
    }
}

impl Evaluator {
    pub(crate) fn pass_gate(
        &self,
        caller: Caller<'_>,
        call: &Call,
        context: &Context<'_>,
        built_in: bool,
    ) -> GateTrace {
        let mut trace = GateTrace { built_in, ..GateTrace::default() };
        trace.refusal = self.steps(caller, call, context, &mut trace).err();
        trace
    }

    fn steps(
        &self,
        caller: Caller<'_>,
        call: &Call,
        context: &Context<'_>,
        trace: &mut GateTrace,
    ) -> Result<(), Refusal> {
        let now = call.now.unwrap_or(context.now);
        let input = call.input.arguments().map_err(|_| Refusal::UnusableInput)?;

        let identity = self.identify(caller, context)?;
        trace.identity = Some(identity.id);
        match (identity.lapse(now), caller) {
            (Some(_), Caller::Agent(_)) => return Err(Refusal::AgentKilled),
            (Some(lapse), Caller::Token(_)) => return Err(Refusal::ChainLapsed(lapse)),
            (None, _) if trace.built_in => return Ok(()),
            (None, _) => {}
        }

        let entry = self.catalog.resolve(&call.tool).ok_or(Refusal::UnknownTool)?;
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
        check_rate(identity, entry, now, context)
    }

    /// The identity behind a call, if it names a known agent or token.
    pub fn identity_of(&self, call: &Call, context: &Context<'_>) -> Option<&Identity> {
        self.identify(call.caller().ok()??, context).ok()
    }

    /// The identity that a caller claims, active or not.
    pub fn identify(
        &self,
        caller: Caller<'_>,
        context: &Context<'_>,
    ) -> Result<&Identity, Refusal> {
        let known = self.directory.find(caller);
        match caller {
            Caller::Agent(_) => known.ok_or(Refusal::UnknownAgent),
            Caller::Token(presented) => known
                .or_else(|| jwt::verify(presented, context.signing_key?, &self.directory))
                .ok_or(Refusal::InvalidToken),
        }
    }
}

fn check_rate(
    identity: &Identity,
    entry: &Entry,
    now: Timestamp,
    context: &Context<'_>,
) -> Result<(), Refusal> {
    let Some(limit) = entry.tool.rate_limit else { return Ok(()) };
    let own = context
        .history
        .iter()
        .filter(|run| run.root == identity.root.id && run.tool == entry.full_name);
    let mut counted_until: Vec<Timestamp> = own
        .filter(|run| run.at <= now)
        .map(|run| run.at.plus_seconds(limit.seconds.get().into()))
        .filter(|until| *until > now)
        .collect();
    counted_until.sort();
    match counted_until.len().checked_sub(limit.calls as usize) {
        Some(surplus) => {
            Err(Refusal::RateLimited { retry_at: counted_until.get(surplus).copied() })
        }
        None => Ok(()),
    }
}
