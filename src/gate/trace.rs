//! The record of a gate decision, from which its verdict and explanation are derived.

use super::catalog::ToolId;
use super::catalog::schema::InputFault;
use super::identity::{IdentityId, Lapse};
use super::policy::PolicyRun;
use crate::base::{Input, Reason, Timestamp, Verdict};

/// How far a call got, and what stopped it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GateTrace {
    pub identity: Option<IdentityId>,
    pub tool: Option<ToolId>,
    /// One run for each of the identity's agents, in the same order.
    pub runs: Vec<PolicyRun>,
    pub refusal: Option<Refusal>,
    /// Whether the tool is built into the client. The gate then checks only the input and the
    /// identity.
    pub built_in: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    UnusableInput,
    UnknownAgent(String),
    AgentKilled,
    InvalidToken,
    ChainLapsed(Lapse),
    UnknownTool,
    MissingScope,
    /// Running the rules on these arguments is past the limit on work.
    TooMuchWork,
    Policy,
    Schema(InputFault),
    /// `retry_at` is `None` if the limit is zero calls.
    RateLimited {
        retry_at: Option<Timestamp>,
    },
}

impl GateTrace {
    /// The trace of a call whose caller could not be identified. The input is still checked first.
    pub(crate) fn unidentified(refusal: Refusal, input: &Input) -> Self {
        let refusal = if input.arguments().is_ok() { refusal } else { Refusal::UnusableInput };
        Self { refusal: Some(refusal), ..Self::default() }
    }

    /// The index of the run with the strictest verdict. Ties go to the agent nearest the holder.
    pub(crate) fn deciding_position(&self) -> Option<usize> {
        let strictest = self.runs.iter().map(|run| run.verdict).max()?;
        self.runs.iter().position(|run| run.verdict == strictest)
    }

    pub(crate) fn deciding_run(&self) -> Option<&PolicyRun> {
        self.runs.get(self.deciding_position()?)
    }

    /// Whether the gate has a verdict. For a built-in tool, it has one only if it refuses the call.
    pub(crate) fn has_verdict(&self) -> bool {
        !self.built_in || self.refusal.is_some()
    }

    pub fn outcome(&self) -> (Verdict, Reason) {
        let reason = match &self.refusal {
            None | Some(Refusal::Policy) => return self.policy_outcome(),
            Some(Refusal::UnusableInput | Refusal::TooMuchWork | Refusal::Schema(_)) => {
                Reason::InvalidArguments
            }
            Some(Refusal::UnknownAgent(_)) => Reason::UnknownAgent,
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

    /// The verdict before the schema and the rate limit are checked. Proofs are about this verdict.
    pub(crate) fn policy_verdict(&self) -> Verdict {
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
