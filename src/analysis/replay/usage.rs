//! Tracks which rules decided a recorded call, in order to report the unused ones.

use foldhash::HashSet;

use super::report::{UnusedRule, reportable};
use crate::base::OrderBy;
use crate::decision::{Decision, Evaluator};
use crate::gate::explain;
use crate::gate::policy::RuleId;

#[derive(Default)]
pub(super) struct RuleUsage {
    /// The ids of the client's rules that were used. `None` until a client has decided a call.
    client: Option<HashSet<usize>>,
    /// The ids of the gate's rules that were used. `None` until the gate has decided a call.
    gate: Option<HashSet<RuleId>>,
}

impl RuleUsage {
    pub(super) fn add(&mut self, decision: &Decision, policy: &Evaluator) {
        if let Some(ruling) = &decision.client {
            self.client.get_or_insert_default().extend(ruling.rules());
        }
        if decision.gate.is_some() {
            self.gate.get_or_insert_default().extend(policy.deciding_rules(decision));
        }
    }

    pub(super) fn unused(&self, policy: &Evaluator, agent: Option<&str>) -> Vec<UnusedRule> {
        let mut unused = Vec::new();
        if let Some((used, client)) = self.client.as_ref().zip(policy.main_client().ok()) {
            let working = client.list_rules().into_iter().filter(|rule| rule.is_active);
            unused.extend(working.filter(|rule| !used.contains(&rule.id)).map(|rule| UnusedRule {
                effect: rule.list,
                text: reportable(&rule.text),
                rule: None,
                file: rule.file().cloned(),
                layer: rule.layer(),
                line: rule.line(),
            }));
        }
        if let Some(used) = &self.gate {
            let rules = policy.workspace.rules.iter();
            let own = rules.filter(|rule| agent.is_none_or(|agent| rule.covers_agent(agent)));
            unused.extend(own.filter(|rule| !used.contains(&rule.id)).map(|rule| UnusedRule {
                effect: rule.effect,
                text: explain::rule::subject(rule).plain(),
                rule: Some(rule.id),
                file: None,
                layer: None,
                line: None,
            }));
        }
        // Allows come first: an unused allow can be removed, but an unused deny may be needed.
        unused.order_by(|rule| rule.effect);
        unused
    }
}
