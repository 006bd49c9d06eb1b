//! A tool call in the format of tests, links and `toolgate check`: a caller, a tool and its input.

mod action;
mod input;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use action::ESCALATION;
pub use action::{Action, main_field};
pub use input::Input;

use super::{ClientKind, Problem, Sentence, Timestamp, json, secrets, sentence, text};

/// A tool call. With neither `agent` nor `token`, a client's rules alone decide it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Call {
    /// The agent that calls with its own scopes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The delegation token that is presented, by its id or as its JWT.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
    /// The client that decides a call with no agent or token. Default: Claude Code if the workspace
    /// has it, or else its only client.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client: Option<ClientKind>,
    /// The tool's name, which is the same for every client. If only one server has the tool, you can omit `mcp__server__`.
    pub tool: String,
    /// The tool's arguments.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "serde_json::Map<String, serde_json::Value>"))]
    pub input: Input,
    /// Sets the clock for this call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub now: Option<Timestamp>,
}

/// Who a call claims to come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller<'a> {
    Agent(&'a str),
    Token(&'a str),
}

impl Caller<'_> {
    /// The caller in words, such as "`billing`" or "the token `t1`".
    pub fn describe(self) -> Sentence {
        match self {
            Self::Agent(id) => sentence!("{}", id),
            Self::Token(id) => sentence!("the token {}", id),
        }
    }
}

impl Call {
    pub fn new(caller: Option<Caller<'_>>, tool: &str, input: impl Into<Input>) -> Self {
        let (agent, token) = match caller {
            Some(Caller::Agent(id)) => (Some(id.to_owned()), None),
            Some(Caller::Token(id)) => (None, Some(id.to_owned())),
            None => (None, None),
        };
        Self { agent, token, tool: tool.to_owned(), input: input.into(), ..Self::default() }
    }

    /// A call to a built-in tool, with `subject` as its command, path, host, query or name. Other
    /// required fields get placeholder values. An unknown tool gets an empty input.
    pub fn about(tool: &str, subject: &str) -> Self {
        let input = match tool {
            "Bash" | "PowerShell" => json!({"command": subject}),
            "Monitor" => json!({"command": subject, "description": "Watch it"}),
            "Read" => json!({"file_path": subject}),
            "Edit" => json!({"file_path": subject, "old_string": "old", "new_string": "new"}),
            "Write" => json!({"file_path": subject, "content": "new"}),
            "NotebookEdit" => json!({"notebook_path": subject, "new_source": "new"}),
            "Grep" | "Glob" => json!({"pattern": "*", "path": subject}),
            "WebFetch" => json!({"url": format!("https://{subject}/"), "prompt": "Summarise"}),
            "WebSearch" => json!({"query": subject}),
            "Agent" => {
                json!({"subagent_type": subject, "description": "Look", "prompt": "Look around"})
            }
            "Skill" => json!({"skill": subject}),
            _ => json!({}),
        };
        Self::new(None, tool, input)
    }

    pub fn bash(line: &str) -> Self {
        Self::about("Bash", line)
    }

    pub fn in_client(self, client: ClientKind) -> Self {
        Self { client: Some(client), ..self }
    }

    pub fn parse(text: &str) -> Result<Self, Problem> {
        text::check_size(text.len())?;
        if text.trim_start().starts_with('[') {
            return Err(Problem::new("expected an object, found a list"));
        }
        json::read_typed(text)
    }

    /// A copy that is safe to show or log, with the secrets in its input and its token masked.
    pub fn masked(&self) -> Self {
        let token = self.token.as_deref().map(|token| secrets::mask(token).into_owned());
        let input = self.input.rewritten(&mut secrets::with_masks);
        Self { token, input, agent: self.agent.clone(), tool: self.tool.clone(), ..*self }
    }

    pub fn secrets(&self) -> secrets::Known {
        self.input.secrets()
    }

    pub fn caller(&self) -> Result<Option<Caller<'_>>, Problem> {
        match (&self.agent, &self.token) {
            (Some(_), Some(_)) => {
                Err(Problem::new("the call has both an agent and a token")
                    .help("remove one of them"))
            }
            (Some(agent), None) => Ok(Some(Caller::Agent(agent))),
            (None, token) => Ok(token.as_deref().map(Caller::Token)),
        }
    }

    /// The call without its caller. Unusable arguments become `null`.
    pub fn action(&self) -> Action<'_> {
        Action { tool: &self.tool, input: self.input.arguments().unwrap_or(&Value::Null) }
    }

    /// The value of the tool's [`main_field`], such as a command or path, or else the tool's name.
    pub fn subject(&self) -> &str {
        self.action().subject().unwrap_or(&self.tool)
    }

    /// The input as text, with its secrets masked. This is the value of the tool's [`main_field`],
    /// such as a command or URL, if there is one. Otherwise it is the whole input as JSON.
    fn describe_input(&self) -> String {
        let masked = self.masked().input;
        let Ok(input) = masked.arguments() else { return json::compact(&masked) };
        // Spaces after the commas let a long line break between arguments.
        let spaced = || {
            let pretty = json::pretty(&input);
            let lines = pretty.lines().map(str::trim_start);
            lines.flat_map(|line| [line, if line.ends_with(',') { " " } else { "" }]).collect()
        };
        Action { tool: &self.tool, input }.subject().map_or_else(spaced, str::to_owned)
    }

    /// The call in one line, as in "`transfer_funds` `{"amount": 500}` as `billing`".
    pub fn describe(&self) -> Sentence {
        let mut line = sentence!("{} {}", self.tool, self.describe_input());
        if let Ok(Some(caller)) = self.caller() {
            line = sentence!("{} as {}", line, caller.describe());
        }
        match self.now {
            Some(now) => sentence!("{} at {}", line, now),
            None => line,
        }
    }
}
