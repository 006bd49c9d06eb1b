use super::context::{LintContext, token_finding};
use crate::base::{Caller, Sentence, sentence};
use crate::findings::{Edit, Finding, Fix, Lint};
use crate::gate::catalog::scopes::closure;
use crate::gate::identity::{Identity, Token};

pub(super) static LINT: Lint = Lint {
    code: "token-widens",
    title: "Tokens that claim more than their issuer has",
    finds: "A token with a scope that its parent, or the agent that issued it, does not grant.",
    why: "It gains nothing here. But it starts to work, with no new token, once the issuer is given that scope; and a server that reads only the last hop honours it now.",
    bad: r#"[{"id": "t1", "from": "planner", "to": "researcher", "scopes": ["files:read", "payments:write"]}]"#,
    good: r#"[{"id": "t1", "from": "planner", "to": "researcher", "scopes": ["files:read"]}]"#,
};

pub(super) fn check(cx: &LintContext<'_>, identity: &Identity) -> Option<Finding> {
    let token = identity.hops.first()?;
    let granted = identity.granted();
    let (mut kept, extra): (Vec<String>, Vec<String>) =
        token.scopes.iter().cloned().partition(|it| granted.contains(it));
    if extra.is_empty() || token.revoked {
        return None;
    }
    // A removed scope may imply a scope that the issuer does grant, as `files:write` may imply
    // `files:read`. List the implied scope explicitly, so that the token loses no access.
    let still = closure(&kept, &cx.evaluator.workspace.scope_implies);
    kept.extend(granted.difference(&still).cloned());
    let issuer = token.parent.as_deref().map_or(Caller::Agent(&token.from), Caller::Token);
    let names = || Sentence::list(&extra);
    let message = sentence!(
        "The token {} claims {}, which {} does not grant.",
        token.id,
        names(),
        issuer.describe()
    );
    let tool = cx.gate.catalog.entries().iter().find(|it| extra.contains(&it.tool.required_scope));
    let example = tool.and_then(|tool| cx.example_by(identity, tool, cx.now));
    let narrowed = Token { scopes: kept, ..Token::clone(token) };
    let fix = Fix::safe(sentence!("Remove {}", names()), vec![Edit::ReplaceToken(narrowed)]);
    Some(token_finding(&LINT, token, message).with_example(example).with_fix(fix))
}
