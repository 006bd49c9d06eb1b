//! Finds text that passes a list of tests, by advancing their automata together and searching the
//! combined states.
//!
//! If no reachable state could pass every test, then no text does. The automata are only an
//! [`approximation`], so each text that they accept is checked with the real operators.

mod approximation;
mod automaton;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::rc::Rc;

use super::outcomes::{Outcomes, ValueTest};
use super::value::all_pass;
use super::{Answer, candidates};
use crate::base::{OrderBy, Work, limits};
use approximation::Expression;
use automaton::{Automaton, MatchState};

const MOST_CACHED: usize = 256;
const COMPILING_WORK: usize = 3_000;
/// The most texts to check at states that were already visited. Where the approximation is inexact,
/// a second text can pass although the first one failed.
const MOST_SECOND_TRIES: usize = 400;

/// The cache key of a search: each operator as text, with the outcomes wanted of it.
type SearchKey = Vec<(String, Outcomes)>;

/// Searches for text, and caches compiled automata and earlier answers.
pub(super) struct TextFinder<'w> {
    work: &'w Work,
    automata: RefCell<HashMap<String, Rc<Automaton>>>,
    answers: RefCell<HashMap<SearchKey, Answer<String>>>,
}

/// A test's approximation, with each expression replaced by an index into `Product::automata`.
struct CompiledTest {
    cases: Vec<(usize, Outcomes)>,
    otherwise: Outcomes,
    wanted: Outcomes,
}

/// The automata of all the tests, which advance together. A state of the product is a list with one
/// [`MatchState`] for each automaton.
#[derive(Default)]
struct Product {
    automata: Vec<Rc<Automaton>>,
    tests: Vec<CompiledTest>,
}

impl<'w> TextFinder<'w> {
    pub(super) fn new(work: &'w Work) -> Self {
        Self { work, automata: RefCell::default(), answers: RefCell::default() }
    }

    pub(super) fn find(&self, tests: &[ValueTest<'_>]) -> Answer<String> {
        self.work.charge(10 * tests.len());
        let name = |test: &ValueTest<'_>| {
            format!("{}{}", test.operator.name(), test.operator.expanded_operand())
        };
        let mut key: Vec<_> = tests.iter().map(|test| (name(test), test.wanted)).collect();
        key.order_by(Clone::clone);
        key.dedup();
        let mut answers = self.answers.borrow_mut();
        if answers.len() > 16 * MOST_CACHED {
            answers.clear();
        }
        let walk = || {
            let answer = self.product(tests).and_then(|product| product.walk(tests, self.work));
            if answer.is_none() || self.automata.borrow().len() > MOST_CACHED {
                self.automata.borrow_mut().clear();
            }
            answer.unwrap_or(Answer::Unknown)
        };
        answers.entry(key).or_insert_with(walk).clone()
    }

    fn product(&self, tests: &[ValueTest<'_>]) -> Option<Product> {
        let (mut product, start) = (Product::default(), self.work.mark());
        for test in tests {
            let approximation = approximation::of(test.operator);
            let mut cases = Vec::new();
            for (expression, outcomes) in approximation.cases {
                let automaton = self.automaton(&expression)?;
                let known = product.automata.iter().position(|it| Rc::ptr_eq(it, &automaton));
                cases.push((known.unwrap_or(product.automata.len()), outcomes));
                product.automata.extend(known.is_none().then_some(automaton));
            }
            product.tests.push(CompiledTest {
                cases,
                otherwise: approximation.otherwise,
                wanted: test.wanted,
            });
            if self.work.since(start) > limits::TEXT_WORK {
                return None;
            }
        }
        Some(product)
    }

    fn automaton(&self, expression: &Expression<'_>) -> Option<Rc<Automaton>> {
        let key = match expression {
            Expression::Source(source) => format!("source {source}"),
            Expression::Parsed(written, _) => format!("pattern {written}"),
        };
        if let Some(known) = self.automata.borrow().get(&key) {
            return Some(known.clone());
        }
        self.work.charge(COMPILING_WORK);
        let automaton = Rc::new(match expression {
            Expression::Source(source) => Automaton::new(&regex_syntax::parse(source).ok()?)?,
            Expression::Parsed(_, hir) => Automaton::new(hir)?,
        });
        self.automata.borrow_mut().insert(key, automaton.clone());
        Some(automaton)
    }
}

impl CompiledTest {
    /// Every outcome that is still possible for text that has reached these states.
    fn outcomes(&self, states: &[MatchState]) -> Outcomes {
        let mut outcomes = Outcomes::NONE;
        for (automaton, if_matched) in &self.cases {
            match states.get(*automaton) {
                Some(MatchState::Matched) => return outcomes | *if_matched,
                Some(MatchState::Failed) => {}
                _ => outcomes = outcomes | *if_matched,
            }
        }
        outcomes | self.otherwise
    }
}

impl Product {
    fn could_pass(&self, states: &[MatchState]) -> bool {
        self.tests.iter().all(|test| test.outcomes(states).intersects(test.wanted))
    }

    fn each(
        &self,
        states: &[MatchState],
        step: impl Fn(&Automaton, MatchState) -> Option<MatchState>,
    ) -> Option<Vec<MatchState>> {
        self.automata.iter().zip(states).map(|(automaton, state)| step(automaton, *state)).collect()
    }

    /// The states after reading a text from the start.
    fn after(&self, text: &str) -> Option<Vec<MatchState>> {
        let read = |automaton: &Rc<Automaton>| {
            text.chars().try_fold(automaton.start()?, |state, c| automaton.next(state, c))
        };
        self.automata.iter().map(read).collect()
    }

