//! The recorded calls that the baseline decides differently.

use std::collections::BTreeMap;

use serde_json::json;

use super::report::{BaselineReport, ChangedCall, Counts};
use crate::base::{Call, OrderBy, Verdict, json, limits, main_field};

/// A longer call is counted but not listed.
const LONGEST_CALL_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub(super) struct BaselineChanges {
    before: Counts,
    widened: usize,
    narrowed: usize,
    /// The count of each changed call, keyed by its verdicts before and after and by its JSON.
    calls: BTreeMap<(Verdict, Verdict, String), usize>,
    /// The total size of the calls in `calls`.
    bytes: usize,
}

impl BaselineChanges {
    pub(super) fn add(&mut self, call: &Call, before: Verdict, after: Verdict) {
        self.before.add(before);
        if before == after {
            return;
        }
        *(if after < before { &mut self.widened } else { &mut self.narrowed }) += 1;
        let key = (before, after, json::compact(&without_content(call)));
        if let Some(count) = self.calls.get_mut(&key) {
            *count += 1;
        } else if key.2.len() <= LONGEST_CALL_BYTES
            && self.calls.len() < limits::REPLAY_CHANGES
            && self.bytes < limits::REPLAY_BYTES
        {
            self.bytes += key.2.len();
            self.calls.insert(key, 1);
        }
    }

    pub(super) fn report(&self) -> BaselineReport {
        let listed = self.calls.iter().filter_map(|((before, after, call), &count)| {
            let call = Call::parse(call).ok()?.masked();
            Some(ChangedCall { call, before: *before, after: *after, count })
        });
        let mut changes: Vec<ChangedCall> = listed.collect();
        changes.order_by(|change| (change.after > change.before, std::cmp::Reverse(change.count)));
        let Self { before, widened, narrowed, .. } = *self;
        let unlisted = widened + narrowed - changes.iter().map(|it| it.count).sum::<usize>();
        BaselineReport { counts: before, widened, narrowed, changes, unlisted }
    }
}

/// Reduces a call to a built-in tool to its command, path or URL, so that file contents stay out of
/// the report.
fn without_content(call: &Call) -> Call {
    let Some(field) = main_field(&call.tool) else { return call.clone() };
    let value = call.input.arguments().ok().and_then(|input| input.get(field));
    let input = value.map_or(json!({}), |value| json!({field: value}));
    Call::new(call.caller().ok().flatten(), &call.tool, input)
}
