//! What an edit of a client's settings changes.
//!
//! The client lists the differences, each with calls whose verdict it may change. A difference that
//! could allow more is reported as unknown, unless one of its calls confirms that it does.

use std::collections::HashSet;

use super::{Change, DiffItem, Unknown};
use crate::analysis::CLIENT_RULE_WORK;
use crate::base::{Call, Sentence, Work, json, sentence};
use crate::clients::{Client, Comparison, Difference, Session};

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
    for Difference { description, may_widen, calls } in differences {
        // Report at most one call that became milder, and one that became stricter.
        let (mut widens, mut narrows) = (false, false);
        for call in &calls {
            let [before, after] = [old, new].map(|client| client.verdict_on(call));
            let is_found = if after < before { &mut widens } else { &mut narrows };
            if before != after
                && !std::mem::replace(is_found, true)
                // Each edit that widens is accepted separately, even if two share an example.
                && (after < before || reported.insert(json::compact(call)))
            {
                let change = Change::new(call.clone(), before, after, || key_of(&description));
                report(DiffItem::Change(change));
            }
            if may_widen && widens {
                break;
            }
        }
        if may_widen && !widens {
            let doubt = widened_in_another_mode(old, new, &calls)
                .unwrap_or_else(|| sentence!("No call was found that shows what it allows."));
            let message = sentence!("{}. {}", description, doubt);
            report(DiffItem::Unknown(Unknown::new(message, key_of(&description))));
        }
        report(DiffItem::SettingsEdit(new.kind(), description));
        work.pause(CLIENT_RULE_WORK).await;
    }
}

/// Looks for a call that became milder in any of the client's permission modes, and describes it.
fn widened_in_another_mode(old: &dyn Client, new: &dyn Client, calls: &[Call]) -> Option<Sentence> {
    let mut tried = new.modes().into_iter().flat_map(|mode| calls.iter().map(move |it| (mode, it)));
    tried.find_map(|(mode, call)| {
        let session = Session { mode: Some(mode), ..Session::default() };
        let [before, after] =
            [old, new].map(|it| it.decide(call.action(), session).outcome.verdict());
        (after < before).then(|| {
            sentence!("In the mode {}, {} goes from {before} to {after}.", mode, call.subject())
        })
    })
}
