//! The gate between an MCP client and a server, as a state machine with no input or output of its
//! own. The host gives it each line, and sends on the lines that it leaves for either side.

mod call;
mod fetch;
mod from_client;
mod from_server;
mod message;
mod pages;
mod tickets;
mod tools;
mod waiting;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use serde_json::{Value, json};

pub use fetch::Fetch;
pub use message::Lines;
pub use tickets::Tickets;
pub use tools::usable;

use super::{CallerId, Enforcer, Host};
use crate::base::{Problem, Timestamp};
use crate::decision::Evaluator;
use call::{Fingerprint, ToolCall};
use pages::Pages;
use tools::Offered;

#[derive(Clone)]
pub struct Settings {
    /// The server's name in the catalog.
    pub server: String,
    pub enforcer: Enforcer,
    /// How long a person has to answer.
    pub ask_seconds: u32,
    /// Whether a tool is hidden and refused if its definition differs from the catalog's.
    pub checks_definitions: bool,
}

/// One connection between a client and a server.
pub struct Session {
    pub to_server: Lines,
    pub to_client: Lines,
    settings: Settings,
    /// The policy that was last seen. `None` while it cannot be used.
    policy: Option<Arc<Evaluator>>,
    /// The client's requests that have no response yet, by their id as JSON.
    requests: HashMap<String, Request>,
    /// The start of the ids of this session's own requests to the client, and to the server. They
    /// differ so that a server cannot pass off its own question as one of these.
    client_prefix: String,
    server_prefix: String,
    sent: u64,
    /// Whether the client said in `initialize` that it can show a form.
    can_ask: bool,
    has_client_ended: bool,
    /// The caller who last listed the tools, and whether that was in the protocol of 2026-07-28.
    lister: Option<Lister>,
    /// The server's tools, unless they may have changed since they were listed.
    offered: Option<Offered>,
    fetching: Option<Fetching>,
    /// The calls that wait for the server's tools.
    queued: VecDeque<ToolCall>,
    queued_bytes: usize,
    /// The calls that wait for a person, in the protocols before 2026-07-28.
    held: Vec<Held>,
}

/// What a session uses but does not own.
pub struct Context<'a> {
    pub host: &'a mut dyn Host,
    pub tickets: &'a mut Tickets,
}

enum Request {
    /// A call that is queued or held, which the server has not seen.
    Waiting,
    Initialize,
    List(Lister),
    /// A call that the server may answer with a question, and a person's answer to it.
    Call(Fingerprint, Option<bool>),
    /// A stream of notifications, which stays open.
    Subscription {
        has_tool_changes: bool,
    },
    Other,
}

#[derive(Clone)]
struct Lister {
    caller: Arc<CallerId>,
    has_envelope: bool,
}

/// The session's own listing of the server's tools.
struct Fetching {
    pages: Pages,
    deadline: Timestamp,
    /// Whether the server has announced a change since this listing began.
    is_stale: bool,
    is_second_try: bool,
}

struct Held {
    /// The id of the elicitation request.
    question: String,
    call: ToolCall,
    deadline: Timestamp,
}

impl Session {
    pub fn new(settings: Settings, tickets: &mut Tickets) -> Self {
        Self {
            to_server: Lines::default(),
            to_client: Lines::default(),
            settings,
            policy: None,
            requests: HashMap::new(),
            client_prefix: tickets.fresh_name(),
            server_prefix: tickets.fresh_name(),
            sent: 0,
            can_ask: false,
            has_client_ended: false,
            lister: None,
            offered: None,
            fetching: None,
            queued: VecDeque::new(),
            queued_bytes: 0,
            held: Vec::new(),
        }
    }

    /// Whether the host should stop reading from the client until the queue has drained.
    pub fn is_congested(&self) -> bool {
        self.queued_bytes > 256 * 1024
    }

    /// Whether a request of the client still needs its response.
    pub fn expects_response(&self) -> bool {
        self.requests.values().any(|it| !matches!(it, Request::Subscription { .. }))
    }

    /// The current policy. If it has changed, tells the client that its tools may have too.
    fn policy(&mut self, host: &mut dyn Host) -> Result<Arc<Evaluator>, Problem> {
        let policy = host.policy();
        if policy.as_ref().ok().map(Arc::as_ptr) != self.policy.as_ref().map(Arc::as_ptr) {
            // The catalog may have been imported again after a change that the server never announced.
            (self.policy, self.offered) = (policy.as_ref().ok().cloned(), None);
            self.announce_change();
        }
        policy
    }

    fn announce_change(&mut self) {
        let Some(lister) = self.lister.as_ref().filter(|_| !self.settings.enforcer.observes) else {
            return;
        };
        if !lister.has_envelope {
            self.to_client.send(&message::notification(message::LIST_CHANGED, json!({})));
        }
        for (id, request) in &self.requests {
            if matches!(request, Request::Subscription { has_tool_changes: true }) {
                let params =
                    json!({"_meta": {"io.modelcontextprotocol/subscriptionId": id_of(id)}});
                self.to_client.send(&message::notification(message::LIST_CHANGED, params));
            }
        }
    }
}

/// The id that a key of [`Session::requests`] stands for.
fn id_of(key: &str) -> Value {
    serde_json::from_str(key).unwrap_or_default()
}

fn starts_with(id: &Value, prefix: &str) -> bool {
    id.as_str().is_some_and(|id| id.starts_with(prefix))
}
