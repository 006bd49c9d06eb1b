//! An identity's way to a tool: what is settled before any argument is read, and the goals that
//! describe each verdict after that.

use serde_json::Value;

use crate::base::{Call, Reason, Sentence, Timestamp, Verdict, sentence};
use crate::decision::{Context, Decision, Evaluator};
use crate::findings::Example;
use crate::gate::catalog::Entry;
use crate::gate::identity::{Agent, Identity};
use crate::gate::policy::Rule;
use crate::gate::proof::{Condition, Demand, Goal};

/// An active identity that holds a tool's scope.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub evaluator: &'a Evaluator,
    pub identity: &'a Identity,
    pub tool: &'a Entry,
    pub now: Timestamp,
}

impl<'a> Access<'a> {
    /// Without access, every call is refused.
    pub(crate) fn of(
        evaluator: &'a Evaluator,
        identity: &'a Identity,
        tool: &'a Entry,
        now: Timestamp,
    ) -> Option<Self> {
        (identity.granted().contains(&tool.tool.required_scope) && identity.lapse(now).is_none())
            .then_some(Self { evaluator, identity, tool, now })
    }

    /// The mildest verdict that the identity's client gives any call to the tool.
    pub(crate) fn floor(&self) -> Verdict {
        let client = self.evaluator.client_of(self.identity);
        client.map_or(Verdict::Allow, |it| it.mildest_outcome(&self.tool.full_name).verdict())
    }

    /// Whether a rule of the client looks at this tool's arguments.
    pub(crate) fn client_reads_arguments(&self) -> bool {
        let client = self.evaluator.client_of(self.identity);
        client.is_some_and(|it| !it.rules_on_arguments(&self.tool.full_name).is_empty())
    }

    pub(crate) fn rules(self, agent: &'a Agent) -> impl Iterator<Item = &'a Rule> {
        self.evaluator.gate.policy.rules_for(&agent.id, self.tool).map(|(_, rule)| rule)
    }

    /// One agent's rules give a verdict of at least `level`.
    pub(crate) fn demand(self, agent: &'a Agent, level: Verdict) -> Demand<'a> {
        Demand::at_least(level, self.rules(agent), agent.default_mode)
    }

    /// The gate's verdict is milder than `level`, as it must be for every agent in the chain.
    pub(crate) fn below(self, level: Verdict) -> Goal<'a> {
        let agents = self.identity.agents.iter();
        Goal::default().and(agents.map(|agent| self.demand(agent, level).opposite()))
    }

    /// An input to which the condition applies, and which the gate allows.
    pub(crate) fn runs_unasked(self, condition: Condition<'a>) -> Goal<'a> {
        Goal { given: vec![condition], ..self.below(Verdict::Ask) }
    }

    /// The gate's verdict is at least `level`, for which one agent in the chain is enough.
    pub(crate) fn at_least(self, level: Verdict) -> impl Iterator<Item = Goal<'a>> {
        let agents = self.identity.agents.iter();
        agents.map(move |agent| Goal::default().and([self.demand(agent, level)]))
    }

    pub(crate) fn call(&self, input: Value) -> Call {
        // In a client, a built-in tool would win over the bare name.
        let name = match self.identity.holder.client {
            Some(_) => &self.tool.full_name,
            None => self.tool.call_name(),
        };
        call_by(self.identity, name, input, self.now)
    }

    pub(crate) fn example(&self, input: Value) -> Option<Example> {
        let call = self.call(input);
        Some(Example { verdict: judge(self.evaluator, &call, self.now)?.verdict, call })
    }
}

/// Where the clock matters the call sets it, so that it means the same whenever it is tried.
pub(crate) fn call_by(identity: &Identity, tool: &str, input: Value, now: Timestamp) -> Call {
    Call {
        now: identity.expires_at().map(|_| now),
        ..Call::new(Some(identity.caller()), tool, input)
    }
}

pub(crate) fn judge(evaluator: &Evaluator, call: &Call, now: Timestamp) -> Option<Decision> {
    evaluator.decide(call, &Context::at(now)).ok()
}

/// The verdict of the gate's steps 1 to 4 alone.
pub(crate) fn policy_verdict(decision: &Decision) -> Verdict {
    decision.gate.as_ref().map_or(decision.verdict, |gate| gate.policy_verdict())
}

/// What else holds back a call that steps 1 to 4 would let further.
pub(crate) fn held_back(decision: &Decision) -> Option<Sentence> {
    Some(match decision.reason {
        _ if decision.verdict == policy_verdict(decision) => return None,
        Reason::InvalidArguments => {
            sentence!("The tool's schema refuses this input, and none that fits was found.")
        }
        Reason::RateLimited => sentence!("The tool's rate limit admits no calls."),
        _ => {
            let client = decision.client.as_ref()?.client;
            sentence!("{client}'s rules hold this call back, but the gate does not.")
        }
    })
}
