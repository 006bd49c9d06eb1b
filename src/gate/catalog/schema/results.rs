//! Records which of a call's values passed each `multipleOf` and pattern check, so that the results
//! can be written into the schema that `boon` validates.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::checks::CheckId;
use super::outline::{Node, Outline};
use crate::base::{Budget, Overspent};

const STEPS_TO_KEEP_A_BYTE: usize = 8;
/// The cost of compiling one listed value, paid for each place where the check appears.
const STEPS_TO_COMPILE_A_VALUE: usize = 1_000;
const STEPS_TO_COMPILE_A_BYTE: usize = 8;
/// Keys are listed in a pattern, which takes far more to compile than an `enum`.
const STEPS_TO_COMPILE_A_BYTE_OF_A_KEY: usize = 1_000;
const STEPS_FOR_A_COMPARISON: usize = 4;

/// What a check is applied to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum CheckTarget {
    /// A value, for `pattern` and `multipleOf`.
    Value,
    /// An object's key, for `patternProperties`.
    Key,
}

#[derive(PartialEq)]
pub(super) enum CheckResult {
    NonePassed,
    /// Some passed and some failed. This lists the values that failed, or the keys that passed.
    Listed(Vec<Value>),
}

/// The results for one call. A check that never failed has no entry, so this is usually empty.
pub(super) type CheckResults = HashMap<(CheckId, CheckTarget), CheckResult>;

#[derive(Default)]
pub(super) struct ResultRecorder(HashMap<(CheckId, CheckTarget), Observed>);

#[derive(Default)]
struct Observed {
    passes: usize,
    failures: usize,
    listed: Vec<Value>,
    /// The listed values as JSON text, to skip duplicates. Hashing a `Value` would add more code.
    seen: HashSet<String>,
}

impl ResultRecorder {
    pub(super) fn record(
        &mut self,
        check: CheckId,
        target: CheckTarget,
        value: &Value,
        passed: bool,
        budget: &mut Budget,
    ) -> Result<(), Overspent> {
        let observed = self.0.entry((check, target)).or_default();
        *(if passed { &mut observed.passes } else { &mut observed.failures }) += 1;
        // Keep the keys that passed and the values that failed, as `CheckResult::Listed` needs.
        if passed == (target == CheckTarget::Key) {
            budget.spend(length(value).saturating_mul(STEPS_TO_KEEP_A_BYTE))?;
            let value = without_zero_fraction(value);
            if observed.seen.insert(value.to_string()) {
                observed.listed.push(value);
            }
        }
        Ok(())
    }

    /// Returns the results, and charges the budget for compiling and searching their lists.
    pub(super) fn finish(
        self,
        outline: &Outline,
        budget: &mut Budget,
    ) -> Result<CheckResults, Overspent> {
        let mut results = CheckResults::default();
        for ((check, target), Observed { passes, failures, listed, .. }) in self.0 {
            if failures == 0 {
                continue;
            } else if passes == 0 {
                results.insert((check, target), CheckResult::NonePassed);
                continue;
            }
            let bytes: usize = listed.iter().map(length).sum();
            let (for_a_byte, to_search) = match target {
                CheckTarget::Value => {
                    (STEPS_TO_COMPILE_A_BYTE, listed.len() * STEPS_FOR_A_COMPARISON + bytes / 16)
                }
                CheckTarget::Key => (STEPS_TO_COMPILE_A_BYTE_OF_A_KEY, 0),
            };
            budget.spend(to_search.saturating_mul(passes + failures))?;
            budget.spend(outline.nodes.len())?;
            for _ in outline.nodes.iter().flat_map(Node::all_checks).filter(|id| *id == check) {
                budget.spend(listed.len().saturating_mul(STEPS_TO_COMPILE_A_VALUE))?;
                budget.spend(bytes.saturating_mul(for_a_byte))?;
            }
            results.insert((check, target), CheckResult::Listed(listed));
        }
        Ok(results)
    }
}

fn length(value: &Value) -> usize {
    value.as_str().map_or(0, str::len)
}

/// Turns 3.0 into 3, because the older drafts refuse an `enum` that holds both.
fn without_zero_fraction(value: &Value) -> Value {
    let is_whole = |float: &f64| value.is_f64() && float.fract() == 0.0 && float.abs() < 9e18;
    value.as_f64().filter(is_whole).map_or_else(|| value.clone(), |whole| (whole as i64).into())
}
