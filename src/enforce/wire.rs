//! What an MCP server would send over HTTP for a decision.
//!
//! MCP has no code for "denied by policy". A rule's refusal is a plain 403 here, with no
//! `insufficient_scope` challenge, since asking for more scopes could not help.

use std::fmt;

use serde_json::{Value, json};

use crate::base::{Reason, json};
use crate::gate::catalog::Entry;

const METADATA: &str = "https://mcp.example.com/.well-known/oauth-protected-resource";
const INVALID_PARAMS: i32 = -32602;

#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    pub status: &'static str,
    /// The `WWW-Authenticate` header.
    pub challenge: Option<String>,
    pub body: Option<Value>,
}

/// A tool result. With `is_error`, it reports a failure that the model can read and act on.
pub(super) fn result(text: &str, is_error: bool) -> Response {
    let content = json!([{"type": "text", "text": text}]);
    reply(
        "200 OK",
        "result",
        json!({"resultType": "complete", "content": content, "isError": is_error}),
    )
}

/// The response to a call that did not run. Returns `None` if the client never sent the call.
pub(super) fn refusal(reason: Reason, entry: Option<&Entry>, message: &str) -> Option<Response> {
    let error =
        |status, code: i32| reply(status, "error", json!({"code": code, "message": message}));
    let challenge = |status, parameters: String| Response {
        status,
        challenge: Some(format!("Bearer {parameters}, resource_metadata=\"{METADATA}\"")),
        body: None,
    };
    Some(match reason {
        Reason::UnknownAgent
        | Reason::AgentInactive
        | Reason::InvalidToken
        | Reason::ChainInactive
        | Reason::TokenExpired => challenge(
            "401 Unauthorized",
            format!("error=\"invalid_token\", error_description=\"{reason}\""),
        ),
        // The loader has checked that a scope's name needs no escaping inside these quotes.
        Reason::InsufficientScope => challenge(
            "403 Forbidden",
            format!("error=\"insufficient_scope\", scope=\"{}\"", entry?.tool.required_scope),
        ),
        Reason::RuleDeny | Reason::DefaultDeny => error("403 Forbidden", 403),
        Reason::UnknownTool => error("200 OK", INVALID_PARAMS),
        Reason::InvalidArguments | Reason::RateLimited => result(message, true),
        Reason::RuleAsk | Reason::DefaultAsk => ask(message),
        Reason::RuleAllow
        | Reason::DefaultAllow
        | Reason::ClientAllow
        | Reason::ClientAsk
        | Reason::ClientDeny
        | Reason::ClientHidden => return None,
    })
}

/// An MCP elicitation request, which asks the client to get a person's approval.
fn ask(message: &str) -> Response {
    let schema = json!({"type": "object", "properties": {}});
    let params = json!({"mode": "form", "message": message, "requestedSchema": schema});
    let requests = json!({"approval": {"method": "elicitation/create", "params": params}});
    reply("200 OK", "result", json!({"resultType": "input_required", "inputRequests": requests}))
}

fn reply(status: &'static str, key: &str, value: Value) -> Response {
    Response { status, challenge: None, body: Some(json!({"jsonrpc": "2.0", "id": 1, key: value})) }
}

impl fmt::Display for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HTTP/1.1 {}", self.status)?;
        if let Some(challenge) = &self.challenge {
            write!(f, "\nWWW-Authenticate: {challenge}")?;
        }
        if let Some(body) = &self.body {
            write!(
                f,
                "\nContent-Type: application/json\n\n{}",
                json::printable(&json::pretty(body))
            )?;
        }
        Ok(())
    }
}
