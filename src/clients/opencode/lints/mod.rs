//! opencode's lints. `files.rs` checks what it drops, `patterns.rs` single rules, and `order.rs`
//! and `gaps.rs` what the rules do together.

mod files;
mod gaps;
mod order;
mod patterns;

pub(super) use gaps::{FILE_BY_COMMAND, HARMFUL_ALLOW, OTHER_SPELLING};

use std::sync::Arc;

use super::model::Compiled;
use super::rules::Rule;
use crate::base::{Call, Sentence};
use crate::findings::{Edit, Example, FileEdit, Finding, Fix, Lint, Location, Severity};

/// The most harmful comes first.
pub(super) static ALL: [&Lint; 14] = [
    &files::IGNORED_FILE,
    &files::DROPPED,
    &order::OVERRIDDEN,
    &patterns::NEVER_MATCHES,
    &order::UNDONE,
    &HARMFUL_ALLOW,
    &gaps::READS_SECRETS,
    &OTHER_SPELLING,
    &FILE_BY_COMMAND,
    &gaps::OPEN_DEFAULT,
    &gaps::REDIRECTION,
    &gaps::PLAN_EDITS,
    &patterns::OTHER_SERVER,
    &order::COVERED,
];

pub(super) fn general(opencode: &Compiled) -> Vec<Finding> {
    [files::check(opencode), order::undone(opencode), gaps::check(opencode)].concat()
}

pub(super) fn of_rule(opencode: &Compiled, rule: &Arc<Rule>) -> Option<Finding> {
    order::overridden(opencode, rule).or_else(|| patterns::check(opencode, rule))
}

impl Rule {
    /// A finding about this rule. Two agents can have the same rule, so the key names the agent.
    fn finding(&self, lint: &'static Lint, severity: Severity, message: Sentence) -> Finding {
        let subject = self
            .agent
            .as_ref()
            .map_or(self.listed.text.clone(), |agent| format!("{agent}: {}", self.listed.text));
        Finding::new(
            lint,
            severity,
            self.listed.source.clone().map_or(Location::Client, Location::from),
            &subject,
            message,
        )
    }

    /// The call as an example, unless the rule is another agent's and so plays no part in it.
    fn example(&self, opencode: &Compiled, call: &Call) -> Option<Example> {
        self.listed.is_active.then(|| opencode.model().example(call))
    }
}

fn fix(description: Sentence, edits: Vec<FileEdit>) -> Fix {
    Fix::changing_verdicts(description, vec![Edit::Settings(edits)])
}
