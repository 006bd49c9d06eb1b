//! Sets of outcomes, and an operator with the set that its outcome must be in.

use std::ops::{BitAnd, BitOr, Not};

use serde_json::Value;

use crate::gate::policy::Evaluation;
use crate::gate::policy::constraint::Operator;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Outcomes(u8);

impl Outcomes {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const HELD: Self = Self(1);
    pub(crate) const VIOLATED: Self = Self(2);
    pub(crate) const READABLE: Self = Self(3);
    pub(crate) const UNEVALUABLE: Self = Self(4);
    pub(crate) const ALL: Self = Self(7);

    pub(crate) fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }
}

impl From<Evaluation> for Outcomes {
    fn from(outcome: Evaluation) -> Self {
        match outcome {
            Evaluation::Held => Self::HELD,
            Evaluation::Violated => Self::VIOLATED,
            Evaluation::Unevaluable => Self::UNEVALUABLE,
        }
    }
}

impl BitOr for Outcomes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Outcomes {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Outcomes {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ Self::ALL.0)
    }
}

/// What is wanted of one value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test<'a> {
    pub operator: &'a Operator,
    pub wanted: Outcomes,
}

impl Test<'_> {
    pub(crate) fn passes(&self, value: &Value) -> bool {
        self.wanted.meets(Evaluation::of(self.operator.test(value)).into())
    }

    pub(crate) fn takes_unreadable(&self) -> bool {
        self.wanted.meets(Outcomes::UNEVALUABLE)
    }

    /// The work of one [`Self::passes`].
    pub(crate) fn cost(&self) -> usize {
        match self.operator {
            Operator::In(operands) => 1 + operands.len() / 8,
            Operator::Matches(_) | Operator::Within(_) => 3,
            Operator::Host(_) => 10,
            _ => 1,
        }
    }
}
