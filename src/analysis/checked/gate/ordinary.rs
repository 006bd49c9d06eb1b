//! The plain values that a rule evidently means to let through, such as `SELECT 1` for an allow
//! that matches `^SELECT`. A fix must not hold any of them back.

use serde_json::Value;

use super::slice::Slice;
use crate::analysis::access::{Access, judge};
use crate::analysis::languages::{self, named_values};
use crate::base::{Reason, Timestamp, Verdict, Work};
use crate::findings::{Edit, Fix};
use crate::gate::policy::constraint::Operator;
use crate::gate::policy::{Constraint, Rule};
use crate::gate::proof::{Answer, Prover, Query, RuleCondition};

/// How many values of one constraint are tried, and on how many pairs of tool and identity.
const MOST_VALUES: usize = 12;
const MOST_ACCESSES: usize = 4;

/// Whether each plain value of the edited rules still gets as far as it did. A fix that deletes a
/// rule gives up that rule's values.
pub(super) async fn still_runs(slice: &Slice<'_>, fix: &Fix, work: &Work, now: Timestamp) -> bool {
    let (Slice { before, after, .. }, prover) = (slice, Prover::with_small_budget(work));
    for rule in slice.edited.iter().filter(|it| !fix.edits.contains(&Edit::DeleteRule(it.id))) {
        let uses = Vec::from_iter(rule.constraints.iter().flat_map(|own| uses(rule, own)));
        let tools = before.gate.catalog.entries().iter().filter(|it| rule.covers_tool(it));
        let identities = before.gate.directory.identities().iter();
        let identities =
            identities.filter(|it| it.agents.iter().any(|it| rule.covers_agent(&it.id)));
        let accesses = tools.flat_map(|tool| {
            identities.clone().filter_map(move |it| Access::of(before, it, tool, now))
        });
        for old in accesses.take(MOST_ACCESSES) {
            let identity = after.gate.directory.find(old.identity.caller());
            let tool = after.gate.catalog.get(old.tool.id);
            let Some(new) =
                identity.zip(tool).and_then(|(it, tool)| Access::of(after, it, tool, now))
            else {
                return false;
            };
            for wanted in &uses {
                if is_held_back(&prover, old, new, wanted).await {
                    return false;
                }
            }
        }
    }
    true
}

/// Whether some call that meets `wanted` used to get a verdict that no such call gets now.
async fn is_held_back<'w>(
    prover: &Prover<'w>,
    old: Access<'w>,
    new: Access<'w>,
    wanted: &Constraint,
) -> bool {
    let given = RuleCondition::every_value_holds(std::slice::from_ref(wanted));
    for level in [Verdict::Ask, Verdict::Deny] {
        let query =
            |access: Access<'w>| Query { given: vec![given], ..access.milder_than(level) }.alone();
        if prover.exists(new.tool, query(new)).await == Answer::Found(()) {
            return false;
        }
        let input = prover.example(old.tool, query(old)).await.found();
        let decision = input.and_then(|input| judge(old.evaluator, &old.call(input), old.now));
        if decision.is_some_and(|it| it.reason != Reason::InvalidArguments) {
            return true;
        }
    }
    false
}

/// A constraint for each plain value that `own` lets through, which demands just that value.
fn uses(rule: &Rule, own: &Constraint) -> Vec<Constraint> {
    let admits = rule.admits(own);
    let statements = languages::of(own).and_then(|it| it.statements.as_ref());
    let mut values =
        Vec::from_iter(statements.iter().flat_map(|it| it.ordinary).map(|it| Value::from(*it)));
    if admits {
        let named = named_values(&own.operator).into_iter().take(MOST_VALUES);
        values.extend(named.flat_map(|it| completed(&own.operator, it, statements.is_some())));
    }
    values.retain(|value| own.operator.test(value) == Ok(admits));
    let equals =
        |value| Constraint { arg: own.arg.clone(), operator: Operator::Equals(value), not: false };
    values.into_iter().take(MOST_VALUES).map(equals).collect()
}

/// The whole values that an operand stands for: a file in a folder, a page on a host, or a
/// statement that goes on after its first word.
fn completed(operator: &Operator, named: Value, is_statement: bool) -> Vec<Value> {
    let Some(text) = named.as_str() else { return vec![named] };
    let texts = match operator {
        Operator::Host(_) => vec![format!("https://{}/", text.replace('*', "www"))],
        Operator::Prefix(_) | Operator::Matches(_) if is_statement => {
            vec![text.to_owned(), format!("{} 1", text.trim_end())]
        }
        Operator::Prefix(_) | Operator::Within(_) => {
            vec![format!("{}/notes.txt", text.trim_end_matches('/'))]
        }
        Operator::Matches(_) if text.ends_with('/') => vec![format!("{text}notes.txt")],
        // A pattern that ends at a word's boundary expects another word.
        Operator::Matches(pattern)
            if [r"\b", r"\s", r"\s+"].iter().any(|end| pattern.as_str().ends_with(end))
                && !text.contains('.') =>
        {
            vec![text.to_owned(), format!("{} 1", text.trim_end())]
        }
        _ => vec![text.to_owned()],
    };
    texts.into_iter().map(Value::from).collect()
}
