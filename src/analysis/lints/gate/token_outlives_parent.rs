use super::context::LintContext;
use crate::base::sentence;
use crate::findings::{Edit, Finding, Fix, Lint, Location, Severity};
use crate::gate::identity::{Identity, Token};

pub(crate) static LINT: Lint = Lint {
    code: "token-outlives-parent",
    title: "Tokens that outlive their parent",
    finds: "A token that expires after a token above it does, or never.",
    why: "It stops with its parent here, which its holder does not expect; and a server that reads only the last hop goes on honouring it.",
    bad: r#"[{"id": "t1", "from": "planner", "to": "researcher", "scopes": ["files:read"], "expires_at": "2030-01-01T00:00:00Z"},
 {"id": "t2", "parent": "t1", "from": "researcher", "to": "summarizer", "scopes": ["files:read"]}]"#,
    good: r#"[{"id": "t1", "from": "planner", "to": "researcher", "scopes": ["files:read"], "expires_at": "2030-01-01T00:00:00Z"},
 {"id": "t2", "parent": "t1", "from": "researcher", "to": "summarizer", "scopes": ["files:read"], "expires_at": "2030-01-01T00:00:00Z"}]"#,
};

pub(crate) fn check(gate: &LintContext<'_>, identity: &Identity) -> Option<Finding> {
    let token = identity.hops.first().filter(|token| !token.revoked)?;
    let end = identity.expires_at().filter(|end| token.expires_at != Some(*end))?;
    let parent = identity.hops.iter().find(|hop| hop.expires_at == Some(end))?;
    let message = sentence!(
        "The token {} outlives {}, which expires at {}.",
        token.id,
        parent.id,
        end.to_string()
    );
    let mut tools = gate.evaluator.gate.catalog.entries().iter();
    let tool = tools.find(|it| identity.granted().contains(&it.tool.required_scope));
    let example = tool.and_then(|tool| gate.attempt(identity, tool, end));
    let shortened = Token { expires_at: Some(end), ..Token::clone(token) };
    let fix = Fix::safe(
        sentence!("Let it expire with {}", parent.id),
        vec![Edit::ReplaceToken(shortened)],
    );
    let finding = Finding::new(
        &LINT,
        Severity::Warning,
        Location::Token(token.id.clone()),
        &token.id,
        message,
    );
    Some(finding.with_example(example).with_fix(fix))
}
