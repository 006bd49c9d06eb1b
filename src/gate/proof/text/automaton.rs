//! A DFA for one regular expression, which is advanced one character at a time.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::start;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::base::OrderBy;

/// The characters that examples use where possible, the most readable first.
const PLAIN: &str = "abcdefghijklmnopqrstuvwxyz1234567890/.-_ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// Inclusive ranges, in order.
type CharSet = Vec<(char, char)>;

pub(super) struct Automaton {
    dfa: DFA,
    cache: RefCell<Cache>,
    /// The character sets in the expression. The DFA treats two characters alike if they belong to
    /// the same sets.
    sets: BTreeSet<CharSet>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum MatchState {
    Reading(LazyStateID),
    Matched,
    Failed,
    /// `\B` matched inside a character, which the engine may or may not count.
    Unsure,
}

impl Automaton {
    pub(super) fn new(hir: &Hir) -> Option<Self> {
        let config = thompson::Config::new().which_captures(WhichCaptures::None);
        let nfa = thompson::Compiler::new().configure(config).build_from_hir(hir).ok()?;
        // Clearing a full cache would invalidate the states that a search holds, so fail instead.
        let config = DFA::config().cache_capacity(1 << 20).minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        let mut sets = BTreeSet::new();
        collect_sets(hir, &mut sets);
        Some(Self { cache: RefCell::new(dfa.create_cache()), dfa, sets })
    }

    /// The initial state. This method, `next` and `end` return `None` if the cache is full.
    pub(super) fn start(&self) -> Option<MatchState> {
        let id = self.dfa.start_state(&mut self.cache.borrow_mut(), &start::Config::new());
        id.ok().map(MatchState::Reading)
    }

    pub(super) fn next(&self, state: MatchState, c: char) -> Option<MatchState> {
        let MatchState::Reading(mut id) = state else { return Some(state) };
        let mut cache = self.cache.borrow_mut();
        for (offset, byte) in c.encode_utf8(&mut [0; 4]).bytes().enumerate() {
            id = self.dfa.next_state(&mut cache, id, byte).ok()?;
            // The DFA reports a match one byte after the match ends.
            if id.is_match() {
                return Some(if offset == 0 { MatchState::Matched } else { MatchState::Unsure });
            }
        }
        Some(if id.is_dead() { MatchState::Failed } else { MatchState::Reading(id) })
    }

    /// The state if the text ends here.
    pub(super) fn end(&self, state: MatchState) -> Option<MatchState> {
        let MatchState::Reading(id) = state else { return Some(state) };
        let id = self.dfa.next_eoi_state(&mut self.cache.borrow_mut(), id).ok()?;
        Some(if id.is_match() { MatchState::Matched } else { MatchState::Failed })
    }
}

/// Picks one character from each group that the automata treat alike, preferring readable ones.
/// Also returns the units of work that this took.
pub(super) fn alphabet<'a>(automata: impl Iterator<Item = &'a Automaton>) -> (Vec<char>, usize) {
    let mut sets: Vec<&CharSet> = automata.flat_map(|automaton| &automaton.sets).collect();
    sets.order_by(Clone::clone);
    sets.dedup();
    let ranges = sets.iter().copied().flatten();
    let mut edges: Vec<char> =
        ranges.flat_map(|(low, high)| (*high..=char::MAX).take(2).chain([*low])).collect();
    edges.order_by(Clone::clone);
    edges.dedup();
    let work = sets.len() * (edges.len() + 160) / 8;
    let mut kinds = HashSet::new();
    let mut chars: Vec<char> =
        PLAIN.chars().chain(' '..='~').chain(['é']).chain(edges).chain(['\0']).collect();
    chars.retain(|c| kinds.insert(sets.iter().map(|set| holds(set, *c)).collect::<Vec<bool>>()));
    (chars, work)
}

fn holds(set: &CharSet, c: char) -> bool {
    set.get(set.partition_point(|(_, high)| *high < c)).is_some_and(|(low, _)| *low <= c)
}

fn collect_sets(hir: &Hir, sets: &mut BTreeSet<CharSet>) {
    match hir.kind() {
        HirKind::Literal(literal) => {
            sets.extend(String::from_utf8_lossy(&literal.0).chars().map(|c| vec![(c, c)]));
        }
        HirKind::Class(Class::Unicode(class)) => {
            sets.insert(class.iter().map(|range| (range.start(), range.end())).collect());
        }
        HirKind::Class(Class::Bytes(class)) => {
            sets.insert(class.iter().map(|it| (it.start().into(), it.end().into())).collect());
        }
        HirKind::Look(_) => sets.extend([
            vec![('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')],
            vec![('\n', '\n')],
            vec![('\r', '\r')],
            vec![('\0', '\x7f')],
        ]),
        kind => kind.subs().iter().for_each(|inner| collect_sets(inner, sets)),
    }
}
