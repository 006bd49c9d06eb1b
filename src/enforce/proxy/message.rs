//! Reads JSON-RPC messages without changing them, and refuses any that a server might read
//! differently from the gate.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::base::{json, text};

pub(super) const PARSE_ERROR: i32 = -32700;
pub(super) const INVALID_REQUEST: i32 = -32600;
pub(super) const INTERNAL_ERROR: i32 = -32603;

pub(super) const CALL: &str = "tools/call";
pub(super) const LIST: &str = "tools/list";
pub(super) const CANCELLED: &str = "notifications/cancelled";
pub(super) const LIST_CHANGED: &str = "notifications/tools/list_changed";

/// Keys of `_meta` in the protocol of 2026-07-28, which has no `initialize`.
pub(super) const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub(super) const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub(super) const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";

/// The members of an object, as they are written. Repeated keys are kept.
#[derive(Default)]
pub(super) struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(entry) = entries.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

impl<'a> Members<'a> {
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    /// The JSON text of a member.
    pub(super) fn raw(&self, key: &str) -> Option<&'a str> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| value.get())
    }

    pub(super) fn text(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    pub(super) fn value(&self, key: &str) -> Option<Value> {
        json::parse(self.raw(key)?).ok()
    }

    pub(super) fn object(&self, key: &str) -> Option<Self> {
        Self::parse(self.raw(key)?)
    }

    /// The id of a request, or of the request that is answered.
    pub(super) fn id(&self) -> Option<Value> {
        let is_single = self.0.iter().filter(|(name, _)| name == "id").count() == 1;
        self.value("id").filter(|id| is_single && (id.is_string() || id.is_number()))
    }

    /// Fails if one of `keys` is repeated, or if another key could be taken for one of them.
    pub(super) fn check_keys(&self, keys: &[&str]) -> Result<(), String> {
        let mut seen = Vec::new();
        for (name, _) in &self.0 {
            if seen.contains(&name) {
                return Err(format!("the key `{name}` appears twice"));
            } else if keys.contains(&name.as_str()) {
                seen.push(name);
            } else if let Some(key) = keys.iter().find(|key| resembles(name, key)) {
                return Err(format!(
                    "a server could read the key `{}` as `{key}`",
                    text::shorten(name, 60)
                ));
            }
        }
        Ok(())
    }

    /// The object with these members replaced by JSON texts, or removed.
    pub(super) fn with(&self, changes: &[(&str, Option<&str>)]) -> String {
        let kept = self.0.iter().filter(|(name, _)| changes.iter().all(|(key, _)| key != name));
        let kept = kept.map(|(name, value)| (name.as_str(), value.get()));
        let all = kept.chain(changes.iter().filter_map(|(key, value)| Some((*key, (*value)?))));
        let members =
            Vec::from_iter(all.map(|(key, value)| format!("{}:{value}", Value::from(key))));
        format!("{{{}}}", members.join(","))
    }
}

/// Whether a lenient server could take one name for the other. Some ignore letter case, spaces or
/// punctuation, and some stop reading at a NUL.
fn resembles(written: &str, name: &str) -> bool {
    let letters =
        |text| text::fold_case(text).take_while(|c| *c != '\0').filter(|c| c.is_alphanumeric());
    letters(written).eq(letters(name))
}

/// A client's message, whose method and parameters every server reads in the same way.
pub(super) struct Message<'a> {
    pub id: Option<Value>,
    /// `None` for a response.
    pub method: Option<String>,
    pub members: Members<'a>,
    pub params: Members<'a>,
}

/// Why a client's message is not forwarded.
pub(super) struct Malformed {
    /// The id to answer with. `None` for a message that must get no answer.
    pub id: Option<Value>,
    pub code: i32,
    pub cause: String,
}

impl Malformed {
    pub(super) fn unreadable(cause: impl Into<String>) -> Self {
        Self { id: Some(Value::Null), code: PARSE_ERROR, cause: cause.into() }
    }
}

impl<'a> Message<'a> {
    pub(super) fn read(line: &'a str) -> Result<Self, Malformed> {
        let Some(members) = Members::parse(line) else {
            let cause = if line.starts_with('[') {
                "batches are not supported"
            } else {
                "it is not a JSON object with valid keys"
            };
            return Err(match json::check_syntax(line) {
                Ok(()) => Malformed { code: INVALID_REQUEST, ..Malformed::unreadable(cause) },
                Err(problem) => Malformed::unreadable(problem.to_string()),
            });
        };
        let (id, method) = (members.id(), members.text("method"));
        let is_response = members.raw("method").is_none()
            && members.raw("result").or(members.raw("error")).is_some();
        // The id of a response is the server's, so an error with that id would answer the wrong request.
        let reply_id = id.clone().filter(|_| !is_response).unwrap_or_default();
        let invalid =
            |cause: String| Malformed { id: Some(reply_id.clone()), code: INVALID_REQUEST, cause };
        members
            .check_keys(&["jsonrpc", "id", "method", "params", "result", "error"])
            .map_err(invalid)?;
        let params = members.object("params").unwrap_or_default();
        match method.as_deref() {
            None if is_response => {}
            None => return Err(invalid("its `method` is missing, or is not text".to_owned())),
            Some(CALL | LIST) if id.is_none() => {
                let cause =
                    "a request about tools needs an `id` that is text or a number".to_owned();
                return Err(Malformed {
                    id: members.raw("id").map(|_| Value::Null),
                    ..invalid(cause)
                });
            }
            Some(CALL) => params
                .check_keys(&["name", "arguments", "requestState", "inputResponses"])
                .map_err(invalid)?,
            Some(LIST) => {}
            Some(other) => {
                if let Some(meant) = [CALL, LIST].into_iter().find(|it| resembles(other, it)) {
                    return Err(invalid(format!("a server could read its method as `{meant}`")));
                }
            }
        }
        Ok(Self { id, method, members, params })
    }

    /// The `_meta` of a request in the protocol of 2026-07-28. `None` in the earlier protocols.
    pub(super) fn envelope(&self) -> Option<Value> {
        self.params.value("_meta").filter(|meta| meta.get(VERSION).is_some())
    }
}

pub(super) fn request(id: &str, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

pub(super) fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

pub(super) fn result(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

pub(super) fn error(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

/// The lines that are ready to be sent to one side.
#[derive(Default)]
pub struct Lines(pub Vec<u8>);

impl Lines {
    pub(super) fn pass(&mut self, line: &[u8]) {
        self.0.extend_from_slice(line);
        self.0.push(b'\n');
    }

    pub(super) fn send(&mut self, message: &Value) {
        self.pass(json::compact(message).as_bytes());
    }
}
