//! The wasm module of the npm package. `npm/src/` gives it an interface for TypeScript.

mod host;

use std::mem::take;
use std::sync::Arc;

use js_sys::Function;
use serde_json::json;
use toolgate::base::{Caller, Input, Problem, Timestamp, json};
use toolgate::decision::Evaluator;
use toolgate::enforce::log::Via;
use toolgate::enforce::proxy::{self, Context, Session, Settings, Tickets};
use toolgate::enforce::{self, Assessment, Attempt, CallerId, Enforcer, HttpRequest};
use toolgate::workspace::{GivenFolders, Workspace};
use wasm_bindgen::prelude::*;

use host::Program;

fn main() {}

#[wasm_bindgen]
pub struct Gate {
    host: Program,
    enforcer: Enforcer,
    tickets: Tickets,
}

fn caller(id: &str, is_token: bool) -> Caller<'_> {
    if is_token { Caller::Token(id) } else { Caller::Agent(id) }
}

fn compile(text: &str, given_folders: GivenFolders) -> Result<Arc<Evaluator>, Problem> {
    Ok(Arc::new(Evaluator::gate_only(Workspace { given_folders, ..Workspace::load(text)? })))
}

#[wasm_bindgen]
impl Gate {
    /// `secret` is 32 random bytes.
    #[wasm_bindgen(constructor)]
    pub fn new(
        workspace: &str,
        project: String,
        home: String,
        observes: bool,
        secret: &[u8],
        log: Option<Function>,
    ) -> Result<Self, JsError> {
        let policy = compile(workspace, GivenFolders { project: Some(project), home: Some(home) })?;
        let host = Program {
            policy,
            now: Timestamp::from_unix_millis(0),
            counts: Default::default(),
            log,
        };
        Ok(Self {
            host,
            enforcer: Enforcer { via: Via::Library, observes },
            tickets: Tickets::new(secret.try_into()?),
        })
    }

    pub fn update(&mut self, workspace: &str) -> Result<(), JsError> {
        self.host.policy = compile(workspace, self.host.policy.workspace.given_folders.clone())?;
        Ok(())
    }

    /// Sets the clock for the methods that are called next.
    pub fn set_time(&mut self, millis: f64) {
        self.host.now = Timestamp::from_unix_millis(millis as i64);
    }

    /// The name that was given, or else that of the workspace's only server.
    pub fn server_name(&self, given: Option<String>) -> Result<String, JsError> {
        let workspace = &self.host.policy.workspace;
        match (given, workspace.servers.as_slice()) {
            (Some(name), _) => Ok(workspace.require_server(&name).map(|()| name)?),
            (None, [only]) => Ok(only.name.clone()),
            (None, _) => Err(JsError::new(
                "the workspace does not have exactly one server; give the `server` option",
            )),
        }
    }

    /// Returns the verdict, the reason and the rule's id, with spaces between them.
    pub fn decide(
        &mut self,
        id: &str,
        is_token: bool,
        tool: &str,
        input: &str,
    ) -> Result<String, JsError> {
        let (policy, input) = (self.host.policy.clone(), Input::parse(input)?);
        let attempt = Attempt::new(caller(id, is_token), tool, &input);
        let (verdict, reason, rule) =
            Assessment::new(&mut self.host, &policy, &attempt)?.decision();
        Ok(format!("{verdict} {reason} {}", rule.map(|it| it.to_string()).unwrap_or_default()))
    }

    pub fn explain(
        &mut self,
        id: &str,
        is_token: bool,
        tool: &str,
        input: &str,
    ) -> Result<String, JsError> {
        let (policy, input) = (self.host.policy.clone(), Input::parse(input)?);
        let attempt = Attempt::new(caller(id, is_token), tool, &input);
        Ok(Assessment::new(&mut self.host, &policy, &attempt)?
            .message(&policy, &attempt)
            .to_string())
    }

    /// Returns JSON.
    pub fn admit(
        &mut self,
        id: &str,
        is_token: bool,
        tool: &str,
        input: &str,
        approved: Option<bool>,
    ) -> Result<String, JsError> {
        let (policy, input) = (self.host.policy.clone(), Input::parse(input)?);
        let attempt = Attempt { approved, ..Attempt::new(caller(id, is_token), tool, &input) };
        let it = self.enforcer.decide(&mut self.host, &policy, &attempt);
        Ok(json!({"decision": it.disposition.verdict(), "reason": it.reason, "rule": it.rule, "message": it.message.to_string()}).to_string())
    }

    pub fn is_usable(&self, id: &str, is_token: bool, server: &str, tool: &str) -> bool {
        self.enforcer.observes
            || proxy::usable(&self.host.policy, caller(id, is_token), server, tool, self.host.now)
                .is_some()
    }

    /// Returns the status line and the `WWW-Authenticate` header, or nothing.
    pub fn challenge(
        &mut self,
        id: Option<String>,
        is_token: bool,
        server: &str,
        body: &str,
        metadata: &str,
    ) -> Result<Vec<String>, JsError> {
        let (policy, body) = (self.host.policy.clone(), &json::parse(body).unwrap_or_default());
        let request = HttpRequest {
            caller: id.as_deref().map(|id| caller(id, is_token)),
            server,
            body,
            metadata,
        };
        let response = enforce::challenge(self.enforcer, &mut self.host, &policy, &request)?;
        Ok(response
            .into_iter()
            .flat_map(|it| [it.status.to_owned(), it.challenge.unwrap_or_default()])
            .collect())
    }

    pub fn connect(&mut self, server: String, ask_seconds: u32) -> Connection {
        // The program defines its own tools, so a change to one is no surprise.
        let settings =
            Settings { server, enforcer: self.enforcer, ask_seconds, checks_definitions: false };
        Connection(Session::new(settings, &mut self.tickets))
    }

    fn context(&mut self) -> Context<'_> {
        Context { host: &mut self.host, tickets: &mut self.tickets }
    }
}

#[wasm_bindgen]
pub struct Connection(Session);

#[wasm_bindgen]
impl Connection {
    pub fn take_from_client(&mut self, gate: &mut Gate, message: &str, id: String, is_token: bool) {
        let caller = Arc::new(if is_token { CallerId::Token(id) } else { CallerId::Agent(id) });
        self.0.take_from_client(message.as_bytes(), &caller, &mut gate.context());
    }

    pub fn take_from_server(&mut self, gate: &mut Gate, message: &str) {
        self.0.take_from_server(message.as_bytes(), &mut gate.context());
    }

    pub fn tick(&mut self, gate: &mut Gate) {
        self.0.tick(&mut gate.context());
    }

    pub fn close(&mut self, gate: &mut Gate) {
        self.0.client_ended(&mut gate.context());
    }

    pub fn lines_for_server(&mut self) -> Result<String, JsError> {
        Ok(String::from_utf8(take(&mut self.0.to_server.0))?)
    }

    pub fn lines_for_client(&mut self) -> Result<String, JsError> {
        Ok(String::from_utf8(take(&mut self.0.to_client.0))?)
    }
}
