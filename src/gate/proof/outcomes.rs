//! Requirements on a single value, expressed as the outcomes that an operator may have on it.

use std::ops::{BitAnd, BitOr, Not};

use serde_json::Value;

use crate::gate::policy::Evaluation;
use crate::gate::policy::constraint::Operator;

/// A set of [`Evaluation`]s, stored as bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Outcomes(u8);

impl Outcomes {
    pub(super) const NONE: Self = Self(0);
    pub(super) const HELD: Self = Self(1);
    pub(super) const VIOLATED: Self = Self(2);
    pub(super) const READABLE: Self = Self(3);
    pub(super) const UNEVALUABLE: Self = Self(4);
    pub(super) const ALL: Self = Self(7);

    pub(super) fn intersects(self, other: Self) -> bool {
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

/// A test that a value passes if the operator's outcome on it is one of `wanted`.
#[derive(Clone, Copy, Debug)]
pub(super) struct ValueTest<'a> {
    pub operator: &'a Operator,
    pub wanted: Outcomes,
}

impl ValueTest<'_> {
    pub(super) fn passes(&self, value: &Value) -> bool {
        self.wanted.intersects(Evaluation::of(self.operator.test(value)).into())
    }

    pub(super) fn accepts_unevaluable(&self) -> bool {
        self.wanted.intersects(Outcomes::UNEVALUABLE)
    }

    /// The units of work in one call to [`Self::passes`].
    pub(super) fn cost(&self) -> usize {
        match self.operator {
            Operator::In(operands) => 1 + operands.len() / 8,
            Operator::Matches(_) | Operator::Within(_) => 3,
            Operator::Host(_) => 10,
            _ => 1,
        }
    }
}
