//! Warnings about newly imported tools, such as a rule that allows one before anyone has reviewed it.

use serde_json::json;

use crate::base::{Action, Caller, Sentence, Verdict, sentence};
use crate::clients::{Outcome, Session};
use crate::decision::Evaluator;
use crate::gate::catalog::Entry;

/// What a person should know about a tool that has just been imported.
pub fn warnings(evaluator: &Evaluator, entry: &Entry) -> Vec<Sentence> {
    let refused = match entry.validator() {
        Err(cause) => Some(("Every call", cause.as_str())),
        Ok(validator) => validator.unusable_pattern().map(|cause| ("Some calls", cause)),
    };
    let refused = refused.map(|(calls, cause)| {
        let tool = &entry.tool.name;
        sentence!("{calls} to {} will be refused until you edit its schema, because ", tool)
            .quoting(cause)
    });
    refused.into_iter().chain(wildcard_grants(evaluator, entry)).collect()
}

/// A warning if no agent has the scope of these new tools, which all have the same one.
pub fn unheld_scope(evaluator: &Evaluator, added: &[&Entry]) -> Option<Sentence> {
    let scope = &added.first()?.tool.required_scope;
    let mut identities = evaluator
        .workspace
        .agents
        .iter()
        .filter_map(|it| evaluator.gate.directory.find(Caller::Agent(&it.id)));
    let warning = || {
        sentence!(
            "No agent has the scope {}, so the new tools are refused. To give it to one, import again with {}.",
            scope,
            "--agent"
        )
    };
    (!identities.any(|it| it.granted().contains(scope))).then(warning)
}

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
