//! Who is calling: agents, the kill switch and delegation chains.

mod directory;
pub mod jwt;

use serde::{Deserialize, Serialize};

pub use directory::{Directory, Identity, IdentityId, Lapse};

use crate::base::{ClientKind, Timestamp, Verdict};

/// A named caller of tools.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub id: String,
    pub scopes: Vec<String>,
    /// The verdict for a call that no rule matches.
    pub default_mode: Verdict,
    /// The kill switch. If true, every call by this agent is refused, and so is every call with a
    /// token whose chain includes this agent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub killed: bool,
    /// The client that the agent runs in. That client's rules also apply to the agent's calls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client: Option<ClientKind>,
}

/// A token, with which one agent passes some of its scopes to another agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Token {
    pub id: String,
    /// The agent that gives the token.
    pub from: String,
    /// The agent that receives the token.
    pub to: String,
    /// The id of the token whose scopes `from` passes on. Leave it out if `from` passes on its own
    /// scopes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    pub scopes: Vec<String>,
    /// When the token was created. A JWT for this token is accepted only if it has the same time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issued_at: Option<Timestamp>,
    /// When the token expires. Calls that use it are refused from this time on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub revoked: bool,
}
