//! Takes a call to its end: it may wait for the server's tools and then for a person, and is then
//! forwarded or refused.

use std::mem::take;

use serde_json::{Map, Value, json};

use super::call::ToolCall;
use super::message::{self, CANCELLED, CAPABILITIES, CLIENT_INFO, VERSION};
use super::pages::Pages;
use super::tools::Offered;
use super::{Context, Fetching, Held, Request, Session};
use crate::base::{Problem, Sentence, limits, sentence, text};
use crate::enforce::{Attempt, Disposition, Obstacle, Outcome, wire};

impl Session {
    pub(super) fn take_call(&mut self, mut call: ToolCall, cx: &mut Context<'_>) {
        match cx.tickets.redeem(&mut call, cx.host.now()) {
            Ok(()) => self.advance(call, cx),
            Err(obstacle) => self.refuse(call, &obstacle, cx),
        }
    }

    /// Decides a call under the policy as it is now, unless the server's tools are needed first.
    fn advance(&mut self, call: ToolCall, cx: &mut Context<'_>) {
        let policy = match self.policy(cx.host) {
            Ok(policy) => policy,
            Err(problem) => return self.refuse(call, &Obstacle::PolicyUnusable(problem), cx),
        };
        let Some(entry) = policy.gate.catalog.on_server(&self.settings.server, &call.name) else {
            return self.refuse(call, &Obstacle::NotInCatalog, cx);
        };
        if self.settings.checks_definitions && call.approved != Some(false) {
            let Some(offered) = &self.offered else { return self.queue(call, cx) };
            if let Some(obstacle) = offered.obstacle(&entry.tool) {
                return self.refuse(call, &obstacle, cx);
            }
        }
        let cannot_ask = match call.can_ask().unwrap_or(self.can_ask) {
            false => Some("this client cannot ask for it, because it does not support elicitation"),
            true if self.has_client_ended => Some("the client has ended"),
            true if self.held.len() + cx.tickets.waiting(cx.host.now())
                >= limits::WAITING_CALLS =>
            {
                Some("too many calls are already waiting for one")
            }
            true => None,
        };
        let outcome = self.settings.enforcer.decide(
            cx.host,
            &policy,
            &Attempt { cannot_ask, ..call.attempt() },
        );
        self.act(call, &outcome, cx);
    }

    fn refuse(&mut self, call: ToolCall, obstacle: &Obstacle, cx: &mut Context<'_>) {
        let outcome = self.log_refusal(&call, obstacle, cx);
        self.act(call, &outcome, cx);
    }

    fn log_refusal(&self, call: &ToolCall, obstacle: &Obstacle, cx: &mut Context<'_>) -> Outcome {
        self.settings.enforcer.refuse(
            cx.host,
            self.policy.as_deref(),
            Some(&call.attempt()),
            obstacle,
        )
    }

    fn act(&mut self, call: ToolCall, outcome: &Outcome, cx: &mut Context<'_>) {
        let response = match outcome.disposition {
            Disposition::Forward => {
                let request = match call.envelope {
                    Some(_) => Request::Call(call.fingerprint(), call.approved),
                    None => Request::Other,
                };
                self.requests.insert(call.id.to_string(), request);
                return self.to_server.pass(call.line.as_bytes());
            }
            Disposition::Refuse => call.refusal(&outcome.message),
            Disposition::Hold => {
                let text = call.question(&self.settings.server, &outcome.message);
                let deadline = cx.host.now().plus_seconds(self.settings.ask_seconds.into());
                if call.envelope.is_none() {
                    self.sent += 1;
                    let question = format!("{}-{}", self.client_prefix, self.sent);
                    self.to_client.send(&message::request(
                        &question,
                        "elicitation/create",
                        wire::question(&text),
                    ));
                    return self.held.push(Held { question, call, deadline });
                }
                let mut result = wire::input_required(&text);
                let ticket = cx.tickets.issue(&call, deadline);
                result
                    .as_object_mut()
                    .map(|it| it.insert("requestState".to_owned(), ticket.into()));
                message::result(&call.id, result)
            }
        };
        self.requests.remove(&call.id.to_string());
        self.to_client.send(&response);
    }

    fn queue(&mut self, call: ToolCall, cx: &mut Context<'_>) {
        self.queued_bytes += call.line.len();
        self.queued.push_back(call);
        if self.fetching.is_none() {
            self.fetch_tools(false, cx);
        }
    }

    fn fetch_tools(&mut self, is_second_try: bool, cx: &mut Context<'_>) {
        // Only these keys are copied. Others, such as a progress token, belong to the call.
        let envelope = self.queued.front().and_then(|call| call.envelope.as_ref()).map(|meta| {
            let member = |key: &str| Some((key.to_owned(), meta.get(key)?.clone()));
            Value::from(Map::from_iter(
                [VERSION, CAPABILITIES, CLIENT_INFO].into_iter().filter_map(member),
            ))
        });
        self.sent += 1;
        let (pages, request) =
            Pages::start(format!("{}-{}", self.server_prefix, self.sent), envelope);
        self.to_server.send(&request);
        let deadline = cx.host.now().plus_seconds(limits::TOOL_LIST_SECONDS);
        self.fetching = Some(Fetching { pages, deadline, is_stale: false, is_second_try });
    }

