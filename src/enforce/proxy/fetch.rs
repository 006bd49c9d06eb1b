//! The conversation in which `toolgate import` gets a server's tools.

use serde_json::{Value, json};

use super::message::{self, CAPABILITIES, CLIENT_INFO, Lines, Members, VERSION};
use super::pages::Pages;
use crate::base::{Problem, json};
use crate::gate::catalog::import::Listing;

const METHOD_NOT_FOUND: i32 = -32601;

/// Send [`Fetch::to_server`] to the server and give each of its lines to [`Fetch::take`], until that
/// returns the tools.
pub struct Fetch {
    pub to_server: Lines,
    /// `None` until the server has answered `initialize`.
    pages: Option<Pages>,
}

/// Some servers offer a tool only to a client that has what the tool needs.
fn capabilities() -> Value {
    json!({"elicitation": {"form": {}, "url": {}}, "sampling": {}, "roots": {}})
}

fn client_info() -> Value {
    json!({"name": "toolgate", "version": env!("CARGO_PKG_VERSION")})
}

impl Default for Fetch {
    fn default() -> Self {
        let params = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities(), "clientInfo": client_info()});
        let mut to_server = Lines::default();
        to_server.send(&message::request("initialize", "initialize", params));
        Self { to_server, pages: None }
    }
}

impl Fetch {
    pub fn take(&mut self, line: &[u8]) -> Result<Option<Listing>, Problem> {
        let line = String::from_utf8_lossy(line);
        // Some servers also print other text, which clients ignore.
        let Some(members) = Members::parse(line.trim_start_matches('\u{feff}')) else {
            return Ok(None);
        };
        let Some(id) = members.id() else { return Ok(None) };
        match (members.text("method"), &mut self.pages) {
            (Some(method), _) => self.to_server.send(&match method.as_str() {
                "ping" => message::result(&id, json!({})),
                "roots/list" => message::result(&id, json!({"roots": []})),
                _ => message::error(&id, METHOD_NOT_FOUND, "Toolgate only lists tools."),
            }),
            (None, None) if id == "initialize" => {
                // A server that refuses `initialize` may speak only the protocol of 2026-07-28.
                let envelope = members.raw("result").is_none().then(|| {
                    json!({VERSION: "2026-07-28", CAPABILITIES: capabilities(), CLIENT_INFO: client_info()})
                });
                if envelope.is_none() {
                    self.to_server
                        .send(&message::notification("notifications/initialized", json!({})));
                }
                let (pages, request) = Pages::start("tools".to_owned(), envelope);
                self.to_server.send(&request);
                self.pages = Some(pages);
            }
            (None, Some(pages)) if pages.awaits(&id) => match pages.take(&line)? {
                Some(request) => self.to_server.send(&request),
                None => {
                    return Listing::read(&json::compact(&json!({"tools": pages.tools}))).map(Some);
                }
            },
            _ => {}
        }
        Ok(None)
    }
}
