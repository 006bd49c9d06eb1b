//! Who is calling: agents, the kill switch and delegation chains.

mod directory;
pub mod jwt;

use serde::{Deserialize, Serialize};

pub use directory::{Directory, Identity, IdentityId, Lapse};

use crate::base::{ClientKind, Timestamp, Verdict};

/// Something that calls tools.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub id: String,
    pub scopes: Vec<String>,
    /// The verdict when no rule matches.
    pub default_mode: Verdict,
    /// A killed agent can invoke nothing, and neither can any token that passed through it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub killed: bool,
    /// The client that the agent runs in, whose rules then apply as well.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client: Option<ClientKind>,
}

/// The issuer's record of one hop of delegation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Token {
    pub id: String,
    /// The agent that delegates.
    pub from: String,
    /// The agent that holds the token.
    pub to: String,
    /// The token that `from` passes on; without one, it delegates its own scopes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    pub scopes: Vec<String>,
    /// When it was minted. Its JWT says so, and therefore presents no token minted at another time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issued_at: Option<Timestamp>,
    /// The token is expired from this moment on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub revoked: bool,
}
