//! Queries, which describe the inputs that the prover looks for.
//!
//! Rules have three verdicts and constraints have three outcomes, but a query is only true or
//! false. A verdict is therefore split into two questions: "is it `deny`?" and "is it at least
//! `ask`?". The first rule that applies answers each question. An `ask` rule with an unevaluable
//! constraint applies for the second question, but is skipped for the first.

use serde_json::Value;

use super::outcomes::{Outcomes, ValueTest};
use crate::base::{Verdict, Work};
use crate::gate::policy::constraint::folder::loosely_equal;
use crate::gate::policy::constraint::{Operator, number};
use crate::gate::policy::{Constraint, Evaluation, Rule};

/// What counts as meeting a constraint. A path such as `files[]` can select several values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sense {
    EveryValueHolds,
    SomeValueHolds,
    /// The constraint holds or is unevaluable for at least one value.
    SomeValueMayHold,
}

/// The set of inputs to which a rule applies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RuleCondition<'a> {
    constraints: &'a [Constraint],
    sense: Sense,
}

impl<'a> RuleCondition<'a> {
    /// The inputs for which the rule decides whether the verdict is at least `level`.
    pub(crate) fn of(rule: &'a Rule, level: Verdict) -> Self {
        match (rule.effect, level) {
            (Verdict::Allow, _) => Self::every_value_holds(&rule.constraints),
            (Verdict::Ask, Verdict::Deny) => Self::some_value_holds(&rule.constraints),
            _ => Self::some_value_may_hold(&rule.constraints),
        }
    }

    /// The inputs that an allow rule with these constraints matches.
    pub(crate) fn every_value_holds(constraints: &'a [Constraint]) -> Self {
        Self { constraints, sense: Sense::EveryValueHolds }
    }

    /// The inputs that a deny or ask rule matches, without counting unevaluable constraints.
    pub(crate) fn some_value_holds(constraints: &'a [Constraint]) -> Self {
        Self { constraints, sense: Sense::SomeValueHolds }
    }

    /// The inputs that a deny rule matches, counting unevaluable constraints as met.
    pub(crate) fn some_value_may_hold(constraints: &'a [Constraint]) -> Self {
        Self { constraints, sense: Sense::SomeValueMayHold }
    }

    pub(crate) fn applies_to(self, input: &Value) -> bool {
        self.literals().all(|literal| literal.is_true_of(input))
    }

    /// Whether it is obvious that no input meets both conditions.
    pub(super) fn excludes(self, other: Self) -> bool {
        self.literals().any(|own| other.literals().any(|it| it.excludes(own) || own.excludes(it)))
    }

    pub(super) fn literals(self) -> impl Iterator<Item = Literal<'a>> {
        let sense = self.sense;
        self.constraints.iter().map(move |constraint| Literal { constraint, sense, negated: false })
    }
}

/// A statement that one constraint is met, or its negation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Literal<'a> {
    pub constraint: &'a Constraint,
    sense: Sense,
    negated: bool,
}

impl<'a> Literal<'a> {
    pub(super) fn opposite(self) -> Self {
        Self { negated: !self.negated, ..self }
    }

    pub(super) fn is_true_of(self, input: &Value) -> bool {
        let (effect, least) = match self.sense {
            Sense::EveryValueHolds => (Verdict::Allow, Evaluation::Held),
            Sense::SomeValueHolds => (Verdict::Deny, Evaluation::Held),
            Sense::SomeValueMayHold => (Verdict::Deny, Evaluation::Unevaluable),
        };
        (self.constraint.outcome(input, effect) >= least) != self.negated
    }

    /// Whether the two literals obviously contradict each other. This quick check finds only the
    /// most common cases.
    fn excludes(self, other: Self) -> bool {
        let (own, theirs, arg) = (self.test(), other.test(), &self.constraint.arg);
        if own.wanted != Outcomes::HELD || arg.as_str() != other.constraint.arg.as_str() {
            return false;
        }
        let is_excluded = match own.operator {
            Operator::Equals(value) => !theirs.passes(value),
            _ => {
                !theirs.wanted.intersects(Outcomes::VIOLATED)
                    && are_disjoint(own.operator, theirs.operator)
            }
        };
        is_excluded && !arg.has_list()
    }

