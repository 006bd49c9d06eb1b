//! A schema's `multipleOf`s and patterns.
//!
//! The validator divides floats for `multipleOf` and runs only regular patterns, and it takes no
//! keywords of ours. So these are judged before it runs, and it is given the answers.

use std::collections::HashMap;

use serde_json::{Number, Value};

use super::Unusable;
use super::decimal::Decimal;
use crate::base::pattern::{self, Engine, SchemaPattern};
use crate::base::{Budget, limits, text};

const STEPS_FOR_A_DIVISION: usize = 200;
/// The size of all the patterns that are left to the validator. It takes up to 500 bytes for each
/// unit, and a schema may be compiled several times.
const ALL_REGULAR_SIZE: usize = 50_000;

/// A position in [`Checks`].
pub(crate) type CheckId = usize;

pub(crate) enum Check {
    MultipleOf(Number),
    Pattern { written: String, parsed: Result<SchemaPattern, String> },
}

/// Each different `multipleOf` and pattern of a schema.
#[derive(Default)]
pub(crate) struct Checks {
    all: Vec<Check>,
    /// By the operand as JSON text.
    by_operand: HashMap<String, CheckId>,
    sizes: Sizes,
}

/// A pattern counts wherever it stands, since the validator compiles it anew in each place.
#[derive(Default)]
struct Sizes {
    regular: usize,
    all: usize,
}

impl Checks {
    /// Adds the operand of a `multipleOf`, which is a number, or else a pattern.
    pub(crate) fn add(&mut self, operand: &Value) -> Result<CheckId, Unusable> {
        let id = self.find(operand).unwrap_or_else(|| {
            self.by_operand.insert(operand.to_string(), self.all.len());
            self.all.push(Check::new(operand));
            self.all.len() - 1
        });
        if let Some(Check::Pattern { written, parsed }) = self.all.get_mut(id) {
            if let Ok(SchemaPattern { engine: Engine::Regular(_), size }) = *parsed {
                self.sizes.regular += pattern::size_of(written, size);
                if self.sizes.regular > ALL_REGULAR_SIZE {
                    *parsed = SchemaPattern::backtracking(written).map_err(|it| it.message);
                }
            }
            self.sizes.all += pattern::size_of(written, parsed.as_ref().map_or(0, |it| it.size));
        }
        if self.sizes.all > limits::REGEX_TOTAL_SIZE {
            return Err(Unusable("its patterns are together past the size limit".into()));
        }
        Ok(id)
    }

    /// For when the schema is read once more, and each check will be added again.
    pub(crate) fn count_anew(&mut self) {
        self.sizes = Sizes::default();
    }

    pub(crate) fn find(&self, operand: &Value) -> Option<CheckId> {
        self.by_operand.get(&operand.to_string()).copied()
    }

    pub(crate) fn get(&self, id: CheckId) -> Option<&Check> {
        self.all.get(id)
    }

    /// Whether the value passes. `None` where the check is not about it or is the validator's to
    /// run, in which case the validator's work is paid for.
    pub(crate) fn run(
        &self,
        id: CheckId,
        value: &Value,
        budget: &mut Budget,
    ) -> Result<Option<bool>, Unusable> {
        match (self.get(id), value) {
            (Some(Check::MultipleOf(unit)), Value::Number(number)) => {
                budget.spend(STEPS_FOR_A_DIVISION)?;
                let both = Decimal::of(number).zip(Decimal::of(unit));
                Ok(Some(both.is_some_and(|(number, unit)| number.is_multiple_of(unit))))
            }
            (Some(Check::Pattern { written, parsed }), Value::String(given)) => {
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
                        "running the pattern `{written}` on these arguments is past the limit on work"
                    ))
                })
            }
            _ => Ok(None),
        }
    }
}

impl Check {
    fn new(operand: &Value) -> Self {
        if let Value::Number(unit) = operand {
            return Self::MultipleOf(unit.clone());
        }
        let written = operand.as_str().unwrap_or_default().to_owned();
        let parsed = SchemaPattern::new(&written).map_err(|problem| problem.message);
        Self::Pattern { written, parsed }
    }

    /// The pattern in the validator's syntax, if the validator is to run it.
    pub(crate) fn regex(&self) -> Option<&str> {
        match self {
            Self::Pattern {
                parsed: Ok(SchemaPattern { engine: Engine::Regular(it), .. }), ..
            } => Some(it),
            _ => None,
        }
    }

    /// Why it cannot be run, if it cannot.
    pub(crate) fn fault(&self) -> Option<&str> {
        match self {
            Self::Pattern { parsed: Err(cause), .. } => Some(cause),
            _ => None,
        }
    }

    /// The JSON Schema type of the values that it is about.
    pub(crate) fn subject(&self) -> &'static str {
        match self {
            Self::MultipleOf(_) => "number",
            Self::Pattern { .. } => "string",
        }
    }

    /// What is said of a value that fails it.
    pub(crate) fn complaint(&self) -> String {
        match self {
            Self::MultipleOf(unit) => format!("must be a multiple of {unit}"),
            Self::Pattern { written, .. } => format!("does not match the pattern `{written}`"),
        }
    }
}
