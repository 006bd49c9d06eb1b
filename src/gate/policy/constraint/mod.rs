//! Constraints. Each tests one argument, and is held, violated or unevaluable for a given call.

pub(crate) mod folder;
pub(crate) mod host;
pub(crate) mod number;
mod one_of;
mod operator;
mod path;
mod typed;
mod written;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use folder::Anchors;
pub use one_of::OneOf;
pub use operator::Operator;
pub(crate) use path::Arguments;
pub use path::{ArgPath, PathStep};
pub use typed::{TypedConstraint, usual_operator};

use crate::base::{Budget, Overspent, Verdict};

/// The outcome of a constraint or a rule. The order is that of three-valued logic, so `min` is
/// "and" and `max` is "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Evaluation {
    Violated,
    Unevaluable,
    Held,
}

impl Evaluation {
    #[inline(always)]
    pub fn all(outcomes: impl IntoIterator<Item = Self>) -> Self {
        let mut least = Self::Held;
        for outcome in outcomes {
            least = least.min(outcome);
            if least == Self::Violated {
                break;
            }
        }
        least
    }

    #[inline]
    pub fn of(result: Result<bool, Unreadable>) -> Self {
        match result {
            Ok(true) => Self::Held,
            Ok(false) => Self::Violated,
            Err(_) => Self::Unevaluable,
        }
    }
}

/// Why a constraint could not be evaluated on a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Absent,
    Null,
    TwinKey,
    NotAnObject,
    NotAList,
    EmptyList,
    WrongType { expected: &'static str },
    NotANumber,
    EmptyPath,
    AbsolutePath,
    RelativePath,
    ClimbsOut,
    DriveOrScheme,
    HomePath,
    DisguisedPath,
    CaseOrComposition,
    NotAWebUrl,
    DisguisedUrl,
    Ipv6Host,
    TooMuchWork,
}

impl From<Overspent> for Unreadable {
    fn from(_: Overspent) -> Self {
        Self::TooMuchWork
    }
}

/// A test of one argument. It has `arg`, exactly one operator, and optionally `not`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "written::WrittenConstraint", into = "written::WrittenConstraint")]
pub struct Constraint {
    pub arg: ArgPath,
    pub operator: Operator,
    pub not: bool,
}

/// A value that a constraint was tested on, with the result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading<'a> {
    pub value: Option<&'a Value>,
    /// Whether the constraint holds for the value, after `not` is applied.
    pub result: Result<bool, Unreadable>,
}

impl Constraint {
    /// The folder of a `within` constraint.
    pub(crate) fn folder(&self) -> Option<&folder::Folder> {
        if let Operator::Within(folder) = &self.operator { Some(folder) } else { None }
    }

    pub(crate) fn folder_mut(&mut self) -> Option<&mut folder::Folder> {
        if let Operator::Within(folder) = &mut self.operator { Some(folder) } else { None }
    }

    pub fn outcome(&self, input: &Value, effect: Verdict) -> Evaluation {
        Evaluation::of(self.read(input, effect).result)
    }

    /// Evaluates the constraint, and returns the value that decided the outcome. If the path
    /// selects several values, the constraint must hold for all of them in an allow rule, and for
    /// at least one in a deny or ask rule.
    pub fn read<'a>(&self, input: &'a Value, effect: Verdict) -> Reading<'a> {
        self.read_within(input, effect, &mut Budget::default())
    }

    #[inline(always)]
    pub(super) fn outcome_within(
        &self,
        arguments: &mut Arguments<'_>,
        effect: Verdict,
        budget: &mut Budget,
    ) -> Evaluation {
        Evaluation::of(match arguments.only_value(&self.arg, budget) {
            Some(found) => found.and_then(|value| self.holds(value, budget)),
            None => self.read_within(arguments.input, effect, budget).result,
        })
    }

    fn read_within<'a>(
        &self,
        input: &'a Value,
        effect: Verdict,
        budget: &mut Budget,
    ) -> Reading<'a> {
        let mut settling: Option<Reading<'a>> = None;
        self.arg.visit(input, budget, &mut |found, budget| {
            let result = found.and_then(|value| self.holds(value, budget));
            let outweighs = |earlier: Reading<'_>| match effect {
                Verdict::Allow => Evaluation::of(result) < Evaluation::of(earlier.result),
                Verdict::Ask | Verdict::Deny => {
                    Evaluation::of(result) > Evaluation::of(earlier.result)
                }
            };
            if settling.is_none_or(outweighs) {
                settling = Some(Reading { value: found.ok(), result });
            }
        });
        settling.unwrap_or(Reading { value: None, result: Err(Unreadable::Absent) })
    }

    /// Whether the constraint holds for a single value, after `not` is applied.
    #[inline(always)]
    fn holds(&self, value: &Value, budget: &mut Budget) -> Result<bool, Unreadable> {
        Ok(self.operator.test_within(value, budget)? != self.not)
    }
}
