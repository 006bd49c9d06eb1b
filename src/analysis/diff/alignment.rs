//! Which rules two policies share, in the same order.

use std::collections::{HashMap, VecDeque};

use crate::base::{Work, json};
use crate::gate::policy::{Rule, RulePosition};

pub(crate) struct Alignment {
    pub old: Counterparts,
    pub new: Counterparts,
}

/// For each rule of one policy, the same rule in the other, if it has one.
pub(crate) struct Counterparts(Vec<Option<Counterpart>>);

#[derive(Clone, Copy)]
pub(crate) struct Counterpart {
    pub position: RulePosition,
    /// The rule is one of a sequence that both policies have in the same order.
    pub is_in_order: bool,
}

impl Counterparts {
    pub(crate) fn of(&self, position: RulePosition) -> Option<Counterpart> {
        *self.0.get(position.0)?
    }

    /// Whether the rule was neither added, removed nor moved.
    pub(crate) fn is_shared(&self, position: RulePosition) -> bool {
        self.of(position).is_some_and(|it| it.is_in_order)
    }
}

impl Alignment {
    /// Any shared sequence is sound. A longer one leaves less to prove.
    pub(crate) async fn of(old: &[Rule], new: &[Rule], work: &Work) -> Self {
        let is_same = |(a, b): &(&Rule, &Rule)| meaning(a) == meaning(b);
        let start = old.iter().zip(new).take_while(is_same).count();
        let rest = old.iter().skip(start).rev().zip(new.iter().skip(start).rev());
        let end = rest.take_while(is_same).count();
        let mut places: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (at, rule) in old.iter().enumerate().take(old.len() - end).skip(start) {
            places.entry(json::compact(&meaning(rule))).or_default().push_back(at);
            work.pause(30).await;
        }
        let mut pairs = Vec::new();
        for (at, rule) in new.iter().enumerate().take(new.len() - end).skip(start) {
            let twins = places.get_mut(&json::compact(&meaning(rule)));
            pairs.extend(twins.and_then(VecDeque::pop_front).map(|old_at| (old_at, at)));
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

/// All of a rule but its id, priority and note.
fn meaning(rule: &Rule) -> impl PartialEq + serde::Serialize + '_ {
    (&rule.agent, rule.effect, &rule.server, &rule.tool, &rule.constraints)
}

/// The longest subsequence whose first halves rise, by patience sorting.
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
