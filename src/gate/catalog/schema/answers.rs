//! What our own checks said of one call's arguments, in a form that the validator can be told.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::checks::CheckId;
use super::outline::{Node, Outline};
use crate::base::{Budget, Overspent};

const STEPS_TO_KEEP_A_BYTE: usize = 8;
/// For each copy of a list in the schema that the validator compiles.
const STEPS_TO_COMPILE_A_VALUE: usize = 1_000;
const STEPS_TO_COMPILE_A_BYTE: usize = 8;
/// Keys are listed in a pattern, which takes far more to compile than an `enum`.
const STEPS_TO_COMPILE_A_BYTE_OF_A_KEY: usize = 1_000;
const STEPS_FOR_A_COMPARISON: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// The check says whether a value fits.
    Value,
    /// The check picks out the keys that a subschema of `patternProperties` is for.
    Key,
}

#[derive(PartialEq)]
pub(crate) enum Answer {
    NonePassed,
    /// The values that failed, or the keys that passed. Some others did the opposite.
    Listed(Vec<Value>),
}

/// A check that everything passed has no entry, so a call that fits usually has none at all.
pub(crate) type Answers = HashMap<(CheckId, Role), Answer>;

#[derive(Default)]
pub(crate) struct Tally(HashMap<(CheckId, Role), Outcomes>);

#[derive(Default)]
struct Outcomes {
    passes: usize,
    failures: usize,
    listed: Vec<Value>,
    /// The same as JSON text, which takes less code to hash than a value.
    seen: HashSet<String>,
}

impl Tally {
    pub(crate) fn note(
        &mut self,
        check: CheckId,
        role: Role,
        value: &Value,
        passed: bool,
        budget: &mut Budget,
    ) -> Result<(), Overspent> {
        let outcomes = self.0.entry((check, role)).or_default();
        *(if passed { &mut outcomes.passes } else { &mut outcomes.failures }) += 1;
        if passed == (role == Role::Key) {
            budget.spend(length(value).saturating_mul(STEPS_TO_KEEP_A_BYTE))?;
            let value = without_zero_fraction(value);
            if outcomes.seen.insert(value.to_string()) {
                outcomes.listed.push(value);
            }
        }
        Ok(())
    }

    /// Pays for what the validator will do with the lists.
    pub(crate) fn answers(
        self,
        outline: &Outline,
        budget: &mut Budget,
    ) -> Result<Answers, Overspent> {
        let mut answers = Answers::new();
        for ((check, role), Outcomes { passes, failures, listed, .. }) in self.0 {
            if failures == 0 {
                continue;
            } else if passes == 0 {
                answers.insert((check, role), Answer::NonePassed);
                continue;
            }
            let bytes: usize = listed.iter().map(length).sum();
            let (for_a_byte, to_search) = match role {
                Role::Value => {
                    (STEPS_TO_COMPILE_A_BYTE, listed.len() * STEPS_FOR_A_COMPARISON + bytes / 16)
                }
                Role::Key => (STEPS_TO_COMPILE_A_BYTE_OF_A_KEY, 0),
            };
            budget.spend(to_search.saturating_mul(passes + failures))?;
            budget.spend(outline.nodes.len())?;
            for _ in outline.nodes.iter().flat_map(Node::all_checks).filter(|id| *id == check) {
                budget.spend(listed.len().saturating_mul(STEPS_TO_COMPILE_A_VALUE))?;
                budget.spend(bytes.saturating_mul(for_a_byte))?;
            }
            answers.insert((check, role), Answer::Listed(listed));
        }
        Ok(answers)
    }
}

fn length(value: &Value) -> usize {
    value.as_str().map_or(0, str::len)
}

/// The older dialects refuse an `enum` that holds both 3 and 3.0.
fn without_zero_fraction(value: &Value) -> Value {
    let is_whole = |float: &f64| value.is_f64() && float.fract() == 0.0 && float.abs() < 9e18;
    value.as_f64().filter(is_whole).map_or_else(|| value.clone(), |whole| (whole as i64).into())
}
