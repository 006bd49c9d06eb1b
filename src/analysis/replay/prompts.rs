//! Groups the recorded prompts by kind.

use std::collections::BTreeMap;

use super::past_call::{OVERHEAD_BYTES, PastCall};
use crate::analysis::CLIENT_RULE_WORK;
use crate::base::{OrderBy, Work, limits, secrets};
use crate::clients::paths::Folders;
use crate::clients::{Client, Need, Outcome, Ruling};

/// What prompts are grouped by.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PromptKind {
    pub needs: Vec<Need>,
    /// Set if no allow rule can be suggested for this kind.
    pub no_rule: Option<NoRule>,
}

/// Why no allow rule can be suggested for a prompt.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NoRule {
    Gate,
    NotModelled,
    Forced,
    Secret,
}

#[derive(Default)]
pub(super) struct PromptTally {
    pub count: usize,
    /// The calls that an allow rule could end. A suggested rule is tried on those of every kind, to
    /// count the prompts that it really saves. They are boxed because most kinds have one call, and
    /// a map always makes room for eleven.
    pub stored: BTreeMap<Box<PastCall>, Occurrences>,
    bytes: usize,
}

pub(super) struct Occurrences {
    pub count: usize,
    /// Each need of the call, with its command, path or host.
    pub subjects: Vec<(Need, String)>,
}

#[derive(Default)]
pub(super) struct Prompts {
    kinds: BTreeMap<PromptKind, PromptTally>,
    bytes: usize,
    /// Whether prompts were dropped to save memory. If so, the figures are lower bounds.
    pub overflowed: bool,
}

impl Prompts {
    /// Counts a prompt that came `count` times. `ruling` is `None` if it is the gate that asks.
    pub(super) fn add(
        &mut self,
        call: PastCall,
        count: usize,
        ruling: Option<&Ruling>,
        client: &dyn Client,
    ) {
        let (session, own) = (&call.session, client.folders());
        let project = session.project.as_ref().unwrap_or(&own.cwd);
        let folders = Folders::new(project, session.home.as_ref().unwrap_or(&own.home));
        let mut subjects = match ruling {
            Some(ruling) => ruling.trace.needs(&call.tool, &folders),
            None => vec![(Need { tool: call.tool.clone(), stem: String::new() }, String::new())],
        };
        let mut no_rule = match ruling {
            Some(ruling) if ruling.is_unmodelled => Some(NoRule::NotModelled),
            Some(ruling) => ruling.is_forced.then_some(NoRule::Forced),
            None => Some(NoRule::Gate),
        };
        // A word may be recognisable as a secret only in the context of the whole line.
        let known = secrets::Known::of("", &call.text.as_str().into());
        for (need, subject) in subjects.iter_mut().filter(|_| !known.is_empty()) {
            no_rule = no_rule.or(known.is_in(subject).then_some(NoRule::Secret));
            need.stem = known.hide(&need.stem);
        }
        let mut needs: Vec<Need> = subjects.iter().map(|(need, _)| need.clone()).collect();
        needs.dedup();
        let kind_bytes = OVERHEAD_BYTES
            + needs.iter().map(|need| need.tool.len() + need.stem.len()).sum::<usize>();
        let tally = self.kinds.entry(PromptKind { needs, no_rule }).or_default();
        let before = tally.bytes;
        tally.bytes = tally.bytes.max(kind_bytes);
        tally.count += count;
        if ruling.is_some_and(|ruling| !ruling.is_forced) {
            let bytes = call.bytes() + call.text.len();
            match tally.stored.get_mut(&call) {
                Some(stored) => stored.count += count,
                // The last quarter of the memory limit is reserved for counting new kinds.
                None if self.bytes + bytes > limits::REPLAY_BYTES / 4 * 3 => self.overflowed = true,
                None => {
                    tally.bytes += bytes;
                    tally.stored.insert(Box::new(call), Occurrences { count, subjects });
                }
            }
        }
        self.bytes += tally.bytes - before;
        if self.bytes > limits::REPLAY_BYTES {
            self.forget_rarest();
        }
    }

    /// Drops the rarest kinds of prompt until an eighth of the memory limit is free.
    fn forget_rarest(&mut self) {
        self.overflowed = true;
        let mut floor = 1;
        while self.bytes > limits::REPLAY_BYTES / 8 * 7 {
            self.kinds.retain(|_, tally| tally.count > floor);
            self.bytes = self.kinds.values().map(|tally| tally.bytes).sum();
            floor *= 2;
        }
    }

    /// Every kind, the commonest first.
    pub(super) fn ranked(&self) -> Vec<(&PromptKind, &PromptTally)> {
        let mut ranked = Vec::from_iter(&self.kinds);
        ranked.order_by(|(_, tally)| std::cmp::Reverse(tally.count));
        ranked
    }

    /// Every stored call, with how often it was made.
    pub(super) fn calls(&self) -> impl Iterator<Item = (&PastCall, usize)> {
        self.kinds.values().flat_map(|tally| &tally.stored).map(|(call, it)| (&**call, it.count))
    }

    /// The stored calls that still prompt under `client`, grouped anew.
    pub(super) async fn left_by(&self, client: &dyn Client, work: &Work) -> Self {
        let mut left = Self::default();
        for (call, count) in self.calls() {
            let ruling = call.ruling(client);
            if ruling.outcome == Outcome::Ask {
                left.add(call.clone(), count, Some(&ruling), client);
            }
            work.pause(CLIENT_RULE_WORK).await;
        }
        left
    }
}
