//! The recorded calls that the baseline decides differently.

use std::collections::BTreeMap;

use serde_json::json;

use super::report::{Against, ChangedCall, Counts};
use crate::base::{Call, OrderBy, Verdict, json, limits, main_field};

const LONGEST_CALL_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub(crate) struct Changes {
    before: Counts,
    widened: usize,
    narrowed: usize,
    /// By the verdicts before and after, and the call as JSON.
    calls: BTreeMap<(Verdict, Verdict, String), usize>,
    bytes: usize,
}

impl Changes {
    pub(crate) fn add(&mut self, call: &Call, before: Verdict, after: Verdict) {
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

    pub(crate) fn report(&self) -> Against {
        let listed = self.calls.iter().filter_map(|((before, after, call), &count)| {
            let call = Call::parse(call).ok()?.masked();
            Some(ChangedCall { call, before: *before, after: *after, count })
        });
        let mut changes: Vec<ChangedCall> = listed.collect();
        changes.order_by(|change| (change.after > change.before, std::cmp::Reverse(change.count)));
        let unlisted =
            self.widened + self.narrowed - changes.iter().map(|c| c.count).sum::<usize>();
        Against {
            counts: self.before,
            widened: self.widened,
            narrowed: self.narrowed,
            changes,
            unlisted,
        }
    }
}

/// A built-in tool's call with only its command, path or URL: file contents stay out of a report.
fn without_content(call: &Call) -> Call {
    let Some(field) = main_field(&call.tool) else { return call.clone() };
    let value = call.input.arguments().ok().and_then(|input| input.get(field));
    let input = value.map_or(json!({}), |value| json!({field: value}));
    Call::new(call.caller().ok().flatten(), &call.tool, input)
}
