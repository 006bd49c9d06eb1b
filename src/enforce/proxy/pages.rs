//! Requests every page of a server's `tools/list`.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::message::{self, LIST};
use crate::base::{Problem, json, limits, text};

pub(super) struct Pages {
    /// The start of each request's id.
    prefix: String,
    /// The `_meta` that each request needs in the protocol of 2026-07-28.
    envelope: Option<Value>,
    cursors: HashSet<String>,
    bytes: usize,
    pub tools: Vec<Value>,
}

impl Pages {
    /// Also returns the first request.
    pub(super) fn start(prefix: String, envelope: Option<Value>) -> (Self, Value) {
        let pages = Self { prefix, envelope, cursors: HashSet::new(), bytes: 0, tools: Vec::new() };
        let request = pages.request(None);
        (pages, request)
    }

    fn id(&self) -> String {
        format!("{}-{}", self.prefix, self.cursors.len())
    }

    fn request(&self, cursor: Option<&str>) -> Value {
        let params = [("_meta", self.envelope.clone()), ("cursor", cursor.map(Value::from))];
        let params: Map<_, _> =
            params.into_iter().filter_map(|(key, it)| Some((key.to_owned(), it?))).collect();
        message::request(&self.id(), LIST, params.into())
    }

    pub(super) fn awaits(&self, id: &Value) -> bool {
        *id == self.id()
    }

    /// Takes the awaited response. Returns the next request, or `None` after the last page.
    pub(super) fn take(&mut self, line: &str) -> Result<Option<Value>, Problem> {
        self.bytes += line.len();
        text::check_size(self.bytes)?;
        let mut response = json::parse(line)?;
        let Some(Value::Array(tools)) = response.pointer_mut("/result/tools").map(Value::take)
        else {
            let said = response.pointer("/error/message").and_then(Value::as_str);
            return Err(Problem::new(match said {
                Some(said) => format!(
                    "the server answered `{LIST}` with the error \"{}\"",
                    text::shorten(said, 200)
                ),
                None => format!("the server's answer to `{LIST}` has no `tools` list"),
            }));
        };
        self.tools.extend(tools);
        // An empty text is a real cursor.
        let Some(cursor) = response.pointer("/result/nextCursor").and_then(Value::as_str) else {
            return Ok(None);
        };
        if !self.cursors.insert(cursor.to_owned()) || self.cursors.len() >= limits::TOOL_PAGES {
            return Err(Problem::new("the pages of the server's list of tools never end"));
        }
        Ok(Some(self.request(Some(cursor))))
    }
}
