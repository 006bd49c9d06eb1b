//! The calls that ran earlier, which count against rate limits.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::base::{OrderBy, Timestamp};

/// A limit of `n` calls depends only on the `n`th latest call, so a store of any length can answer
/// with one read.
pub trait History {
    /// When the `n`th latest call up to `now` ran, among those of this root agent to this tool.
    fn nth_latest(
        &self,
        root: &str,
        tool: &str,
        n: NonZeroU32,
        now: Timestamp,
    ) -> Option<Timestamp>;
}

/// No call has run yet.
pub struct NoHistory;

impl History for NoHistory {
    fn nth_latest(&self, _: &str, _: &str, _: NonZeroU32, _: Timestamp) -> Option<Timestamp> {
        None
    }
}

/// A call that ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The agent that began the delegation chain. Its delegates share its rate limit.
    pub root: String,
    /// The tool's full name.
    pub tool: String,
    pub at: Timestamp,
}

impl History for &[Run] {
    fn nth_latest(
        &self,
        root: &str,
        tool: &str,
        n: NonZeroU32,
        now: Timestamp,
    ) -> Option<Timestamp> {
        let own = self.iter().filter(|run| run.root == root && run.tool == tool && run.at <= now);
        let mut times = Vec::from_iter(own.map(|run| run.at));
        times.order_by(Clone::clone);
        times.get(times.len().checked_sub(n.get() as usize)?).copied()
    }
}
