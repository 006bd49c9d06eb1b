//! The lints for Claude Code's settings. To add one, write a file and add a row to [`TABLE`].

mod admitted;
mod allow_glob;
mod any_code;
mod ask_beats_deny;
mod audit;
mod bare_edit;
mod colon_prefix;
mod covered_rule;
mod dead;
mod disabled_hook;
mod dropped_key;
mod dropped_rules;
mod exact_only;
mod harmful_command;
mod home_readable;
mod ignored_file;
mod intended;
mod key_spans;
mod letter_case;
mod malformed_rule;
mod mcp_writes;
mod misplaced_key;
mod one_off;
mod operator_in_rule;
mod other_shell;
mod other_spelling;
mod overruled_allow;
mod path_root;
mod secret_in_rule;
mod server_name;
mod taken_literally;
mod trial;
mod unknown_name;
mod word_boundary;
mod write_path;
mod wrong_layer;

use std::sync::LazyLock;

use super::settings::FileStatus;
use super::{ClaudeCode, Rule};
use crate::base::{Layer, OrderBy, json, secrets};
use crate::base::{Sentence, Verdict};
use crate::clients::FixTrials;
use crate::findings::{FileEdit, Finding, Fixes, Lint, Purpose};
use LintCheck::{AnyFile, AnyRule, Dead, Idle, LoadedFile, Working};
pub(super) use admitted::exposures_without_rules;
pub use audit::Audit;
use audit::Planning;
use dead::DeadRule;
pub(super) use intended::Intended;
pub use intended::MissedRestriction;
use malformed_rule::is_comment;
pub(super) use path_root::absolute_readings;
use secret_in_rule::reveals_secret;
pub(super) use trial::Trials;

/// A function that looks for a lint's findings, and the files or rules that it is run on.
#[derive(Clone, Copy)]
enum LintCheck {
    /// Runs on every settings file, and is given the file's text.
    AnyFile(fn(&Audit, Layer, &str) -> Vec<Finding>),
    /// Runs on the files that Claude Code reads.
    LoadedFile(fn(&Audit, Layer, &str) -> Vec<Finding>),
    /// Runs on every entry of a list, whether or not Claude Code loads it.
    AnyRule(fn(&Audit, &Rule) -> Option<Finding>),
    /// Looks for a reason why a loaded rule adds nothing. Only the first reason found is reported.
    Idle(fn(&Audit, &Rule) -> Option<Finding>),
    /// An `Idle` check for a rule that matches nothing. It also runs on the rules of a repair.
    Dead(fn(&Audit, &Rule) -> Option<DeadRule>),
    /// Runs on the loaded rules about which no `Idle` check has a finding.
    Working(fn(&Audit, &Rule) -> Option<Finding>),
}