    /// Takes the server's response to this session's own `tools/list`.
    pub(super) fn take_page(&mut self, id: &Value, line: &str, cx: &mut Context<'_>) {
        let Some(mut fetching) = self.fetching.take_if(|it| it.pages.awaits(id)) else { return };
        match fetching.pages.take(line) {
            Ok(Some(request)) => {
                self.to_server.send(&request);
                self.fetching = Some(fetching);
            }
            // A server that announces a change at every listing must not hold up calls for ever.
            Ok(None) if fetching.is_stale && !fetching.is_second_try && !self.queued.is_empty() => {
                self.fetch_tools(true, cx)
            }
            Ok(None) => {
                // Notice a change of policy first, because that discards the server's tools.
                _ = self.policy(cx.host);
                self.offered = Some(Offered::new(fetching.pages.tools));
                self.take_queued().for_each(|call| self.advance(call, cx));
                self.offered.take_if(|_| fetching.is_stale);
            }
            Err(problem) => self.refuse_queued(problem, cx),
        }
    }

    fn take_queued(&mut self) -> impl Iterator<Item = ToolCall> + use<> {
        self.queued_bytes = 0;
        take(&mut self.queued).into_iter()
    }

    fn refuse_queued(&mut self, problem: Problem, cx: &mut Context<'_>) {
        let obstacle = Obstacle::ToolsUnlisted(problem);
        self.take_queued().for_each(|call| self.refuse(call, &obstacle, cx));
    }

    /// Takes the client's response to an elicitation request. `result` is `None` for an error.
    pub(super) fn take_answer(&mut self, id: &Value, result: Option<Value>, cx: &mut Context<'_>) {
        let Some(Held { mut call, deadline, .. }) =
            self.held.extract_if(.., |it| *id == it.question).next()
        else {
            return;
        };
        match result {
            _ if deadline <= cx.host.now() => self.unanswered(call, self.timed_out(), cx),
            Some(result) => {
                call.approved = Some(wire::is_approval(&result));
                self.advance(call, cx);
            }
            None => self.unanswered(call, sentence!("the client failed to ask for it"), cx),
        }
    }

    fn timed_out(&self) -> Sentence {
        let time = text::count(self.settings.ask_seconds as usize, "second");
        sentence!("nobody answered within {time}")
    }

    fn unanswered(&mut self, mut call: ToolCall, why: Sentence, cx: &mut Context<'_>) {
        call.approved = Some(false);
        self.refuse(call, &Obstacle::NotAnswered(why), cx);
    }

    /// Takes the chosen calls out of those that wait for a person, and closes their questions.
    fn withdraw(&mut self, is_chosen: impl Fn(&Held) -> bool) -> Vec<ToolCall> {
        let close = |Held { question, call, .. }| {
            self.to_client.send(&message::notification(CANCELLED, json!({"requestId": question})));
            call
        };
        self.held.extract_if(.., |it| is_chosen(it)).map(close).collect()
    }

    /// Drops a waiting call that the client has cancelled. It gets no response.
    pub(super) fn cancel(&mut self, id: &Value, cx: &mut Context<'_>) {
        self.queued.retain(|call| call.id != *id);
        for mut call in self.withdraw(|it| it.call.id == *id) {
            call.approved = Some(false);
            self.log_refusal(
                &call,
                &Obstacle::NotAnswered(sentence!("the client cancelled it")),
                cx,
            );
        }
    }

    /// Call this several times a second. It ends waits that are too long, and notices a new policy.
    pub fn tick(&mut self, cx: &mut Context<'_>) {
        _ = self.policy(cx.host);
        let now = cx.host.now();
        for call in self.withdraw(|it| it.deadline <= now) {
            self.unanswered(call, self.timed_out(), cx);
        }
        if self.fetching.take_if(|it| it.deadline <= now).is_some() {
            let seconds = limits::TOOL_LIST_SECONDS;
            self.refuse_queued(
                Problem::new(format!("the server did not list them within {seconds} seconds")),
                cx,
            );
        }
    }

    /// The client has closed its output, so nobody can answer a question any more.
    pub fn client_ended(&mut self, cx: &mut Context<'_>) {
        self.has_client_ended = true;
        self.abandon_questions("the client ended", cx);
    }

    pub(super) fn abandon_waiting_calls(&mut self, cause: &str, cx: &mut Context<'_>) {
        self.abandon_questions(cause, cx);
        self.refuse_queued(Problem::new(cause), cx);
    }

    fn abandon_questions(&mut self, cause: &str, cx: &mut Context<'_>) {
        for call in self.withdraw(|_| true) {
            self.unanswered(call, sentence!("{cause} before anyone answered"), cx);
        }
    }
}
