//! Which rules decided a recorded call.

use std::collections::HashSet;

use super::report::{UnusedRule, reportable};
use crate::base::OrderBy;
use crate::decision::{Decision, Evaluator};
use crate::gate::policy::RuleId;

#[derive(Default)]
pub(crate) struct Usage {
    /// Each is absent until that side has taken part in a decision.
    client: Option<HashSet<usize>>,
    gate: Option<HashSet<RuleId>>,
}

impl Usage {
    pub(crate) fn add(&mut self, decision: &Decision, policy: &Evaluator) {
        if let Some(ruling) = &decision.client {
            self.client.get_or_insert_default().extend(ruling.rules());
        }
        if let Some(gate) = &decision.gate {
            let rules = gate.runs.iter().filter_map(|run| policy.gate.policy.get(run.rule?));
            self.gate.get_or_insert_default().extend(rules.map(|rule| rule.id));
        }
    }

    pub(crate) fn unused(&self, policy: &Evaluator, agent: Option<&str>) -> Vec<UnusedRule> {
        let mut unused = Vec::new();
        if let Some((used, client)) = self.client.as_ref().zip(policy.main_client().ok()) {
            let working = client.list_rules().into_iter().filter(|rule| rule.is_active);
            unused.extend(working.filter(|rule| !used.contains(&rule.id)).map(|rule| UnusedRule {
                effect: rule.list,
                text: reportable(&rule.text),
                rule: None,
                layer: rule.layer(),
                line: rule.line(),
            }));
        }
        if let Some(used) = &self.gate {
            let rules = policy.workspace.rules.iter();
            let own = rules.filter(|rule| agent.is_none_or(|agent| rule.covers_agent(agent)));
            unused.extend(own.filter(|rule| !used.contains(&rule.id)).map(|rule| UnusedRule {
                effect: rule.effect,
                text: crate::gate::explain::rule::subject(rule).to_string().replace('`', ""),
                rule: Some(rule.id),
                layer: None,
                line: None,
            }));
        }
        // An allow that nothing uses can go. A deny that nothing met may be doing its job.
        unused.order_by(|rule| rule.effect);
        unused
    }
}
