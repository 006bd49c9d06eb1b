//! The client under audit, and the findings that several lints put the same way.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use crate::base::{Call, Layer, Sentence, Verdict, sentence};
use crate::clients::claude_code::coverage::{Covers, goes_with};
use crate::clients::claude_code::example;
use crate::clients::claude_code::example::spelling::Spelling;
use crate::clients::claude_code::settings::file_id;
use crate::clients::claude_code::{ClaudeCode, Form, Rule};
use crate::findings::{FileEdit, Finding, Fix, Lint, Location, Severity};

pub struct Audit {
    client: ClaudeCode,
    pub(crate) covers: Arc<Covers>,
    /// A call that a deny or ask rule stops, which an interpreter could make all the same.
    pub(crate) guarded: OnceLock<Option<String>>,
    /// Other spellings of denied commands that do not run now.
    pub(crate) held_back: OnceLock<Vec<(Arc<Rule>, Spelling)>>,
}

impl Deref for Audit {
    type Target = ClaudeCode;

    fn deref(&self) -> &ClaudeCode {
        &self.client
    }
}

/// A rule that matches nothing, or not what its author meant.
pub(crate) struct Dead {
    pub why: Sentence,
    /// The rules that were meant, where that is clear.
    pub meant: Vec<String>,
    /// The call that it was meant for, if the first of those does not give one.
    pub call: Option<Call>,
}

impl Dead {
    pub(crate) fn new(why: Sentence, meant: impl IntoIterator<Item = String>) -> Self {
        Self { why, meant: meant.into_iter().collect(), call: None }
    }
}

impl Audit {
    pub fn new(client: ClaudeCode) -> Self {
        let covers = Arc::new(Covers::new(&client));
        Self { client, covers, guarded: OnceLock::new(), held_back: OnceLock::new() }
    }

    pub(crate) fn allowing(&self, rules: &[String]) -> Self {
        let client = self.with_rules(Verdict::Allow, rules);
        Self {
            client,
            covers: self.covers.clone(),
            guarded: self.guarded.clone(),
            held_back: OnceLock::new(),
        }
    }

    /// Whether the call already gets what a rule in this list would give it.
    pub(crate) fn achieves(&self, list: Verdict, call: &Call) -> bool {
        let ruling = self.trace_call(call);
        match list {
            Verdict::Allow => ruling.outcome.verdict() == Verdict::Allow,
            _ => ruling.cause.rule().is_some_and(|rule| rule.list >= list),
        }
    }

    /// A mended rule can have a second fault, as `Write(/etc/**)` has. The fix mends both.
    fn settled(&self, rule: &Rule, text: &str) -> Vec<String> {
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

    /// A protection that does nothing is an error, unless a rule that goes with it does its work.
    pub(crate) fn dead(&self, lint: &'static Lint, rule: &Rule, dead: Dead) -> Finding {
        let parse = |text: &String| Form::parse(text, rule.list, rule.source).ok();
        let meant: Vec<String> =
            dead.meant.iter().flat_map(|text| self.settled(rule, text)).collect();
        let forms: Vec<Form> = meant.iter().map_while(parse).collect();
        let as_meant = || dead.meant.first().and_then(parse).filter(|form| form.tool == "Bash");
        let call = dead.call.or_else(|| {
            Some(example::of(self, &as_meant().or(forms.first().cloned())?, rule.source))
        });
        let stands_in = |other: &Rule| other.id != rule.id && goes_with(other, rule);
        let is_there =
            |form| self.covers.including(rule.list, form, rule).iter().any(|it| stands_in(it));
        let covered = !forms.is_empty() && forms.iter().all(is_there);
        let is_done = |call: &Call| {
            self.achieves(rule.list, call) && self.trace_call(call).rules().all(|it| stands_in(it))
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

pub(crate) fn about(
    lint: &'static Lint,
    severity: Severity,
    rule: &Rule,
    message: Sentence,
) -> Finding {
    let place = rule.layer().map_or(Location::Client, |layer| Location::Settings {
        file: file_id(layer),
        line: Some(rule.line),
    });
    Finding::new(lint, severity, place, &format!("{} {}", rule.list, rule.text), message)
}

pub(crate) fn fix(description: Sentence, edits: Vec<FileEdit>) -> Fix {
    Fix::changing_verdicts(description, vec![crate::findings::Edit::Settings(edits)])
}

pub(crate) fn removal(rule: &Rule, safe: bool) -> Option<Fix> {
    // A managed file grants nothing while its deny or ask list has entries and none is valid, so
    // even an entry that matches no call can count there.
    let may_count = rule.layer() == Some(Layer::Managed)
        && rule.list != Verdict::Allow
        && rule.active().is_none();
    let safe = safe && !may_count;
    Some(Fix {
        safe,
        ..fix(sentence!("Remove the rule"), vec![rule.to_ref().replaced_by(Vec::new())?])
    })
}

pub(crate) fn replacement(rule: &Rule, rules: Vec<String>) -> Option<Fix> {
    let description = sentence!("Replace it with {}", some_of(&rules));
    Some(fix(description, vec![rule.to_ref().replaced_by(rules)?]))
}

/// Adds rules to the list and file of another.
pub(crate) fn addition(beside: &Rule, rules: &[String]) -> Option<Fix> {
    let layer = beside.layer().filter(|_| !rules.is_empty())?;
    let description = sentence!("Add {} to {}", some_of(rules), beside.list);
    Some(fix(
        description,
        rules.iter().map(|rule| FileEdit::add(file_id(layer), beside.list, rule)).collect(),
    ))
}

pub(crate) fn some_of(names: &[String]) -> Sentence {
    crate::findings::some_of(&Vec::from_iter(names.iter().map(String::as_str)), 4)
}

/// A rule's text as its tool's name and the rest, which starts at the parenthesis.
pub(crate) fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find('(').unwrap_or(text.len()))
}
