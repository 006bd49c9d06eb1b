//! Walks the arguments before validation, to run our own checks and to estimate the validator's
//! work. The validator cannot be interrupted, so a call that would cost too much is refused here.
//!
//! The walk follows every branch of the schema, so it visits everything that the validator will.
//! Exceeding a limit refuses the call even under a `not`. The estimate also bounds memory, since
//! each failing keyword allocates an error with the value's path.

use serde_json::Value;

use super::Unusable;
use super::checks::CheckId;
use super::outline::{Node, Outline};
use super::results::{CheckResults, CheckTarget, ResultRecorder};
use crate::base::json::members;
use crate::base::{Budget, limits};

pub(super) const STEPS_FOR_A_KEYWORD: usize = 100;
const STEPS_FOR_A_LEVEL: usize = 16;
const STEPS_FOR_A_VALUE: usize = 16;

pub(super) fn run(outline: &Outline, input: &Value) -> Result<CheckResults, Unusable> {
    let (open, recorder, budget) =
        (Vec::with_capacity(8), ResultRecorder::default(), Budget::default());
    let mut walk = Walk { outline, open, recorder, budget };
    walk.visit(0, input, 0)?;
    Ok(walk.recorder.finish(outline, &mut walk.budget)?)
}

struct Walk<'a> {
    outline: &'a Outline,
    /// The stack of subschemas being applied: each one's node index, and the depth of its value.
    open: Vec<(usize, usize)>,
    recorder: ResultRecorder,
    budget: Budget,
}

impl Walk<'_> {
    fn visit(&mut self, at: usize, value: &Value, depth: usize) -> Result<(), Unusable> {
        let Some(node) = self.outline.nodes.get(at) else { return Ok(()) };
        if self.open.contains(&(at, depth)) {
            // The validator treats a loop as a mismatch, which `not` would turn into a pass.
            return Err(Unusable("it has a `$ref` that leads back to itself".into()));
        } else if self.open.len() >= limits::SCHEMA_DEPTH {
            let most = limits::SCHEMA_DEPTH;
            return Err(Unusable(format!(
                "its `$ref`s are nested deeper than the limit of {most} levels"
            )));
        }
        self.budget.spend(
            node.keywords * (STEPS_FOR_A_KEYWORD + depth * STEPS_FOR_A_LEVEL)
                + node.operands
                + self.open.len(),
        )?;
        self.budget.spend(match value {
            Value::String(text) => text.len(),
            _ if node.reads_whole_value => weight(value),
            _ => 0,
        })?;
        for check in &node.checks {
            self.check(*check, CheckTarget::Value, value)?;
        }
        self.open.push((at, depth));
        for inner in &node.on_same_value {
            self.visit(*inner, value, depth)?;
        }
        for (key, member) in value.as_object().into_iter().flatten() {
            self.visit_member(node, key, member, depth + 1)?;
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            self.budget.spend(STEPS_FOR_A_VALUE)?;
            for inner in node.on_each_item.iter().chain(node.on_item_at.get(index)) {
                self.visit(*inner, item, depth + 1)?;
            }
        }
        self.open.pop();
        Ok(())
    }

    fn visit_member(
        &mut self,
        node: &Node,
        key: &str,
        member: &Value,
        depth: usize,
    ) -> Result<(), Unusable> {
        self.budget.spend(STEPS_FOR_A_VALUE + key.len())?;
        for inner in &node.on_keys {
            self.visit(*inner, &key.into(), depth)?;
        }
        let named = node.on_named_member.get(key);
        let mut is_other = named.is_none();
        for (check, inner) in &node.on_matching_member {
            self.budget.spend(STEPS_FOR_A_KEYWORD + key.len())?;
            // `None` means that the validator runs this pattern, so assume both outcomes.
            let matches = self.check(*check, CheckTarget::Key, &key.into())?;
            is_other &= matches != Some(true);
            if matches != Some(false) {
                self.visit(*inner, member, depth)?;
            }
        }
        for inner in node.on_other_members.iter().filter(|_| is_other).chain(named) {
            self.budget.spend(key.len())?;
            self.visit(*inner, member, depth)?;
        }
        Ok(())
    }

    fn check(
        &mut self,
        id: CheckId,
        target: CheckTarget,
        value: &Value,
    ) -> Result<Option<bool>, Unusable> {
        let passed = self.outline.checks.run(id, value, &mut self.budget)?;
        if let Some(passed) = passed {
            self.recorder.record(id, target, value, passed, &mut self.budget)?;
        }
        Ok(passed)
    }
}

/// The cost in steps of comparing something with this value.
pub(super) fn weight(value: &Value) -> usize {
    STEPS_FOR_A_VALUE
        + value.as_str().map_or(0, str::len) / 8
        + members(value).map(weight).sum::<usize>()
}
