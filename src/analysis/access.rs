//! An identity's access to a tool: the checks that do not depend on a call's arguments, and prover
//! queries for the arguments that get each verdict.

use serde_json::Value;

use crate::base::{Call, Reason, Sentence, Timestamp, Verdict, Work, finish, sentence};
use crate::decision::{Context, Decision, Evaluator};
use crate::findings::Example;
use crate::gate::catalog::Entry;
use crate::gate::identity::{Agent, Identity};
use crate::gate::policy::Rule;
use crate::gate::proof::{Answer, Demand, Prover, Query, RuleCondition};

/// An active identity that holds a tool's scope.
#[derive(Clone, Copy)]
pub(super) struct Access<'a> {
    pub evaluator: &'a Evaluator,
    pub identity: &'a Identity,
    pub tool: &'a Entry,
    pub now: Timestamp,
}

impl<'a> Access<'a> {
    /// Returns `None` if the identity is inactive or lacks the scope. Every call is then refused.
    pub(super) fn of(
        evaluator: &'a Evaluator,
        identity: &'a Identity,
        tool: &'a Entry,
        now: Timestamp,
    ) -> Option<Self> {
        (identity.granted().contains(&tool.tool.required_scope) && identity.lapse(now).is_none())
            .then_some(Self { evaluator, identity, tool, now })
    }

    /// The least strict verdict that the identity's client gives any call to the tool. This is
    /// `Allow` if the identity does not run in a client.
    pub(super) fn client_floor(&self) -> Verdict {
        let client = self.evaluator.client_of(self.identity);
        client.map_or(Verdict::Allow, |it| it.mildest_outcome(&self.tool.full_name).verdict())
    }

    /// Whether a rule of the client looks at this tool's arguments.
    pub(super) fn client_reads_arguments(&self) -> bool {
        let client = self.evaluator.client_of(self.identity);
        client.is_some_and(|it| !it.rules_on_arguments(&self.tool.full_name).is_empty())
    }

    /// The gate rules that apply to this tool for one agent, in evaluation order.
    pub(super) fn rules(self, agent: &'a Agent) -> impl Iterator<Item = &'a Rule> {
        self.evaluator.gate.policy.rules_for(&agent.id, self.tool).map(|(_, rule)| rule)
    }

    /// Demands that one agent's rules give a verdict at least as strict as `level`.
    pub(super) fn demand(self, agent: &'a Agent, level: Verdict) -> Demand<'a> {
        Demand::at_least(level, self.rules(agent), agent.default_mode)
    }

    /// A query for an input whose gate verdict is milder than `level` for every agent in the
    /// delegation chain.
    pub(super) fn milder_than(self, level: Verdict) -> Query<'a> {
        let agents = self.identity.agents.iter();
        Query::default().and(agents.map(|agent| self.demand(agent, level).opposite()))
    }

    /// A query for an input that meets the condition and that the gate allows.
    pub(super) fn runs_unasked(self, condition: RuleCondition<'a>) -> Query<'a> {
        Query { given: vec![condition], ..self.milder_than(Verdict::Ask) }
    }

    /// Queries for an input whose gate verdict is at least as strict as `level`. There is one for
    /// each agent in the chain, because the strictest agent decides.
    pub(super) fn at_least(self, level: Verdict) -> impl Iterator<Item = Query<'a>> {
        let agents = self.identity.agents.iter();
        agents.map(move |agent| Query::default().and([self.demand(agent, level)]))
    }

    pub(super) fn call(&self, input: Value) -> Call {
        // In a client, a bare name could mean a built-in tool, so use the full name.
        let name = match self.identity.holder.client {
            Some(_) => &self.tool.full_name,
            None => self.tool.call_name(),
        };
        call_by(self.identity, name, input, self.now)
    }

    pub(super) fn example(&self, input: Value) -> Option<Example> {
        let call = self.call(input);
        Some(Example { verdict: judge(self.evaluator, &call, self.now)?.verdict, call })
    }
}

/// Whether the gate could ever let this identity call the tool, with or without a person's
/// approval. True also if that cannot be decided.
pub(crate) fn could_use(
    evaluator: &Evaluator,
    identity: &Identity,
    tool: &Entry,
    now: Timestamp,
) -> bool {
    let Some(access) = Access::of(evaluator, identity, tool, now) else { return false };
    if tool.tool.rate_limit.is_some_and(|it| it.calls == 0) || tool.validator().is_err() {
        return false;
    }
    let work = Work::default();
    let prover = Prover::with_small_budget(&work);
    let answer = finish(prover.exists(tool, access.milder_than(Verdict::Deny).alone()));
    !matches!(answer, Answer::Impossible)
}

/// A call by this identity. If the identity expires, the call carries `now`, so that it gets the
/// same verdict whenever it is tried.
pub(super) fn call_by(identity: &Identity, tool: &str, input: Value, now: Timestamp) -> Call {
    Call {
        now: identity.expires_at().map(|_| now),
        ..Call::new(Some(identity.caller()), tool, input)
    }
}

pub(super) fn judge(evaluator: &Evaluator, call: &Call, now: Timestamp) -> Option<Decision> {
    evaluator.decide(call, &Context::at(now)).ok()
}

/// The gate's verdict before the schema and the rate limit are checked, or the final verdict if the
/// gate took no part.
pub(super) fn policy_verdict(decision: &Decision) -> Verdict {
    decision.gate.as_ref().map_or(decision.verdict, |gate| gate.policy_verdict())
}

/// Explains why the final verdict is stricter than [`policy_verdict`], if it is.
pub(super) fn held_back(decision: &Decision) -> Option<Sentence> {
    Some(match decision.reason {
        _ if decision.verdict == policy_verdict(decision) => return None,
        Reason::InvalidArguments => {
            sentence!(
                "This example is refused anyway, because the tool's schema does not accept its arguments. Toolgate found no example that fits the schema."
            )
        }
        Reason::RateLimited => sentence!(
            "This example is refused anyway, because the tool's rate limit allows no calls."
        ),
        _ => {
            let client = decision.client.as_ref()?.client;
            sentence!("{client}'s own rules give this call a stricter verdict than the gate does.")
        }
    })
}
