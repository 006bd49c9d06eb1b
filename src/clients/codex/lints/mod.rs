//! Codex's lints. `files.rs` checks its files and settings, and `rules.rs` its rules.

mod files;
mod rules;

pub(super) use rules::{
    HARMFUL_ALLOW, UNSPLIT_LINE, UNSPLIT_PATTERN, of_rule, rule_for_unsplit_lines,
};

use super::model::Compiled;
use crate::findings::{Finding, Lint};

/// The most harmful comes first.
pub(super) static ALL: [&Lint; 14] = [
    &files::REFUSES_TO_START,
    &files::RULES_DROPPED,
    &files::UNTRUSTED_PROJECT,
    &files::NOT_MODELLED,
    &rules::LITERAL_WORD,
    &files::IGNORED_SETTING,
    &files::FULL_ACCESS,
    &rules::MISSING_DECISION,
    &HARMFUL_ALLOW,
    &rules::HIDDEN_RESTRICTION,
    &UNSPLIT_LINE,
    &rules::OVERRULED,
    &rules::ANY_PATH,
    &rules::COVERED,
];

pub(super) fn general(codex: &Compiled) -> Vec<Finding> {
    let mut findings = files::faults(codex);
    if codex.settings.refusal.is_none() {
        findings.extend(files::settings(codex));
        findings.extend(rules::general(codex));
    }
    findings
}
