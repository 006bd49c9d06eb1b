//! Comparing a tool with itself under a new name, which a plain diff takes for an unrelated tool.

use std::sync::Arc;

use serde_json::json;

use super::{Item, Unknown};
use crate::base::sentence::{Sentence, sentence};
use crate::base::time::Timestamp;
use crate::base::work::Steps;
use crate::decision::Evaluator;
use crate::gate::catalog::{Entry, Server, Tool};
use crate::gate::policy::Rule;
use crate::workspace::Workspace;

/// What changes for the tool that was `old` and is `new`.
pub fn run(
    (before, old): (&Evaluator, &Entry),
    (after, new): (&Evaluator, &Entry),
    now: Timestamp,
) -> Steps<Item> {
    let lost = lost_in_client((before, old), (after, new));
    let [before, after] = [(before, old), (after, new)].map(|(own, tool)| gate_of(own, tool, new));
    Box::new(std::iter::once(lost).chain(super::run(before, after, now)))
}

/// A gate with this tool alone, named as `name` is, and the rules that are about it.
fn gate_of(evaluator: &Evaluator, entry: &Entry, name: &Entry) -> Arc<Evaluator> {
    let original = &evaluator.workspace;
    let tool = Tool { name: name.tool.name.clone(), ..entry.tool.clone() };
    let rules = evaluator.policy.rules_naming(entry).map(|(_, rule)| rule.clone());
    Arc::new(Evaluator::new(Workspace {
        servers: vec![Server { name: name.server.clone(), tools: vec![tool] }],
        rules: rules.map(|rule| Rule { server: None, tool: "*".to_owned(), ..rule }).collect(),
        scope_implies: original.scope_implies.clone(),
        agents: original.agents.clone(),
        tokens: original.tokens.clone(),
        claude_code: original.claude_code.clone(),
        ..Workspace::empty("")
    }))
}

/// Claude Code's rules go by the full name, and a rename does not rewrite them.
fn lost_in_client(
    (before, old): (&Evaluator, &Entry),
    (after, new): (&Evaluator, &Entry),
) -> Vec<Item> {
    let outcome =
        |of: &Evaluator, tool: &Entry| of.client.decide(&tool.full_name, &json!({})).outcome;
    let (was, is) = (outcome(before, old), outcome(after, new));
    let milder = (is < was).then(|| {
        sentence!(
            "Claude Code's answer is {} for {}, but {} for {}.",
            Sentence::prose(was.as_str()),
            old.full_name,
            Sentence::prose(is.as_str()),
            new.full_name
        )
    });
    let on_arguments = before.client.rules().iter().filter(|rule| {
        rule.active().is_some_and(|form| form.parameter.is_some() && form.tool == old.full_name)
    });
    let stale = on_arguments
        .map(|rule| sentence!("Claude Code's rule {} still has the old name.", rule.text));
    milder.into_iter().chain(stale).map(|message| Item::Unknown(Unknown::new(message))).collect()
}
