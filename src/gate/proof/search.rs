//! A backtracking search for an input that satisfies a query.
//!
//! The search builds an input from its assumptions so far, and checks the query's demands against
//! it. Suppose that a demand fails because the wrong rule matches first. Any solution must then
//! either break one of that rule's constraints, or match an earlier rule with the right effect. The
//! search assumes each of those in turn. It never branches on rules that cause no failure.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Answer;
use super::input::InputBuilder;
use super::query::{Demand, Literal, Query, RuleCondition};

/// An assumption that could make a failed demand succeed.
#[derive(Clone, Copy)]
enum Branch<'a> {
    /// Avoid the rule that wrongly matched. The literal negates one of its constraints.
    AvoidRule(Literal<'a>),
    /// Match an earlier rule that meets the demand.
    MatchRule(RuleCondition<'a>),
}

/// A choice point. Every input that satisfies the query takes at least one of its branches.
struct Fork<'a> {
    taken: Branch<'a>,
    /// The remaining branches, in reverse order so that `pop` gives the next.
    untried: Vec<Branch<'a>>,
    failure: Conflict,
}

/// The reason that a branch failed.
#[derive(Default)]
struct Conflict {
    /// The depths of the forks that caused the failure. Changing any other fork would not help.
    blamed: BTreeSet<usize>,
    /// Whether some case was abandoned without being ruled out.
    unsure: bool,
}

struct InputSearch<'s, 'a> {
    query: &'s Query<'a>,
    builder: &'s InputBuilder<'s>,
    forks: Vec<Fork<'a>>,
}

pub(super) async fn run(
    query: &Query<'_>,
    builder: &InputBuilder<'_>,
    budget: usize,
) -> Answer<Value> {
    let start = builder.work.mark();
    let mut search = InputSearch { query, builder, forks: Vec::new() };
    while builder.work.since(start) < budget {
        builder.work.pause(query.demands.iter().map(|it| it.conditions.len() / 8).sum()).await;
        let assumed = search.assumed(&|_| true);
        let built = builder.input(&assumed);
        let failure = if built.is_impossible() {
            Conflict { blamed: search.blame().await, unsure: false }
        } else {
            let input = built.found();
            let keys = input.as_ref().and_then(Value::as_object).map_or(0, |object| object.len());
            // If no input could be built, only the assumed literals count as true. Further
            // branching may still reach a contradiction.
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
            let unmet = query.demands.iter().filter_map(|demand| branches_for(demand, &is_true));
            match fewest_branches(unmet) {
                Some(mut untried) => match untried.pop() {
                    Some(taken) => {
                        search.forks.push(Fork { taken, untried, failure: Conflict::default() });
                        continue;
                    }
                    None => return Answer::Impossible,
                },
                None => match input.filter(|input| builder.accepts(input)) {
                    Some(input) => return Answer::Found(input),
                    None => Conflict { blamed: (0..search.forks.len()).collect(), unsure: true },
                },
            }
        };
        if let Some(last) = search.backtrack(failure) {
            return if last.unsure { Answer::Unknown } else { Answer::Impossible };
        }
    }
    Answer::Unknown
}

/// The branches of the unmet demand that has the fewest. Stops early at a demand with at most one.
fn fewest_branches<'a>(unmet: impl Iterator<Item = Vec<Branch<'a>>>) -> Option<Vec<Branch<'a>>> {
    let mut best: Option<Vec<Branch<'a>>> = None;
    for branches in unmet {
        if branches.len() <= 1 {
            return Some(branches);
        }
        best = best.filter(|best| best.len() <= branches.len()).or(Some(branches));
    }
    best
}

/// The branches that could meet a demand, in reverse order, or `None` if it is already met.
fn branches_for<'a>(
    demand: &Demand<'a>,
    is_true: &dyn Fn(Literal<'a>) -> bool,
) -> Option<Vec<Branch<'a>>> {
    let conditions = &demand.conditions;
    let first = conditions.iter().position(|(condition, _)| condition.literals().all(is_true));
    let matching = first.and_then(|first| conditions.get(first));
    if matching.map_or(demand.otherwise, |(_, is_met)| *is_met) {
        return None;
    }
    let escapes = matching.into_iter().flat_map(|(condition, _)| condition.literals());
    let ahead = conditions.iter().take(first.unwrap_or(usize::MAX)).filter(|(_, is_met)| *is_met);
    let mut branches: Vec<Branch<'a>> =
        escapes.map(|literal| Branch::AvoidRule(literal.opposite())).collect();
    branches.extend(ahead.map(|(condition, _)| Branch::MatchRule(*condition)));
    branches.reverse();
    Some(branches)
}

impl<'a> InputSearch<'_, 'a> {
    /// The literals that the query gives, plus those assumed at the `chosen` fork depths.
    fn assumed(&self, chosen: &dyn Fn(usize) -> bool) -> Vec<Literal<'a>> {
        let mut assumed: Vec<_> = self.query.given.iter().flat_map(|it| it.literals()).collect();
        for (_, fork) in self.forks.iter().enumerate().filter(|(depth, _)| chosen(*depth)) {
            match fork.taken {
                Branch::AvoidRule(literal) => assumed.push(literal),
                Branch::MatchRule(condition) => assumed.extend(condition.literals()),
            }
        }
        assumed
    }

    /// Finds a small set of forks whose assumptions contradict each other, preferring early forks.
    /// The latest fork is always blamed, and each further fork is found by binary search.
    async fn blame(&self) -> BTreeSet<usize> {
        let Some(mut known) = self.forks.len().checked_sub(1) else { return BTreeSet::new() };
        let mut blamed = BTreeSet::from([known]);
        // Invariant: the first `known` forks, together with the blamed ones, are contradictory.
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

    /// Jumps back to the latest blamed fork that has an untried branch, and takes that branch. If
    /// there is no such fork, the search is over and the final conflict is returned.
    fn backtrack(&mut self, mut failure: Conflict) -> Option<Conflict> {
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
