//! The gate's rules, and first-match evaluation over them.

pub mod constraint;
mod index;
mod rule;

use serde_json::Value;

pub use constraint::{Constraint, Evaluation};
pub use index::{Policy, RulePosition};
pub use rule::{Rule, RuleId};

use super::catalog::Entry;
use super::identity::Agent;
use crate::base::{Budget, Verdict};

/// One agent's pass down the rules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PolicyRun {
    pub verdict: Verdict,
    /// The rule that decided; without one, the agent's default mode did.
    pub rule: Option<RulePosition>,
    /// Each rule that was consulted, in order, with what its constraints came to.
    pub consulted: Vec<(RulePosition, Evaluation)>,
}

impl Policy {
    pub fn run(&self, agent: &Agent, tool: &Entry, input: &Value) -> PolicyRun {
        self.run_within(agent, tool, input, &mut Budget::default())
    }

    /// What is left when the budget runs out is unevaluable, which never loosens the verdict.
    pub(crate) fn run_within(
        &self,
        agent: &Agent,
        tool: &Entry,
        input: &Value,
        budget: &mut Budget,
    ) -> PolicyRun {
        let mut consulted = Vec::new();
        let rules = self.rules_for(&agent.id, tool).map(|(position, rule)| {
            let outcome = rule.outcome_within(input, budget);
            consulted.push((position, outcome));
            (position, rule.effect, outcome)
        });
        let (verdict, rule) = first_match(rules, agent.default_mode);
        PolicyRun { verdict, rule, consulted }
    }
}

/// The verdict of rules given in order, each with its effect and outcome, and the one that decided.
pub(crate) fn first_match<R>(
    rules: impl IntoIterator<Item = (R, Verdict, Evaluation)>,
    default_mode: Verdict,
) -> (Verdict, Option<R>) {
    let mut unsure_ask = None;
    let mut found = (default_mode, None);
    for (rule, effect, outcome) in rules {
        match (outcome, effect) {
            (Evaluation::Held, _) | (Evaluation::Unevaluable, Verdict::Deny) => {
                found = (effect, Some(rule));
                break;
            }
            (Evaluation::Unevaluable, Verdict::Ask) => unsure_ask = unsure_ask.or(Some(rule)),
            (Evaluation::Unevaluable, Verdict::Allow) | (Evaluation::Violated, _) => {}
        }
    }
    // An ask that cannot tell may tighten what lies below it, but never loosens a deny.
    match unsure_ask {
        Some(rule) if found.0 != Verdict::Deny => (Verdict::Ask, Some(rule)),
        _ => found,
    }
}
