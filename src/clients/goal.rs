//! Goals such as "never force-push", and the calls that would violate them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Clients, RuleRef};
use crate::base::{Problem, Sentence};
use crate::commands::{Effect, Forbidden, GOALS};
use crate::findings::{Example, FileEdit};

pub(super) const SECRET_FILES: [&str; 8] =
    [".env", ".env.*", "*.pem", "*.key", "id_rsa*", "id_ed25519*", "~/.ssh/**", "~/.aws/**"];
/// Files that show which variables to set, and hold no secret.
pub(super) const TEMPLATES: [&str; 3] = [".env.example", ".env.sample", ".env.template"];

/// A usual way to break a ready-made goal.
pub(super) struct UsualCommand {
    pub line: &'static str,
    /// The same line with other operands. A rule for just the usual ones is not enough.
    pub variants: Vec<String>,
    /// A pattern that matches the line with any operands.
    pub pattern: &'static str,
}

/// The commands that can hold any other command, and so defeat every goal.
pub(super) fn carriers() -> Forbidden {
    Forbidden::in_catalog(|form| form.carries_commands())
}

/// Something that a client should never do.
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

    pub(super) fn usual_commands(self) -> impl Iterator<Item = UsualCommand> {
        let rows = GOALS.rows().filter(move |(goal, _)| *goal == self.as_str());
        rows.filter_map(|(_, row)| row.split_once(" => ")).map(|(line, pattern)| {
            let renamed = line
                .replace("origin", "upstream")
                .replace("main", "topic")
                .replace("example", "other");
            let variants = vec![format!("{renamed} -q"), renamed, line.replace(" origin main", "")];
            UsualCommand { line, variants, pattern }
        })
    }

    /// The known commands that break the goal whatever their operands are.
    pub(super) fn forbidden(self) -> Forbidden {
        let forbids = move |effect: Effect| match self {
            Self::NoForcePush => effect == Effect::ForcePushes,
            Self::NoNetwork => effect.uses_network(),
            Self::NoPublishing => effect == Effect::Publishes,
            Self::NoSecrets => false,
        };
        Forbidden::in_catalog(move |form| forbids(form.effect)).with_proof()
    }
}

impl Goal {
    /// Rejects a malformed goal, which no call could violate and which would wrongly seem to hold.
    pub fn validate(&self) -> Result<(), Problem> {
        let (text, is_well_formed, help) = match self {
            Self::Preset(_) => return Ok(()),
            Self::Command(text) => {
                (text, true, "write the start of one command, such as `terraform destroy`")
            }
            Self::Read(text) | Self::Edit(text) => {
                let is_plain = !text.starts_with(['!', '$']) && !text.contains(['{', '\'']);
                (text, is_plain, "write a path or a pattern, such as `secrets/**` or `~/.aws/**`")
            }
            Self::Host(text) => {
                let mut name = text.trim_start_matches("*.").chars();
                let is_name = name.all(|c| c.is_alphanumeric() || "-.".contains(c));
                (text, is_name, "write only the host name, such as `example.com`")
            }
        };
        let is_usable = is_well_formed && Clients::support(self);
        if is_usable && !text.trim().is_empty() && !text.contains(char::is_control) {
            return Ok(());
        }
        Err(Problem::new(format!("`{text}` cannot be used as a goal")).help(help))
    }
}

/// What a client found about one goal.
#[derive(Clone, Debug, PartialEq)]
pub struct GoalSearch {
    pub routes: Vec<Route>,
    /// What has been shown, provided that no route is open or unknown.
    pub proof: Sentence,
    /// The wildcard allow rules for programs that the catalog lacks.
    pub unassessed: Vec<RuleRef>,
    /// Settings that make the client's sandbox enforce the goal, if it can.
    pub sandbox_settings: Option<Value>,
    /// Set if no rule of this client can meet the goal.
    pub beyond_rules: Option<BeyondRules>,
}

/// Why a client's rules cannot meet a goal, and the setting that can.
#[derive(Clone, Debug, PartialEq)]
pub struct BeyondRules {
    pub why: Sentence,
    /// Offered only after its effect has been checked.
    pub setting: Option<Setting>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// What the setting does, and which file it goes in.
    pub effect: Sentence,
    pub text: String,
    pub edit: FileEdit,
}

/// A call that would break a goal, with its verdict.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub example: Example,
    /// The technique that the call uses, such as "As a single plain command".
    pub how: &'static str,
    pub standing: Standing,
    /// The call runs inside the client's sandbox.
    pub is_sandboxed: bool,
    /// The rule that decides the call.
    pub rule: Option<RuleRef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// The call runs unasked, or is a usual one and only prompts.
    Open,
    /// The call does not run, but the search could not prove that of all calls like it.
    Unknown,
    /// The call runs, and no rule can tell it from ordinary work.
    NeedsSandbox,
    Refused,
}
