//! What an MCP server would send over HTTP for a decision.
//!
//! MCP has no code for "denied by policy". A rule's refusal is a plain 403 here, with no
//! `insufficient_scope` challenge, since asking for more scopes could not help.

use std::fmt;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

use crate::base::{Reason, json};
use crate::gate::catalog::Entry;

pub(super) const EXAMPLE_METADATA: &str =
    "https://mcp.example.com/.well-known/oauth-protected-resource";
pub(super) const FORBIDDEN: i32 = 403;
pub(super) const INVALID_PARAMS: i32 = -32602;

#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    pub status: &'static str,
    /// The `WWW-Authenticate` header.
    pub challenge: Option<String>,
    pub body: Option<Value>,
}

/// A tool result. With `is_error`, it reports a failure that the model can read and act on.
pub(super) fn result(text: &str, is_error: bool) -> Response {
    reply("200 OK", "result", tool_result(text, is_error))
}

pub(super) fn tool_result(text: &str, is_error: bool) -> Value {
    let content = json!([{"type": "text", "text": text}]);
    json!({"resultType": "complete", "content": content, "isError": is_error})
}

/// The response to a call that did not run. Returns `None` if the client never sent the call.
/// `metadata` is the URL of the server's protected resource metadata.
pub fn refusal(
    reason: Reason,
    entry: Option<&Entry>,
    message: &str,
    metadata: &str,
) -> Option<Response> {
    let error =
        |status, code: i32| reply(status, "error", json!({"code": code, "message": message}));
    let challenge = |status, parameters: String| challenge(status, Some(parameters), metadata);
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
        Reason::RuleDeny | Reason::DefaultDeny => error("403 Forbidden", FORBIDDEN),
        Reason::UnknownTool => error("200 OK", INVALID_PARAMS),
        Reason::InvalidArguments | Reason::RateLimited => result(message, true),
        Reason::RuleAsk | Reason::DefaultAsk => reply("200 OK", "result", input_required(message)),
        Reason::RuleAllow
        | Reason::DefaultAllow
        | Reason::ClientAllow
        | Reason::ClientAsk
        | Reason::ClientDeny
        | Reason::ClientHidden => return None,
    })
}

/// The response to a request that has no token. It names no error, as RFC 6750 asks.
pub fn without_token(entry: Option<&Entry>, metadata: &str) -> Response {
    let scope = entry.map(|entry| format!("scope=\"{}\"", entry.tool.required_scope));
    challenge("401 Unauthorized", scope, metadata)
}

fn challenge(status: &'static str, parameters: Option<String>, metadata: &str) -> Response {
    const UNQUOTABLE: &AsciiSet = &CONTROLS.add(b'"').add(b'\\').add(b' ');
    let metadata = utf8_percent_encode(metadata, UNQUOTABLE);
    let all =
        Vec::from_iter(parameters.into_iter().chain([format!("resource_metadata=\"{metadata}\"")]));
    Response { status, challenge: Some(format!("Bearer {}", all.join(", "))), body: None }
}

/// The parameters of an elicitation request, which asks the client to get a person's approval.
pub(super) fn question(message: &str) -> Value {
    // The form has a field because some clients accept an empty form without showing it.
    let approve = json!({"type": "boolean", "title": "Run this call", "default": true});
    json!({"message": message, "requestedSchema": {"type": "object", "properties": {"approve": approve}}})
}

/// Whether the result of [`question`] is an approval.
pub(super) fn is_approval(answer: &Value) -> bool {
    answer.get("action").is_some_and(|it| it == "accept")
        && answer.pointer("/content/approve").is_none_or(|it| it == true)
}

/// The key of the question in [`input_required`], and of its answer when the call is sent again.
pub(super) const APPROVAL: &str = "approval";

/// A result that asks for approval, in the protocol of 2026-07-28.
pub(super) fn input_required(message: &str) -> Value {
    let requests = json!({APPROVAL: {"method": "elicitation/create", "params": question(message)}});
    json!({"resultType": "input_required", "inputRequests": requests})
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
