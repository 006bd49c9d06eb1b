use super::context::{LintContext, token_finding};
use crate::base::sentence;
use crate::findings::{Edit, Finding, Fix, Lint};
use crate::gate::identity::{Identity, Token};

pub(super) static LINT: Lint = Lint {
    code: "token-outlives-parent",
    title: "Tokens that expire later than their parent",
    finds: "A token that expires later than an earlier token in its chain, or that never expires although the earlier token does.",
    why: "In Toolgate, a token stops working when its parent expires, which the agent that has the token may not expect. A server that checks only the last token in the chain would keep accepting it.",
    bad: r#"[{"id": "t1", "from": "planner", "to": "researcher", "scopes": ["files:read"], "expires_at": "2030-01-01T00:00:00Z"},
 {"id": "t2", "parent": "t1", "from": "researcher", "to": "summarizer", "scopes": ["files:read"]}]"#,
    good: r#"[{"id": "t1", "from": "planner", "to": "researcher", "scopes": ["files:read"], "expires_at": "2030-01-01T00:00:00Z"},
 {"id": "t2", "parent": "t1", "from": "researcher", "to": "summarizer", "scopes": ["files:read"], "expires_at": "2030-01-01T00:00:00Z"}]"#,
};

pub(super) fn check(cx: &LintContext<'_>, identity: &Identity) -> Option<Finding> {
    let token = identity.hops.first().filter(|token| !token.revoked)?;
    let end = identity.expires_at().filter(|end| token.expires_at != Some(*end))?;
    let parent = identity.hops.iter().find(|hop| hop.expires_at == Some(end))?;
    let message = sentence!(
        "The token {} is set to last longer than the token {} that it depends on, which expires at {}.",
        token.id,
        parent.id,
        end
    );
    let mut tools = cx.gate.catalog.entries().iter();
    let tool = tools.find(|it| identity.granted().contains(&it.tool.required_scope));
    let example = tool.and_then(|tool| cx.example_by(identity, tool, end));
    let shortened = Token { expires_at: Some(end), ..Token::clone(token) };
    let description = sentence!("Make the token expire at the same time as {}", parent.id);
    let fix = Fix::safe(description, vec![Edit::ReplaceToken(shortened)]);
    Some(token_finding(&LINT, token, message).with_example(example).with_fix(fix))
}
