//! Detects repeated call ids, in a fixed amount of memory.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use foldhash::{HashSet, HashSetExt};

use crate::base::limits;

/// Remembers at least the last [`limits::REPLAY_IDS`] ids, by their 64-bit hashes.
pub(super) struct SeenIds {
    recent: HashSet<u64>,
    earlier: HashSet<u64>,
}

impl SeenIds {
    pub(super) fn new() -> Self {
        let room = || HashSet::with_capacity(limits::REPLAY_IDS);
        Self { recent: room(), earlier: room() }
    }

    /// Adds the id, and returns whether it is new.
    pub(super) fn insert(&mut self, id: &str) -> bool {
        if self.recent.len() == limits::REPLAY_IDS {
            std::mem::swap(&mut self.recent, &mut self.earlier);
            self.recent.clear();
        }
        let hash = hash(id);
        self.recent.insert(hash) && !self.earlier.contains(&hash)
    }

    pub(super) fn contains(&self, id: &str) -> bool {
        [&self.recent, &self.earlier].iter().any(|ids| ids.contains(&hash(id)))
    }
}

fn hash(id: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recent_ids_are_known_and_old_ones_are_let_go() {
        let mut seen = SeenIds::new();
        let last = 2 * limits::REPLAY_IDS + 10;
        assert!((0..=last).all(|id| seen.insert(&id.to_string())));
        assert!(!seen.insert(&last.to_string()));
        assert!(!seen.insert(&(last - limits::REPLAY_IDS).to_string()));
        assert!(seen.insert("0"));
    }
}
