//! Puts Claude Code's decisions into words: for a call, for each command of a line, and as advice.

mod cause;
mod caveat;
mod settings;

pub use cause::cause;
pub(crate) use cause::remedy;
pub use caveat::caveat;
pub(crate) use settings::rule_name;
pub use settings::{change, defect, dropped, fault, source, unread};

use super::{Cause, NoPrompt, Part, Trace, VERSION};
use crate::base::secrets::Known;
use crate::base::{Sentence, sentence};
use crate::clients::{ClientReport, PartReport};

pub(super) fn report(trace: &Trace, known: &Known) -> ClientReport {
    ClientReport {
        version: VERSION,
        sandboxed: None,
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

/// `known` holds the secrets of the whole line. In `echo … | sudo -S`, only the second command
/// shows that the first one holds a secret.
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

fn details(trace: &Trace) -> Vec<Sentence> {
    let path = trace.subject.as_deref().filter(|subject| subject.starts_with('/'));
    let path = path.map(|path| sentence!("The path resolves to {}.", path));
    let rule =
        trace.resolved_rule.as_deref().map(|to| sentence!("The rule's path resolves to {}.", to));
    path.into_iter().chain(rule).collect()
}

/// Returns the reason for the decision, as a clause.
pub(crate) fn reason(trace: &Trace) -> Sentence {
    let deciding = trace.parts.iter().find(|part| part.cause == trace.cause);
    let why = match (deciding, &trace.cause) {
        (Some(part), Cause::Rule(_)) if trace.parts.len() > 1 && part.matched.is_none() => {
            cause(&part.cause).and(sentence!(" {}", part.text))
        }
        (Some(part), Cause::NoRule) if trace.parts.len() > 1 => {
            sentence!("no rule allows {}", part.text)
        }
        (Some(part), _) => part_cause(part),
        (None, other) => cause(other),
    };
    match trace.no_prompt {
        None => why,
        Some(NoPrompt::DontAsk) => {
            why.and(sentence!(", and {} mode refuses calls that would otherwise prompt", "dontAsk"))
        }
        Some(NoPrompt::DenyInsteadOfPrompting) => why.and(sentence!(
            ", and {} refuses calls that would otherwise prompt",
            "denyInsteadOfPrompting"
        )),
    }
}
