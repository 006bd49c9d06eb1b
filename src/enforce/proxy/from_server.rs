//! What happens to each line from the server.

use serde_json::{Value, json};

use super::message::{self, INTERNAL_ERROR, LIST_CHANGED, Members};
use super::tickets::Retry;
use super::tools::{is_as_imported, name_of, usable};
use super::{Context, Lister, Request, Session, id_of, starts_with};
use crate::base::{Problem, json};

impl Session {
    /// Takes a line without its line feed.
    pub fn take_from_server(&mut self, bytes: &[u8], cx: &mut Context<'_>) {
        let line = String::from_utf8_lossy(bytes);
        let line = line.trim_start_matches('\u{feff}');
        let members =
            Members::parse(line).filter(|it| it.check_keys(&["id", "method", "result"]).is_ok());
        let Some(members) = members else {
            // The client might read this line as the list of tools that it waits for.
            let is_listing = self.requests.values().any(|it| matches!(it, Request::List(_)));
            if !is_listing || self.settings.enforcer.observes {
                self.to_client.pass(bytes);
            } else if !line.trim().is_empty() {
                cx.host.warn(&Problem::new(
                    "the server wrote a line that is not one JSON-RPC message, and it was dropped",
                ));
            }
            return;
        };
        let (method, id) = (members.text("method"), members.id().unwrap_or_default());
        if method.as_deref() == Some(LIST_CHANGED) {
            self.offered = None;
            self.fetching.iter_mut().for_each(|it| it.is_stale = true);
        }
        let is_response = method.is_none() || members.raw("result").is_some();
        if is_response && starts_with(&id, &self.server_prefix) {
            return self.take_page(&id, line, cx);
        }
        match is_response.then(|| self.respond(&id, &members, line, cx)).flatten() {
            Some(Replacement::Message(message)) => self.to_client.send(&message),
            Some(Replacement::Nothing) => {}
            None => self.to_client.pass(bytes),
        }
    }

    /// Returns `None` if the response is passed on as it is.
    fn respond(
        &mut self,
        id: &Value,
        members: &Members<'_>,
        line: &str,
        cx: &mut Context<'_>,
    ) -> Option<Replacement> {
        let key = id.to_string();
        if let Some(Request::Waiting) = self.requests.get(&key) {
            return Some(Replacement::Nothing);
        }
        let request = self.requests.remove(&key);
        if self.settings.enforcer.observes && !matches!(request, Some(Request::Call(..))) {
            return None;
        }
        members.raw("result")?;
        let message = match request {
            Some(Request::Call(call, approved)) => {
                let result = members.object("result")?;
                if result.text("resultType")? == "input_required" {
                    cx.tickets.expect(Retry {
                        call,
                        state: result.value("requestState"),
                        approved,
                    });
                }
                return None;
            }
            Some(Request::Initialize) => {
                // The list changes with the policy, even if the server's own never does.
                let mut response = json::parse(line).ok()?;
                let tools = response.pointer_mut("/result/capabilities/tools")?.as_object_mut()?;
                (tools.insert("listChanged".to_owned(), true.into()) != Some(true.into()))
                    .then_some(response)?
            }
            Some(Request::List(lister)) => {
                self.filter(line, lister, cx).unwrap_or_else(|problem| {
                    message::error(
                        id,
                        INTERNAL_ERROR,
                        &format!(
                            "Toolgate: the server's list of tools cannot be read ({problem})."
                        ),
                    )
                })
            }
            Some(_) => return None,
            // A client may still take this for the answer to a request that it cancelled, or whose
            // id is written in another way.
            None if members.object("result").is_none_or(|it| it.raw("tools").is_some()) => {
                let lister = self
                    .requests
                    .values()
                    .find_map(|it| if let Request::List(it) = it { Some(it) } else { None });
                match lister
                    .or(self.lister.as_ref())
                    .cloned()
                    .and_then(|it| self.filter(line, it, cx).ok())
                {
                    Some(response) => response,
                    None => return Some(Replacement::Nothing),
                }
            }
            None => return None,
        };
        Some(Replacement::Message(message))
    }

    /// A page of tools with only those that the caller could use.
    fn filter(
        &mut self,
        line: &str,
        lister: Lister,
        cx: &mut Context<'_>,
    ) -> Result<Value, Problem> {
        let mut response = json::parse(line)?;
        let missing = || Problem::new("it has no `tools` list");
        let result =
            response.get_mut("result").and_then(Value::as_object_mut).ok_or_else(missing)?;
        if lister.has_envelope || result.contains_key("cacheScope") {
            result.extend([
                ("cacheScope".to_owned(), json!("private")),
                ("ttlMs".to_owned(), json!(0)),
            ]);
        }
        let tools = result.get_mut("tools").and_then(Value::as_array_mut).ok_or_else(missing)?;
        // This response is the news of any change, so none is announced for it.
        self.lister = None;
        let policy = self.policy(cx.host).ok();
        self.offered.take_if(|offered| !tools.iter().all(|it| offered.has(it)));
        let (settings, now, mut changed) = (&self.settings, cx.host.now(), Vec::new());
        tools.retain(|definition| {
            let Some((policy, name)) = policy.as_ref().zip(name_of(definition)) else {
                return false;
            };
            let imported = policy.gate.catalog.on_server(&settings.server, name);
            if settings.checks_definitions
                && !imported.is_some_and(|it| is_as_imported(definition, &it.tool))
            {
                changed.push(name.to_owned());
                return false;
            }
            usable(policy, lister.caller.as_caller(), &settings.server, name, now).is_some()
        });
        if !changed.is_empty() {
            let names =
                crate::findings::some_of(&Vec::from_iter(changed.iter().map(String::as_str)), 10);
            let problem = Problem::new(format!(
                "these tools are hidden, because they are new or have changed: {names}"
            ));
            cx.host.warn(&problem.help("review them with `toolgate import`"));
        }
        self.lister = Some(lister);
        Ok(response)
    }

    /// Answers every open request with an error, so that the client does not wait for it.
    pub fn server_ended(&mut self, cx: &mut Context<'_>) {
        self.abandon_waiting_calls("the server ended", cx);
        for (key, _) in self.requests.drain() {
            let message = "Toolgate: the server ended before it answered.";
            self.to_client.send(&message::error(&id_of(&key), INTERNAL_ERROR, message));
        }
    }
}

/// What the client gets in place of a response.
enum Replacement {
    Message(Value),
    Nothing,
}
