//! The user's description of their client, stored under the workspace's `claude_code` key.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use crate::base::Layer;
use crate::clients::paths::Folders;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A Claude Code client: its settings files, how it was started, and what it has installed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ClaudeCode"))]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Each layer's settings as JSON. If a layer also has `settings_text`, that is used instead.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<Layer, Value>,
    /// Each layer's settings file, exactly as written.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub settings_text: BTreeMap<Layer, String>,
    /// Command-line arguments.
    #[serde(skip_serializing_if = "Flags::is_empty")]
    pub flags: Flags,
    /// The value of `--permission-mode`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// The project folder. Default: `/home/user/project`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// The user's home folder. Default: `/home/user`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home: Option<String>,
    /// Whether you told Claude Code to trust the project folder. Default: true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trusted: Option<bool>,
    /// MCP tools that Claude Code has in addition to the catalog, listed under each server's name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub mcp: BTreeMap<String, Vec<Map<String, Value>>>,
    /// What a PreToolUse hook answers to every call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hook: Option<HookAnswer>,
    /// Names of custom subagents.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<String>,
    /// Each skill's front matter, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub skills: BTreeMap<String, Map<String, Value>>,
    /// Connector tools that the organisation has set to ask, as `mcp__server__tool`; `*` is a wildcard.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub connector_ask: Vec<String>,
    /// The version of Claude Code that these settings were last tested with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tested_version: Option<String>,
    /// The local layer's file is read outside this project too: it is a link, or a repository's.
    #[serde(skip)]
    pub local_is_shared: bool,
}

impl Config {
    /// The text of a layer's settings file, if it has one.
    pub fn text(&self, layer: Layer) -> Option<Cow<'_, str>> {
        match self.settings_text.get(&layer) {
            Some(text) => Some(Cow::Borrowed(text)),
            None => self.settings.get(&layer).map(|json| Cow::Owned(format!("{json:#}\n"))),
        }
    }

    /// Replaces a layer's settings file, or removes it.
    pub fn set_text(&mut self, layer: Layer, text: Option<String>) {
        self.settings.remove(&layer);
        match text {
            Some(text) => self.settings_text.insert(layer, text),
            None => self.settings_text.remove(&layer),
        };
    }

    /// Takes the mode and the folders from `original`, and turns each file that it stores as JSON
    /// back into JSON, since edits leave text.
    pub(crate) fn stored_like(mut self, original: &Self) -> Self {
        let as_json =
            original.settings.keys().filter(|it| !original.settings_text.contains_key(it));
        for layer in as_json {
            let text = self.settings_text.get(layer);
            if let Some(json) = text.and_then(|text| serde_json::from_str(text).ok()) {
                self.settings_text.remove(layer);
                self.settings.insert(*layer, json);
            }
        }
        Self { mode: original.mode, cwd: original.cwd.clone(), home: original.home.clone(), ..self }
    }

    /// Adds a skill from its `SKILL.md`, keeping the top-level fields of its front matter as text.
    pub(super) fn add_skill(&mut self, name: &str, markdown: &str) {
        let mut lines = markdown.lines().map(str::trim_end);
        let opens = lines.next() == Some("---");
        let fields = lines
            .take_while(|line| opens && *line != "---")
            .filter_map(|line| line.split_once(':').filter(|_| !line.starts_with([' ', '#'])))
            .map(|(key, value)| (key.to_owned(), value.trim().into()));
        self.skills.insert(name.to_owned(), fields.collect());
    }

    pub fn cwd(&self) -> &str {
        self.cwd.as_deref().unwrap_or(Folders::PROJECT)
    }

    pub fn home(&self) -> &str {
        self.home.as_deref().unwrap_or(Folders::HOME)
    }
}

/// The arguments given to each of the client's permission flags.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Flags {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed_tools: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub disallowed_tools: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub add_dir: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
}

impl Flags {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// A permission mode.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    #[default]
    #[serde(alias = "manual")]
    Default,
    AcceptEdits,
    Plan,
    Auto,
    DontAsk,
    BypassPermissions,
}

impl Mode {
    pub const ALL: [Self; 6] = [
        Self::Default,
        Self::AcceptEdits,
        Self::Plan,
        Self::Auto,
        Self::DontAsk,
        Self::BypassPermissions,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::AcceptEdits => "acceptEdits",
            Self::Plan => "plan",
            Self::Auto => "auto",
            Self::DontAsk => "dontAsk",
            Self::BypassPermissions => "bypassPermissions",
        }
    }

    pub fn from_word(word: &str) -> Option<Self> {
        let word = if word == "manual" { "default" } else { word };
        Self::ALL.into_iter().find(|mode| mode.as_str() == word)
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A PreToolUse hook's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Hook"))]
#[serde(rename_all = "lowercase")]
pub enum HookAnswer {
    Allow,
    Ask,
    Deny,
    /// Exit status 2, which blocks the call.
    Exit2,
    /// Exit status 1, which is as if there were no hook.
    Exit1,
}

impl HookAnswer {
    pub const ALL: [Self; 5] = [Self::Allow, Self::Ask, Self::Deny, Self::Exit2, Self::Exit1];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
            Self::Exit2 => "exit2",
            Self::Exit1 => "exit1",
        }
    }
}
