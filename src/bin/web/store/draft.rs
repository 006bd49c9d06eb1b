//! The call that is being typed in the "Try a call" panel, and the decision on it.

use std::sync::Arc;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolgate::base::{Call, Caller, Input, Problem, Timestamp, json, main_field};
use toolgate::clients::Ruling;
use toolgate::clients::claude_code::{Rule, is_built_in};
use toolgate::decision::{Decision, Evaluator, Principal, Traced};
use toolgate::gate::catalog::schema::sample_input;

use super::Store;

/// A call as the panel's fields hold it. It may not be a valid call yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub agent: Option<String>,
    /// A token's id, or a JWT.
    pub token: Option<String>,
    pub tool: String,
    /// The arguments as JSON text, which may be half typed.
    pub input: String,
    pub now: Option<Timestamp>,
}

impl Draft {
    /// Returns the call to show until the visitor edits it: the first saved test's call, or else a
    /// sample call. Beside settings, it is a shell command.
    pub fn first(evaluator: &Evaluator, is_beside_settings: bool) -> Self {
        let workspace = &evaluator.workspace;
        let command = || Self {
            tool: "Bash".into(),
            input: json::pretty(&built_in_sample("Bash")),
            ..Self::default()
        };
        let tested = workspace.first_tested_call().map(Self::from);
        if is_beside_settings && workspace.claude_code.is_some() {
            return tested.filter(|it| is_built_in(&it.tool)).unwrap_or_else(command);
        }
        let agent = workspace.agents.first().map(|agent| agent.id.clone());
        tested.unwrap_or_else(|| match evaluator.gate.catalog.entries().first() {
            Some(entry) if agent.is_some() || workspace.claude_code.is_none() => Self {
                agent,
                tool: entry.call_name().to_owned(),
                input: json::pretty(&sample_input(&entry.tool.input_schema)),
                ..Self::default()
            },
            _ if workspace.claude_code.is_some() => command(),
            _ => Self { agent, ..Self::default() },
        })
    }

    pub fn caller(&self) -> Option<Caller<'_>> {
        self.agent.as_deref().map(Caller::Agent).or(self.token.as_deref().map(Caller::Token))
    }

    pub fn call(&self) -> Result<Call, Problem> {
        let Self { agent, token, tool, input, now } = self.clone();
        let input = if input.trim().is_empty() { Input::default() } else { Input::parse(&input)? };
        Ok(Call { agent, token, tool, input, now })
    }
}

impl From<&Call> for Draft {
    fn from(call: &Call) -> Self {
        let Call { agent, token, tool, input, now } = call.clone();
        Self { agent, token, tool, input: json::printable(&json::pretty(&input)), now }
    }
}

/// A decided call, with all that a view needs to explain it.
pub struct DecidedCall {
    pub evaluator: Arc<Evaluator>,
    pub call: Call,
    pub decision: Decision,
}

impl DecidedCall {
    pub fn traced(&self) -> Traced<'_> {
        Traced { evaluator: &self.evaluator, call: &self.call, decision: &self.decision }
    }

    /// Returns the Claude Code rules that decided the call.
    pub fn client_rules(&self) -> impl Iterator<Item = &Arc<Rule>> {
        let ids = self.decision.client.iter().flat_map(Ruling::rules);
        ids.filter_map(|id| self.evaluator.clients().claude_code.rules().get(id))
    }
}

impl PartialEq for DecidedCall {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.evaluator, &other.evaluator)
            && self.call == other.call
            && self.decision == other.decision
    }
}

impl Store {
    /// Whether the draft's caller runs in Claude Code. There, a name such as `Read` means the
    /// built-in tool, even if the catalog has a tool with that name.
    pub fn is_in_client(self, draft: &Draft) -> bool {
        let key = self.signing_key.get();
        draft.caller().is_none_or(|caller| {
            let evaluator = self.evaluator.read();
            let principal = evaluator.identify(caller, key.as_ref());
            matches!(principal, Principal::Known(identity) if identity.holder.client.is_some())
        })
    }

    pub fn change_draft(self, change: impl FnOnce(&mut Draft)) {
        let mut draft = self.draft.get_untracked();
        change(&mut draft);
        self.chosen_call.update(|chosen| *chosen = Some(draft));
    }

    /// Loads a call into the "Try a call" panel.
    pub fn try_call(self, call: &Call) {
        // Only Claude Code can decide a call that has no caller, so add it to the workspace.
        if call.caller() == Ok(None) {
            self.add_client();
        }
        self.change_draft(|draft| *draft = call.into());
    }

    /// Switches the draft to this tool, with sample arguments. For one of Claude Code's own tools,
    /// also switches to a caller that runs in Claude Code.
    pub fn choose_tool(self, tool: &str) {
        let evaluator = self.current();
        let entry = evaluator.gate.catalog.resolve(tool).filter(|_| !is_built_in(tool));
        self.change_draft(|draft| match entry {
            Some(entry) => {
                let is_shadowed = is_built_in(entry.call_name());
                draft.tool =
                    if is_shadowed { &entry.full_name } else { entry.call_name() }.to_owned();
                draft.input = json::pretty(&sample_input(&entry.tool.input_schema));
            }
            None => {
                if !self.is_in_client(draft) {
                    let workspace = &evaluator.workspace;
                    let agent = workspace.agents.iter().find(|agent| agent.client.is_some());
                    let agent = agent.filter(|_| workspace.claude_code.is_none());
                    (draft.agent, draft.token) = (agent.map(|agent| agent.id.clone()), None);
                }
                draft.tool = tool.to_owned();
                draft.input = json::pretty(&built_in_sample(tool));
            }
        });
    }

    /// Switches the draft to a `Bash` call, unless Claude Code already takes part in deciding it. A
    /// call that only the gate decides would not show the effect of the settings.
    pub fn ensure_call_uses_client(self) {
        if !self.trace.get_untracked().is_ok_and(|trace| trace.decision.client.is_some()) {
            self.choose_tool("Bash");
        }
    }
}

/// Returns a label and a sample value for the main argument of a built-in tool.
pub fn describe_field(field: &str) -> (&'static str, &'static str) {
    match field {
        "command" => ("Command", "git status && git push"),
        "url" => ("URL", "https://example.com/"),
        "subagent_type" => ("Subagent", "Explore"),
        "skill" => ("Skill", "deploy"),
        "path" => ("Path", "src"),
        _ => ("Path", ".env"),
    }
}

fn built_in_sample(tool: &str) -> Value {
    main_field(tool).map_or(json!({}), |field| json!({field: describe_field(field).1}))
}
