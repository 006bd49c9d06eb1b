//! The gate's rules, and first-match evaluation over them.

pub mod constraint;
mod index;
mod rule;
mod tool_names;

use serde_json::Value;

pub use constraint::{Constraint, Evaluation};
pub use index::{Policy, RulePosition};
pub use rule::{Rule, RuleId};
pub use tool_names::ToolNames;

use super::catalog::Entry;
use super::identity::Agent;
use crate::base::{Budget, Verdict};

/// The result of running the rules for one agent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PolicyRun {
    pub verdict: Verdict,
    /// The rule that decided, or `None` if the agent's default mode did.
    pub rule: Option<RulePosition>,
    /// Each rule that was consulted, in order, with the outcome of its constraints.
    pub consulted: Vec<(RulePosition, Evaluation)>,
}

impl Policy {
    pub fn run(&self, agent: &Agent, tool: &Entry, input: &Value) -> PolicyRun {
        self.run_within(agent, tool, input, &mut Budget::default())
    }

    /// Like [`Self::run`], within a budget. Once the budget runs out, the remaining constraints are
    /// unevaluable, which never loosens the verdict.
    pub(crate) fn run_within(
        &self,
        agent: &Agent,
        tool: &Entry,
        input: &Value,
        budget: &mut Budget,
    ) -> PolicyRun {
        let (mut arguments, mut consulted) =
            (constraint::Arguments::new(input), Vec::with_capacity(16));
        let rules = self.rules_for(&agent.id, tool).map(|(position, rule)| {
            let outcome = rule.outcome_within(&mut arguments, budget);
            consulted.push((position, outcome));
            (position, rule.effect, outcome)
        });
        let (verdict, rule) = first_match(rules, agent.default_mode);
        PolicyRun { verdict, rule, consulted }
    }
}

/// Returns the verdict and the deciding rule, given each rule's effect and outcome in order.
#[inline]
fn first_match<R>(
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
    // An unevaluable ask rule turns a later allow into an ask, but leaves a later deny as it is.
    match unsure_ask {
        Some(rule) if found.0 != Verdict::Deny => (Verdict::Ask, Some(rule)),
        _ => found,
    }
}
