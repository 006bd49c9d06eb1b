//! A `tools/call` request on its way to the server.

use std::sync::Arc;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::message::{self, CAPABILITIES, Malformed, Members, Message};
use crate::base::{Input, OrderBy, Sentence, json, secrets, text};
use crate::enforce::{Attempt, CallerId, wire};
use crate::gate::catalog::full_name;

/// Identifies a caller, a tool and its arguments.
pub(super) type Fingerprint = [u8; 32];

/// What a client adds to a call to answer a question, as JSON texts.
#[derive(Clone, Default)]
pub(super) struct Answers {
    pub state: Option<String>,
    pub responses: Option<String>,
}

pub(super) struct ToolCall {
    pub id: Value,
    /// The text that is forwarded, from which everything below was read.
    pub line: String,
    pub caller: Arc<CallerId>,
    pub name: String,
    full_name: String,
    input: Input,
    /// The request's `_meta`, in the protocol of 2026-07-28.
    pub envelope: Option<Value>,
    pub answers: Answers,
    /// Whether the client expects a task, and so cannot take a tool result.
    is_task: bool,
    pub approved: Option<bool>,
    pub is_retry: bool,
}

impl ToolCall {
    pub(super) fn new(
        id: Value,
        message: &Message<'_>,
        line: &str,
        caller: &Arc<CallerId>,
        server: &str,
    ) -> Result<Self, Malformed> {
        let params = &message.params;
        let invalid =
            |cause: String| Malformed { id: Some(id.clone()), code: wire::INVALID_PARAMS, cause };
        let name = params
            .text("name")
            .ok_or_else(|| invalid("`params.name` is missing, or is not text".to_owned()))?;
        // Servers read null as no arguments.
        let arguments = params.raw("arguments").filter(|it| *it != "null");
        let owned = |key| params.raw(key).map(str::to_owned);
        Ok(Self {
            input: arguments.map_or_else(Input::default, Input::from_json),
            id,
            line: line.to_owned(),
            caller: caller.clone(),
            full_name: full_name(server, &name),
            name,
            envelope: message.envelope(),
            answers: Answers { state: owned("requestState"), responses: owned("inputResponses") },
            is_task: params.raw("task").is_some(),
            approved: None,
            is_retry: false,
        })
    }

    pub(super) fn attempt(&self) -> Attempt<'_> {
        let plain = Attempt::new(self.caller.as_caller(), &self.full_name, &self.input);
        Attempt { approved: self.approved, is_retry: self.is_retry, ..plain }
    }

    pub(super) fn fingerprint(&self) -> Fingerprint {
        let call = (&*self.caller, &self.full_name, &self.name, &self.input);
        Sha256::digest(json::compact(&call)).into()
    }

    /// Whether the client can show a form. `None` if the request does not say.
    pub(super) fn can_ask(&self) -> Option<bool> {
        Some(self.envelope.as_ref()?.get(CAPABILITIES).is_some_and(shows_forms))
    }

    /// Puts back the answers that were meant for the server, in place of those meant for Toolgate.
    pub(super) fn restore(&mut self, answers: Answers) {
        let members = Members::parse(&self.line).unwrap_or_default();
        let changes = [
            ("requestState", answers.state.as_deref()),
            ("inputResponses", answers.responses.as_deref()),
        ];
        let params = members.object("params").unwrap_or_default().with(&changes);
        self.line = members.with(&[("params", Some(&params))]);
        self.answers = answers;
    }

    /// What a person is asked. Nothing is cut, and the short arguments come first so that a long one
    /// cannot push them out of view.
    pub(super) fn question(&self, server: &str, why: &Sentence) -> String {
        let masked = self.input.rewritten(&mut secrets::with_masks);
        let arguments = masked.arguments().ok().and_then(Value::as_object).into_iter().flatten();
        let line = |(key, value): (&String, &Value)| {
            format!("\n{}: {}", text::visible(key), json::printable(&json::compact(value)))
        };
        let mut lines = Vec::from_iter(arguments.map(line));
        lines.order_by(|line| line.len() / 200);
        let arguments =
            if lines.is_empty() { "\nIt has no arguments.".to_owned() } else { lines.concat() };
        let (tool, server) = (text::visible(&self.name), text::visible(server));
        format!("Toolgate: may the tool {tool} of the server {server} run?\n{why}\n{arguments}")
    }

    /// The response that tells the model why the call did not run.
    pub(super) fn refusal(&self, why: &Sentence) -> Value {
        let why = format!("Toolgate: {why}");
        if self.is_task {
            return message::error(&self.id, wire::FORBIDDEN, &why);
        }
        let mut result = wire::tool_result(&why, true);
        if let Some(members) = result.as_object_mut().filter(|_| self.envelope.is_none()) {
            members.shift_remove("resultType");
        }
        message::result(&self.id, result)
    }
}

/// Whether a client's capabilities include elicitation by a form. An empty object means that.
pub(super) fn shows_forms(capabilities: &Value) -> bool {
    let modes = capabilities.get("elicitation").and_then(Value::as_object);
    modes.is_some_and(|it| it.contains_key("form") || !it.contains_key("url"))
}
