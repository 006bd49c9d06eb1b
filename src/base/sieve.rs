//! Finds the few patterns of a long list that could match a text, in one pass over the text.

use std::collections::HashMap;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::OrderBy;

/// Up to this many patterns, trying each is as quick as sieving them.
const FEW: usize = 8;

/// A list of patterns, each of which may match only a text that contains all of its pieces.
#[derive(Clone, Debug)]
pub(crate) struct Sieve<T> {
    patterns: Vec<T>,
    index: OnceLock<Option<Index>>,
}

#[derive(Clone, Debug)]
struct Index {
    /// Finds the rarest piece of each pattern.
    searcher: AhoCorasick,
    by_piece: Vec<Vec<usize>>,
    without_piece: Vec<usize>,
}

impl<T> Default for Sieve<T> {
    fn default() -> Self {
        Self { patterns: Vec::new(), index: OnceLock::new() }
    }
}

impl<T> Sieve<T> {
    pub(crate) fn push(&mut self, pattern: T) {
        self.patterns.push(pattern);
        self.index.take();
    }

    pub(crate) fn all(&self) -> &[T] {
        &self.patterns
    }

    /// The patterns that could match the text, in their order. `pieces` must always be the same.
    pub(crate) fn candidates<'a, 'p>(
        &'a self,
        text: &str,
        pieces: &dyn Fn(&'a T) -> Vec<&'p str>,
    ) -> impl DoubleEndedIterator<Item = &'a T> + use<'a, T> {
        let build = || Index::new(&Vec::from_iter(self.patterns.iter().map(pieces)));
        let index =
            (self.patterns.len() > FEW).then(|| self.index.get_or_init(build).as_ref()).flatten();
        let (all, chosen) = index.map_or((self.all(), Vec::new()), |it| (&[], it.places(text)));
        all.iter().chain(chosen.into_iter().filter_map(|at| self.patterns.get(at)))
    }
}

impl Index {
    fn new(patterns: &[Vec<&str>]) -> Option<Self> {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        patterns.iter().flatten().for_each(|piece| *counts.entry(piece).or_default() += 1);
        let (mut ids, mut needles) = (HashMap::new(), Vec::new());
        let (mut by_piece, mut without_piece) = (Vec::<Vec<usize>>::new(), Vec::new());
        for (at, pieces) in patterns.iter().enumerate() {
            let own = pieces.iter().copied().filter(|it| !it.is_empty());
            let Some(piece) = own.min_by_key(|it| (counts.get(it), usize::MAX - it.len())) else {
                without_piece.push(at);
                continue;
            };
            // A short needle bounds how many can end at one place in the text.
            let bytes = piece.as_bytes();
            let needle = bytes.get(bytes.len().saturating_sub(32)..)?;
            let id = *ids.entry(needle).or_insert_with(|| {
                needles.push(needle);
                by_piece.push(Vec::new());
                needles.len() - 1
            });
            by_piece.get_mut(id)?.push(at);
        }
        let searcher = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(needles)
            .ok()?;
        Some(Self { searcher, by_piece, without_piece })
    }

    fn places(&self, text: &str) -> Vec<usize> {
        let mut found = foldhash::HashSet::default();
        found.extend(self.searcher.find_overlapping_iter(text).map(|it| it.pattern().as_usize()));
        let lists = found.into_iter().filter_map(|id| self.by_piece.get(id));
        let mut places = Vec::from_iter(lists.chain([&self.without_piece]).flatten().copied());
        places.order_by(Clone::clone);
        places
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::glob;

    #[test]
    fn it_loses_no_match_and_keeps_the_order() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |letters: &[char], most| {
            String::from_iter(
                (0..random.usize(..most)).map(|_| letters[random.usize(..letters.len())]),
            )
        };
        let mut sieve = Sieve::default();
        (0..500).for_each(|_| sieve.push(text(&['a', 'b', 'é', '*'], 9)));
        let mut left = 0;
        for _ in 0..300 {
            let text = text(&['a', 'b', 'é'], 8);
            let fits = |pattern: &&String| glob::matches(pattern, &text);
            let candidates = Vec::from_iter(sieve.candidates(&text, &|it| it.split('*').collect()));
            left += candidates.len();
            assert!(
                candidates.into_iter().filter(fits).eq(sieve.all().iter().filter(fits)),
                "{text}"
            );
        }
        assert!(left < 300 * 250, "{left}");
    }
}
