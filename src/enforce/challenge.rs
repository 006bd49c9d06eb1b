//! The 401 and 403 responses that an HTTP server sends before it handles a request.

use serde_json::Value;

use super::wire::{self, Response};
use super::{Assessment, Attempt, Enforcer, Host};
use crate::base::{Caller, Input, Problem};
use crate::decision::Evaluator;
use crate::gate::catalog::full_name;

/// An HTTP request to an MCP server.
pub struct HttpRequest<'a> {
    /// `None` if the request has no token.
    pub caller: Option<Caller<'a>>,
    /// The server's name in the catalog.
    pub server: &'a str,
    /// The JSON-RPC message, or null.
    pub body: &'a Value,
    /// The URL of the server's protected resource metadata.
    pub metadata: &'a str,
}

/// The challenge for a caller who must get another token. `None` does not mean that a call may run,
/// because the rules still have to decide it.
pub fn challenge(
    enforcer: Enforcer,
    host: &mut dyn Host,
    policy: &Evaluator,
    request: &HttpRequest<'_>,
) -> Result<Option<Response>, Problem> {
    let HttpRequest { caller, server, body, metadata } = *request;
    let params =
        body.get("params").filter(|_| body.get("method").is_some_and(|it| it == "tools/call"));
    let name = params.and_then(|it| it.get("name")?.as_str());
    let entry = name.and_then(|name| policy.gate.catalog.on_server(server, name));
    let Some(caller) = caller else { return Ok(Some(wire::without_token(entry, metadata))) };
    let tool = name.map(|name| full_name(server, name)).unwrap_or_default();
    let input =
        params.and_then(|it| it.get("arguments")).cloned().map(Input::from).unwrap_or_default();
    let attempt = Attempt::new(caller, &tool, &input);
    let (_, reason, _) = Assessment::new(host, policy, &attempt)?.decision();
    let response = wire::refusal(reason, entry, "", metadata)
        .filter(|it| it.challenge.is_some() && !enforcer.observes);
    // The call ends here, so it is logged here.
    if response.is_some() && name.is_some() {
        enforcer.decide(host, policy, &attempt);
    }
    Ok(response)
}
