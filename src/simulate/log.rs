//! The audit log: who did what, on whose behalf, and what came of it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::call::Call;
use crate::policy::RuleId;
use crate::time::Timestamp;
use crate::verdict::Verdict;
use crate::{json, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Invoked,
    Approved,
    Refused,
    Killed,
    Revived,
}

impl Action {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Invoked => "invoked",
            Self::Approved => "approved",
            Self::Refused => "refused",
            Self::Killed => "killed",
            Self::Revived => "revived",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub at: Timestamp,
    pub action: Action,
    /// The agent that called, or whose kill switch was thrown.
    pub agent: Option<String>,
    /// The root of the chain, where a token was presented.
    pub on_behalf_of: Option<String>,
    /// With secrets masked, and a JWT replaced by its token's id.
    pub call: Option<Call>,
    pub verdict: Option<Verdict>,
    pub reason: Option<String>,
    pub rule: Option<RuleId>,
}

impl Event {
    pub fn kill_switch(agent: &str, killed: bool, at: Timestamp) -> Self {
        Self {
            at,
            action: if killed { Action::Killed } else { Action::Revived },
            agent: Some(agent.to_owned()),
            on_behalf_of: None,
            call: None,
            verdict: None,
            reason: None,
            rule: None,
        }
    }

    /// Whether every word of a search is somewhere in the event, in any letter case.
    pub fn mentions(&self, search: &str) -> bool {
        let Self { agent, on_behalf_of, call, verdict, reason, .. } = self;
        let call = call.as_ref().map(|call| (&call.token, &call.tool, &call.input));
        let values = (self.action, agent, on_behalf_of, call, verdict, reason);
        let text = json::compact(&values).to_lowercase();
        search.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }
}

/// Oldest first. The oldest events give way to new ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Log(pub VecDeque<Event>);

impl Log {
    pub fn record(&mut self, event: Event) {
        self.0.push_back(event);
        let mut bytes = 0;
        let fit = self.0.iter().rev().take(limits::LOG_EVENTS).take_while(|event| {
            bytes += json::compact(event).len();
            bytes <= limits::LOG_BYTES
        });
        let surplus = self.0.len() - fit.count();
        self.0.drain(..surplus);
    }
}

pub fn json_lines<'a>(events: impl IntoIterator<Item = &'a Event>) -> String {
    events.into_iter().map(|event| json::printable(&json::compact(event)) + "\n").collect()
}
