//! What an edit of a client's settings changes.
//!
//! The client lists the differences, each with calls whose verdict it may change. A difference that
//! could allow more is reported as unknown, unless a call confirms that it does or the client's
//! search proves that it does not.

use std::collections::HashSet;

use super::{Change, DiffItem, Unknown};
use crate::analysis::CLIENT_RULE_WORK;
use crate::base::{Call, ClientKind, Sentence, Verdict, Work, json, sentence};
use crate::clients::{Client, Comparison, Difference, Session, Suspects};

/// The work that one comparison may spend on finding harmful examples in place of plain ones.
const EXAMPLES_WORK: usize = 300_000;
/// The work that one comparison may spend on searches. An edit that needs one later is unknown.
const SEARCHES_WORK: usize = 5_000_000;

pub(super) async fn compare(
    old: &dyn Client,
    new: &dyn Client,
    key_of: &dyn Fn(&Sentence) -> String,
    work: &Work,
    report: &dyn Fn(DiffItem),
) {
    let Comparison::Search(differences) = old.compare(new) else { return };
    report(DiffItem::Searched(new.kind()));
    let mut reported = HashSet::new();
    // A call that names no client goes to Claude Code.
    let client = Some(new.kind()).filter(|it| *it != ClientKind::ClaudeCode);
    let in_client = |call| Call { client, ..call };
    let (mut for_examples, mut for_searches) = (EXAMPLES_WORK, SEARCHES_WORK);
    for Difference { description, may_widen, evidence } in differences {
        let mut calls = evidence.samples();
        // Report at most one call that became milder, and one that became stricter.
        let (mut milder, mut narrows) = (None, false);
        for call in &calls {
            let [before, after] = [old, new].map(|client| client.ruling_on(call).strictness());
            if after < before {
                milder = milder.or(Some(Milder { call: call.clone(), before, after, mode: None }));
            } else if after > before
                && !std::mem::replace(&mut narrows, true)
                && reported.insert(json::compact(call))
            {
                report(DiffItem::Change(change(
                    in_client(call.clone()),
                    [before, after],
                    String::new,
                )));
            }
            if may_widen && milder.is_some() {
                break;
            }
        }
        if milder.is_some() {
            let worst = spending(&mut for_examples, work, || evidence.worst(work)).flatten();
            milder = milder_in(None, old, new, worst.as_slice()).or(milder);
        } else if may_widen {
            let searched = spending(&mut for_searches, work, || evidence.search(work));
            let Suspects { calls: suspects, is_complete } = searched.unwrap_or_default();
            milder = milder_in(None, old, new, &suspects);
            if is_complete {
                calls.clear();
            }
            calls.extend(suspects);
            let mut modes = new.modes().into_iter();
            milder = milder.or_else(|| modes.find_map(|it| milder_in(Some(it), old, new, &calls)));
            if milder.is_none() && !is_complete {
                let message = sentence!(
                    "{}. This edit may be more permissive, but Toolgate found no example call that shows it.",
                    description
                );
                report(DiffItem::Unknown(Unknown::new(message, key_of(&description))));
            }
        }
        // Each edit that widens is accepted separately, even if two share an example.
        if let Some(Milder { call, before, after, mode }) = milder {
            let caveat = mode.map(|mode| sentence!("This happens in {} mode.", mode));
            let change = change(in_client(call), [before, after], || key_of(&description));
            report(DiffItem::Change(Change { mode, caveat: caveat.or(change.caveat), ..change }));
        }
        report(DiffItem::SettingsEdit(new.kind(), description));
        work.pause(CLIENT_RULE_WORK).await;
    }
}

/// Runs the job if any of the budget is left, and takes its work out of the budget.
fn spending<T>(budget: &mut usize, work: &Work, job: impl FnOnce() -> T) -> Option<T> {
    let start = work.mark();
    let result = (*budget > 0).then(job);
    *budget = budget.saturating_sub(work.since(start));
    result
}

/// A verdict, and whether the call runs inside a sandbox.
type Strictness = (Verdict, bool);

/// A call that keeps its verdict can still leave the sandbox, or enter it.
fn change(call: Call, [before, after]: [Strictness; 2], key: impl FnOnce() -> String) -> Change {
    let caveat = match (before.1, after) {
        (true, (Verdict::Allow, false)) => Some(sentence!("It now runs outside the sandbox.")),
        (false, (Verdict::Allow, true)) => Some(sentence!("It now runs inside the sandbox.")),
        _ => None,
    };
    let key = if after < before { key() } else { String::new() };
    Change { call, before: before.0, after: after.0, mode: None, caveat, key }
}

struct Milder {
    call: Call,
    before: Strictness,
    after: Strictness,
    mode: Option<&'static str>,
}

/// Returns the first call that became milder in this mode, or in the mode of the settings.
fn milder_in(
    mode: Option<&'static str>,
    old: &dyn Client,
    new: &dyn Client,
    calls: &[Call],
) -> Option<Milder> {
    let session = Session { mode, ..Session::default() };
    calls.iter().find_map(|call| {
        let [before, after] = [old, new].map(|it| it.decide(call.action(), session).strictness());
        (after < before).then(|| Milder { call: call.clone(), before, after, mode })
    })
}
