//! Claude Code's ruling in words: the call, each part of a shell line, and what to do about a prompt.

mod advice;
mod cause;
mod caveat;
mod settings;

use std::ops::Range;

use serde::Serialize;

pub use advice::AdviceReport;
pub use cause::cause;
pub use caveat::{Note, caveat};
pub use settings::{change, defect, dropped, fault, rule_name, source, unread, unread_files};

use super::{Cause, Layer, NoPrompt, Outcome, Part, Rule, Ruling, VERSION};
use crate::base::secrets::{self, Known};
use crate::base::sentence::{Sentence, sentence};
use crate::base::verdict::Verdict;
use crate::decision::explain::{Explanation, Step, StepReport, Traced, verdict_words};
use crate::gate::explain::steps;

/// Everything that a view shows of a ruling. Secrets are masked throughout.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClientReport {
    /// The version of Claude Code that is modelled.
    pub version: &'static str,
    pub outcome: &'static str,
    pub mode: &'static str,
    /// No allow rule can end the prompt.
    pub forced: bool,
    pub rule: Option<RuleRef>,
    pub parts: Vec<PartReport>,
    /// What a path and its rule resolve to.
    pub details: Vec<Sentence>,
    pub notes: Vec<Note>,
    /// One for each settings file that the client does not read.
    pub ignored: Vec<Sentence>,
}

/// One command of a shell line.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PartReport {
    pub command: Sentence,
    /// Its bytes in the line.
    pub span: Range<usize>,
    pub verdict: Verdict,
    pub text: Sentence,
    pub rule: Option<RuleRef>,
}

/// A rule and where it is written.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleRef {
    /// Its place in [`Client::rules`](crate::clients::claude_code::Client::rules).
    #[serde(skip)]
    pub id: usize,
    pub text: String,
    pub list: Verdict,
    /// Absent for a rule in a flag.
    pub layer: Option<Layer>,
    pub line: Option<usize>,
}

impl RuleRef {
    pub fn of(rule: &Rule) -> Self {
        let (text, layer) = (secrets::mask(&rule.text).into_owned(), rule.layer());
        Self { id: rule.id, text, list: rule.list, layer, line: layer.map(|_| rule.line) }
    }
}

impl Traced<'_> {
    /// Present where Claude Code took part.
    pub fn client_report(&self) -> Option<ClientReport> {
        let ruling = self.decision.client.as_ref()?;
        let known = self.call.secrets();
        Some(ClientReport {
            version: VERSION,
            outcome: ruling.outcome.as_str(),
            mode: ruling.mode.as_str(),
            forced: ruling.forced,
            rule: ruling.cause.rule().map(|rule| RuleRef::of(rule)),
            parts: ruling.parts.iter().map(|part| part_report(part, &known)).collect(),
            details: details(ruling),
            notes: ruling.caveats.iter().map(|&note| caveat(note)).collect(),
            ignored: unread_files(&self.evaluator.client),
        })
    }
}

/// In `echo … | sudo -S`, only the whole line shows that the first command holds a secret.
fn part_report(part: &Part, known: &Known) -> PartReport {
    let mut text = part_cause(part);
    text.hide(known);
    PartReport {
        command: sentence!("{}", known.hide(&part.text)),
        span: part.span.clone(),
        verdict: part.verdict,
        text,
        rule: part.cause.rule().map(|rule| RuleRef::of(rule)),
    }
}

fn part_cause(part: &Part) -> Sentence {
    match (&part.cause, &part.matched) {
        (Cause::Rule(_), Some(matched)) => cause(&part.cause).and(sentence!(" {}", matched)),
        _ => cause(&part.cause),
    }
}

fn details(ruling: &Ruling) -> Vec<Sentence> {
    let path = ruling.subject.as_deref().filter(|subject| subject.starts_with('/'));
    let path = path.map(|path| sentence!("The path resolves to {}.", path));
    let rule = ruling.resolved_rule.as_deref().map(|to| sentence!("The rule resolves to {}.", to));
    path.into_iter().chain(rule).collect()
}

/// Why the client ruled as it did, as a clause.
pub fn reason(ruling: &Ruling) -> Sentence {
    let deciding = ruling.parts.iter().find(|part| part.cause == ruling.cause);
    let why = match (deciding, &ruling.cause) {
        (Some(part), Cause::Rule(_)) if ruling.parts.len() > 1 && part.matched.is_none() => {
            cause(&part.cause).and(sentence!(" {}", part.text))
        }
        (Some(part), Cause::NoRule) if ruling.parts.len() > 1 => {
            sentence!("no rule allows {}", part.text)
        }
        (Some(part), _) => part_cause(part),
        (None, other) => cause(other),
    };
    match ruling.no_prompt {
        None => why,
        Some(NoPrompt::DontAsk) => {
            why.and(sentence!(", and the mode {} refuses what would prompt", "dontAsk"))
        }
        Some(NoPrompt::DenyInsteadOfPrompting) => {
            why.and(sentence!(", and {} refuses what would prompt", "denyInsteadOfPrompting"))
        }
    }
}

pub(crate) fn explain(traced: &Traced<'_>, ruling: &Ruling) -> Explanation {
    let (verdict, mut why) = (ruling.outcome.verdict(), reason(ruling));
    why.hide(&traced.call.secrets());
    let mut steps = vec![
        StepReport { step: Step::Client, verdict: Some(verdict), text: why.clone() },
        person(ruling),
    ];
    if traced.decision.gate.is_some() {
        let by_gate = steps::explain(traced);
        steps.extend(by_gate.steps);
        if !traced.decision.reason.is_client() {
            return Explanation { steps, ..by_gate };
        }
    }
    let opening = match ruling.outcome {
        Outcome::Hidden => "Hidden from the model",
        _ => verdict_words(verdict),
    };
    Explanation {
        headline: Sentence::prose(opening).then(" by Claude Code: ").and(why).then("."),
        remedy: cause::remedy(ruling),
        decided_by: Step::Client,
        steps,
    }
}

fn person(ruling: &Ruling) -> StepReport {
    let (verdict, text) = match ruling.outcome {
        Outcome::Ask if ruling.is_unmodelled() => (Some(Verdict::Ask), "may be asked"),
        Outcome::Ask if ruling.forced => (Some(Verdict::Ask), "is asked every time"),
        Outcome::Ask => (Some(Verdict::Ask), "is asked, and can choose not to be asked again"),
        _ => (None, "not asked"),
    };
    StepReport { step: Step::Person, verdict, text: Sentence::prose(text) }
}
