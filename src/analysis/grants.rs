//! Finds the existing rules that would allow a newly imported tool before anyone has reviewed it.

use serde_json::json;

use crate::base::{Action, Sentence, Verdict, sentence};
use crate::clients::{Outcome, Session};
use crate::decision::Evaluator;
use crate::gate::catalog::Entry;

/// Describes each allow rule, in the gate or in a client, that already covers the new tool.
pub fn wildcard_grants(evaluator: &Evaluator, entry: &Entry) -> Vec<Sentence> {
    let name = entry.tool.name.as_str();
    let rules = evaluator.gate.policy.rules_naming(entry).map(|(_, rule)| rule);
    let in_gate = rules
        .filter(|rule| rule.effect == Verdict::Allow)
        .map(|rule| sentence!("Rule {} already allows {}, through {}.", rule.id, name, rule.tool));
    let in_client = evaluator.clients().iter().filter_map(|client| {
        let action = Action { tool: &entry.full_name, input: &json!({}) };
        let ruling = client.decide(action, Session::default());
        let id = ruling.rule.filter(|_| ruling.outcome == Outcome::Allow)?;
        let rule =
            client.list_rules().into_iter().nth(id).filter(|it| it.text != entry.full_name)?;
        Some(sentence!("{} already allows {}, through {}.", client.kind(), name, rule.text))
    });
    in_gate.chain(in_client).collect()
}
