//! Finds the existing rules that would allow a newly imported tool before anyone has reviewed it.

use serde_json::json;

use crate::base::{Action, Sentence, Verdict, sentence};
use crate::clients::{Outcome, Session};
use crate::decision::Evaluator;
use crate::gate::catalog::Entry;

/// Describes the allow rules that already cover the new tool: every such gate rule, and the rule
/// that decides the call in each client, unless that rule is exactly the tool's full name.
pub fn wildcard_grants(evaluator: &Evaluator, entry: &Entry) -> Vec<Sentence> {
    let name = entry.tool.name.as_str();
    let rules = evaluator.gate.policy.rules_naming(entry).map(|(_, rule)| rule);
    let in_gate = rules.filter(|rule| rule.effect == Verdict::Allow).map(|rule| {
        sentence!(
            "Rule {} already allows {}, because the rule is for {}.",
            rule.id,
            name,
            rule.tool.describe()
        )
    });
    let in_client = evaluator.clients().iter().filter_map(|client| {
        let action = Action { tool: &entry.full_name, input: &json!({}) };
        let ruling = client.decide(action, Session::default());
        let id = ruling.rule.filter(|_| ruling.outcome == Outcome::Allow)?;
        let rule = client.rule(id).filter(|it| it.text != entry.full_name)?;
        Some(sentence!(
            "{} already allows {}, because of the rule {}.",
            client.kind(),
            name,
            rule.text
        ))
    });
    in_gate.chain(in_client).collect()
}
