//! The audit of Claude Code's settings: one lint a file, and the order in which they run.

mod allow_glob;
mod any_code;
mod ask_beats_deny;
mod audit;
mod bare_edit;
mod colon_prefix;
mod covered_rule;
mod disabled_hook;
mod dropped_key;
mod dropped_rules;
mod exact_only;
mod home_readable;
mod ignored_file;
mod key_spans;
mod letter_case;
mod malformed_rule;
mod mcp_writes;
mod misplaced_key;
mod one_off;
mod operator_in_rule;
mod other_spelling;
mod overruled_allow;
mod path_root;
mod secret_in_rule;
mod server_name;
mod taken_literally;
mod unknown_name;
mod word_boundary;
mod write_path;
mod wrong_layer;

use super::settings::FileStatus;
use super::{ClaudeCode, Rule};
use crate::base::{Layer, json, secrets};
use crate::findings::{Finding, Lint};
pub use audit::Audit;
use malformed_rule::is_comment;
use secret_in_rule::is_shown_by;

/// The most harmful first.
pub const LINTS: &[&Lint] = &[
    &ignored_file::LINT,
    &dropped_key::LINT,
    &misplaced_key::LINT,
    &dropped_rules::LINT,
    &disabled_hook::LINT,
    &secret_in_rule::LINT,
    &any_code::LINT,
    &other_spelling::LINT,
    &bare_edit::LINT,
    &ask_beats_deny::LINT,
    &home_readable::LINT,
    &mcp_writes::LINT,
    &malformed_rule::LINT,
    &letter_case::LINT,
    &write_path::LINT,
    &path_root::LINT,
    &taken_literally::LINT,
    &colon_prefix::LINT,
    &operator_in_rule::LINT,
    &server_name::LINT,
    &unknown_name::LINT,
    &allow_glob::LINT,
    &overruled_allow::LINT,
    &wrong_layer::LINT,
    &exact_only::LINT,
    &word_boundary::LINT,
    &covered_rule::LINT,
    &one_off::LINT,
];

type FileCheck = fn(&Audit, Layer, &str) -> Vec<Finding>;
type RuleCheck = fn(&Audit, &Rule) -> Option<Finding>;

const OF_FILE: [FileCheck; 6] = [
    misplaced_key::check,
    wrong_layer::check,
    dropped_rules::check,
    disabled_hook::check,
    any_code::check_mode,
    home_readable::check_folders,
];

/// Reasons why a rule adds nothing. The first that applies is all there is to say of it.
const IDLE: [RuleCheck; 15] = [
    letter_case::check,
    unknown_name::check,
    write_path::check,
    server_name::check,
    allow_glob::check,
    malformed_rule::check,
    taken_literally::check,
    covered_rule::check_allow,
    path_root::check,
    colon_prefix::check_dead,
    operator_in_rule::check,
    covered_rule::check_restriction,
    overruled_allow::check,
    exact_only::check,
    one_off::check,
];

const OF_WORKING_RULE: [RuleCheck; 10] = [
    taken_literally::check_negated_class,
    any_code::check,
    other_spelling::check,
    bare_edit::check,
    ask_beats_deny::check,
    home_readable::check,
    mcp_writes::check,
    colon_prefix::check,
    path_root::check_doubtful,
    word_boundary::check,
];

/// The findings about each file, and then about each rule.
pub fn findings(client: &ClaudeCode) -> impl Iterator<Item = Vec<Finding>> {
    let audit = Audit::new(client.clone());
    let of_files = client.files().keys().flat_map(|&layer| audit.of_file(layer)).collect();
    std::iter::once(of_files).chain(client.rules().iter().map(move |rule| audit.of_rule(rule)))
}

/// For each rule, why it could be removed or rewritten.
pub(crate) fn removable_rules(client: &ClaudeCode) -> impl Iterator<Item = Vec<Finding>> {
    let audit = Audit::new(client.clone());
    let rules = client.rules().iter().filter(|rule| !is_comment(&rule.text));
    rules.map(move |rule| Vec::from_iter(audit.why_idle(rule)))
}

impl Audit {
    fn of_file(&self, layer: Layer) -> Vec<Finding> {
        let text = self.config.text(layer).unwrap_or_default();
        let mut found = ignored_file::check(self, layer, &text);
        if self.files().get(&layer).is_some_and(|file| file.status == FileStatus::Read)
            && self.starts()
        {
            found.extend(OF_FILE.iter().flat_map(|check| check(self, layer, &text)));
        }
        found
    }

    /// Everything that the audit says of one entry.
    fn of_rule(&self, rule: &Rule) -> Vec<Finding> {
        let mut found = Vec::from_iter(secret_in_rule::check(self, rule));
        if self.loads(rule) {
            match self.first_of_idle(rule) {
                Some(idle) => found.push(idle),
                None => found.extend(OF_WORKING_RULE.iter().filter_map(|check| check(self, rule))),
            }
        }
        found.retain(|it| *it.lint == secret_in_rule::LINT || !is_shown_by(it, rule));
        // With its secret masked, a call no longer meets the rule, and would show something else.
        for finding in found.iter_mut().filter(|it| *it.lint != secret_in_rule::LINT) {
            finding.example.take_if(|it| json::compact(&it.call).contains(secrets::MASK));
        }
        found
    }

    /// Why an entry could go or should be rewritten, if it could.
    pub(crate) fn why_idle(&self, rule: &Rule) -> Option<Finding> {
        self.loads(rule).then_some(())?;
        let idle = self.first_of_idle(rule).filter(|it| !is_shown_by(it, rule));
        idle.or_else(|| secret_in_rule::check(self, rule))
    }

    fn loads(&self, rule: &Rule) -> bool {
        rule.dropped.is_none() && self.starts()
    }

    fn first_of_idle(&self, rule: &Rule) -> Option<Finding> {
        IDLE.iter().find_map(|check| check(self, rule))
    }

    /// What the audit would say if these allow rules joined the local file, notes included.
    pub fn would_flag(&self, allow: &[String]) -> Option<Finding> {
        let with = self.allowing(allow);
        let mut added = with.rules().iter().skip(self.rules().len());
        let own = added.find_map(|rule| with.of_rule(rule).into_iter().next());
        own.or_else(|| other_spelling::opened(self, &with))
    }
}
