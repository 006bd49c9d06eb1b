//! The audit log: who did what, on whose behalf, and what came of it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::follow::NameChanges;
use crate::base::{Call, Caller, Timestamp, Verdict, json, limits, text};
use crate::gate::policy::{Rule, RuleId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Invoked,
    Approved,
    Refused,
    Killed,
    Revived,
}

impl EventKind {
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
    pub action: EventKind,
    /// The agent that called, or whose kill switch was thrown.
    pub agent: Option<String>,
    /// The root of the chain, where a token was presented.
    pub on_behalf_of: Option<String>,
    /// With secrets masked, and a JWT replaced by its token's id.
    pub call: Option<Call>,
    pub verdict: Option<Verdict>,
    pub reason: Option<String>,
    pub rule: Option<RuleId>,
    /// That rule as it read then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule_text: Option<String>,
    /// Its agents that have since been deleted. An agent with such a name is another one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deleted_agents: Vec<String>,
}

impl Event {
    pub(super) fn new(action: EventKind, at: Timestamp) -> Self {
        Self {
            at,
            action,
            agent: None,
            on_behalf_of: None,
            call: None,
            verdict: None,
            reason: None,
            rule: None,
            rule_text: None,
            deleted_agents: Vec::new(),
        }
    }

    pub fn kill_switch(agent: &str, killed: bool, at: Timestamp) -> Self {
        let action = if killed { EventKind::Killed } else { EventKind::Revived };
        Self { agent: Some(agent.to_owned()), ..Self::new(action, at) }
    }

    /// A rule as `rule_text` holds it. Its agent is left out: the event names that, through renames.
    pub fn describe_rule(rule: &Rule) -> String {
        let subject = crate::gate::explain::rule::subject(&Rule { agent: None, ..rule.clone() });
        text::shorten(&format!("{} {subject}", rule.effect), 300).into_owned()
    }

    fn follow(&mut self, edit: &NameChanges<'_>, is_undo: bool) {
        let undone = edit.reversed();
        self.deleted_agents.retain(|id| !(is_undo && undone.deletes_caller(Caller::Agent(id))));
        let caller = self.call.as_mut().and_then(|call| call.agent.as_mut());
        for id in [self.agent.as_mut(), self.on_behalf_of.as_mut(), caller].into_iter().flatten() {
            match self.deleted_agents.contains(id) {
                true => {}
                false if edit.deletes_caller(Caller::Agent(id)) => {
                    self.deleted_agents.push(id.clone())
                }
                false => edit.follow_agent(id),
            }
        }
        self.call.iter_mut().for_each(|call| edit.follow_tool(&mut call.tool));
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
    /// Keeps each event with its agents and its tool through an edit.
    pub fn follow(&mut self, edit: &NameChanges<'_>, is_undo: bool) {
        self.0.iter_mut().for_each(|event| event.follow(edit, is_undo));
    }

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
