//! Finds the cheapest text that two automata accept and a third does not, or proves there is none.
//!
//! The first two are followed one state at a time, and the third as a set of states. A path is
//! dropped if an earlier one reached the same two states with a subset of those, which keeps the
//! search small without losing any answer.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use super::{Automaton, Chars, Label, State};
use crate::base::{Work, limits};

/// Stands in an example where any character would do. No pattern names it, so if a text is
/// excluded with this character in some place, it is excluded with every other.
pub(crate) const FILLER: char = '\u{e000}';
const FILLER_COST: u32 = 100;

#[derive(Debug, PartialEq)]
pub(crate) enum Search {
    /// `written` is `text` with the characters of the edges that read nothing.
    Found { text: String, written: String },
    /// It is proved that there is no such text.
    Nothing,
    /// The search went past [`limits::SEARCH_STATES`].
    Unknown,
}

struct Path {
    language: State,
    filter: State,
    excluded: Rc<[State]>,
    previous: Option<usize>,
    /// The character that the last edge added, and whether it was read.
    added: Option<(char, bool)>,
}

pub(crate) fn find(
    language: &Automaton,
    filter: &Automaton,
    excluded: &Automaton,
    work: &Work,
) -> Search {
    let mut frontier = Frontier::default();
    let initial: Rc<[State]> = excluded.states_after("").into();
    for &language in &language.starts {
        for &filter in &filter.starts {
            let excluded = initial.clone();
            frontier.push(0, Path { language, filter, excluded, previous: None, added: None });
        }
    }
    // The paths that were followed, by their state in `language`.
    let mut followed: Vec<Vec<(State, Rc<[State]>)>> = vec![Vec::new(); language.nodes.len()];
    while let Some(Reverse((cost, at))) = frontier.queue.pop() {
        let Some(path) = frontier.paths.get(at) else { continue };
        let (left, right, set) = (path.language, path.filter, path.excluded.clone());
        let Some(earlier) = followed.get_mut(left) else { continue };
        let is_no_better = |(state, other): &(State, Rc<[State]>)| {
            *state == right && other.iter().all(|state| set.contains(state))
        };
        if earlier.iter().any(is_no_better) || set.iter().any(|&it| accepts_all(excluded, it)) {
            continue;
        }
        earlier.push((right, set.clone()));
        work.charge(2);
        let is_excluded = set.iter().any(|&state| excluded.accepts(state));
        if language.accepts(left) && filter.accepts(right) && !is_excluded {
            return frontier.text_of(at);
        }
        if frontier.paths.len() > limits::SEARCH_STATES {
            return Search::Unknown;
        }
        let mut follow = |language, filter, excluded, added, extra: u32| {
            frontier
                .push(cost + extra, Path { language, filter, excluded, previous: Some(at), added });
        };
        for edge in filter.edges(right) {
            if let Label::Skip(written) = edge.label {
                follow(left, edge.to, set.clone(), written.map(|c| (c, false)), edge.cost);
            }
        }
        for own in language.edges(left) {
            let Label::Read(own_chars) = &own.label else {
                follow(own.to, right, set.clone(), None, own.cost);
                continue;
            };
            for other in filter.edges(right) {
                let Label::Read(other_chars) = &other.label else { continue };
                for_each_choice(own_chars, other_chars, excluded, &set, &mut |c, extra| {
                    let next =
                        if set.is_empty() { set.clone() } else { excluded.step(&set, c).into() };
                    follow(own.to, other.to, next, Some((c, true)), own.cost + other.cost + extra);
                });
            }
        }
    }
    Search::Nothing
}

/// Whether every text is accepted from this state on.
fn accepts_all(automaton: &Automaton, state: State) -> bool {
    automaton.accepts(state)
        && (automaton.edges(state).iter())
            .any(|edge| edge.to == state && matches!(edge.label, Label::Read(Chars::Except(""))))
}

