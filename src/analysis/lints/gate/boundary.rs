//! Boundaries: the folders, hosts and named things that a rule keeps a tool inside or away from.
//! The `sibling-tool` and `movable-parent` lints look for other tools that get past them.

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
use crate::gate::proof::RuleCondition;

/// Each boundary is checked against every tool of its server, so their number is limited.
const MOST_BOUNDARIES: usize = 200;
/// [`Boundary::call_bypassing`] tries at most this many identities.
const MOST_IDENTITIES: usize = 4;

pub(super) struct Boundary<'a, 'w> {
    pub linted: &'a LintedRule<'w>,
    /// One of the tools that the rule restricts.
    pub tool: &'w Entry,
    /// A `within` or `host` constraint that matches the paths or URLs that the rule forbids. `None`
    /// if the rule is a deny that names a file, branch or similar thing, or that refuses its tool
    /// outright.
    pub forbidden: Option<Constraint>,
}

/// The distinct boundaries that the policy's rules set.
pub(super) fn all<'a, 'w>(cx: &'a LintContext<'w>) -> Vec<Boundary<'a, 'w>> {
    let mut seen = HashSet::new();
    let boundaries = cx.rules.iter().flat_map(|linted| {
        let rule = linted.rule;
        let places = rule.constraints.iter().filter_map(|own| forbidden(own, admits(rule, own)));
        let is_thing = rule.effect == Verdict::Deny && rule.constraints.iter().all(names_thing);
        places.map(Some).chain(is_thing.then_some(None)).filter_map(move |forbidden| {
            let declares = |tool: &&Entry| {
                forbidden.as_ref().is_none_or(|it| cx.field(tool, it.arg.as_str()).is_some())
            };
            // Prefer a read-only tool, because a limit on reading implies one on writing.
            let tools = linted.tools.iter().copied().filter(declares);
            Some(Boundary { linted, tool: tools.min_by_key(|tool| !only_reads(tool))?, forbidden })
        })
    });
    let is_new = |boundary: &Boundary<'a, 'w>| {
        let (rule, tool) = (boundary.linted.rule, boundary.tool);
        let key = match &boundary.forbidden {
            Some(it) => format!("{} {} {}", only_reads(tool), it.not, it.operator.operand()),
            None => format!("{} {}", tool.tool.name, json::compact(&rule.constraints)),
        };
        seen.insert((&rule.agent, &tool.server, key))
    };
    boundaries.filter(is_new).take(MOST_BOUNDARIES).collect()
}

/// Converts `own` to a `within` or `host` constraint that matches the forbidden paths or URLs.
/// Returns `None` if `own` names no folder or host. Pass `not` as true if the rule forbids
/// everything outside that folder or host.
fn forbidden(own: &Constraint, not: bool) -> Option<Constraint> {
    match &own.operator {
        Operator::Within(_) | Operator::Host(_) => Some(Constraint { not, ..own.clone() }),
        Operator::Prefix(prefix) if prefix.starts_with('/') => {
            constraint(&own.arg, "within", prefix, not)
        }
        _ => None,
    }
}

/// Whether the constraint picks out particular files, URLs, branches, repositories or the like.
fn names_thing(own: &Constraint) -> bool {
    let arg = own.arg.as_str();
    !own.not
        && matches!(own.operator, Operator::Equals(_) | Operator::In(_) | Operator::Matches(_))
        && (names_path(arg) || has_word(arg, "url uri branch owner repo table bucket"))
}

impl<'w> Boundary<'_, 'w> {
    /// True if the rule confines calls to the folder or host, and false if it keeps them out.
    pub(super) fn keeps_inside(&self) -> bool {
        self.forbidden.as_ref().is_some_and(|forbidden| forbidden.not)
    }

    /// Every tool of the same server, including the boundary's own tool.
    pub(super) fn sibling_tools(&self, cx: &LintContext<'w>) -> impl Iterator<Item = &'w Entry> {
        let server = &self.tool.server;
        cx.gate.catalog.entries().iter().filter(move |tool| tool.server == *server)
    }

    /// Finds an allowed call to `tool` that meets the `wanted` constraints, by an identity that the
    /// boundary restricts.
    pub(super) async fn call_bypassing(
        &self,
        cx: &LintContext<'w>,
        tool: &'w Entry,
        wanted: &[Constraint],
    ) -> Option<Example> {
        for access in cx.accesses(self.linted.rule, tool).take(MOST_IDENTITIES) {
            let Some(restricted) = Access::of(cx.evaluator, access.identity, self.tool, cx.now)
            else {
                continue;
            };
            let runs = access.runs_unasked(RuleCondition::some_value_holds(wanted));
            let input = cx.prover.example(tool, runs.alone()).await.found();
            if let Some(example) = input.and_then(|input| access.example(input))
                && example.verdict == Verdict::Allow
                && self.is_enforced(cx, restricted, wanted, &example).await
            {
                return Some(example);
            }
        }
        None
    }

    /// Whether the boundary's own tool is really barred from the place that the example reaches.
    /// For instance, an allow rule restricts nothing if the agent's default is also allow. A deny
    /// or ask rule that closes a particular place or thing is assumed to work, without a proof.
    async fn is_enforced(
        &self,
        cx: &LintContext<'w>,
        restricted: Access<'w>,
        wanted: &[Constraint],
        example: &Example,
    ) -> bool {
        let Some(mut forbidden) = self.forbidden.clone() else { return true };
        let input = example.call.input.arguments().ok();
        let reached = input.and_then(|input| wanted.first()?.read(input, Verdict::Deny).value);
        if let Some(value) = reached.filter(|_| forbidden.not) {
            (forbidden.operator, forbidden.not) = (Operator::Equals(value.clone()), false);
        } else if self.linted.rule.effect != Verdict::Allow {
            return true;
        }
        let runs = restricted.runs_unasked(RuleCondition::every_value_holds(from_ref(&forbidden)));
        cx.prover.exists(self.tool, runs.alone()).await.is_impossible()
    }

    /// An edit that adds a deny rule for `tool` and the boundary's agent. The rule goes before the
    /// tool's other rules, so that none of them overrides it.
    pub(super) fn add_deny(
        &self,
        cx: &LintContext<'_>,
        tool: &Entry,
        constraints: Vec<Constraint>,
    ) -> Edit {
        let rule = rule_for(tool, self.linted.rule.agent.as_deref(), Verdict::Deny, constraints);
        let mut named = cx.gate.policy.rules_naming(tool);
        Edit::AddRule { rule, before: named.next().map(|(_, first)| first.id) }
    }
}

/// The tool's arguments that hold the same kind of value (URL or path) as the one `like` tests.
pub(super) fn arguments_like(
    cx: &LintContext<'_>,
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
    cx.fields(tool).iter().filter(is_alike).filter_map(|field| field.name.parse().ok()).collect()
}
