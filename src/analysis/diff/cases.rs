//! The cases in which one policy is strict with a call and another is mild.
//!
//! If the first rule to apply on each side is one that both share, it is the same rule. So in any
//! change, the first on one side is a rule that the other lacks, or a default that differs. There is
//! a case for each of those, and none at all for an edit that does not touch the tool and agent.

use std::iter::once;
use std::rc::Rc;

use super::alignment::Ranks;
use crate::analysis::access::Access;
use crate::analysis::proof::{Condition, Demand, Goal, Goals};
use crate::identity::Agent;
use crate::policy::Rule;
use crate::verdict::Verdict;

#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub access: Access<'a>,
    pub ranks: &'a Ranks,
}

/// One agent's rules on one side, each with its rank if shared, and what is wanted of them.
struct List<'a> {
    rules: Vec<(Option<usize>, &'a Rule)>,
    default: Verdict,
    wanted_strict: bool,
}

/// Inputs whose verdict at the gate is at least `level` on one side, and below it on the other.
pub fn goals<'a>(strict: Side<'a>, mild: Side<'a>, level: Verdict) -> Goals<'a> {
    let name = |side: Side<'a>| (&side.access.tool.server, &side.access.tool.tool.name);
    let mild_agents = &mild.access.identity.agents;
    Box::new(strict.access.identity.agents.iter().flat_map(move |agent| -> Goals<'a> {
        let same = mild_agents.iter().find(|other| other.id == agent.id);
        let Some(same) = same.filter(|_| name(strict) == name(mild)) else {
            return mild.access.below(level).and([strict.access.demand(agent, level)]).alone();
        };
        let others = move || {
            let others = mild_agents.iter().filter(|other| other.id != agent.id);
            others.map(move |other| mild.access.demand(other, level).opposite())
        };
        let (a, b) = (Rc::new(List::of(strict, agent, true)), Rc::new(List::of(mild, same, false)));
        let cases = first_on(a.clone(), b.clone(), level).chain(first_on(b, a, level));
        Box::new(cases.map(move |goal| goal.and(others())))
    }))
}

/// A case for each rule that only `own` has and that gives what is wanted, and for such a default.
fn first_on<'a>(
    own: Rc<List<'a>>,
    other: Rc<List<'a>>,
    level: Verdict,
) -> impl Iterator<Item = Goal<'a>> {
    (0..own.rules.len()).chain(once(usize::MAX)).filter_map(move |at| {
        let is_wanted = |verdict: Verdict| (verdict >= level) == own.wanted_strict;
        let given = match own.rules.get(at) {
            Some((None, rule)) if is_wanted(rule.effect) => vec![Condition::of(rule, level)],
            None if is_wanted(own.default) && !is_wanted(other.default) => Vec::new(),
            _ => return None,
        };
        let passed = own.rules.iter().take(at);
        // What was passed over here is passed over there.
        let last_passed = passed.clone().filter_map(|(rank, _)| *rank).max();
        let left = other.rules.iter().filter(|(rank, _)| rank.is_none() || *rank > last_passed);
        let there = Demand::at_least(level, left.map(|(_, rule)| *rule), other.default);
        let here = Demand::none_of(passed.map(|(_, rule)| Condition::of(rule, level)));
        Some(Goal {
            given,
            demands: vec![here, if other.wanted_strict { there } else { there.opposite() }],
        })
    })
}

impl<'a> List<'a> {
    fn of(side: Side<'a>, agent: &Agent, wanted_strict: bool) -> Self {
        let rules = side.access.evaluator.policy.rules_for(&agent.id, side.access.tool);
        let rules = rules.map(|(position, rule)| (side.ranks.of(position), rule)).collect();
        Self { rules, default: agent.default_mode, wanted_strict }
    }
}
