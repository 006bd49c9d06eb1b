use super::context::{LintContext, token_finding};
use crate::base::{Caller, Sentence, sentence};
use crate::findings::{Edit, Finding, Fix, Lint};
use crate::gate::catalog::scopes::closure;
use crate::gate::identity::{Identity, Token};

pub(super) static LINT: Lint = Lint {
    code: "token-widens",
    title: "Tokens with scopes that their issuer does not have",
    finds: "A token that lists a scope which its parent token, or the agent that issued it, does not have.",
    why: "In Toolgate, the extra scope has no effect for now. But if the issuer gets that scope later, the existing token gets it too. A server that checks only the last token in the chain would accept the extra scope already.",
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
        "The token {} lists {}, which {} does not have and so cannot pass on.",
        token.id,
        names(),
        issuer.describe()
    );
    let tool = cx.gate.catalog.entries().iter().find(|it| extra.contains(&it.tool.required_scope));
    let example = tool.and_then(|tool| cx.example_by(identity, tool, cx.now));
    let narrowed = Token { scopes: kept, ..Token::clone(token) };
    let fix = Fix::safe(
        sentence!("Remove {} from the token", names()),
        vec![Edit::ReplaceToken(narrowed)],
    );
    Some(token_finding(&LINT, token, message).with_example(example).with_fix(fix))
}
