//! Lints for the gate: its rules, tools and tokens.

mod context;
mod deny_reads_like_cap;
mod destructive_by_default;
mod fence;
mod impossible_rule;
mod literal_wildcard;
mod misspelt_field;
mod movable_parent;
mod prefix_escape;
mod shadowed_rule;
mod sibling_tool;
mod token_outlives_parent;
mod token_widens;
mod unanchored_pattern;
mod unknown_argument;
mod unknown_tool;
mod unusable_schema;
mod wrong_type;

use crate::base::{Timestamp, Work};
use crate::decision::Evaluator;
use crate::findings::{Finding, Lint};
use context::LintContext;

/// The most harmful first.
pub(crate) const LINTS: &[&Lint] = &[
    &shadowed_rule::LINT,
    &unknown_tool::LINT,
    &misspelt_field::LINT,
    &unusable_schema::LINT,
    &impossible_rule::LINT,
    &literal_wildcard::LINT,
    &deny_reads_like_cap::LINT,
    &sibling_tool::LINT,
    &movable_parent::LINT,
    &prefix_escape::LINT,
    &unanchored_pattern::LINT,
    &destructive_by_default::LINT,
    &unknown_argument::LINT,
    &wrong_type::LINT,
    &token_widens::LINT,
    &token_outlives_parent::LINT,
];

pub(crate) async fn run(
    evaluator: &Evaluator,
    work: &Work,
    now: Timestamp,
    report: &dyn Fn(Finding),
) {
    let gate = LintContext::new(evaluator, work, now).await;
    let report_all = |findings: Vec<Finding>| findings.into_iter().for_each(report);
    let mut order = shadowed_rule::Order::default();
    for subject in &gate.subjects {
        work.pause(100).await;
        // A rule that is broken in one of these ways has nothing more worth saying of it.
        let mut broken = Vec::from_iter(unknown_tool::check(&gate, subject));
        if broken.is_empty() {
            broken.extend(unknown_argument::check(&gate, subject));
            broken.extend(wrong_type::check(&gate, subject));
            broken.extend(literal_wildcard::check(&gate, subject).await);
        }
        if broken.is_empty() {
            broken.extend(impossible_rule::check(&gate, subject).await);
        }
        if !broken.is_empty() {
            report_all(broken);
            continue;
        }
        unknown_argument::check_each_tool(&gate, subject).into_iter().for_each(report);
        shadowed_rule::check(&gate, subject, &mut order).await.into_iter().for_each(report);
        report_all(deny_reads_like_cap::check(&gate, subject).await);
        report_all(prefix_escape::check(&gate, subject).await);
        report_all(unanchored_pattern::check(&gate, subject).await);
    }
    let fences = fence::all(&gate);
    report_all(sibling_tool::check(&gate, &fences).await);
    report_all(movable_parent::check(&gate, &fences).await);
    for tool in evaluator.gate.catalog.entries() {
        report_all(misspelt_field::check(&gate, tool));
        unusable_schema::check(&gate, tool).await.into_iter().for_each(report);
        destructive_by_default::check(&gate, tool).await.into_iter().for_each(report);
    }
    for identity in evaluator.gate.directory.identities() {
        work.pause(100).await;
        token_widens::check(&gate, identity).into_iter().for_each(report);
        token_outlives_parent::check(&gate, identity).into_iter().for_each(report);
    }
}
