//! Explains the policy step in detail: each rule that names the tool, and each of its constraints.

use serde::Serialize;

use super::{TracedGate, rule};
use crate::base::{Sentence, Verdict};
use crate::gate::identity::Agent;
use crate::gate::policy::{Evaluation, PolicyRun, Rule, RuleId, RulePosition};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleStatus {
    Matched,
    NotMatched,
    /// A deny or ask rule that applied because a constraint was unevaluable.
    FailedClosed,
    AnotherAgents,
    NotConsulted,
}

impl RuleStatus {
    pub fn label(self) -> &'static str {
        match self {
            Self::Matched => "matched",
            Self::NotMatched => "not matched",
            Self::FailedClosed => "assumed match",
            Self::AnotherAgents => "different agent",
            Self::NotConsulted => "not reached",
        }
    }
}

/// The rules as they ran for one agent. Use [`TracedGate::rule_report`] to describe a rule.
pub struct Pass<'a> {
    pub agent: &'a Agent,
    pub run: &'a PolicyRun,
    /// Whether this pass gave the verdict of the policy step.
    pub decided: bool,
    /// Every rule that names the tool, in evaluation order.
    pub rules: Vec<(RulePosition, &'a Rule, RuleStatus)>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleReport {
    pub rule: RuleId,
    pub effect: Verdict,
    pub status: RuleStatus,
    pub text: Sentence,
    /// Empty for a rule that was not consulted.
    pub constraints: Vec<ConstraintReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ConstraintReport {
    pub arg: String,
    pub outcome: Evaluation,
    /// The value that was seen, and how it compares or why it cannot be compared.
    pub text: Sentence,
}

impl<'a> TracedGate<'a> {
    /// One pass for each agent, from the holder to the root. Empty if the rules were never run.
    pub fn passes(&self) -> Vec<Pass<'a>> {
        let Self { gate, trace, .. } = *self;
        let identity = trace.identity.and_then(|id| gate.directory.get(id));
        let entry = trace.tool.and_then(|id| gate.catalog.get(id));
        let Some((identity, entry)) = identity.zip(entry) else { return Vec::new() };
        let runs = identity.agents.iter().zip(&trace.runs).enumerate();
        let passes = runs.map(|(position, (agent, run))| Pass {
            agent,
            run,
            decided: trace.deciding_position() == Some(position),
            rules: (gate.policy.rules_naming(entry))
                .map(|(position, rule)| (position, rule, status(position, rule, agent, run)))
                .collect(),
        });
        passes.collect()
    }

    pub fn rule_report(&self, rule: &Rule, status: RuleStatus) -> RuleReport {
        let was_read = !matches!(status, RuleStatus::AnotherAgents | RuleStatus::NotConsulted);
        let input = self.input.arguments().ok().filter(|_| was_read);
        let constraints = rule.constraints.iter().filter_map(|constraint| {
            let reading = constraint.read(input?, rule.effect);
            Some(ConstraintReport {
                arg: constraint.arg.as_str().to_owned(),
                outcome: Evaluation::of(reading.result),
                text: rule::finding(constraint, reading),
            })
        });
        let (text, constraints) = (rule::subject(rule), constraints.collect());
        RuleReport { rule: rule.id, effect: rule.effect, status, text, constraints }
    }
}

fn status(position: RulePosition, rule: &Rule, agent: &Agent, run: &PolicyRun) -> RuleStatus {
    let found = run.consulted.binary_search_by_key(&position, |(consulted, _)| *consulted);
    match found.ok().and_then(|i| run.consulted.get(i)).map(|(_, outcome)| outcome) {
        Some(Evaluation::Held) => RuleStatus::Matched,
        Some(Evaluation::Unevaluable) if rule.effect != Verdict::Allow => RuleStatus::FailedClosed,
        Some(_) => RuleStatus::NotMatched,
        None if rule.covers_agent(&agent.id) => RuleStatus::NotConsulted,
        None => RuleStatus::AnotherAgents,
    }
}
