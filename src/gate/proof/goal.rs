//! What a search looks for, in two-valued terms.
//!
//! Three verdicts come down to two questions: is it `deny`, and is it at least `ask`? For either,
//! the first rule that applies gives the answer. The two differ only in an `ask` that cannot tell,
//! which applies to the second and is passed over by the first.

use serde_json::Value;

use super::wanted::{Outcomes, Test};
use crate::base::{Verdict, Work};
use crate::gate::policy::constraint::folder::loosely_equal;
use crate::gate::policy::constraint::{Operator, number};
use crate::gate::policy::{Constraint, Evaluation, Rule};

/// What a rule needs of each of its constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sense {
    EveryValueHolds,
    SomeValueHolds,
    SomeValueMayHold,
}

/// The inputs to which a rule applies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Condition<'a> {
    constraints: &'a [Constraint],
    sense: Sense,
}

impl<'a> Condition<'a> {
    /// Where the rule settles whether the verdict is at least `level`.
    pub(crate) fn of(rule: &'a Rule, level: Verdict) -> Self {
        match (rule.effect, level) {
            (Verdict::Allow, _) => Self::every_value_holds(&rule.constraints),
            (Verdict::Ask, Verdict::Deny) => Self::some_value_holds(&rule.constraints),
            _ => Self::some_value_may_hold(&rule.constraints),
        }
    }

    /// As an allow matches.
    pub(crate) fn every_value_holds(constraints: &'a [Constraint]) -> Self {
        Self { constraints, sense: Sense::EveryValueHolds }
    }

    /// As a deny or an ask matches where it can tell.
    pub(crate) fn some_value_holds(constraints: &'a [Constraint]) -> Self {
        Self { constraints, sense: Sense::SomeValueHolds }
    }

    /// As a deny matches, failing closed included.
    pub(crate) fn some_value_may_hold(constraints: &'a [Constraint]) -> Self {
        Self { constraints, sense: Sense::SomeValueMayHold }
    }

    pub(crate) fn applies_to(self, input: &Value) -> bool {
        self.literals().all(|literal| literal.is_true_of(input))
    }

    pub(crate) fn literals(self) -> impl Iterator<Item = Literal<'a>> {
        let sense = self.sense;
        self.constraints.iter().map(move |constraint| Literal { constraint, sense, negated: false })
    }
}

/// One constraint of a condition, or the opposite of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Literal<'a> {
    pub constraint: &'a Constraint,
    sense: Sense,
    negated: bool,
}

impl<'a> Literal<'a> {
    pub(crate) fn opposite(self) -> Self {
        Self { negated: !self.negated, ..self }
    }

    pub(crate) fn is_true_of(self, input: &Value) -> bool {
        let (effect, least) = match self.sense {
            Sense::EveryValueHolds => (Verdict::Allow, Evaluation::Held),
            Sense::SomeValueHolds => (Verdict::Deny, Evaluation::Held),
            Sense::SomeValueMayHold => (Verdict::Deny, Evaluation::Unevaluable),
        };
        (self.constraint.outcome(input, effect) >= least) != self.negated
    }

    /// A quick look for the commonest contradictions: this needs a value that the other cannot take.
    fn excludes(self, other: Self) -> bool {
        let (own, theirs, arg) = (self.test(), other.test(), &self.constraint.arg);
        if own.wanted != Outcomes::HELD || arg.as_str() != other.constraint.arg.as_str() {
            return false;
        }
        let is_excluded = match own.operator {
            Operator::Equals(value) => !theirs.passes(value),
            _ => {
                !theirs.wanted.meets(Outcomes::VIOLATED) && are_apart(own.operator, theirs.operator)
            }
        };
        is_excluded && !arg.has_list()
    }

    /// Whether every value of a list must pass [`Self::test`], or one is enough.
    pub(crate) fn needs_every_value(self) -> bool {
        (self.sense == Sense::EveryValueHolds) != self.negated
    }

    pub(crate) fn test(self) -> Test<'a> {
        let mut wanted = if self.constraint.not { Outcomes::VIOLATED } else { Outcomes::HELD };
        if self.sense == Sense::SomeValueMayHold {
            wanted = wanted | Outcomes::UNEVALUABLE;
        }
        Test {
            operator: &self.constraint.operator,
            wanted: if self.negated { !wanted } else { wanted },
        }
    }
}

/// Whether a value for which the first holds is sure to violate the second.
fn are_apart(first: &Operator, second: &Operator) -> bool {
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

/// Met when the first condition that applies is marked `true`, or none does and `otherwise` is.
#[derive(Clone, Debug)]
pub(crate) struct Demand<'a> {
    pub conditions: Vec<(Condition<'a>, bool)>,
    pub otherwise: bool,
}

impl<'a> Demand<'a> {
    pub(crate) fn none_of(conditions: impl IntoIterator<Item = Condition<'a>>) -> Self {
        Self { conditions: conditions.into_iter().map(|it| (it, false)).collect(), otherwise: true }
    }

    /// These rules, and then this default, give a verdict of at least `level`.
    pub(crate) fn at_least(
        level: Verdict,
        rules: impl IntoIterator<Item = &'a Rule>,
        default: Verdict,
    ) -> Self {
        let each = rules.into_iter().map(|rule| (Condition::of(rule, level), rule.effect >= level));
        Self { conditions: each.collect(), otherwise: default >= level }
    }

    pub(crate) fn opposite(mut self) -> Self {
        self.conditions.iter_mut().for_each(|(_, is_met)| *is_met = !*is_met);
        Self { otherwise: !self.otherwise, ..self }
    }
}

/// An input to which every `given` condition applies, and which meets every demand.
#[derive(Clone, Debug, Default)]
pub(crate) struct Goal<'a> {
    pub given: Vec<Condition<'a>>,
    pub demands: Vec<Demand<'a>>,
}

impl<'a> Goal<'a> {
    pub(crate) fn given(condition: Condition<'a>) -> Self {
        Self { given: vec![condition], demands: Vec::new() }
    }

    pub(crate) fn and(mut self, demands: impl IntoIterator<Item = Demand<'a>>) -> Self {
        self.demands.extend(demands);
        self
    }

    /// Leaves out the conditions that plainly cannot apply beside those that are given.
    pub(crate) fn prune(&mut self, work: &Work) {
        let given: Vec<_> = self.given.iter().flat_map(|it| it.literals()).collect();
        let is_excluded =
            |own: Literal<'a>| given.iter().any(|it| it.excludes(own) || own.excludes(*it));
        for demand in &mut self.demands {
            work.charge(demand.conditions.len() * given.len());
            demand.conditions.retain(|(condition, _)| !condition.literals().any(is_excluded));
        }
    }

    pub(crate) fn alone(self) -> super::Goals<'a> {
        Box::new(std::iter::once(self))
    }
}