/// Every lint with its checks. The rows are in display order, with the most harmful lint first.
/// The number beside each check is its run order, so the `Idle` check with the lowest number wins.
/// `Idle` checks are numbered from 200, and must all come before the `Working` checks, from 400.
const TABLE: &[(&Lint, &[(u16, LintCheck)])] = &[
    (&ignored_file::LINT, &[(0, AnyFile(ignored_file::check))]),
    (&dropped_key::LINT, &[]),
    (&misplaced_key::LINT, &[(10, LoadedFile(misplaced_key::check))]),
    (&dropped_rules::LINT, &[(30, LoadedFile(dropped_rules::check))]),
    (&disabled_hook::LINT, &[(40, LoadedFile(disabled_hook::check))]),
    (&secret_in_rule::LINT, &[(100, AnyRule(secret_in_rule::check))]),
    (&any_code::LINT, &[(50, LoadedFile(any_code::check_mode)), (110, AnyRule(admitted::check))]),
    (&harmful_command::LINT, &[]),
    (&other_spelling::LINT, &[(420, Working(other_spelling::check))]),
    (&other_shell::LINT, &[(70, LoadedFile(other_shell::check))]),
    (&bare_edit::LINT, &[(430, Working(bare_edit::check))]),
    (&ask_beats_deny::LINT, &[(440, Working(ask_beats_deny::check))]),
    (
        &home_readable::LINT,
        &[(60, LoadedFile(home_readable::check_folders)), (450, Working(home_readable::check))],
    ),
    (&mcp_writes::LINT, &[(460, Working(mcp_writes::check))]),
    (
        &malformed_rule::LINT,
        &[(250, Dead(malformed_rule::diagnose)), (255, Idle(malformed_rule::check_comment))],
    ),
    (&letter_case::LINT, &[(200, Dead(letter_case::diagnose))]),
    (&write_path::LINT, &[(220, Dead(write_path::diagnose))]),
    (
        &path_root::LINT,
        &[
            (280, Dead(path_root::diagnose)),
            (480, Working(path_root::check_doubtful)),
            (485, Working(path_root::check_home)),
        ],
    ),
    (
        &taken_literally::LINT,
        &[
            (260, Dead(taken_literally::diagnose)),
            (265, Idle(taken_literally::check_garbled)),
            (400, Working(taken_literally::check_negated_class)),
        ],
    ),
    (
        &colon_prefix::LINT,
        &[(290, Dead(colon_prefix::diagnose)), (470, Working(colon_prefix::check))],
    ),
    (
        &operator_in_rule::LINT,
        &[
            (295, Idle(operator_in_rule::check_allow)),
            (300, Dead(operator_in_rule::diagnose)),
            (305, Idle(operator_in_rule::check_devices)),
        ],
    ),
    (&server_name::LINT, &[(230, Dead(server_name::diagnose))]),
    (
        &unknown_name::LINT,
        &[
            (205, Idle(unknown_name::check_retired)),
            (210, Dead(unknown_name::diagnose)),
            (215, Idle(unknown_name::check)),
        ],
    ),
    (&allow_glob::LINT, &[(240, Dead(allow_glob::diagnose))]),
    (&overruled_allow::LINT, &[(320, Idle(overruled_allow::check))]),
    (&wrong_layer::LINT, &[(20, LoadedFile(wrong_layer::check))]),
    (&exact_only::LINT, &[(330, Idle(exact_only::check))]),
    (&word_boundary::LINT, &[(490, Working(word_boundary::check))]),
    (
        &covered_rule::LINT,
        &[(270, Idle(covered_rule::check_allow)), (310, Idle(covered_rule::check_restriction))],
    ),
    (&one_off::LINT, &[(340, Idle(one_off::check))]),
];

/// Returns every lint, the most harmful first.
pub fn all() -> Vec<&'static Lint> {
    TABLE.iter().map(|(lint, _)| *lint).collect()
}

/// Returns every check with its lint, in run order.
fn checks() -> impl Iterator<Item = (&'static Lint, LintCheck)> {
    static SORTED: LazyLock<Vec<(u16, &Lint, LintCheck)>> = LazyLock::new(|| {
        let rows = TABLE.iter().flat_map(|(lint, checks)| {
            checks.iter().map(move |(order, check)| (*order, *lint, *check))
        });
        let mut checks = Vec::from_iter(rows);
        checks.order_by(|(order, ..)| usize::from(*order));
        checks
    });
    SORTED.iter().map(|(_, lint, check)| (*lint, *check))
}

/// Yields the findings in batches: one batch for all the files, and then one for each rule.
pub fn findings(client: &ClaudeCode, fixes: Fixes) -> impl Iterator<Item = Vec<Finding>> {
    let planning = if fixes == Fixes::Omitted { Planning::Nothing } else { Planning::Everything };
    let audit = Audit::planning(client.clone(), planning);
    let of_files = client.files().keys().flat_map(|&layer| audit.of_file(layer)).collect();
    std::iter::once(of_files).chain(client.rules().iter().map(move |rule| audit.of_rule(rule)))
}

/// Yields one batch for each rule that is not a comment. The batch holds the finding, if any, that
/// says why the rule could be removed or rewritten.
pub(super) fn removable_rules(client: &ClaudeCode) -> impl Iterator<Item = Vec<Finding>> {
    let audit = Audit::new(client.clone());
    let rules = client.rules().iter().filter(|rule| !is_comment(&rule.text));
    rules.map(move |rule| Vec::from_iter(audit.why_idle(rule)))
}

