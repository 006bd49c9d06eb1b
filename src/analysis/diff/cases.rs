//! Builds the prover queries for a call that one policy treats more strictly than another.
//!
//! Each policy is one side of the diff. A rule is shared if both sides have it and it has not
//! moved. If shared rules decide a call on both sides, they are the same rule, and the verdict is
//! unchanged. A changed call is therefore decided, on one side or the other, by an added, removed
//! or moved rule, or by a default that differs. Each such rule or default gets its own query.

use std::cell::OnceCell;
use std::rc::Rc;

use super::alignment::{Counterpart, Counterparts};
use crate::analysis::access::Access;
use crate::base::Verdict;
use crate::gate::identity::Agent;
use crate::gate::policy::{Rule, RulePosition};
use crate::gate::proof::{Demand, Overlaps, Queries, Query, RuleCondition};

/// The position given to a rule that the other side lacks. It sorts after every real position.
const MISSING: RulePosition = RulePosition(usize::MAX);

/// One version of the policy, as it applies to one identity and tool.
#[derive(Clone, Copy)]
pub(super) struct DiffSide<'a> {
    pub access: Access<'a>,
    pub counterparts: &'a Counterparts,
}

/// One agent's rules on one side. A verdict is "wanted" if the query needs this side to give it.
struct AgentRules<'a> {
    rules: Vec<AlignedRule<'a>>,
    default: Verdict,
    level: Verdict,
    /// True if the wanted verdicts are `level` and stricter, false if they are the milder ones.
    wanted_strict: bool,
    /// The conditions of `rules`, indexed once a moved rule needs that.
    overlaps: OnceCell<Overlaps<'a>>,
}

struct AlignedRule<'a> {
    rule: &'a Rule,
    position: RulePosition,
    counterpart: Option<Counterpart>,
    /// Take this rule and the rules before it, and keep those whose effect is wanted. This is the
    /// highest position that any of them has on the other side, or [`MISSING`] if the other side
    /// lacks one of them. It is `None` if no such rule has a wanted effect.
    furthest_wanted: Option<RulePosition>,
}

/// Queries for an input whose gate verdict is at least `level` on the `strict` side and milder than
/// `level` on the `mild` side.
pub(super) fn queries<'a>(strict: DiffSide<'a>, mild: DiffSide<'a>, level: Verdict) -> Queries<'a> {
    let name = |side: DiffSide<'a>| (&side.access.tool.server, &side.access.tool.tool.name);
    let mild_agents = &mild.access.identity.agents;
    Box::new(strict.access.identity.agents.iter().flat_map(move |agent| -> Queries<'a> {
        let same = mild_agents.iter().find(|other| other.id == agent.id);
        let Some(same) = same.filter(|_| name(strict) == name(mild)) else {
            let demand = strict.access.demand(agent, level);
            return mild.access.milder_than(level).and([demand]).alone();
        };
        let others = move || {
            let others = mild_agents.iter().filter(|other| other.id != agent.id);
            others.map(move |other| mild.access.demand(other, level).opposite())
        };
        let strict = Rc::new(AgentRules::of(strict, agent, level, true));
        let mild = Rc::new(AgentRules::of(mild, same, level, false));
        let cases = edit_queries(strict.clone(), mild.clone()).chain(edit_queries(mild, strict));
        Box::new(cases.map(move |query| query.and(others())))
    }))
}

/// The queries in which `own` gives a wanted verdict through an edited rule or through its default:
/// one for each such rule, and one for the default.
fn edit_queries<'a>(
    own: Rc<AgentRules<'a>>,
    other: Rc<AgentRules<'a>>,
) -> impl Iterator<Item = Query<'a>> {
    (0..=own.rules.len()).filter_map(move |at| {
        let level = own.level;
        let given = match own.rules.get(at) {
            Some(it) if own.wants(it.rule.effect) && other.may_overrule(it) => {
                vec![RuleCondition::of(it.rule, level)]
            }
            None if own.wants(own.default) && other.wants(other.default) => Vec::new(),
            _ => return None,
        };
        let end = own.rules.get(at).map_or(MISSING, |it| it.position);
        // The query demands that none of `own`'s earlier rules matches. Their counterparts cannot
        // match either, so leave them out of the other side's rules.
        let left =
            other.rules.iter().filter(|it| it.counterpart.is_none_or(|it| it.position >= end));
        let there = Demand::at_least(level, left.map(|it| it.rule), other.default);
        // List the nearest earlier rule first. Where rules nest, it rules out the most inputs.
        let here = Demand::none_of(
            own.rules.iter().take(at).rev().map(|it| RuleCondition::of(it.rule, level)),
        );
        let demands = vec![here, if other.wanted_strict { there } else { there.opposite() }];
        Some(Query { given, demands })
    })
}

impl<'a> AgentRules<'a> {
    fn of(side: DiffSide<'a>, agent: &Agent, level: Verdict, wanted_strict: bool) -> Self {
        let mut list = Self {
            rules: Vec::new(),
            default: agent.default_mode,
            level,
            wanted_strict,
            overlaps: OnceCell::new(),
        };
        let mut furthest_wanted = None;
        let Access { evaluator, tool, .. } = side.access;
        for (position, rule) in evaluator.gate.policy.rules_for(&agent.id, tool) {
            let counterpart = side.counterparts.of(position);
            let there = counterpart.map_or(MISSING, |it| it.position);
            furthest_wanted = furthest_wanted.max(list.wants(rule.effect).then_some(there));
            list.rules.push(AlignedRule { rule, position, counterpart, furthest_wanted });
        }
        list
    }

    fn wants(&self, verdict: Verdict) -> bool {
        (verdict >= self.level) == self.wanted_strict
    }

    /// Whether this side may decide a call differently from `theirs`, a rule of the other side. It
    /// may if it lacks that rule, or if the rule moved and a rule with the opposite effect, which
    /// may match the same call, now precedes it.
    fn may_overrule(&self, theirs: &AlignedRule<'a>) -> bool {
        theirs.counterpart.is_none_or(|Counterpart { position, is_in_order }| {
            let at = self.rules.partition_point(|it| it.position < position);
            let furthest = self.rules.get(at).map_or(Some(MISSING), |it| it.furthest_wanted);
            let has_overtaken = |place: usize| {
                let own =
                    self.rules.get(place).filter(|it| place <= at && self.wants(it.rule.effect));
                own.is_some_and(|it| it.counterpart.is_none_or(|it| it.position > theirs.position))
            };
            let condition = |it: &AlignedRule<'a>| RuleCondition::of(it.rule, self.level);
            let index = || Overlaps::new(self.rules.iter().map(condition).collect());
            // This side may have the rule for another agent or tool only.
            let is_absent = self.rules.get(at).is_none_or(|it| it.position != position);
            !is_in_order
                && furthest > Some(theirs.position)
                && (is_absent
                    || self.overlaps.get_or_init(index).any(condition(theirs), has_overtaken))
        })
    }
}
