//! The cases in which one policy is strict with a call and another is mild.
//!
//! If the first rule to apply on each side is one that both share, it is the same rule. So in any
//! change, the first on one side is a rule that the other lacks, or a default that differs. There is
//! a case for each of those, and none at all for an edit that does not touch the tool and agent.

use std::rc::Rc;

use super::alignment::{Counterpart, Counterparts};
use crate::analysis::access::Access;
use crate::base::Verdict;
use crate::gate::identity::Agent;
use crate::gate::policy::{Rule, RulePosition};
use crate::gate::proof::{Condition, Demand, Goal, Goals};

/// The place of a rule that a side lacks: after all that it has.
const NOWHERE: RulePosition = RulePosition(usize::MAX);

#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub access: Access<'a>,
    pub counterparts: &'a Counterparts,
}

/// One agent's rules on one side, and what is wanted of them.
struct List<'a> {
    rules: Vec<Listed<'a>>,
    default: Verdict,
    level: Verdict,
    wanted_strict: bool,
}

struct Listed<'a> {
    rule: &'a Rule,
    position: RulePosition,
    counterpart: Option<Counterpart>,
    /// Of the rules up to here that give what is wanted, the last place that one has on the other side.
    furthest_wanted: Option<RulePosition>,
}

/// Inputs whose verdict at the gate is at least `level` on one side, and below it on the other.
pub(crate) fn goals<'a>(strict: Side<'a>, mild: Side<'a>, level: Verdict) -> Goals<'a> {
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
        let (a, b) = (
            Rc::new(List::of(strict, agent, level, true)),
            Rc::new(List::of(mild, same, level, false)),
        );
        let cases = first_on(a.clone(), b.clone()).chain(first_on(b, a));
        Box::new(cases.map(move |goal| goal.and(others())))
    }))
}

/// A case for each rule that only `own` has and that gives what is wanted, and for such a default.
fn first_on<'a>(own: Rc<List<'a>>, other: Rc<List<'a>>) -> impl Iterator<Item = Goal<'a>> {
    (0..=own.rules.len()).filter_map(move |at| {
        let level = own.level;
        let given = match own.rules.get(at) {
            Some(it) if own.wants(it.rule.effect) && other.may_overrule(it) => {
                vec![Condition::of(it.rule, level)]
            }
            None if own.wants(own.default) && other.wants(other.default) => Vec::new(),
            _ => return None,
        };
        let end = own.rules.get(at).map_or(NOWHERE, |it| it.position);
        // What was passed over here is passed over there.
        let left =
            other.rules.iter().filter(|it| it.counterpart.is_none_or(|it| it.position >= end));
        let there = Demand::at_least(level, left.map(|it| it.rule), other.default);
        // Of rules that nest, the nearest says the most.
        let here = Demand::none_of(
            own.rules.iter().take(at).rev().map(|it| Condition::of(it.rule, level)),
        );
        let demands = vec![here, if other.wanted_strict { there } else { there.opposite() }];
        Some(Goal { given, demands })
    })
}

impl<'a> List<'a> {
    fn of(side: Side<'a>, agent: &Agent, level: Verdict, wanted_strict: bool) -> Self {
        let mut list =
            Self { rules: Vec::new(), default: agent.default_mode, level, wanted_strict };
        let mut furthest_wanted = None;
        for (position, rule) in
            side.access.evaluator.gate.policy.rules_for(&agent.id, side.access.tool)
        {
            let counterpart = side.counterparts.of(position);
            let there = counterpart.map_or(NOWHERE, |it| it.position);
            furthest_wanted = furthest_wanted.max(list.wants(rule.effect).then_some(there));
            list.rules.push(Listed { rule, position, counterpart, furthest_wanted });
        }
        list
    }

    fn wants(&self, verdict: Verdict) -> bool {
        (verdict >= self.level) == self.wanted_strict
    }

    /// Whether a call that the other side's rule decides needs a case. Where the rule has only
    /// moved, it does if a rule of the opposite kind has come ahead of it here.
    fn may_overrule(&self, theirs: &Listed<'_>) -> bool {
        theirs.counterpart.is_none_or(|Counterpart { position, is_in_order }| {
            let at = self.rules.partition_point(|it| it.position < position);
            let furthest = self.rules.get(at).map_or(Some(NOWHERE), |it| it.furthest_wanted);
            !is_in_order && furthest > Some(theirs.position)
        })
    }
}
