//! Matches up the rules of two policies, as a text diff matches up lines.

use std::collections::{HashMap, VecDeque};

use crate::base::{Work, json};
use crate::gate::policy::{Rule, RulePosition};

pub(super) struct Alignment {
    pub old: Counterparts,
    pub new: Counterparts,
}

/// For each rule of one policy, the equivalent rule in the other policy, if there is one.
pub(super) struct Counterparts(Vec<Option<Counterpart>>);

#[derive(Clone, Copy)]
pub(super) struct Counterpart {
    pub position: RulePosition,
    /// Whether the rule is in the common subsequence of the two policies, so that it has not moved.
    pub is_in_order: bool,
}

impl Counterparts {
    pub(super) fn of(&self, position: RulePosition) -> Option<Counterpart> {
        *self.0.get(position.0)?
    }

    /// Whether the rule was neither added, removed nor moved.
    pub(super) fn is_shared(&self, position: RulePosition) -> bool {
        self.of(position).is_some_and(|it| it.is_in_order)
    }
}

impl Alignment {
    /// Finds a long common subsequence of the two rule lists. Any common subsequence gives a
    /// correct diff, and a longer one leaves the prover less to do.
    pub(super) async fn of(old: &[Rule], new: &[Rule], work: &Work) -> Self {
        let is_same = |(a, b): &(&Rule, &Rule)| meaning(a) == meaning(b);
        let start = old.iter().zip(new).take_while(is_same).count();
        let rest = old.iter().skip(start).rev().zip(new.iter().skip(start).rev());
        let end = rest.take_while(is_same).count();
        let mut places: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (at, rule) in old.iter().enumerate().take(old.len() - end).skip(start) {
            places.entry(key(rule)).or_default().push_back(at);
            work.pause(30).await;
        }
        let mut pairs = Vec::new();
        for (at, rule) in new.iter().enumerate().take(new.len() - end).skip(start) {
            let equivalent = places.get_mut(&key(rule));
            pairs.extend(equivalent.and_then(VecDeque::pop_front).map(|old_at| (old_at, at)));
            work.pause(30).await;
        }
        let last = (old.len() - end..old.len()).zip(new.len() - end..);
        let shared = (0..start).zip(0..).chain(longest_in_order(&pairs)).chain(last);
        let (mut old, mut new) = (vec![None; old.len()], vec![None; new.len()]);
        let moved = pairs.iter().map(|pair| (*pair, false));
        for ((old_at, new_at), is_in_order) in moved.chain(shared.map(|pair| (pair, true))) {
            let at = |at| Some(Counterpart { position: RulePosition(at), is_in_order });
            if let Some((old, new)) = old.get_mut(old_at).zip(new.get_mut(new_at)) {
                (*old, *new) = (at(new_at), at(old_at));
            }
        }
        Self { old: Counterparts(old), new: Counterparts(new) }
    }
}

/// The fields that say what a rule does: all but its id, priority and note.
pub(super) fn meaning(rule: &Rule) -> impl PartialEq + serde::Serialize + '_ {
    (&rule.agent, rule.effect, &rule.server, &rule.tool, &rule.constraints)
}

/// Equal for equivalent rules. Two versions may give `${project}` different values.
fn key(rule: &Rule) -> String {
    let folders =
        Vec::from_iter(rule.constraints.iter().filter_map(|it| Some(it.folder()?.path())));
    json::compact(&(meaning(rule), folders))
}

/// The longest subsequence of `pairs` whose first elements increase, found by patience sorting.
fn longest_in_order(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut tops, mut piles) = (Vec::new(), Vec::new());
    for (first, _) in pairs {
        let pile = tops.partition_point(|top| top < first);
        match tops.get_mut(pile) {
            Some(top) => *top = *first,
            None => tops.push(*first),
        }
        piles.push(pile);
    }
    let mut chosen = Vec::new();
    for (pair, pile) in pairs.iter().zip(piles).rev() {
        if pile + chosen.len() + 1 == tops.len() {
            chosen.push(*pair);
        }
    }
    chosen.reverse();
    chosen
}
