//! The audit log: who did what, on whose behalf, and what came of it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::follow::NameChanges;
use crate::analysis::replay::NOT_LOGGED;
use crate::base::{Call, Caller, Input, Timestamp, Verdict, json, limits, secrets, text};
use crate::gate::explain;
use crate::gate::identity::Identity;
use crate::gate::identity::jwt::with_token_id;
use crate::gate::policy::{Rule, RuleId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Invoked,
    Approved,
    Refused,
    /// The server asked a question of its own, and the client sent the call again with the answer.
    Retried,
    Killed,
    Revived,
}

impl EventKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Invoked => "invoked",
            Self::Approved => "approved",
            Self::Refused => "refused",
            Self::Retried => "retried",
            Self::Killed => "killed",
            Self::Revived => "revived",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub at: Timestamp,
    pub action: EventKind,
    /// The agent that made the call, or that was killed or revived.
    pub agent: Option<String>,
    /// The root agent of the delegation chain, if the call presented a token.
    pub on_behalf_of: Option<String>,
    /// The call, with secrets masked and any JWT replaced by its token's id.
    pub call: Option<Call>,
    pub verdict: Option<Verdict>,
    pub reason: Option<String>,
    pub rule: Option<RuleId>,
    /// The text of `rule` at the time of the event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule_text: Option<String>,
    /// The agents of this event that have since been deleted. A later agent with the same name is a
    /// different agent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deleted_agents: Vec<String>,
    /// Why a real call was held or refused, as the model or the person was told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// What enforced the policy. `None` for a simulated call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<Via>,
    /// Whether the call was let through whatever its verdict.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub observed: bool,
    /// What `${project}` stood for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// What `${home}` stood for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub home: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Hook,
    Proxy,
    Library,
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
            message: None,
            via: None,
            observed: false,
            project: None,
            home: None,
        }
    }

    /// `input` takes the place of the call's own. `approved` is a person's answer, if the event is
    /// about one.
    pub(super) fn of_call(
        call: &Call,
        input: &Input,
        identity: Option<&Identity>,
        verdict: Verdict,
        approved: Option<bool>,
        at: Timestamp,
    ) -> Self {
        let action = match approved {
            None => EventKind::Invoked,
            Some(true) => EventKind::Approved,
            Some(false) => EventKind::Refused,
        };
        let delegated = identity.filter(|identity| !identity.hops.is_empty());
        let tool = secrets::mask(&text::shorten(&call.tool, 1_000)).into_owned();
        Self {
            agent: identity.map(|identity| identity.holder.id.clone()).or(call.agent.clone()),
            on_behalf_of: delegated.map(|identity| identity.root.id.clone()),
            call: Some(Call { tool, input: logged_input(input), ..with_token_id(call, identity) }),
            verdict: Some(verdict),
            ..Self::new(action, at)
        }
    }

    pub fn kill_switch(agent: &str, killed: bool, at: Timestamp) -> Self {
        let action = if killed { EventKind::Killed } else { EventKind::Revived };
        Self { agent: Some(agent.to_owned()), ..Self::new(action, at) }
    }

    /// Formats a rule for `rule_text`. The rule's agent is left out, because the stored text is not
    /// updated when an agent is renamed.
    pub fn describe_rule(rule: &Rule) -> String {
        let subject = explain::rule::subject(&Rule { agent: None, ..rule.clone() });
        text::shorten(&format!("{} {subject}", rule.effect), 300).into_owned()
    }

    fn follow(&mut self, edit: &NameChanges<'_>, is_undo: bool) {
        let undone = edit.reversed();
        self.deleted_agents.retain(|id| !(is_undo && undone.deletes_caller(Caller::Agent(id))));
        let caller = self.call.as_mut().and_then(|call| call.agent.as_mut());
        for id in [self.agent.as_mut(), self.on_behalf_of.as_mut(), caller].into_iter().flatten() {
            if self.deleted_agents.contains(id) {
                continue;
            }
            match edit.deletes_caller(Caller::Agent(id)) {
                true => self.deleted_agents.push(id.clone()),
                false => edit.follow_agent(id),
            }
        }
        self.call.iter_mut().for_each(|call| edit.follow_tool(&mut call.tool));
    }

    /// Whether every word of `search` occurs, in any letter case, in the event's action, agents,
    /// call, verdict, reason or rule. The rule is searched as "rule 3" and by its text.
    pub fn mentions(&self, search: &str) -> bool {
        let Self { agent, on_behalf_of, call, verdict, reason, rule_text, .. } = self;
        let call = call.as_ref().map(|call| (&call.token, &call.tool, &call.input));
        let values = (self.action, agent, on_behalf_of, call, verdict, reason, rule_text);
        let (text, search) = (json::compact(&values).to_lowercase(), search.to_lowercase());
        let mut words = search.split_whitespace().peekable();
        while let Some(word) = words.next() {
            // Read "rule 3" as one term, so that it matches neither rule 30 nor an amount of 3.
            let id = words.peek().filter(|_| word == "rule").and_then(|it| it.parse().ok());
            let is_found = match id {
                Some(id) => words.next().is_some() && self.rule == Some(id),
                None => text.contains(word),
            };
            if !is_found {
                return false;
            }
        }
        true
    }
}

/// The input with its secrets masked and its long texts left out. Input that is unreadable, or
/// still too large, is replaced by a string, which the gate refuses if the call is tried again.
fn logged_input(input: &Input) -> Input {
    let Ok(arguments) = input.arguments() else { return json!("unusable").into() };
    let mut room = limits::LOG_BYTES / 16;
    let Some(mut short) = without_long_texts(arguments, &mut room) else {
        return json!("too large to log").into();
    };
    secrets::rewrite("", &mut short, &mut secrets::with_masks);
    short.into()
}

/// Returns `None` if the rest takes more than about `room` bytes. A text is dropped whole, because
/// a secret that is cut in two might not be recognised.
fn without_long_texts(value: &Value, room: &mut usize) -> Option<Value> {
    let kept = value.as_str().map_or(0, str::len).min(limits::LOGGED_TEXT_BYTES);
    *room = room.checked_sub(kept + 2)?;
    match value {
        Value::String(text) if text.len() > kept => {
            Some(format!("{NOT_LOGGED}: {} bytes>", text.len()).into())
        }
        Value::Array(items) => items.iter().map(|it| without_long_texts(it, room)).collect(),
        Value::Object(entries) => {
            let entry = |(key, value): (&String, _)| {
                *room = room.checked_sub(key.len())?;
                Some((key.clone(), without_long_texts(value, room)?))
            };
            entries.iter().map(entry).collect::<Option<_>>().map(Value::Object)
        }
        _ => Some(value.clone()),
    }
}

/// The events, oldest first. The oldest are dropped when the log reaches its size limits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Log(pub VecDeque<Event>);

impl Log {
    /// Updates the agent and tool names in every event after a workspace edit.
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
