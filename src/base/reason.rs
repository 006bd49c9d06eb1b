//! Reason codes: stable identifiers for the cause of a verdict, meant for programs to read.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    InvalidArguments,
    UnknownAgent,
    AgentInactive,
    InvalidToken,
    ChainInactive,
    TokenExpired,
    UnknownTool,
    InsufficientScope,
    RuleAllow,
    RuleAsk,
    RuleDeny,
    DefaultAllow,
    DefaultAsk,
    DefaultDeny,
    RateLimited,
    ClientAllow,
    ClientAsk,
    ClientDeny,
    ClientHidden,
}

impl Reason {
    pub(crate) fn is_rule(self) -> bool {
        matches!(self, Self::RuleAllow | Self::RuleAsk | Self::RuleDeny)
    }

    pub(crate) fn is_client(self) -> bool {
        matches!(self, Self::ClientAllow | Self::ClientAsk | Self::ClientDeny | Self::ClientHidden)
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
