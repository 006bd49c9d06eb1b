//! Backtracking over the rules that stand in the way.
//!
//! Build an input from what has been assumed so far, and run the rules on it. If the wrong rule
//! catches it, every input that meets the goal either escapes that rule or is caught by a right one
//! ahead of it: try each way in turn. Rules that never get in the way cost only their evaluation.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Answer;
use super::goal::{Condition, Demand, Goal, Literal};
use super::input::Builder;

#[derive(Clone, Copy)]
enum Way<'a> {
    Escape(Literal<'a>),
    Meet(Condition<'a>),
}

/// Ways of which every input that meets the goal takes at least one.
struct Fork<'a> {
    taken: Way<'a>,
    /// The next to try is last.
    untried: Vec<Way<'a>>,
    failure: Failure,
}

#[derive(Default)]
struct Failure {
    /// The forks whose choices caused it. Choosing otherwise at any other would not help.
    blamed: BTreeSet<usize>,
    /// Some case was given up, not ruled out.
    unsure: bool,
}

struct Search<'s, 'a> {
    goal: &'s Goal<'a>,
    builder: &'s Builder<'s>,
    forks: Vec<Fork<'a>>,
}

pub(crate) async fn run(goal: &Goal<'_>, builder: &Builder<'_>, budget: usize) -> Answer<Value> {
    let start = builder.work.mark();
    let mut search = Search { goal, builder, forks: Vec::new() };
    while builder.work.since(start) < budget {
        builder.work.pause(goal.demands.iter().map(|it| it.conditions.len() / 8).sum()).await;
        let assumed = search.assumed(&|_| true);
        let built = builder.input(&assumed);
        let failure = if built.is_impossible() {
            Failure { blamed: search.blame().await, unsure: false }
        } else {
            let input = built.found();
            let keys = input.as_ref().and_then(Value::as_object).map_or(0, |object| object.len());
            // With no input to go by, a contradiction further on can still settle the matter.
            let is_true = |literal: Literal<'_>| {
                builder.work.charge(literal.test().cost() + keys / 4);
                match &input {
                    Some(input) => literal.is_true_of(input),
                    None => {
                        builder.work.charge(assumed.len());
                        assumed.contains(&literal)
                    }
                }
            };
            let obstacles = goal.demands.iter().filter_map(|demand| ways_round(demand, &is_true));
            match narrowest(obstacles) {
                Some(mut untried) => match untried.pop() {
                    Some(taken) => {
                        search.forks.push(Fork { taken, untried, failure: Failure::default() });
                        continue;
                    }
                    None => return Answer::Impossible,
                },
                None => match input.filter(|input| builder.accepts(input)) {
                    Some(input) => return Answer::Found(input),
                    None => Failure { blamed: (0..search.forks.len()).collect(), unsure: true },
                },
            }
        };
        if let Some(last) = search.backtrack(failure) {
            return if last.unsure { Answer::Unknown } else { Answer::Impossible };
        }
    }
    Answer::Unknown
}

/// The obstacle with the fewest ways round it. Once one leaves no choice, the rest need no look.
fn narrowest<'a>(obstacles: impl Iterator<Item = Vec<Way<'a>>>) -> Option<Vec<Way<'a>>> {
    let mut best: Option<Vec<Way<'a>>> = None;
    for ways in obstacles {
        if ways.len() <= 1 {
            return Some(ways);
        }
        best = best.filter(|best| best.len() <= ways.len()).or(Some(ways));
    }
    best
}

/// The ways to meet a demand, last first, unless it is met already.
fn ways_round<'a>(
    demand: &Demand<'a>,
    is_true: &dyn Fn(Literal<'a>) -> bool,
) -> Option<Vec<Way<'a>>> {
    let conditions = &demand.conditions;
    let first = conditions.iter().position(|(condition, _)| condition.literals().all(is_true));
    let catching = first.and_then(|first| conditions.get(first));
    if catching.map_or(demand.otherwise, |(_, is_met)| *is_met) {
        return None;
    }
    let escapes = catching.into_iter().flat_map(|(condition, _)| condition.literals());
    let ahead = conditions.iter().take(first.unwrap_or(usize::MAX)).filter(|(_, is_met)| *is_met);
    let mut ways: Vec<Way<'a>> = escapes.map(|literal| Way::Escape(literal.opposite())).collect();
    ways.extend(ahead.map(|(condition, _)| Way::Meet(*condition)));
    ways.reverse();
    Some(ways)
}

impl<'a> Search<'_, 'a> {
    /// What the goal gives, and what the chosen forks have taken.
    fn assumed(&self, chosen: &dyn Fn(usize) -> bool) -> Vec<Literal<'a>> {
        let mut assumed: Vec<_> = self.goal.given.iter().flat_map(|it| it.literals()).collect();
        for (_, fork) in self.forks.iter().enumerate().filter(|(depth, _)| chosen(*depth)) {
            match fork.taken {
                Way::Escape(literal) => assumed.push(literal),
                Way::Meet(condition) => assumed.extend(condition.literals()),
            }
        }
        assumed
    }

    /// A few forks, as early as can be, whose choices are impossible together.
    async fn blame(&self) -> BTreeSet<usize> {
        let Some(mut known) = self.forks.len().checked_sub(1) else { return BTreeSet::new() };
        let mut blamed = BTreeSet::from([known]);
        // Throughout, the first `known` forks are impossible together with the blamed ones.
        loop {
            let is_enough = |count: usize| {
                let assumed = self.assumed(&|depth| depth < count || blamed.contains(&depth));
                self.builder.input(&assumed).is_impossible()
            };
            if known == 0 || is_enough(0) {
                return blamed;
            }
            let mut too_few = 0;
            while known - too_few > 1 {
                self.builder.work.pause(0).await;
                let middle = too_few.midpoint(known);
                *if is_enough(middle) { &mut known } else { &mut too_few } = middle;
            }
            known -= 1;
            blamed.insert(known);
        }
    }

    /// Takes the next way at the latest fork to blame. Gives the failure back when none is left.
    fn backtrack(&mut self, mut failure: Failure) -> Option<Failure> {
        while let Some(mut fork) = self.forks.pop() {
            if !failure.blamed.remove(&self.forks.len()) {
                continue;
            }
            fork.failure.blamed.extend(failure.blamed);
            fork.failure.unsure |= failure.unsure;
            if let Some(taken) = fork.untried.pop() {
                self.forks.push(Fork { taken, ..fork });
                return None;
            }
            failure = fork.failure;
        }
        Some(failure)
    }
}
