//! The call in Try a call, as it is typed, and its trace.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolgate::base::{Call, Caller, Input, Problem, Timestamp, json};
use toolgate::clients::Ruling;
use toolgate::clients::claude_code::Rule;
use toolgate::decision::{Decision, Evaluator, Traced};
use toolgate::gate::catalog::schema::sample_input;
use toolgate::workspace::Check;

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
    /// Something worth tracing before the visitor has chosen.
    pub fn first(evaluator: &Evaluator) -> Self {
        let workspace = &evaluator.workspace;
        let tested = workspace.tests.iter().find_map(|test| match &test.check {
            Check::Call { call, .. } => Some(call.into()),
            _ => None,
        });
        let agent = workspace.agents.first().map(|agent| agent.id.clone());
        tested.unwrap_or_else(|| match evaluator.gate.catalog.entries().first() {
            Some(entry) if agent.is_some() || workspace.claude_code.is_none() => Self {
                agent,
                tool: entry.call_name().to_owned(),
                input: json::pretty(&sample_input(&entry.tool.input_schema)),
                ..Self::default()
            },
            _ if workspace.claude_code.is_some() => Self {
                tool: "Bash".into(),
                input: r#"{"command": "git status && git push"}"#.into(),
                ..Self::default()
            },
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
pub struct Trace {
    pub evaluator: Arc<Evaluator>,
    pub call: Call,
    pub decision: Decision,
}

impl Trace {
    pub fn traced(&self) -> Traced<'_> {
        Traced { evaluator: &self.evaluator, call: &self.call, decision: &self.decision }
    }

    /// Claude Code's rules that decided.
    pub fn client_rules(&self) -> impl Iterator<Item = &Arc<Rule>> {
        let ids = self.decision.client.iter().flat_map(Ruling::rules);
        ids.filter_map(|id| self.evaluator.clients().claude_code.rules().get(id))
    }
}

impl PartialEq for Trace {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.evaluator, &other.evaluator)
            && self.call == other.call
            && self.decision == other.decision
    }
}
