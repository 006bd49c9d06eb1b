//! Remembers the calls that a person refused, in a bounded amount of memory.

use std::collections::{BTreeSet, VecDeque};

use super::past_call::{OVERHEAD_BYTES, PastCall};
use crate::base::limits;
use crate::clients::{Client, Outcome};

#[derive(Default)]
pub(super) struct Refusals {
    /// The latest calls by id, because a refusal names only the id. A call that the policy does not
    /// apply to is `None`.
    recent: VecDeque<(String, Option<PastCall>)>,
    recent_bytes: usize,
    calls: BTreeSet<PastCall>,
    /// The refused ids whose calls have not been read yet.
    awaited: BTreeSet<String>,
    bytes: usize,
    /// Whether a refused call was lost. If so, no rule is known to be safe.
    overflowed: bool,
}

impl Refusals {
    pub(super) fn note_call(&mut self, id: String, call: Option<PastCall>) {
        let size = |(id, call): &(String, Option<PastCall>)| {
            id.len() + call.as_ref().map_or(OVERHEAD_BYTES, PastCall::bytes)
        };
        if self.awaited.remove(&id) {
            self.keep(call.clone());
        }
        while self.recent_bytes > limits::REPLAY_REFUSAL_BYTES
            && let Some(oldest) = self.recent.pop_front()
        {
            self.recent_bytes -= size(&oldest);
        }
        let entry = (id, call);
        self.recent_bytes += size(&entry);
        self.recent.push_back(entry);
    }

    /// `was_read` tells whether a call with this id has been read.
    pub(super) fn note_refusal(&mut self, id: String, was_read: bool) {
        match self.recent.iter().rfind(|(recent, _)| *recent == id) {
            Some((_, call)) => self.keep(call.clone()),
            None if was_read => self.overflowed = true,
            None => {
                if !self.awaited.contains(&id) && self.reserve(OVERHEAD_BYTES + id.len()) {
                    self.awaited.insert(id);
                }
            }
        }
    }

    fn keep(&mut self, call: Option<PastCall>) {
        let Some(call) = call.filter(|call| !self.calls.contains(call)) else { return };
        if self.reserve(call.bytes()) {
            self.calls.insert(call);
        }
    }

    fn reserve(&mut self, bytes: usize) -> bool {
        self.bytes = self.bytes.saturating_add(bytes);
        self.overflowed |= self.bytes > limits::REPLAY_REFUSAL_BYTES;
        !self.overflowed
    }

    /// The refused calls that `client` does not let run, or `None` if some were lost. Each is also
    /// tried in the client's usual mode, since a rule outlasts the mode that the call was made in.
    pub(super) fn held_by(&self, client: &dyn Client) -> Option<Vec<PastCall>> {
        (!self.overflowed).then_some(())?;
        let usual = client.modes().first().copied();
        let in_modes = self.calls.iter().flat_map(|call| {
            let mut in_usual_mode = call.clone();
            in_usual_mode.session.mode = usual;
            [call.clone(), in_usual_mode]
        });
        Some(in_modes.filter(|call| call.ruling(client).outcome != Outcome::Allow).collect())
    }
}
