//! The state that the lints share, and helpers that build their findings and fixes.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use crate::base::{Call, Layer, Sentence, Verdict, sentence};
use crate::clients::claude_code::coverage::{CoverageIndex, is_loaded_wherever};
use crate::clients::claude_code::example;
use crate::clients::claude_code::example::spelling::Spelling;
use crate::clients::claude_code::settings::file_id;
use crate::clients::claude_code::{ClaudeCode, Form, Rule};
use crate::findings::{self, Edit, FileEdit, Finding, Fix, Lint, Location, Severity};

/// A client whose settings are being linted, with results that are cached across lints.
pub struct Audit {
    client: ClaudeCode,
    pub(crate) coverage: Arc<CoverageIndex>,
    /// A command that a deny or ask rule stops, but that an interpreter could still run.
    pub(crate) guarded_command: OnceLock<Option<String>>,
    /// Other spellings of denied commands that prompt now. A new allow rule could let them run.
    pub(crate) prompting_spellings: OnceLock<Vec<(Arc<Rule>, Spelling)>>,
}

impl Deref for Audit {
    type Target = ClaudeCode;

    fn deref(&self) -> &ClaudeCode {
        &self.client
    }
}

/// A rule that matches nothing, or not what its author meant.
pub(crate) struct DeadRule {
    pub why: Sentence,
    /// The rules that the author meant, if that is clear.
    pub meant: Vec<String>,
    /// A call that the rule was meant for. By default, an example of the first `meant` rule is
    /// used.
    pub call: Option<Call>,
}

impl DeadRule {
    pub(crate) fn new(why: Sentence, meant: impl IntoIterator<Item = String>) -> Self {
        Self { why, meant: meant.into_iter().collect(), call: None }
    }
}

impl Audit {
    pub fn new(client: ClaudeCode) -> Self {
        let coverage = Arc::new(CoverageIndex::new(&client));
        Self {
            client,
            coverage,
            guarded_command: OnceLock::new(),
            prompting_spellings: OnceLock::new(),
        }
    }

    pub(super) fn with_allow_rules(&self, rules: &[String]) -> Self {
        let client = self.with_rules(Verdict::Allow, rules);
        Self {
            client,
            coverage: self.coverage.clone(),
            guarded_command: self.guarded_command.clone(),
            prompting_spellings: OnceLock::new(),
        }
    }

    /// Returns true if a rule in `list` is not needed for this call. For allow, the call already
    /// runs. For ask or deny, a rule at least that strict already decides it; a default prompt does
    /// not count.
    pub(super) fn already_achieves(&self, list: Verdict, call: &Call) -> bool {
        let trace = self.trace_call(call);
        match list {
            Verdict::Allow => trace.outcome.verdict() == Verdict::Allow,
            _ => trace.cause.rule().is_some_and(|rule| rule.list >= list),
        }
    }

    /// Takes `text`, a suggested replacement for `rule`, and fixes any fault that remains in it.
    /// For example, `Write(/etc/**)` is first corrected to `Edit(/etc/**)`, and here to
    /// `Edit(//etc/**)`.
    fn with_second_fault_fixed(&self, rule: &Rule, text: &str) -> Vec<String> {
        let mended = Rule {
            text: text.to_owned(),
            form: Form::parse(text, rule.list, rule.source),
            ..rule.clone()
        };
        let again = super::path_root::diagnose(self, &mended)
            .or_else(|| super::operator_in_rule::diagnose(&mended));
        again
            .map(|dead| dead.meant)
            .filter(|meant| !meant.is_empty())
            .unwrap_or_else(|| vec![mended.text])
    }