/// The findings that keep any rule from helping: an ignored file, and a mode that approves everything.
pub(super) fn obstacles_to_rules(client: &ClaudeCode) -> Vec<Finding> {
    let audit = Audit::new(client.clone());
    let mut found = Vec::from_iter(client.files().keys().flat_map(|&layer| audit.of_file(layer)));
    found.retain(|finding| [&ignored_file::LINT, &any_code::LINT].contains(&finding.lint));
    found
}

impl Audit {
    fn of_file(&self, layer: Layer) -> Vec<Finding> {
        let text = self.config.text(layer).unwrap_or_default();
        let is_loaded = self.starts()
            && self.files().get(&layer).is_some_and(|file| file.status == FileStatus::Read);
        let found = checks().flat_map(|(_, check)| match check {
            AnyFile(check) => check(self, layer, &text),
            LoadedFile(check) if is_loaded => check(self, layer, &text),
            _ => Vec::new(),
        });
        found.collect()
    }

    /// Returns every finding about one entry of a list.
    fn of_rule(&self, rule: &Rule) -> Vec<Finding> {
        let (mut found, mut may_work) = (Vec::<Finding>::new(), self.loads(rule));
        for (lint, check) in checks() {
            match check {
                AnyRule(check) => found.extend(check(self, rule)),
                Working(check) if may_work => found.extend(check(self, rule)),
                // A pattern such as `* | *` matches an operator in quotes, so it does allow something.
                _ if *lint == operator_in_rule::LINT
                    && found.iter().any(|it| !it.exposures.is_empty()) => {}
                _ if may_work && let Some(reason) = self.idle(lint, check, rule) => {
                    found.push(reason);
                    may_work = false;
                }
                _ => {}
            }
        }
        found.retain(|it| *it.lint == secret_in_rule::LINT || !reveals_secret(it, rule));
        // An example whose secret is masked no longer matches the rule, so it would mislead.
        for finding in found.iter_mut().filter(|it| *it.lint != secret_in_rule::LINT) {
            finding.exposures.retain(|it| !json::compact(&it.example.call).contains(secrets::MASK));
            finding.example.take_if(|it| json::compact(&it.call).contains(secrets::MASK));
        }
        found
    }

    /// Returns the reason, if any, why an entry could be removed or should be rewritten.
    fn why_idle(&self, rule: &Rule) -> Option<Finding> {
        self.loads(rule).then_some(())?;
        let idle = checks().find_map(|(lint, check)| self.idle(lint, check, rule));
        idle.filter(|it| !reveals_secret(it, rule)).or_else(|| secret_in_rule::check(self, rule))
    }

    /// Runs a check, if it is one that looks for a reason why a rule adds nothing.
    fn idle(&self, lint: &'static Lint, check: LintCheck, rule: &Rule) -> Option<Finding> {
        match check {
            Idle(check) => check(self, rule),
            Dead(diagnose) => Some(self.dead(lint, rule, diagnose(self, rule)?)),
            _ => None,
        }
    }

    /// Returns the first fault, if any, that keeps a rule from matching anything.
    fn diagnose(&self, rule: &Rule) -> Option<DeadRule> {
        checks().find_map(|(_, it)| if let Dead(check) = it { check(self, rule) } else { None })
    }

    fn loads(&self, rule: &Rule) -> bool {
        rule.dropped.is_none() && self.starts()
    }

    /// Tries adding these allow rules to the local file, and returns the first finding that they
    /// would cause, other than that they cover an older rule.
    pub fn would_flag(&self, allow: &[String]) -> Option<Finding> {
        let file = super::settings::file_id(Layer::Local);
        let edits = allow.iter().map(|rule| FileEdit::add(file.clone(), Verdict::Allow, rule));
        let trial = Trials::new(self).without_fixes().trial(
            &audit::fix(Sentence::default(), edits.collect()).with_purpose(Purpose::Permit),
            false,
        )?;
        let caused = trial.findings.flatten().filter(|it| it.is_new).map(|it| it.finding);
        caused.into_iter().find(|it| *it.lint != covered_rule::LINT || it.line() == Some(0))
    }
}