    /// Whether every item of a list must pass [`Self::test`]. Otherwise one item is enough.
    pub(super) fn needs_every_value(self) -> bool {
        (self.sense == Sense::EveryValueHolds) != self.negated
    }

    pub(super) fn test(self) -> ValueTest<'a> {
        let mut wanted = if self.constraint.not { Outcomes::VIOLATED } else { Outcomes::HELD };
        if self.sense == Sense::SomeValueMayHold {
            wanted = wanted | Outcomes::UNEVALUABLE;
        }
        ValueTest {
            operator: &self.constraint.operator,
            wanted: if self.negated { !wanted } else { wanted },
        }
    }
}

/// Whether every value that satisfies the first operator certainly violates the second.
fn are_disjoint(first: &Operator, second: &Operator) -> bool {
    match (first, second) {
        (Operator::Min(low), Operator::Max(high)) | (Operator::Max(high), Operator::Min(low)) => {
            number::compare(high, low).is_lt()
        }
        (Operator::Prefix(a), Operator::Prefix(b)) => !a.starts_with(b) && !b.starts_with(a),
        (Operator::Within(a), Operator::Within(b)) => {
            let mut names = a.segments().iter().zip(b.segments());
            a.is_absolute() == b.is_absolute() && names.any(|(a, b)| !loosely_equal(a, b))
        }
        _ => false,
    }
}

/// A requirement on the result of a first-match rule list.
///
/// The first condition that applies to an input decides, and its flag says whether the demand is
/// met. If none applies, `otherwise` decides.
#[derive(Clone, Debug)]
pub(crate) struct Demand<'a> {
    pub conditions: Vec<(RuleCondition<'a>, bool)>,
    pub otherwise: bool,
}

impl<'a> Demand<'a> {
    /// Demands that none of the conditions applies.
    pub(crate) fn none_of(conditions: impl IntoIterator<Item = RuleCondition<'a>>) -> Self {
        Self { conditions: conditions.into_iter().map(|it| (it, false)).collect(), otherwise: true }
    }

    /// Demands that these rules, followed by this default, give a verdict of at least `level`.
    pub(crate) fn at_least(
        level: Verdict,
        rules: impl IntoIterator<Item = &'a Rule>,
        default: Verdict,
    ) -> Self {
        let each =
            rules.into_iter().map(|rule| (RuleCondition::of(rule, level), rule.effect >= level));
        Self { conditions: each.collect(), otherwise: default >= level }
    }

    pub(crate) fn opposite(mut self) -> Self {
        self.conditions.iter_mut().for_each(|(_, is_met)| *is_met = !*is_met);
        Self { otherwise: !self.otherwise, ..self }
    }
}

/// A query for an input to which every `given` condition applies, and which meets every demand.
#[derive(Clone, Debug, Default)]
pub(crate) struct Query<'a> {
    pub given: Vec<RuleCondition<'a>>,
    pub demands: Vec<Demand<'a>>,
}

impl<'a> Query<'a> {
    pub(crate) fn given(condition: RuleCondition<'a>) -> Self {
        Self { given: vec![condition], demands: Vec::new() }
    }

    pub(crate) fn and(mut self, demands: impl IntoIterator<Item = Demand<'a>>) -> Self {
        self.demands.extend(demands);
        self
    }

    /// Removes from the demands each condition that obviously contradicts the given ones.
    pub(super) fn prune(&mut self, work: &Work) {
        let literals: usize = self.given.iter().map(|it| it.constraints.len()).sum();
        for demand in &mut self.demands {
            work.charge(demand.conditions.len() * literals);
            demand
                .conditions
                .retain(|(condition, _)| !self.given.iter().any(|it| it.excludes(*condition)));
        }
    }

    /// This query as the only alternative.
    pub(crate) fn alone(self) -> super::Queries<'a> {
        Box::new(std::iter::once(self))
    }
}