    /// Builds the finding for a dead rule. A dead deny or ask rule is an error, and a dead allow
    /// rule is a warning. Either is only a note if another rule does its work.
    pub(super) fn dead(&self, lint: &'static Lint, rule: &Rule, dead: DeadRule) -> Finding {
        let parse = |text: &String| Form::parse(text, rule.list, rule.source).ok();
        let meant: Vec<String> =
            dead.meant.iter().flat_map(|text| self.with_second_fault_fixed(rule, text)).collect();
        let forms: Vec<Form> = meant.iter().map_while(parse).collect();
        let as_meant = || dead.meant.first().and_then(parse).filter(|form| form.tool == "Bash");
        let call = dead.call.or_else(|| {
            Some(example::of(self, &as_meant().or(forms.first().cloned())?, rule.source))
        });
        let can_replace = |other: &Rule| other.id != rule.id && is_loaded_wherever(other, rule);
        let is_there =
            |form| self.coverage.including(rule.list, form, rule).iter().any(|it| can_replace(it));
        let covered = !forms.is_empty() && forms.iter().all(is_there);
        let is_done = |call: &Call| {
            self.already_achieves(rule.list, call)
                && self.trace_call(call).rules().all(|it| can_replace(it))
        };
        let harmless = covered || call.as_ref().is_some_and(is_done);
        let (verb, severity) = match rule.list {
            Verdict::Allow => ("allows nothing", Severity::Warning),
            Verdict::Ask => ("asks about nothing", Severity::Error),
            Verdict::Deny => ("refuses nothing", Severity::Error),
        };
        let message = sentence!("{} {verb}: {}.", rule.text, dead.why);
        let message = match (covered, harmless) {
            (true, _) => message.then(" Another rule does its work."),
            (_, true) if rule.list != Verdict::Allow => {
                message.then(" Other rules stop this example.")
            }
            _ => message,
        };
        let fix = match covered || forms.is_empty() || (harmless && rule.list == Verdict::Allow) {
            true => removal(rule, rule.form.is_err()),
            false => replacement(rule, meant),
        };
        about(lint, if harmless { Severity::Note } else { severity }, rule, message)
            .with_example(call.map(|call| self.example(call)))
            .with_fix(fix)
    }
}

/// Starts a finding that is located at a rule.
pub(super) fn about(
    lint: &'static Lint,
    severity: Severity,
    rule: &Rule,
    message: Sentence,
) -> Finding {
    let place = rule.layer().map_or(Location::Client, |layer| at_line(layer, rule.line));
    Finding::new(lint, severity, place, &format!("{} {}", rule.list, rule.text), message)
}

pub(super) fn at_line(layer: Layer, line: usize) -> Location {
    Location::Settings { file: file_id(layer), line: Some(line) }
}

pub(super) fn fix(description: Sentence, edits: Vec<FileEdit>) -> Fix {
    Fix::changing_verdicts(description, vec![Edit::Settings(edits)])
}

/// Returns a fix that removes the rule. `safe` claims that doing so changes no verdict.
pub(super) fn removal(rule: &Rule, safe: bool) -> Option<Fix> {
    // If every entry of a managed deny or ask list is invalid, the file's allow rules are dropped.
    // Removing even a dead entry there can therefore change verdicts.
    let may_count = rule.layer() == Some(Layer::Managed)
        && rule.list != Verdict::Allow
        && rule.active().is_none();
    let safe = safe && !may_count;
    Some(Fix {
        safe,
        ..fix(sentence!("Remove the rule"), vec![rule.to_ref().replaced_by(Vec::new())?])
    })
}

pub(super) fn replacement(rule: &Rule, rules: Vec<String>) -> Option<Fix> {
    let description = sentence!("Replace it with {}", some_of(&rules));
    Some(fix(description, vec![rule.to_ref().replaced_by(rules)?]))
}

/// Returns a fix that adds rules to the list and file of the rule `beside`.
pub(super) fn addition(beside: &Rule, rules: &[String]) -> Option<Fix> {
    let layer = beside.layer().filter(|_| !rules.is_empty())?;
    let description = sentence!("Add {} to {}", some_of(rules), beside.list);
    Some(fix(
        description,
        rules.iter().map(|rule| FileEdit::add(file_id(layer), beside.list, rule)).collect(),
    ))
}

pub(super) fn some_of(names: &[String]) -> Sentence {
    findings::some_of(&Vec::from_iter(names.iter().map(String::as_str)), 4)
}

/// Splits a rule's text into the tool's name and the rest, which starts at the parenthesis.
pub(super) fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find('(').unwrap_or(text.len()))
}
