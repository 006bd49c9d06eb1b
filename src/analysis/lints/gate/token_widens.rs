use super::context::LintContext;
use crate::base::{Caller, Sentence, sentence};
use crate::findings::{Edit, Finding, Fix, Lint, Location, Severity};
use crate::gate::catalog::scopes::closure;
use crate::gate::identity::{Identity, Token};

pub(crate) static LINT: Lint = Lint {
    code: "token-widens",
    title: "Tokens that claim more than their issuer has",
    finds: "A token with a scope that its parent, or the agent that issued it, does not grant.",
    why: "It gains nothing here. But it starts to work, with no new token, once the issuer is given that scope; and a server that reads only the last hop honours it now.",
    bad: r#"[{"id": "t1", "from": "planner", "to": "researcher", "scopes": ["files:read", "payments:write"]}]"#,
    good: r#"[{"id": "t1", "from": "planner", "to": "researcher", "scopes": ["files:read"]}]"#,
};

pub(crate) fn check(gate: &LintContext<'_>, identity: &Identity) -> Option<Finding> {
    let (evaluator, token) = (gate.evaluator, identity.hops.first()?);
    let granted = identity.granted();
    let (mut kept, extra): (Vec<String>, Vec<String>) =
        token.scopes.iter().cloned().partition(|it| granted.contains(it));
    if extra.is_empty() || token.revoked {
        return None;
    }
    // A scope that is dropped may imply one that the issuer does have.
    let still = closure(&kept, &evaluator.workspace.scope_implies);
    kept.extend(granted.difference(&still).cloned());
    let issuer = token.parent.as_deref().map_or(Caller::Agent(&token.from), Caller::Token);
    let names = || Sentence::list(&extra);
    let message = sentence!("The token {} claims {}, which ", token.id, names());
    let message = message.and(issuer.describe()).then(" does not grant.");
    let tool =
        evaluator.gate.catalog.entries().iter().find(|it| extra.contains(&it.tool.required_scope));
    let example = tool.and_then(|tool| gate.attempt(identity, tool, gate.now));
    let narrowed = Token { scopes: kept, ..Token::clone(token) };
    let fix = Fix::safe(sentence!("Remove {}", names()), vec![Edit::ReplaceToken(narrowed)]);
    let finding = Finding::new(
        &LINT,
        Severity::Warning,
        Location::Token(token.id.clone()),
        &token.id,
        message,
    );
    Some(finding.with_example(example).with_fix(fix))
}
