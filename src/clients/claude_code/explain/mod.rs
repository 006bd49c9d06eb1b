//! Claude Code's ruling in words: the call, each part of a shell line, and what to do about a prompt.

mod advice;
mod cause;
mod caveat;
mod settings;

pub(super) use advice::advice_report;
pub use cause::cause;
pub(crate) use cause::remedy;
pub use caveat::caveat;
pub(crate) use settings::rule_name;
pub use settings::{change, defect, dropped, fault, source, unread};

use super::{Cause, NoPrompt, Part, Trace, VERSION};
use crate::base::secrets::Known;
use crate::base::{Sentence, sentence};
use crate::clients::{ClientReport, PartReport};

pub(crate) fn report(trace: &Trace, known: &Known) -> ClientReport {
    ClientReport {
        version: VERSION,
        outcome: trace.outcome,
        mode: trace.mode.as_str(),
        forced: trace.forced,
        rule: trace.cause.rule().map(|rule| rule.to_ref()),
        parts: trace.parts.iter().map(|part| part_report(part, known)).collect(),
        details: details(trace),
        notes: trace.caveats.iter().map(|&note| caveat(note)).collect(),
        ignored: Vec::new(),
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
        rule: part.cause.rule().map(|rule| rule.to_ref()),
    }
}

fn part_cause(part: &Part) -> Sentence {
    match (&part.cause, &part.matched) {
        (Cause::Rule(_), Some(matched)) => cause(&part.cause).and(sentence!(" {}", matched)),
        _ => cause(&part.cause),
    }
}

fn details(ruling: &Trace) -> Vec<Sentence> {
    let path = ruling.subject.as_deref().filter(|subject| subject.starts_with('/'));
    let path = path.map(|path| sentence!("The path resolves to {}.", path));
    let rule = ruling.resolved_rule.as_deref().map(|to| sentence!("The rule resolves to {}.", to));
    path.into_iter().chain(rule).collect()
}

/// Why the client ruled as it did, as a clause.
pub(crate) fn reason(ruling: &Trace) -> Sentence {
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
