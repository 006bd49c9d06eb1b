//! Lints for the gate's rules, tools and tokens.
//!
//! To add a lint, write a file here with a `LINT` and a `check` function. Add the `LINT` to
//! [`LINTS`]. Then call `check` from [`check_rule`] if it looks at one rule, or else from
//! [`find`].

mod boundary;
mod context;
mod deny_reads_like_cap;
mod destructive_by_default;
mod impossible_rule;
mod literal_wildcard;
mod misspelt_field;
mod movable_parent;
mod prefix_escape;
mod respelt_text;
mod shadowed_rule;
mod sibling_tool;
mod token_outlives_parent;
mod token_widens;
mod unanchored_pattern;
mod unknown_argument;
mod unknown_tool;
mod unusable_schema;
mod wrong_type;

use crate::analysis::checked::{Focus, GateLinter, check_gate_fixes};
use crate::base::{Timestamp, Work};
use crate::decision::Evaluator;
use crate::findings::{Finding, Fixes, Lint};
use crate::gate::policy::Rule;
use context::{LintContext, LintedRule};
use shadowed_rule::EarlierRules;

/// Every gate lint, the most harmful first. Findings of the same severity are shown in this order,
/// whatever the order in which the checks run.
pub(super) const LINTS: &[&Lint] = &[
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
    &respelt_text::LINT,
    &unanchored_pattern::LINT,
    &destructive_by_default::LINT,
    &unknown_argument::LINT,
    &wrong_type::LINT,
    &token_widens::LINT,
    &token_outlives_parent::LINT,
];

/// Every finding of the gate, each with its fix only if that passes the check.
pub(super) async fn run(
    evaluator: &Evaluator,
    work: &Work,
    now: Timestamp,
    fixes: Fixes,
) -> Vec<Finding> {
    let mut findings = find(evaluator, &Focus::default(), work, now).await;
    if fixes == Fixes::Included {
        check_gate_fixes(evaluator, &mut findings, &Lints { work, now }, work, now).await;
    }
    findings
}

struct Lints<'w> {
    work: &'w Work,
    now: Timestamp,
}

impl GateLinter for Lints<'_> {
    async fn findings(&self, evaluator: &Evaluator, focus: &Focus) -> Vec<Finding> {
        find(evaluator, focus, self.work, self.now).await
    }

    fn looks_at_siblings(&self, rule: &Rule) -> bool {
        boundary::is_set_by(rule)
    }
}

/// Runs the checks on each rule, then on the policy as a whole, each tool and each token.
async fn find(evaluator: &Evaluator, focus: &Focus, work: &Work, now: Timestamp) -> Vec<Finding> {
    let cx = &LintContext::new(evaluator, focus, work, now).await;
    let (mut findings, mut index) = (Vec::new(), EarlierRules::default());
    for linted in &cx.rules {
        work.pause(100).await;
        findings.extend(check_rule(cx, linted, &mut index).await);
    }
    let boundaries = boundary::all(cx);
    findings.extend(sibling_tool::check(cx, &boundaries).await);
    findings.extend(movable_parent::check(cx, &boundaries).await);
    for tool in evaluator.gate.catalog.entries().iter().filter(|it| focus.has_tool(it)) {
        findings.extend(misspelt_field::check(cx, tool));
        findings.extend(unusable_schema::check(cx, tool).await);
        findings.extend(destructive_by_default::check(cx, tool).await);
    }
    for identity in evaluator.gate.directory.identities() {
        work.pause(100).await;
        findings.extend(token_widens::check(cx, identity));
        findings.extend(token_outlives_parent::check(cx, identity));
    }
    findings
}

/// Checks one rule in stages, and stops at the first stage that finds something. The early stages
/// find broken rules, for which later findings would be noise. Most new lints belong in the last.
async fn check_rule<'w>(
    cx: &LintContext<'w>,
    linted: &LintedRule<'w>,
    index: &mut EarlierRules<'w>,
) -> Vec<Finding> {
    let unknown_tools = unknown_tool::check(cx, linted);
    if linted.tools.is_empty() {
        return unknown_tools;
    }
    let mut findings = unknown_argument::check(cx, linted);
    findings.extend(wrong_type::check(cx, linted));
    findings.extend(literal_wildcard::check(cx, linted).await);
    if findings.is_empty() {
        findings.extend(impossible_rule::check(cx, linted).await);
    }
    if findings.is_empty() {
        findings.extend(unknown_argument::check_each_tool(cx, linted));
        findings.extend(shadowed_rule::check(cx, linted, index).await);
        findings.extend(deny_reads_like_cap::check(cx, linted).await);
        findings.extend(prefix_escape::check(cx, linted).await);
        findings.extend(respelt_text::check(cx, linted).await);
        findings.extend(unanchored_pattern::check(cx, linted).await);
    }
    // A rule with one unknown name in its list still works for the others.
    findings.extend(unknown_tools);
    findings
}
