//! What rules keep calls inside or out of, and the ways in which another tool could name it.

use std::collections::HashSet;
use std::slice::from_ref;

use super::context::{LintContext, LintedRule, admits, constraint, only_reads, rule_for};
use crate::analysis::access::Access;
use crate::base::names::{has_word, names_path};
use crate::base::{Verdict, json};
use crate::findings::{Edit, Example};
use crate::gate::catalog::Entry;
use crate::gate::catalog::schema::{Field, Kind};
use crate::gate::policy::Constraint;
use crate::gate::policy::constraint::{ArgPath, Operator};
use crate::gate::proof::Condition;

/// Each is checked against every tool of its server, so that thousands would be slow.
const MOST_FENCES: usize = 200;
const MOST_IDENTITIES: usize = 4;

pub(crate) struct Fence<'a, 'w> {
    pub subject: &'a LintedRule<'w>,
    /// One of the tools on which the rule draws it.
    pub tool: &'w Entry,
    /// Holds for a folder or host on the wrong side. With none, the rule is a deny that names a
    /// file, branch or the like, or that refuses its tool outright.
    pub breach: Option<Constraint>,
}

pub(crate) fn all<'a, 'w>(gate: &'a LintContext<'w>) -> Vec<Fence<'a, 'w>> {
    let mut seen = HashSet::new();
    let fences = gate.subjects.iter().flat_map(|subject| {
        let rule = subject.rule;
        let places = rule.constraints.iter().filter_map(|own| breach(own, admits(rule, own)));
        let is_thing = rule.effect == Verdict::Deny && rule.constraints.iter().all(names_thing);
        places.map(Some).chain(is_thing.then_some(None)).filter_map(move |breach| {
            let declares = |tool: &&Entry| {
                breach.as_ref().is_none_or(|it| gate.field(tool, it.arg.as_str()).is_some())
            };
            // What may not be read may not be written either, so a tool that reads says the most.
            let tools = subject.tools.iter().copied().filter(declares);
            Some(Fence { subject, tool: tools.min_by_key(|tool| !only_reads(tool))?, breach })
        })
    });
    let is_new = |Fence { subject: LintedRule { rule, .. }, tool, breach }: &Fence<'a, 'w>| {
        let drawn = match breach {
            Some(it) => format!("{} {} {}", only_reads(tool), it.not, it.operator.operand()),
            None => format!("{} {}", tool.tool.name, json::compact(&rule.constraints)),
        };
        seen.insert((&rule.agent, &tool.server, drawn))
    };
    fences.filter(is_new).take(MOST_FENCES).collect()
}

fn breach(own: &Constraint, not: bool) -> Option<Constraint> {
    match &own.operator {
        Operator::Within(_) | Operator::Host(_) => Some(Constraint { not, ..own.clone() }),
        Operator::Prefix(prefix) if prefix.starts_with('/') => {
            constraint(&own.arg, "within", prefix, not)
        }
        _ => None,
    }
}

fn names_thing(own: &Constraint) -> bool {
    let arg = own.arg.as_str();
    !own.not
        && matches!(own.operator, Operator::Equals(_) | Operator::In(_) | Operator::Matches(_))
        && (names_path(arg) || has_word(arg, "url uri branch owner repo table bucket"))
}

impl<'w> Fence<'_, 'w> {
    pub(crate) fn keeps_inside(&self) -> bool {
        self.breach.as_ref().is_some_and(|breach| breach.not)
    }

    /// The tools of the same server.
    pub(crate) fn neighbours(&self, gate: &LintContext<'w>) -> impl Iterator<Item = &'w Entry> {
        let server = &self.tool.server;
        gate.evaluator.gate.catalog.entries().iter().filter(move |tool| tool.server == *server)
    }

    /// A call to `tool` that meets `shown` and runs unasked, for someone whom the fence binds.
    pub(crate) async fn call_past(
        &self,
        gate: &LintContext<'w>,
        tool: &'w Entry,
        shown: &[Constraint],
    ) -> Option<Example> {
        for access in gate.accesses(self.subject.rule, tool).take(MOST_IDENTITIES) {
            let Some(fenced) = Access::of(gate.evaluator, access.identity, self.tool, gate.now)
            else {
                continue;
            };
            let runs = access.runs_unasked(Condition::some_value_holds(shown));
            let input = gate.prover.example(tool, runs.alone()).await.found();
            if let Some(example) = input.and_then(|input| access.example(input))
                && example.verdict == Verdict::Allow
                && self.binds(gate, fenced, shown, &example).await
            {
                return Some(example);
            }
        }
        None
    }

    /// Whether the fence's own tool is kept from the place that the example reaches. An allow
    /// beside a default of allow keeps nobody in.
    async fn binds(
        &self,
        gate: &LintContext<'w>,
        fenced: Access<'w>,
        shown: &[Constraint],
        example: &Example,
    ) -> bool {
        let Some(mut breach) = self.breach.clone() else { return true };
        let input = example.call.input.arguments().ok();
        let reached = input.and_then(|input| shown.first()?.read(input, Verdict::Deny).value);
        if let Some(value) = reached.filter(|_| breach.not) {
            (breach.operator, breach.not) = (Operator::Equals(value.clone()), false);
        } else if self.subject.rule.effect != Verdict::Allow {
            return true;
        }
        let runs = fenced.runs_unasked(Condition::every_value_holds(from_ref(&breach)));
        gate.prover.exists(self.tool, runs.alone()).await.is_impossible()
    }

    /// A deny for the fence's agent, ahead of every rule for the tool: there it loosens nothing.
    pub(crate) fn extend_to(
        &self,
        gate: &LintContext<'_>,
        tool: &Entry,
        constraints: Vec<Constraint>,
    ) -> Edit {
        let rule = rule_for(tool, self.subject.rule.agent.as_deref(), Verdict::Deny, constraints);
        let mut named = gate.evaluator.gate.policy.rules_naming(tool);
        Edit::AddRule { rule, before: named.next().map(|(_, first)| first.id) }
    }
}

/// The tool's arguments that name the same kind of thing as the constraint does.
pub(crate) fn arguments_like(
    gate: &LintContext<'_>,
    tool: &Entry,
    like: &Constraint,
) -> Vec<ArgPath> {
    let is_alike = |field: &&Field| {
        let is_named = match like.operator {
            Operator::Host(_) => has_word(&field.name, "url urls uri href"),
            _ => names_path(&field.name),
        };
        let is_text = field.kinds.is_empty() || field.kinds.contains(&Kind::Text);
        is_text && field.choices.is_empty() && (is_named || field.name == like.arg.as_str())
    };
    gate.fields(tool).iter().filter(is_alike).filter_map(|field| field.name.parse().ok()).collect()
}