/// Calls `each` with the characters of both sets that are worth trying, and their extra cost.
fn for_each_choice(
    left: &Chars,
    right: &Chars,
    excluded: &Automaton,
    states: &[State],
    each: &mut dyn FnMut(char, u32),
) {
    let is_shared = |c: &char| left.contains(*c) && right.contains(*c);
    let mut offer = |choices: &mut dyn Iterator<Item = char>, cost| {
        choices.filter(is_shared).for_each(|c| each(c, cost));
    };
    match (left, right) {
        (Chars::One(c), _) | (_, Chars::One(c)) => offer(&mut [*c].into_iter(), 0),
        (Chars::AnyOf(few), _) | (_, Chars::AnyOf(few)) => offer(&mut few.chars(), 0),
        _ => {
            offer(&mut [FILLER].into_iter(), FILLER_COST);
            // With ranges, the filler may be missing or no longer the best choice. Characters
            // differ only at the ends of ranges, so those and their neighbours are tried.
            let edges = states.iter().flat_map(|&state| excluded.edges(state));
            let read = edges
                .filter_map(|it| if let Label::Read(it) = &it.label { Some(it) } else { None });
            let ranges = read.chain([left, right]).flat_map(|chars| match chars {
                Chars::Ranges(ranges) => &**ranges,
                _ => &[],
            });
            let mut ranges = ranges.peekable();
            if ranges.peek().is_some() {
                let ends = ranges.flat_map(|&(low, high)| {
                    [Some(low), Some(high), ('\0'..low).next_back(), (high..=char::MAX).nth(1)]
                });
                offer(
                    &mut ('a'..='z').chain('!'..'a').chain('{'..='~').chain(ends.flatten()),
                    FILLER_COST,
                );
            }
        }
    }
}

#[derive(Default)]
struct Frontier {
    paths: Vec<Path>,
    /// The cost and index of each path that is still to be followed.
    queue: BinaryHeap<Reverse<(u32, usize)>>,
}

impl Frontier {
    fn push(&mut self, cost: u32, path: Path) {
        self.queue.push(Reverse((cost, self.paths.len())));
        self.paths.push(path);
    }

    fn text_of(&self, last: usize) -> Search {
        let paths = std::iter::successors(self.paths.get(last), |it| self.paths.get(it.previous?));
        let added = Vec::from_iter(paths.filter_map(|path| path.added));
        let text = added.iter().rev().filter(|(_, is_read)| *is_read).map(|(c, _)| c).collect();
        Search::Found { text, written: added.iter().rev().map(|(c, _)| c).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::glob;

    fn wildcards(patterns: &[String]) -> Automaton {
        let mut all = Automaton::default();
        for pattern in patterns {
            let start = all.start();
            let end = pattern.chars().fold(start, |state, c| match c {
                '*' => all.repeat(state, Chars::ANY),
                _ => all.then(state, Chars::One(c), 0),
            });
            all.accept(end);
        }
        all
    }

    #[test]
    fn it_agrees_with_trying_every_short_text() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut texts = vec![String::new()];
        for at in 0..1093 {
            texts.extend(['a', 'b', 'c'].map(|c| format!("{}{c}", texts[at])));
        }
        let mut proofs = 0;
        for _ in 0..400 {
            let mut pattern =
                || (0..random.usize(1..5)).map(|_| ['a', 'b', '*'][random.usize(..3)]).collect();
            let patterns: [String; 5] = std::array::from_fn(|_| pattern());
            let is_wanted = |text: &str| {
                patterns.iter().enumerate().all(|(at, it)| glob::matches(it, text) == (at < 2))
            };
            let [language, filter, excluded] =
                [0..1, 1..2, 2..5].map(|it| wildcards(&patterns[it]));
            match find(&language, &filter, &excluded, &Work::default()) {
                Search::Found { text, .. } => assert!(is_wanted(&text), "{patterns:?} {text}"),
                answer => {
                    assert_eq!(answer, Search::Nothing);
                    assert_eq!(texts.iter().find(|text| is_wanted(text)), None, "{patterns:?}");
                    proofs += 1;
                }
            }
        }
        assert!((50..380).contains(&proofs), "{proofs}");
    }
}