    /// A best-first search, which extends the text that fails the fewest tests, and the shortest
    /// among those. Returns `None` if an automaton runs out of memory.
    fn walk(&self, tests: &[ValueTest<'_>], work: &Work) -> Option<Answer<String>> {
        let start = work.mark();
        let (alphabet, alphabet_work) = automaton::alphabet(self.automata.iter().map(|it| &**it));
        work.charge(alphabet_work);
        let (mut seen, mut queue) = (HashSet::new(), BinaryHeap::new());
        let (mut none_found, mut second_tries) = (Answer::Impossible, 0);
        let (mut text, mut added) = (String::new(), 0);
        let beginnings = candidates::beginnings(tests).into_iter();
        let mut next: Vec<(String, Vec<MatchState>)> = beginnings
            .map(|it| self.after(&it).map(|states| (it, states)))
            .collect::<Option<_>>()?;
        loop {
            for (ending, states) in next.drain(..) {
                let is_new = !seen.contains(&states);
                let may_retry = none_found == Answer::Unknown && second_tries < MOST_SECOND_TRIES;
                if !(is_new || may_retry) || !self.could_pass(&states) {
                    continue;
                }
                let (text, ends) = (text.clone() + &ending, self.each(&states, Automaton::end)?);
                if self.could_pass(&ends) {
                    if all_pass(tests, &text.as_str().into(), work) {
                        return Some(Answer::Found(text));
                    }
                    none_found = Answer::Unknown;
                    second_tries += usize::from(!is_new);
                }
                if is_new {
                    let may_fail = |test: &&CompiledTest| {
                        let may_avoid =
                            test.wanted.intersects(Outcomes::VIOLATED) && test.cases.len() == 1;
                        !may_avoid && test.outcomes(&ends).intersects(!test.wanted)
                    };
                    let failing = self.tests.iter().filter(may_fail).count();
                    queue.push(Reverse((failing, added, seen.len(), text, states.clone())));
                    seen.insert(states);
                }
            }
            let Some(Reverse((_, length, _, best, states))) = queue.pop() else {
                return Some(none_found);
            };
            work.charge(alphabet.len() * (2 + self.automata.len() / 4));
            if work.since(start) > limits::TEXT_WORK {
                return Some(Answer::Unknown);
            }
            (text, added) = (best, length + 1);
            for c in &alphabet {
                next.push((c.to_string(), self.each(&states, |it, state| it.next(state, *c))?));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, TestRunner};
    use serde_json::json;

    use super::*;
    use crate::gate::policy::Evaluation;
    use crate::gate::policy::constraint::Operator;

    /// Proofs about text are sound only if this holds.
    #[test]
    fn the_real_outcome_is_among_those_that_the_approximation_allows() {
        let paths = "/|/|/|/|.|..|../|/..|a|a|A|b|B|k|\u{212a}|é|e\u{301}|É|~|:|%2e|%|\\|\n|.a|...";
        let urls = "https://|https://|HTTP://|/|a|a.|b.|A|a.b|a.b|.|.|-|xn--|_|1|0x7f.1|127.0.0.1|:|:80|:99999|@|?|#| |%61|ａ|。|[::1]|\u{85}";
        let numbers = "0|1|9|10|99|100|101|.|.5|.99999999999999999999|-|e|e400|E-|+| |\t|000000000";
        let words = "a|b|é| |\n|\r|_|1";
        let families = [
            (paths, "within", json!(["/", "/a", "/a/b", "a", "a/b", ".", "/k", "/é", "/.a"])),
            (urls, "host", json!(["a.b", "*.a.b", "*.b", "a", "127.0.0.1"])),
            (numbers, "max", json!([0, 1, 10, 99.5, 100, -1, -0.5, 1e20])),
            (numbers, "min", json!([0, 1, 10, 0.5, 100, 101, -1])),
            (words, "matches", json!(["\\Ba", "\\B", "a\\b", "(?m)^b$", "^.$", ""])),
            (words, "prefix", json!(["", "é"])),
            (words, "in", json!([["a", "", "ab"], [1]])),
        ];
        let work = Work::default();
        let texts = TextFinder::new(&work);
        for (pieces, name, operands) in families {
            let pieces: Vec<&str> = pieces.split('|').collect();
            let first = if name == "host" { vec!["http://"] } else { pieces.clone() };
            let rest = proptest::collection::vec(proptest::sample::select(pieces), 0..7);
            let strategy = (proptest::sample::select(first), rest);
            for operand in operands.as_array().unwrap() {
                let operator = Operator::new(name, operand).unwrap();
                let product = texts
                    .product(&[ValueTest { operator: &operator, wanted: Outcomes::ALL }])
                    .unwrap();
                let config =
                    Config { cases: 2_000, failure_persistence: None, ..Config::default() };
                let seeded =
                    proptest::test_runner::TestRng::deterministic_rng(config.rng_algorithm);
                let check = |(first, rest): (&str, Vec<&str>)| {
                    let text = first.to_owned() + &rest.concat();
                    let ends =
                        product.each(&product.after(&text).unwrap(), Automaton::end).unwrap();
                    let real = Evaluation::of(operator.test(&json!(text)));
                    let allowed = product.tests[0].outcomes(&ends);
                    prop_assert!(
                        allowed.intersects(real.into()),
                        "{name} {operand} on {text:?}: {real:?}"
                    );
                    Ok(())
                };
                TestRunner::new_with_rng(config, seeded).run(&strategy, check).unwrap();
            }
        }
    }
}
