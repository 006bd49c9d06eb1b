//! A walk over the arguments before the validator sees them. It runs our own checks, and counts
//! what the validator will cost, since the validator cannot be stopped.
//!
//! The walk follows every branch, so it meets all that the validator will, and a limit refuses the
//! call even under a `not`. The count stands for memory as well as time: each keyword that fails
//! leaves an error that holds its place.

use serde_json::Value;

use super::Unusable;
use super::answers::{Answers, Role, Tally};
use super::checks::CheckId;
use super::outline::{Node, Outline};
use crate::base::json::members;
use crate::base::{Budget, limits};

pub(crate) const STEPS_FOR_A_KEYWORD: usize = 100;
const STEPS_FOR_A_LEVEL: usize = 16;
const STEPS_FOR_A_VALUE: usize = 16;

pub(crate) fn run(outline: &Outline, input: &Value) -> Result<Answers, Unusable> {
    let (open, tally, budget) = (Vec::with_capacity(8), Tally::default(), Budget::default());
    let mut walk = Walk { outline, open, tally, budget };
    walk.visit(0, input, 0)?;
    Ok(walk.tally.answers(outline, &mut walk.budget)?)
}

struct Walk<'a> {
    outline: &'a Outline,
    /// Each subschema that is being applied, with the depth of its value.
    open: Vec<(usize, usize)>,
    tally: Tally,
    budget: Budget,
}

impl Walk<'_> {
    fn visit(&mut self, at: usize, value: &Value, depth: usize) -> Result<(), Unusable> {
        let Some(node) = self.outline.nodes.get(at) else { return Ok(()) };
        if self.open.contains(&(at, depth)) {
            // The validator takes a loop for a mismatch, which `not` would turn into a pass.
            return Err(Unusable("it has a `$ref` that loops on itself".into()));
        } else if self.open.len() >= limits::SCHEMA_DEPTH {
            let most = limits::SCHEMA_DEPTH;
            return Err(Unusable(format!("its `$ref`s lead past the limit of {most} levels")));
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
            self.check(*check, Role::Value, value)?;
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
            // Where the validator runs the pattern, it may go either way.
            let matches = self.check(*check, Role::Key, &key.into())?;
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

    fn check(&mut self, id: CheckId, role: Role, value: &Value) -> Result<Option<bool>, Unusable> {
        let passed = self.outline.checks.run(id, value, &mut self.budget)?;
        if let Some(passed) = passed {
            self.tally.note(id, role, value, passed, &mut self.budget)?;
        }
        Ok(passed)
    }
}

/// What comparing with a value takes.
pub(crate) fn weight(value: &Value) -> usize {
    STEPS_FOR_A_VALUE
        + value.as_str().map_or(0, str::len) / 8
        + members(value).map(weight).sum::<usize>()
}
