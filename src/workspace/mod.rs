//! The workspace: the document that the browser stores and exports, and the command line reads.

mod anchors;
mod classify;
mod compile;
mod document;
mod edit;
mod fix;
mod ids;
mod kill_switch;
pub mod link;
mod size;
mod test;
mod validate;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use anchors::GivenFolders;
pub use classify::{FileKind, classify, has_history_name};
pub use compile::ClientChoice;
pub use document::Document;
pub use edit::NewToken;
pub use ids::LastIds;
pub use kill_switch::with_kill_switch;
pub use test::{Check, Never, Test};

use crate::base::json::{self, Places};
use crate::base::{Call, Problem, pattern};
use crate::gate::catalog::Server;
use crate::gate::catalog::scopes::Implies;
use crate::gate::identity::{Agent, Token};
use crate::gate::policy::Rule;

/// The format that this release reads and writes.
pub const VERSION: u64 = 1;

/// A Toolgate workspace: tools, agents, tokens, rules and tests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Workspace {
    /// Where editors find the JSON Schema of this file.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// The version of the file format. It must be 1.
    pub version: u64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// For each scope, the other scopes that it includes. For example, `files:write` can include
    /// `files:read`.
    #[serde(default, skip_serializing_if = "Implies::is_empty")]
    pub scope_implies: Implies,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<Agent>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tokens: Vec<Token>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    /// The Claude Code client: its settings files and how it is started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claude_code: Option<compile::ClaudeCodeConfig>,
    /// The Codex client: its files, its folders and its MCP tools.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::clients::common::Setup>"))]
    pub codex: Option<compile::CodexConfig>,
    /// The opencode client: its files, its folders, its MCP tools and the chosen agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::clients::common::Setup>"))]
    pub opencode: Option<compile::OpencodeConfig>,
    #[serde(skip)]
    pub choice: ClientChoice,
    #[serde(skip)]
    pub given_folders: GivenFolders,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<Test>,
    /// Lint findings, and changes that make the policy more permissive, that someone has reviewed
    /// and accepted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<Accepted>,
    #[serde(default, skip_serializing_if = "LastIds::is_empty")]
    pub last_ids: LastIds,
    /// Notes for the person who opens this copy. They say what changed when its secrets were
    /// masked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub masking_notes: Vec<String>,
    // The catalog is by far the longest part, so it is written last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub servers: Vec<Server>,
}

/// An accepted lint finding, or an accepted change that makes the policy more permissive. It no
/// longer makes `toolgate lint` or `toolgate diff` fail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Accepted {
    /// The `key` that `toolgate lint --json` or `toolgate diff` prints.
    pub finding: String,
    pub reason: String,
}

impl Accepted {
    pub fn has_reason(&self) -> bool {
        !self.reason.trim().is_empty()
    }
}

impl Workspace {
    pub fn empty(name: &str) -> Self {
        Self { version: VERSION, name: name.to_owned(), ..Self::default() }
    }

    /// Parses and validates a workspace file.
    pub fn load(text: &str) -> Result<Self, Problem> {
        let locate = |problem: Problem| Problem {
            position: problem.path.as_ref().and_then(|path| Places::new(text).position(path)),
            ..problem
        };
        // Embedded settings may repeat a key, because the client decides what that means.
        let document = json::skim(text, &["claude_code", "settings"], pattern::contains_pattern)?;
        check_version(&document).map_err(locate)?;
        pattern::check_total_size(&document)?;
        drop(document);
        let mut workspace: Self = json::read_typed(text)?;
        workspace.validate().map_err(locate)?;
        workspace.anchor();
        Ok(workspace)
    }

    /// Like [`Self::load`], for JSON that Toolgate wrote after an edit. A problem has no position or
    /// path, because the user never sees that JSON.
    pub fn load_edited(text: &str) -> Result<Self, Problem> {
        Self::load(text).map_err(|problem| Problem { position: None, path: None, ..problem })
    }

    /// Whether the gate has any agent or rule.
    pub fn has_policy(&self) -> bool {
        !(self.agents.is_empty() && self.rules.is_empty())
    }

    /// Whether the workspace has the key of any client.
    pub fn has_settings(&self) -> bool {
        self.claude_code.is_some() || self.codex.is_some() || self.opencode.is_some()
    }

    /// Whether any call can go through a client.
    pub fn uses_client(&self) -> bool {
        self.has_settings() || self.agents.iter().any(|agent| agent.client.is_some())
    }

    /// The call of the first test that has one.
    pub fn first_tested_call(&self) -> Option<&Call> {
        self.tests.iter().find_map(|test| match &test.check {
            Check::Call { call, .. } => Some(call),
            _ => None,
        })
    }

    /// The whole file, secrets included.
    pub fn to_json(&self) -> String {
        json::printable(&json::pretty(self)) + "\n"
    }
}

/// Checks the format version. This runs first, so that a file from a newer release is not reported
/// as having unknown keys.
fn check_version(document: &Value) -> Result<(), Problem> {
    if !document.is_object() {
        let found = json::type_name(document);
        return Err(Problem::new(format!(
            "a workspace must be a JSON object, but this is {found}"
        )));
    }
    let Some(version) = document.get("version") else {
        return Err(Problem::new("the key `version` is missing")
            .help(format!("add \"version\": {VERSION} at the start of the workspace")));
    };
    let problem = match version.as_u64() {
        Some(VERSION) => return Ok(()),
        Some(newer) if newer > VERSION => Problem::new(format!(
            "this workspace has format version {newer}, so it is from a newer release of Toolgate"
        ))
        .help(format!("update Toolgate, because this release reads only version {VERSION}")),
        _ => Problem::new(format!("`version` must be the number {VERSION}")),
    };
    Err(problem.at("version"))
}
