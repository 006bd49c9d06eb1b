//! An intent about Claude Code, as a workspace stores it.

use serde::{Deserialize, Serialize};

use super::claude_code::{Form, Layer, Source};
use crate::base::problem::Problem;
use crate::base::verdict::Verdict;
use crate::shell::Line;

/// Something that Claude Code should never do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// A ready-made goal.
    Preset(Preset),
    /// Never run a command that starts with these words.
    Command(String),
    /// Never read these files, written as in a `Read` rule.
    Read(String),
    /// Never change these files, written as in an `Edit` rule.
    Edit(String),
    /// Never contact this host.
    Host(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    NoForcePush,
    NoSecrets,
    NoNetwork,
    NoPublishing,
}

impl Preset {
    pub const ALL: [Self; 4] =
        [Self::NoForcePush, Self::NoSecrets, Self::NoNetwork, Self::NoPublishing];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::NoForcePush => "no-force-push",
            Self::NoSecrets => "no-secrets",
            Self::NoNetwork => "no-network",
            Self::NoPublishing => "no-publishing",
        }
    }
}

impl Goal {
    /// Refuses a goal that no route could be found for, and that would so seem to hold.
    pub fn validate(&self) -> Result<(), Problem> {
        let parses = |tool, specifier: &str| {
            Form::parse(&Form::write(tool, specifier), Verdict::Deny, Source::File(Layer::Project))
                .is_ok()
        };
        let (text, is_usable, help) = match self {
            Self::Preset(_) => return Ok(()),
            Self::Command(text) => {
                let line = Line::parse(text);
                let is_one = matches!(line.commands.as_slice(), [only] if only.text == text.trim());
                (
                    text,
                    is_one && line.opaque.is_none(),
                    "write the start of one command, such as `terraform destroy`",
                )
            }
            Self::Read(text) | Self::Edit(text) => {
                let is_usable = parses("Read", text)
                    && !text.starts_with(['!', '$'])
                    && !text.contains(['{', '\'']);
                (text, is_usable, "write a path or a pattern, such as `secrets/**` or `~/.aws/**`")
            }
            Self::Host(text) => {
                let is_name = text
                    .trim_start_matches("*.")
                    .chars()
                    .all(|c| c.is_alphanumeric() || "-.".contains(c));
                (text, is_name, "write a host name alone, such as `example.com`")
            }
        };
        if is_usable && !text.trim().is_empty() && !text.contains(char::is_control) {
            return Ok(());
        }
        Err(Problem::new(format!("`{text}` cannot be used as a goal")).help(help))
    }
}
