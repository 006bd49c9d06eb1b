//! The schema keywords that we evaluate ourselves: `multipleOf` and patterns.
//!
//! The validator, `boon`, uses inexact float division for `multipleOf`, cannot run look-around or
//! back-references, and supports no custom keywords. Small regular patterns are still left to it.

use std::collections::HashMap;

use serde_json::{Number, Value};

use super::Unusable;
use super::decimal::Decimal;
use crate::base::pattern::{self, Engine, SchemaPattern};
use crate::base::{Budget, limits, text};

const STEPS_FOR_A_DIVISION: usize = 200;
/// The limit on the total size of the patterns that the validator runs. Further patterns use our
/// backtracking engine. The validator needs up to 500 bytes for each unit of size.
const ALL_REGULAR_SIZE: usize = 50_000;

/// A position in [`Checks`].
pub(super) type CheckId = usize;

pub(super) enum SchemaCheck {
    MultipleOf(Number),
    Pattern { written: String, parsed: Result<SchemaPattern, String> },
}

/// The distinct `multipleOf` and pattern checks of a schema.
#[derive(Default)]
pub(super) struct Checks {
    all: Vec<SchemaCheck>,
    /// The id of each check, keyed by its operand as JSON text.
    by_operand: HashMap<String, CheckId>,
    sizes: Sizes,
}

/// Total pattern sizes. Every occurrence counts, since the validator compiles each separately.
#[derive(Default)]
struct Sizes {
    regular: usize,
    all: usize,
}

impl Checks {
    /// Adds a check and returns its id. A number is a `multipleOf`, and a string is a pattern.
    pub(super) fn add(&mut self, operand: &Value) -> Result<CheckId, Unusable> {
        let id = self.find(operand).unwrap_or_else(|| {
            self.by_operand.insert(operand.to_string(), self.all.len());
            self.all.push(SchemaCheck::new(operand));
            self.all.len() - 1
        });
        if let Some(SchemaCheck::Pattern { written, parsed }) = self.all.get_mut(id) {
            if let Ok(SchemaPattern { engine: Engine::Regular(_), size }) = *parsed {
                self.sizes.regular += pattern::size_of(written, size);
                if self.sizes.regular > ALL_REGULAR_SIZE {
                    *parsed = SchemaPattern::backtracking(written).map_err(|it| it.message);
                }
            }
            self.sizes.all += pattern::size_of(written, parsed.as_ref().map_or(0, |it| it.size));
        }
        if self.sizes.all > limits::REGEX_TOTAL_SIZE {
            return Err(Unusable("the total size of its patterns is over the limit".into()));
        }
        Ok(id)
    }

    /// Resets the totals before another pass over the schema adds every check again.
    pub(super) fn reset_sizes(&mut self) {
        self.sizes = Sizes::default();
    }

    pub(super) fn find(&self, operand: &Value) -> Option<CheckId> {
        self.by_operand.get(&operand.to_string()).copied()
    }

    pub(super) fn get(&self, id: CheckId) -> Option<&SchemaCheck> {
        self.all.get(id)
    }

    /// Whether the value passes a check. Returns `None` if the check does not apply to the value's
    /// type, or if it is a pattern that the validator runs. The estimated cost of such a pattern is
    /// still charged to `budget`.
    pub(super) fn run(
        &self,
        id: CheckId,
        value: &Value,
        budget: &mut Budget,
    ) -> Result<Option<bool>, Unusable> {
        match (self.get(id), value) {
            (Some(SchemaCheck::MultipleOf(unit)), Value::Number(number)) => {
                budget.spend(STEPS_FOR_A_DIVISION)?;
                let both = Decimal::of(number).zip(Decimal::of(unit));
                Ok(Some(both.is_some_and(|(number, unit)| number.is_multiple_of(unit))))
            }
            (Some(SchemaCheck::Pattern { written, parsed }), Value::String(given)) => {
                let parsed = parsed.as_ref().map_err(|cause| Unusable(cause.clone()))?;
                let found = match &parsed.engine {
                    Engine::Backtracking(program) => program.is_match(given, budget).map(Some),
                    Engine::Regular(_) => {
                        budget.spend(given.len().saturating_mul(parsed.size / 4)).map(|()| None)
                    }
                };
                found.map_err(|_| {
                    let written = text::shorten(written, 60);
                    Unusable(format!(
                        "checking these arguments against the pattern `{written}` takes too much work"
                    ))
                })
            }
            _ => Ok(None),
        }
    }
}

impl SchemaCheck {
    fn new(operand: &Value) -> Self {
        if let Value::Number(unit) = operand {
            return Self::MultipleOf(unit.clone());
        }
        let written = operand.as_str().unwrap_or_default().to_owned();
        let parsed = SchemaPattern::new(&written).map_err(|problem| problem.message);
        Self::Pattern { written, parsed }
    }

    /// The pattern in the validator's syntax, if the validator is to run it.
    pub(super) fn regex(&self) -> Option<&str> {
        match self {
            Self::Pattern {
                parsed: Ok(SchemaPattern { engine: Engine::Regular(it), .. }), ..
            } => Some(it),
            _ => None,
        }
    }

    /// The reason that the check cannot be run, if any.
    pub(super) fn fault(&self) -> Option<&str> {
        match self {
            Self::Pattern { parsed: Err(cause), .. } => Some(cause),
            _ => None,
        }
    }

    /// The JSON Schema type of the values that the check applies to.
    pub(super) fn subject(&self) -> &'static str {
        match self {
            Self::MultipleOf(_) => "number",
            Self::Pattern { .. } => "string",
        }
    }

    pub(super) fn violation_message(&self) -> String {
        match self {
            Self::MultipleOf(unit) => format!("must be a multiple of {unit}"),
            Self::Pattern { written, .. } => format!("does not match the pattern `{written}`"),
        }
    }
}
