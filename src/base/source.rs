//! Where a permission rule is written: which client, which settings file, and where in it.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A coding agent whose permission rules are modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ClientKind {
    #[serde(alias = "claude-code")]
    ClaudeCode,
    Codex,
    Opencode,
}

impl ClientKind {
    pub const ALL: [Self; 3] = [Self::ClaudeCode, Self::Codex, Self::Opencode];

    /// The client's key in a workspace file.
    pub fn key(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude_code",
            Self::Codex | Self::Opencode => self.slug(),
        }
    }

    /// The client's name on the command line and in the page's addresses.
    pub fn slug(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Opencode => "opencode",
        }
    }

    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| word == it.slug() || word == it.key())
    }

    /// The names in words, as in "Claude Code, Codex and opencode".
    pub fn list(clients: impl IntoIterator<Item = Self>) -> String {
        let mut names = Vec::from_iter(clients.into_iter().map(|it| it.to_string()));
        let last = names.pop().unwrap_or_default();
        if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
    }
}

/// The name that people know the client by.
impl fmt::Display for ClientKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Opencode => "opencode",
        })
    }
}

/// Whose settings a file holds, from the organisation's to the user's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Managed,
    /// The file given to `--settings`.
    Cli,
    Local,
    Project,
    User,
}

impl Layer {
    pub const ALL: [Self; 5] = [Self::Managed, Self::Cli, Self::Local, Self::Project, Self::User];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Managed => "managed",
            Self::Cli => "cli",
            Self::Local => "local",
            Self::Project => "project",
            Self::User => "user",
        }
    }

    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|layer| layer.as_str() == word)
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// One settings file of one client.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId {
    pub client: ClientKind,
    pub layer: Layer,
    /// What people call the file, such as `.claude/settings.json`.
    pub name: Cow<'static, str>,
}

impl FileId {
    /// A short name that tells the file from every other. Claude Code has one file in each layer,
    /// and the other clients may have several.
    pub fn short_name(&self) -> String {
        match self.client {
            ClientKind::ClaudeCode => self.layer.to_string(),
            _ => super::text::visible(&self.name),
        }
    }

    /// A line of the file, such as `project settings, line 3` or `opencode.json, line 3`.
    pub fn place(&self, line: usize) -> String {
        let name =
            if self.client == ClientKind::ClaudeCode { self.label() } else { self.short_name() };
        format!("{name}, line {line}")
    }

    /// Words for the file that can follow "the", such as `project settings`.
    pub fn label(&self) -> String {
        match self.client {
            ClientKind::ClaudeCode => format!("{} settings", self.layer),
            _ => format!("file {}", self.short_name()),
        }
    }
}

/// The place of a rule in a settings file.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub file: FileId,
    /// Counted from 1.
    pub line: usize,
    /// The byte range of the rule in the file's text.
    pub span: Range<usize>,
}
