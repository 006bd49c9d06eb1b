//! Remembers calls that a client will send again, in the protocol of 2026-07-28.
//!
//! There, a question ends the request, and the answer arrives in a new one. The client gets only an
//! unguessable ticket. What it stands for stays here, so it cannot be edited or used twice.

use std::collections::{HashMap, VecDeque};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::call::{Answers, Fingerprint, ToolCall};
use crate::base::{Timestamp, json, limits};
use crate::enforce::{Obstacle, wire};

/// Sessions that serve the same clients share one of these.
pub struct Tickets {
    secret: [u8; 32],
    issued: u64,
    /// The start of every ticket, which tells it from a server's own `requestState`.
    prefix: String,
    questions: HashMap<String, Question>,
    retries: VecDeque<Retry>,
}

/// A call that waits for a person's approval.
struct Question {
    call: Fingerprint,
    for_server: Answers,
    is_retry: bool,
    expires: Timestamp,
}

/// A forwarded call that the server answered with a question of its own.
pub(super) struct Retry {
    pub call: Fingerprint,
    pub state: Option<Value>,
    pub approved: Option<bool>,
}

impl Tickets {
    /// `secret` must be random.
    pub fn new(secret: [u8; 32]) -> Self {
        let (prefix, questions, retries) = Default::default();
        let mut tickets = Self { secret, issued: 0, prefix, questions, retries };
        tickets.prefix = tickets.fresh_name();
        tickets
    }

    /// A name that nobody can guess from the earlier ones.
    pub(super) fn fresh_name(&mut self) -> String {
        self.issued += 1;
        let digest =
            Sha256::new_with_prefix(self.secret).chain_update(self.issued.to_le_bytes()).finalize();
        format!("toolgate-{}", URL_SAFE_NO_PAD.encode(digest.split_at(15).0))
    }

    pub(super) fn waiting(&mut self, now: Timestamp) -> usize {
        self.questions.retain(|_, it| it.expires > now);
        self.questions.len()
    }

    /// Returns the `requestState` that the answer must come with.
    pub(super) fn issue(&mut self, call: &ToolCall, expires: Timestamp) -> String {
        let name = self.fresh_name();
        let ticket = format!("{}.{name}", self.prefix);
        let (for_server, is_retry) = (call.answers.clone(), call.is_retry);
        self.questions.insert(
            ticket.clone(),
            Question { call: call.fingerprint(), for_server, is_retry, expires },
        );
        ticket
    }

    pub(super) fn expect(&mut self, retry: Retry) {
        self.retries.push_front(retry);
        self.retries.truncate(limits::RETRIES);
    }

    /// If the call answers an earlier question, notes on it what that means.
    pub(super) fn redeem(&mut self, call: &mut ToolCall, now: Timestamp) -> Result<(), Obstacle> {
        let read = |text: &Option<String>| json::parse(text.as_deref()?).ok();
        let (state, responses) = (read(&call.answers.state), read(&call.answers.responses));
        if let Some(ticket) =
            state.as_ref().and_then(Value::as_str).filter(|it| it.starts_with(&self.prefix))
        {
            let question = self
                .questions
                .remove(ticket)
                .filter(|it| it.expires > now && it.call == call.fingerprint());
            let Question { for_server, is_retry, .. } =
                question.ok_or(Obstacle::InvalidApproval)?;
            let answer = responses.as_ref().and_then(|it| it.get(wire::APPROVAL));
            (call.approved, call.is_retry) =
                (Some(answer.is_some_and(wire::is_approval)), is_retry);
            call.restore(for_server);
        } else if state.is_some() || responses.is_some() {
            let own = call.fingerprint();
            let found = self.retries.iter().position(|it| it.call == own && it.state == state);
            if let Some(retry) = found.and_then(|at| self.retries.remove(at)) {
                (call.approved, call.is_retry) = (retry.approved, true);
            }
        }
        Ok(())
    }
}
