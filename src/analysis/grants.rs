//! What already lets a tool through that nobody has reviewed, because it has only just appeared.

use serde_json::json;

use crate::base::sentence::{Sentence, sentence};
use crate::base::verdict::Verdict;
use crate::clients::claude_code::Outcome;
use crate::decision::Evaluator;
use crate::gate::catalog::Entry;

/// Each allow rule, in the gate or in Claude Code, that covers the tool though it is new.
pub fn wildcard_grants(evaluator: &Evaluator, entry: &Entry) -> Vec<Sentence> {
    let name = entry.tool.name.as_str();
    let rules = evaluator.policy.rules_naming(entry).map(|(_, rule)| rule);
    let in_gate = rules
        .filter(|rule| rule.effect == Verdict::Allow)
        .map(|rule| sentence!("Rule {} already allows {}, through {}.", rule.id, name, rule.tool));
    let ruling = evaluator.client.decide(&entry.full_name, &json!({}));
    let in_client =
        Some(ruling).filter(|ruling| ruling.outcome == Outcome::Allow).and_then(|ruling| {
            let rule = ruling.cause.rule().filter(|rule| rule.text != entry.full_name)?;
            Some(sentence!("Claude Code already allows {}, through {}.", name, rule.text))
        });
    in_gate.chain(in_client).collect()
}
