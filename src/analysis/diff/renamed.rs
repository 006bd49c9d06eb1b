//! Compares a tool before and after a rename. A plain diff would see two unrelated tools.

use std::sync::Arc;

use super::{DiffItem, Unknown, keys};
use crate::base::{Steps, Timestamp, sentence};
use crate::decision::Evaluator;
use crate::gate::catalog::{Entry, Server, Tool};
use crate::gate::policy::Rule;
use crate::workspace::Workspace;

/// Reports what changed for a tool that was `old` in `before` and is `new` in `after`.
pub fn run(
    (before, old): (&Evaluator, &Entry),
    (after, new): (&Evaluator, &Entry),
    now: Timestamp,
) -> Steps<DiffItem> {
    let lost = lost_in_client((before, old), (after, new));
    let [before, after] =
        [(before, old), (after, new)].map(|(own, tool)| with_one_tool(own, tool, new));
    Box::new(std::iter::once(lost).chain(super::run(before, after, now)))
}

/// A copy of the workspace with only the tool `entry` and the rules that apply to it. The tool is
/// renamed to match the entry `name`, so that both sides of the diff use the same tool name.
fn with_one_tool(evaluator: &Evaluator, entry: &Entry, name: &Entry) -> Arc<Evaluator> {
    let original = &evaluator.workspace;
    let tool = Tool { name: name.tool.name.clone(), ..entry.tool.clone() };
    let rules = evaluator.gate.policy.rules_naming(entry).map(|(_, rule)| rule.clone());
    Arc::new(Evaluator::new(Workspace {
        servers: vec![Server { name: name.server.clone(), tools: vec![tool] }],
        rules: rules.map(|rule| Rule { server: None, tool: "*".into(), ..rule }).collect(),
        ..original.clone()
    }))
}

/// Reports the client rules that stop applying. They use the tool's full name, and a rename does
/// not update them.
fn lost_in_client(
    (before, old): (&Evaluator, &Entry),
    (after, new): (&Evaluator, &Entry),
) -> Vec<DiffItem> {
    let mut messages = Vec::new();
    for (earlier, later) in before.clients().iter().zip(after.clients().iter()) {
        let (client, old, new) = (later.kind(), &old.full_name, &new.full_name);
        let (was, is) = (earlier.mildest_outcome(old), later.mildest_outcome(new));
        if is < was {
            let (was, is) = (was.as_str(), is.as_str());
            let message =
                sentence!("{client}'s answer is {was} for {}, but {is} for {}.", old, new);
            messages.push(message);
        }
        for rule in earlier.rules_on_arguments(old) {
            messages.push(sentence!("{client}'s rule {} still has the old name.", rule.text));
        }
    }
    let unknown = |message| {
        let key = keys::key(&new.full_name, &message);
        DiffItem::Unknown(Unknown::new(message, key))
    };
    messages.into_iter().map(unknown).collect()
}
