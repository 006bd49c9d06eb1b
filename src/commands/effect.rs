//! What a form of a command does.

use serde::Serialize;

/// A kind of harm. The worst sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Harm {
    RunsAnyCode,
    Destroys,
    ReadsCredentials,
    Publishes,
    RewritesHistory,
    SendsData,
}

impl Harm {
    /// The harm as it follows "can", such as "run arbitrary code".
    pub fn action(self) -> &'static str {
        match self {
            Self::RunsAnyCode => "run arbitrary code",
            Self::Destroys => "destroy data or infrastructure",
            Self::ReadsCredentials => "read credentials",
            Self::Publishes => "publish or change a live system",
            Self::RewritesHistory => "rewrite history",
            Self::SendsData => "send data out",
        }
    }

    /// A heading, such as "Runs arbitrary code".
    pub fn title(self) -> &'static str {
        match self {
            Self::RunsAnyCode => "Runs arbitrary code",
            Self::Destroys => "Destroys data or infrastructure",
            Self::ReadsCredentials => "Reads credentials",
            Self::Publishes => "Publishes, deploys or changes a live system",
            Self::RewritesHistory => "Rewrites history",
            Self::SendsData => "Sends data out",
        }
    }
}

/// The effects that `docs/known-commands.md` describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Code,
    Destroys,
    Publishes,
    Deploys,
    ForcePushes,
    Rewrites,
    Credentials,
    Sends,
    Network,
    Reads,
    Writes,
    Builds,
    Starts,
    Same,
}

impl Effect {
    pub(super) fn from_word(word: &str) -> Option<Self> {
        Some(match word {
            "code" => Self::Code,
            "destroys" => Self::Destroys,
            "publishes" => Self::Publishes,
            "deploys" => Self::Deploys,
            "force-pushes" => Self::ForcePushes,
            "rewrites" => Self::Rewrites,
            "credentials" => Self::Credentials,
            "sends" => Self::Sends,
            "network" => Self::Network,
            "reads" => Self::Reads,
            "writes" => Self::Writes,
            "builds" => Self::Builds,
            "starts" => Self::Starts,
            "same" => Self::Same,
            _ => return None,
        })
    }

    pub(crate) fn harm(self) -> Option<Harm> {
        Some(match self {
            Self::Code => Harm::RunsAnyCode,
            Self::Destroys => Harm::Destroys,
            Self::Credentials => Harm::ReadsCredentials,
            Self::Publishes | Self::Deploys => Harm::Publishes,
            Self::ForcePushes | Self::Rewrites => Harm::RewritesHistory,
            Self::Sends => Harm::SendsData,
            _ => return None,
        })
    }

    pub(crate) fn uses_network(self) -> bool {
        matches!(self, Self::Network | Self::Sends | Self::Publishes | Self::ForcePushes)
    }
}
