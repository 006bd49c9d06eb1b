//! The call that is being typed in the "Try a call" panel, and the decision on it.

use std::sync::Arc;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolgate::base::{Call, Caller, ClientKind, Input, Problem, Timestamp, json, main_field};
use toolgate::clients::RuleRef;
use toolgate::clients::claude_code::is_built_in;
use toolgate::decision::{Decision, Evaluator, Principal, Traced};
use toolgate::gate::catalog::schema::sample_input;

use toolgate::workspace::Workspace;

use super::Store;

/// A call as the panel's fields hold it. It may not be a valid call yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub agent: Option<String>,
    /// A token's id, or a JWT.
    pub token: Option<String>,
    /// The client that decides the call if it has no caller.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client: Option<ClientKind>,
    pub tool: String,
    /// The arguments as JSON text, which may be half typed.
    pub input: String,
    pub now: Option<Timestamp>,
}

impl Draft {
    /// Returns the call to show until the visitor edits it: the first saved test's call, or else a
    /// sample call. Beside settings, it is a shell command.
    pub fn first(evaluator: &Evaluator, is_beside_settings: bool) -> Self {
        Self::sample(evaluator, is_beside_settings).decidable_in(&evaluator.workspace)
    }

    /// Names a client if the call needs one, and the workspace has several with no default.
    fn decidable_in(self, workspace: &Workspace) -> Self {
        let is_needed = self.caller().is_none() && workspace.default_client().is_err();
        let first = workspace.configured_clients().first().copied().filter(|_| is_needed);
        Self { client: self.client.or(first), ..self }
    }

    fn sample(evaluator: &Evaluator, is_beside_settings: bool) -> Self {
        let workspace = &evaluator.workspace;
        let command = || Self {
            tool: "Bash".into(),
            input: json::pretty(&built_in_sample("Bash")),
            ..Self::default()
        };
        let tested = workspace.first_tested_call().map(Self::from);
        if is_beside_settings && workspace.has_settings() {
            return tested.filter(|it| is_built_in(&it.tool)).unwrap_or_else(command);
        }
        let agent = workspace.agents.first().map(|agent| agent.id.clone());
        tested.unwrap_or_else(|| match evaluator.gate.catalog.entries().first() {
            Some(entry) if agent.is_some() || !workspace.has_settings() => Self {
                agent,
                tool: entry.call_name().to_owned(),
                input: json::pretty(&sample_input(&entry.tool.input_schema)),
                ..Self::default()
            },
            _ if workspace.has_settings() => command(),
            _ => Self { agent, ..Self::default() },
        })
    }

    pub fn caller(&self) -> Option<Caller<'_>> {
        self.agent.as_deref().map(Caller::Agent).or(self.token.as_deref().map(Caller::Token))
    }

    pub fn call(&self) -> Result<Call, Problem> {
        let Self { agent, token, client, tool, input, now } = self.clone();
        let input = if input.trim().is_empty() { Input::default() } else { Input::parse(&input)? };
        Ok(Call { agent, token, client, tool, input, now })
    }
}

impl From<&Call> for Draft {
    fn from(call: &Call) -> Self {
        let Call { agent, token, client, tool, input, now } = call.clone();
        Self { agent, token, client, tool, input: json::printable(&json::pretty(&input)), now }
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

    /// Returns the client's rules that decided the call.
    pub fn client_rules(&self) -> Vec<RuleRef> {
        let Some(ruling) = &self.decision.client else { return Vec::new() };
        let client = self.evaluator.client(ruling.client);
        ruling.rules().filter_map(|id| client?.rule(id)).collect()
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
    /// The client that the draft's call goes through, if any. There, a name such as `Read` means the
    /// built-in tool, even if the catalog has a tool with that name.
    pub fn client_of(self, draft: &Draft) -> Option<ClientKind> {
        let (evaluator, key) = (self.evaluator.get(), self.signing_key.get());
        match draft.caller().map(|caller| evaluator.identify(caller, key.as_ref())) {
            Some(Principal::Known(identity)) => identity.holder.client,
            Some(_) => None,
            None => draft.client.or(evaluator.workspace.chosen_clients().first().copied()),
        }
    }

    pub fn change_draft(self, change: impl FnOnce(&mut Draft)) {
        let mut draft = self.draft.get_untracked();
        change(&mut draft);
        self.chosen_call.update(|chosen| *chosen = Some(draft));
    }

    /// Loads a call into the "Try a call" panel.
    pub fn try_call(self, call: &Call) {
        let draft = Draft::from(call).decidable_in(&self.current().workspace);
        // Only a client can decide a call that has no caller, so add it to the workspace.
        if let Some(client) =
            untrack(|| self.client_of(&draft)).filter(|_| draft.caller().is_none())
        {
            self.add_client(client);
        }
        self.change_draft(|old| *old = draft);
    }

    /// Switches the draft to this tool, with sample arguments. For one of a client's own tools,
    /// also switches to a caller that runs in a client.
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
                if self.client_of(draft).is_none() {
                    let workspace = &evaluator.workspace;
                    let agent = workspace.agents.iter().find(|agent| agent.client.is_some());
                    let agent = agent.filter(|_| !workspace.has_settings());
                    (draft.agent, draft.token) = (agent.map(|agent| agent.id.clone()), None);
                }
                draft.tool = tool.to_owned();
                draft.input = json::pretty(&built_in_sample(tool));
            }
        });
    }

    /// Switches the draft to this client, unless that already takes part in deciding it. A call
    /// that only the gate decided becomes a `Bash` call, which shows the effect of the settings.
    pub fn ensure_call_uses(self, client: ClientKind) {
        let deciding = || Some(self.trace.get_untracked().ok()?.decision.client.as_ref()?.client);
        if deciding().is_none() {
            self.choose_tool("Bash");
        }
        if deciding() != Some(client) {
            self.change_draft(|draft| {
                (draft.agent, draft.token, draft.client) = (None, None, Some(client))
            });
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
