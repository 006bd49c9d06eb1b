//! The state that the lints share, and helpers that build their findings and fixes.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use crate::base::{Call, Layer, Sentence, Verdict, sentence};
use crate::clients::claude_code::search::Allowance;
use crate::clients::claude_code::settings::file_id;
use crate::clients::claude_code::{ClaudeCode, Rule};
use crate::commands::{Form, Start, StartIndex, first_word};
use crate::findings::{self, Edit, FileEdit, Finding, Fix, Lint, Location, Purpose, Severity};

/// A client whose settings are being linted, with results that are cached across lints.
pub struct Audit {
    client: ClaudeCode,
    /// A command that a deny or ask rule stops, but that an interpreter could still run.
    pub(crate) guarded_command: OnceLock<Option<String>>,
    /// The allow rules that no other covers, as allowances, and the mode if it approves anything.
    allowances: OnceLock<(Vec<Allowance>, StartIndex)>,
    /// The allow rules that each rule covers, by its id.
    covered: OnceLock<HashMap<usize, Vec<Arc<Rule>>>>,
    pub(super) planning: Planning,
}

/// Which of the fixes that take a search are planned.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Planning {
    Nothing,
    /// Only those for other spellings, which another fix may have to take on.
    Spellings,
    Everything,
}

impl Deref for Audit {
    type Target = ClaudeCode;

    fn deref(&self) -> &ClaudeCode {
        &self.client
    }
}

impl Audit {
    pub fn new(client: ClaudeCode) -> Self {
        let (guarded_command, allowances, covered) = Default::default();
        Self { client, guarded_command, allowances, covered, planning: Planning::Everything }
    }

    pub(super) fn planning(client: ClaudeCode, planning: Planning) -> Self {
        Self { planning, ..Self::new(client) }
    }

    /// The allowances that may admit one of these forms. A pattern that starts with a star is left
    /// out, unless it is all of Bash, since it is reported as running any code.
    pub(super) fn allowances_for(&self, forms: &[&Form]) -> Vec<&Allowance> {
        let (all, index) = self.allowances.get_or_init(|| {
            let broadest = self
                .rules()
                .iter()
                .filter(|it| it.list == Verdict::Allow && self.coverage().broader(it).is_none());
            let all = broadest.flat_map(Allowance::of_rule).chain(Allowance::of_mode(self));
            let all = Vec::from_iter(all.filter(|allowance| allowance.tool == "Bash"));
            let starts = all
                .iter()
                .enumerate()
                .flat_map(|(id, it)| it.starts.iter().map(move |it| (id, it)));
            let index = StartIndex::new(starts);
            (all, index)
        });
        let programs =
            Vec::from_iter(forms.iter().flat_map(|it| &it.syntax.names).map(|it| first_word(it)));
        let names = |start: &Start| match start.name().split_once('*') {
            Some(("", _)) => start.before.is_empty() && start.rest.text == "*",
            Some((head, _)) => programs.iter().any(|name| name.starts_with(head)),
            None => programs.contains(&start.name()),
        };
        index
            .candidates(forms)
            .into_iter()
            .filter_map(|id| all.get(id))
            .filter(|allowance| allowance.starts.iter().filter(|it| !it.is_guess).any(names))
            .collect()
    }

    /// The allow rules that would count again if this one were removed.
    pub(super) fn covered_by(&self, broad: &Rule) -> &[Arc<Rule>] {
        let covered = self.covered.get_or_init(|| {
            let mut covered = HashMap::<_, Vec<_>>::new();
            for rule in self.rules().iter().filter(|rule| rule.list == Verdict::Allow) {
                let including =
                    rule.active().map(|form| self.coverage().including(rule.list, form, rule));
                for broad in including.into_iter().flatten().filter(|broad| broad.id != rule.id) {
                    covered.entry(broad.id).or_default().push(rule.clone());
                }
            }
            covered
        });
        covered.get(&broad.id).map_or(&[], Vec::as_slice)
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

/// Returns a fix that replaces a rule which misses its target with the rules that were meant.
pub(super) fn repair(rule: &Rule, meant: Vec<String>) -> Option<Fix> {
    let purpose = if rule.list == Verdict::Allow { Purpose::Permit } else { Purpose::Repair };
    Some(replacement(rule, meant)?.with_purpose(purpose))
}

/// Returns a fix that removes a rule which another makes needless. Unless `safe` claims that this
/// changes no verdict, the author decides.
pub(super) fn pruning(rule: &Rule, safe: bool) -> Option<Fix> {
    Some(removal(rule, safe)?.needing_decision_if(!safe))
}

/// Returns a fix that removes a working rule, which its author may want to keep.
pub(super) fn withdrawal(rule: &Rule) -> Option<Fix> {
    Some(removal(rule, false)?.needing_decision())
}

/// Returns a fix that adds rules to the list and file of the rule `beside`.
pub(super) fn addition(beside: &Rule, rules: &[String]) -> Option<Fix> {
    let layer = beside.layer().filter(|_| !rules.is_empty())?;
    let description = sentence!("Add {} to the {} list", some_of(rules), beside.list);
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
