//! What happens to each line from the client.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use super::call::{ToolCall, shows_forms};
use super::message::{self, CALL, CANCELLED, INVALID_REQUEST, LIST, Malformed, Message};
use super::{Context, Lister, Request, Session, starts_with};
use crate::base::text;
use crate::enforce::{CallerId, Disposition, Obstacle};

impl Session {
    /// Takes a line without its line feed. Of a line that is over the size limit, the start is enough.
    pub fn take_from_client(&mut self, bytes: &[u8], caller: &Arc<CallerId>, cx: &mut Context<'_>) {
        let read = one_line(bytes).and_then(|line| match line.is_empty() {
            true => Ok(()),
            false => self.route(&Message::read(&line)?, &line, caller, cx),
        });
        let Err(Malformed { id, code, cause }) = read else { return };
        let policy = self.policy(cx.host).ok();
        let outcome = self.settings.enforcer.refuse(
            cx.host,
            policy.as_deref(),
            None,
            &Obstacle::MalformedMessage(cause),
        );
        if outcome.disposition == Disposition::Forward {
            self.to_server.pass(bytes);
        } else if let Some(id) = id {
            self.to_client.send(&message::error(
                &id,
                code,
                &format!("Toolgate: {}", outcome.message),
            ));
        }
    }

    fn route(
        &mut self,
        message: &Message<'_>,
        line: &str,
        caller: &Arc<CallerId>,
        cx: &mut Context<'_>,
    ) -> Result<(), Malformed> {
        let params = &message.params;
        match (message.method.as_deref(), &message.id) {
            (None, Some(id)) if starts_with(id, &self.client_prefix) => {
                self.take_answer(id, message.members.value("result"), cx);
                return Ok(());
            }
            (Some(CANCELLED), None) => {
                let id = params.value("requestId").unwrap_or_default();
                if let Some(Request::Waiting) = self.requests.remove(&id.to_string()) {
                    self.cancel(&id, cx);
                    return Ok(());
                }
            }
            (Some(method), Some(id)) => {
                let key = id.to_string();
                if self.requests.contains_key(&key) {
                    let cause = "another request with this `id` has no response yet".to_owned();
                    return Err(Malformed { id: Some(id.clone()), code: INVALID_REQUEST, cause });
                }
                let request = match method {
                    CALL => {
                        let call = ToolCall::new(
                            id.clone(),
                            message,
                            line,
                            caller,
                            &self.settings.server,
                        )?;
                        self.requests.insert(key, Request::Waiting);
                        self.take_call(call, cx);
                        return Ok(());
                    }
                    LIST => Request::List(Lister {
                        caller: caller.clone(),
                        has_envelope: message.envelope().is_some(),
                    }),
                    "initialize" => {
                        self.can_ask =
                            params.value("capabilities").is_some_and(|it| shows_forms(&it));
                        Request::Initialize
                    }
                    "subscriptions/listen" => {
                        let wanted = params
                            .object("notifications")
                            .and_then(|it| it.value("toolsListChanged"));
                        Request::Subscription {
                            has_tool_changes: wanted == Some(Value::Bool(true)),
                        }
                    }
                    _ => Request::Other,
                };
                self.requests.insert(key, request);
            }
            _ => {}
        }
        self.to_server.pass(line.as_bytes());
        Ok(())
    }
}

/// The text that is both judged and forwarded.
fn one_line(bytes: &[u8]) -> Result<Cow<'_, str>, Malformed> {
    text::check_size(bytes.len()).map_err(|it| Malformed::unreadable(it.message))?;
    let line = str::from_utf8(bytes).map_err(|_| Malformed::unreadable("it is not valid UTF-8"))?;
    let line = line.trim_start_matches('\u{feff}').trim_ascii();
    // Some servers end a line at a carriage return, and would see a message hidden inside another.
    // In valid JSON, one can only be white space.
    if !line.contains(['\r', '\n']) {
        return Ok(line.into());
    }
    crate::base::json::check_syntax(line).map_err(|it| Malformed::unreadable(it.to_string()))?;
    Ok(line.replace(['\r', '\n'], " ").into())
}
