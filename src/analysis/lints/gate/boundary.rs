//! Boundaries: the folders, hosts and named things that a rule keeps a tool inside or away from.
//! The `sibling-tool` and `movable-parent` lints look for other tools that get past them.

use std::collections::HashSet;
use std::slice::from_ref;

use super::context::{LintContext, LintedRule, constraint, only_reads, rule_for};
use crate::analysis::access::Access;
use crate::base::names::{has_word, names_path, names_url};
use crate::base::{Verdict, json};
use crate::findings::{Edit, Example};
use crate::gate::catalog::Entry;
use crate::gate::catalog::schema::Field;
use crate::gate::policy::constraint::{ArgPath, Operator};
use crate::gate::policy::{Constraint, Rule};
use crate::gate::proof::RuleCondition;

/// Each boundary is checked against every tool of its server, so their number is limited.
const MOST_BOUNDARIES: usize = 200;
/// A tool that is confined to more places than this sets no boundary.
const MOST_PLACES: usize = 20;
/// [`Boundary::call_bypassing`] tries at most this many identities.
const MOST_IDENTITIES: usize = 4;

const THINGS: &str = "branch owner repo repository table bucket database channel namespace";

pub(super) struct Boundary<'a, 'w> {
    pub linted: &'a LintedRule<'w>,
    /// One of the tools that the rule restricts.
    pub tool: &'w Entry,
    /// A constraint that matches the paths, URLs or names that the rule forbids. `None` if the rule
    /// is a deny or an ask that names a file, branch or similar thing, or a deny that refuses its
    /// tool outright.
    pub forbidden: Option<Constraint>,
    /// Where the tool is confined to several places, the constraints that match what is outside the
    /// others. Only what meets these as well as `forbidden` is forbidden.
    pub and_outside: Vec<Constraint>,
}

/// The distinct boundaries that the policy's rules set.
pub(super) fn all<'a, 'w>(cx: &'a LintContext<'w>) -> Vec<Boundary<'a, 'w>> {
    let (mut seen, mut confined) = (HashSet::new(), HashSet::new());
    let mut boundaries = Vec::new();
    for linted in &cx.rules {
        let rule = linted.rule;
        for forbidden in set_by(rule) {
            let declares = |tool: &&Entry| {
                forbidden.as_ref().is_none_or(|it| cx.field(tool, it.arg.as_str()).is_some())
            };
            // Prefer a read-only tool, because a limit on reading implies one on writing.
            let tools = linted.tools.iter().copied().filter(declares);
            let Some(tool) = tools.min_by_key(|tool| !only_reads(tool)) else { continue };
            if forbidden.as_ref().is_some_and(|it| holds_a_parent_still(cx, tool, it)) {
                continue;
            }
            let mut and_outside = Vec::new();
            if let Some(outside) = forbidden.as_ref().filter(|it| it.not) {
                // The allow rules for one argument set one boundary between them.
                let argument = (tool.id, &rule.agent, outside.arg.as_str().to_owned());
                if rule.effect == Verdict::Allow && !confined.insert(argument) {
                    continue;
                }
                and_outside = other_places(cx, rule, tool, outside);
            }
            let boundary = Boundary { linted, tool, forbidden, and_outside };
            let key = match &boundary.forbidden {
                Some(it) => {
                    let places =
                        Vec::from_iter(boundary.conditions().map(|it| it.operator.operand()));
                    format!("{} {} {}", only_reads(tool), it.not, json::compact(&places))
                }
                None => format!("{} {}", tool.tool.name, json::compact(&rule.constraints)),
            };
            if boundary.and_outside.len() < MOST_PLACES
                && seen.insert((&rule.agent, &tool.server, key))
            {
                boundaries.push(boundary);
            }
            if boundaries.len() == MOST_BOUNDARIES {
                return boundaries;
            }
        }
    }
    boundaries
}

/// Whether `closed` only keeps a tool from moving the parent of a folder that another rule closes.
/// That says nothing about what other tools may do in the parent.
fn holds_a_parent_still(cx: &LintContext<'_>, tool: &Entry, closed: &Constraint) -> bool {
    let rules = cx.gate.policy.rules().iter().inspect(|_| cx.prover.work.charge(1));
    moves_files(tool) && rules.flat_map(set_by).flatten().any(|it| is_inside(&it, closed))
}

pub(super) fn moves_files(tool: &Entry) -> bool {
    has_word(&tool.tool.name, "move rename mv copy")
}

/// Whether both constraints match a folder, and the first folder is below the second.
pub(super) fn is_inside(inner: &Constraint, outer: &Constraint) -> bool {
    let (Operator::Within(below), Operator::Within(above)) = (&inner.operator, &outer.operator)
    else {
        return false;
    };
    !inner.not
        && !outer.not
        && below.segments().len() > above.segments().len()
        && above.contains(below.path()) == Ok(true)
}

