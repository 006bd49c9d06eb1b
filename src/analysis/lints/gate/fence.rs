//! Folders and hosts that rules keep calls inside or out of, and the arguments that name such things.

use std::collections::HashSet;

use super::context::{Gate, Subject, admits, constraint, has_word, only_reads, words};
use crate::analysis::access::Access;
use crate::analysis::proof::{Condition, Goal};
use crate::analysis::{Edit, Example};
use crate::catalog::Entry;
use crate::catalog::schema::{Field, Kind};
use crate::policy::constraint::{ArgPath, Operator};
use crate::policy::{Constraint, Rule};
use crate::verdict::Verdict;

/// Each is checked against every tool of its server, so that thousands would be slow.
const MOST_FENCES: usize = 200;
const MOST_IDENTITIES: usize = 4;

pub struct Fence<'a, 'w> {
    pub subject: &'a Subject<'w>,
    /// One of the tools on which the rule draws it.
    pub tool: &'w Entry,
    /// Holds for a value on the wrong side.
    pub breach: Constraint,
}

pub fn all<'a, 'w>(gate: &'a Gate<'w>) -> Vec<Fence<'a, 'w>> {
    let mut seen = HashSet::new();
    let constraints =
        gate.subjects.iter().flat_map(|it| it.rule.constraints.iter().map(move |own| (it, own)));
    let fences = constraints.filter_map(|(subject, own)| {
        let not = admits(subject.rule, own);
        let breach = match &own.operator {
            Operator::Within(_) | Operator::Host(_) => Constraint { not, ..own.clone() },
            Operator::Prefix(prefix) if prefix.starts_with('/') => {
                constraint(&own.arg, "within", prefix, not)?
            }
            _ => return None,
        };
        let declares = |tool: &&Entry| gate.field(tool, own.arg.as_str()).is_some();
        // What may not be read may not be written either, so a tool that reads says the most.
        let tool =
            subject.tools.iter().copied().filter(declares).min_by_key(|tool| !only_reads(tool))?;
        let key = (
            &subject.rule.agent,
            &tool.server,
            only_reads(tool),
            breach.operator.operand().to_string(),
            not,
        );
        seen.insert(key).then_some(Fence { subject, tool, breach })
    });
    fences.take(MOST_FENCES).collect()
}

impl<'w> Fence<'_, 'w> {
    pub fn keeps_inside(&self) -> bool {
        self.breach.not
    }

    pub fn place(&self) -> String {
        self.breach.operator.operand().as_str().unwrap_or_default().to_owned()
    }

    /// The tools of the same server.
    pub fn neighbours(&self, gate: &Gate<'w>) -> impl Iterator<Item = &'w Entry> {
        let server = &self.tool.server;
        gate.evaluator.catalog.entries().iter().filter(move |tool| tool.server == *server)
    }

    /// The tool's arguments that name the same kind of thing.
    pub fn arguments(&self, gate: &Gate<'w>, tool: &Entry) -> Vec<ArgPath> {
        let is_host = matches!(self.breach.operator, Operator::Host(_));
        let is_alike = |field: &&Field| {
            let is_named = if is_host {
                has_word(&field.name, "url urls uri href")
            } else {
                names_path(&field.name)
            };
            let is_text = field.kinds.is_empty() || field.kinds.contains(&Kind::Text);
            is_text
                && field.choices.is_empty()
                && (is_named || field.name == self.breach.arg.as_str())
        };
        gate.fields(tool)
            .iter()
            .filter(is_alike)
            .filter_map(|field| field.name.parse().ok())
            .collect()
    }

    /// A call to `tool` that meets `shown` and runs unasked, for someone whom the fence binds.
    pub async fn call_past(
        &self,
        gate: &Gate<'w>,
        tool: &'w Entry,
        shown: &Constraint,
    ) -> Option<Example> {
        let runs = |access: Access<'w>, constraint| Goal {
            given: vec![Condition::some_value_holds(std::slice::from_ref(constraint))],
            ..access.below(Verdict::Ask)
        };
        for access in gate.accesses(self.subject.rule, tool).take(MOST_IDENTITIES) {
            let Some(fenced) = Access::of(gate.evaluator, access.identity, self.tool, gate.now)
            else {
                continue;
            };
            let Some(input) = gate.prover.example(tool, runs(access, shown).alone()).await.found()
            else {
                continue;
            };
            // An allow beside a default of allow keeps nobody in.
            let value =
                shown.read(&input, Verdict::Deny).value.cloned().filter(|_| self.keeps_inside());
            let same = value.map(|value| Constraint {
                operator: Operator::Equals(value),
                not: false,
                ..self.breach.clone()
            });
            let breach = same.as_ref().unwrap_or(&self.breach);
            let given = vec![Condition::every_value_holds(std::slice::from_ref(breach))];
            let goal = Goal { given, ..fenced.below(Verdict::Ask) };
            let is_binding = self.subject.rule.effect != Verdict::Allow && !self.keeps_inside()
                || gate.prover.exists(self.tool, goal.alone()).await.is_impossible();
            let example = access.example(input).filter(|example| example.verdict == Verdict::Allow);
            if is_binding && example.is_some() {
                return example;
            }
        }
        None
    }
}

/// Puts a deny ahead of every rule for its tool. A deny there loosens nothing.
pub fn add_first(gate: &Gate<'_>, tool: &Entry, rule: Rule) -> Edit {
    let mut named = gate.evaluator.policy.rules_naming(tool);
    Edit::AddRule { rule, before: named.next().map(|(_, first)| first.id) }
}

pub fn names_path(arg: &str) -> bool {
    const NAMES: &str = "path paths file files filename filepath dir directory folder source destination src dst dest";
    words(arg).last().is_some_and(|last| NAMES.split(' ').any(|name| name == last))
}