pub(super) fn is_set_by(rule: &Rule) -> bool {
    set_by(rule).next().is_some()
}

/// The value of [`Boundary::forbidden`] for each boundary that the rule sets.
fn set_by(rule: &Rule) -> impl Iterator<Item = Option<Constraint>> {
    let places = rule.constraints.iter().filter_map(|own| forbidden(rule, own));
    let is_thing = |own| names_thing(own) && forbidden(rule, own).is_none();
    let stops_calls = match rule.effect {
        Verdict::Allow => false,
        Verdict::Ask => !rule.constraints.is_empty(),
        Verdict::Deny => true,
    };
    places.map(Some).chain((stops_calls && rule.constraints.iter().all(is_thing)).then_some(None))
}

/// Converts `own` to a constraint that matches what the rule forbids. Returns `None` if `own` names
/// no place, or if it names things that a deny or an ask stops only with its other constraints.
fn forbidden(rule: &Rule, own: &Constraint) -> Option<Constraint> {
    let not = rule.admits(own);
    match &own.operator {
        Operator::Within(_) | Operator::Host(_) => Some(Constraint { not, ..own.clone() }),
        Operator::Prefix(prefix) if prefix.starts_with('/') => {
            constraint(&own.arg, "within", prefix, not)
        }
        _ if names_thing(own) && (not || own.not) => Some(Constraint { not, ..own.clone() }),
        _ => None,
    }
}

/// The other places that the tool's argument is confined to, each as a constraint that matches what
/// is outside it. An allow rule shares its tool with other allow rules.
fn other_places(
    cx: &LintContext<'_>,
    rule: &Rule,
    tool: &Entry,
    outside: &Constraint,
) -> Vec<Constraint> {
    let shares = |other: &&Rule| match rule.effect {
        Verdict::Allow => {
            other.effect == Verdict::Allow
                && (other.agent.is_none() || other.agent == rule.agent)
                && other.id != rule.id
        }
        _ => other.id == rule.id,
    };
    let rules = cx.gate.policy.rules_naming(tool).map(|(_, other)| other);
    let rules = rules.inspect(|_| cx.prover.work.charge(1)).filter(shares);
    let mut places = Vec::new();
    for place in rules.flat_map(set_by).flatten().filter(|it| it.not && it.arg == outside.arg) {
        if place != *outside && places.len() < MOST_PLACES && !places.contains(&place) {
            places.push(place);
        }
    }
    places
}

/// Whether the constraint picks out particular files, URLs, branches, repositories or the like.
fn names_thing(own: &Constraint) -> bool {
    let arg = own.arg.as_str();
    let is_numeric = matches!(own.operator, Operator::Max(_) | Operator::Min(_));
    !is_numeric && (names_path(arg) || names_url(arg) || has_word(arg, THINGS))
}

impl<'w> Boundary<'_, 'w> {
    /// True if the rule confines calls to the folder or host, and false if it keeps them out.
    pub(super) fn keeps_inside(&self) -> bool {
        self.forbidden.as_ref().is_some_and(|forbidden| forbidden.not)
    }

    /// The constraints that a forbidden value meets.
    pub(super) fn conditions(&self) -> impl Iterator<Item = &Constraint> {
        self.forbidden.iter().chain(&self.and_outside)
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

    /// An edit that adds a rule for `tool` and the boundary's agent. The rule goes before the
    /// tool's other rules, so that none of them overrides it.
    pub(super) fn add_rule(
        &self,
        cx: &LintContext<'_>,
        tool: &Entry,
        effect: Verdict,
        constraints: Vec<Constraint>,
    ) -> Edit {
        let rule = rule_for(tool, self.linted.rule.agent.as_deref(), effect, constraints);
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
    let own = like.arg.as_str();
    // A rule about files says nothing about the repository or folder that a tool runs in.
    let is_about_files = match &like.operator {
        Operator::Within(folder) => !folder.is_absolute() && has_word(own, "file files"),
        _ => true,
    };
    let is_other_kind = |name: &str| is_about_files && names_folder(name) != names_folder(own);
    let is_alike = |field: &&Field| {
        let is_named = match like.operator {
            Operator::Within(_) => names_path(&field.name) && !is_other_kind(&field.name),
            Operator::Host(_) => names_url(&field.name),
            _ if names_url(own) => names_url(&field.name),
            _ => names_path(own) && names_path(&field.name) && !is_other_kind(&field.name),
        };
        field.takes_any_text() && (is_named || field.name == like.arg.as_str())
    };
    cx.fields(tool).iter().filter(is_alike).filter_map(|field| field.name.parse().ok()).collect()
}

fn names_folder(argument: &str) -> bool {
    has_word(argument, "repo repository project root dir directory folder cwd")
}
