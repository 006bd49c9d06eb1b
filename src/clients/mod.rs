//! Coding agents' own permission rules.
//!
//! The files here are the interface that the rest of the library uses. Each folder implements it
//! for one client. To add a client, add a folder that implements [`Client`] and [`ClientConfig`], a
//! [`ClientKind`], a field in [`Clients`], and the client's key in `workspace/compile.rs`.

#[cfg(feature = "claude-code")]
pub mod claude_code;
mod client;
mod config;
mod discovery;
mod goal;
mod history;
pub mod paths;
mod ruling;
mod trial;

use std::sync::LazyLock;

pub use client::{Client, Comparison, Difference, Evidence, IgnoredFile, Session, Suspects};
pub use config::{ClientConfig, FileOutline, Resemblance, StoredFile};
pub use discovery::{Discovery, FileError, FileSystem, FoundFile};
pub use goal::{Goal, GoalSearch, Preset, Route, Standing};
pub use history::{
    HistoryReader, Need, Recorded, RecordedCall, RecordedSession, RuleSuggester, RuleTrial,
};
pub use ruling::{
    AdviceReport, ClientReport, Note, Outcome, PartReport, RuleRef, Ruling, RulingTrace,
};
pub use trial::{FixTrials, Observed, OrdinaryUse, Trial};

use crate::base::{ClientKind, Problem};

/// Every client of this build, compiled from one workspace.
#[derive(Default)]
pub struct Clients {
    #[cfg(feature = "claude-code")]
    pub claude_code: claude_code::ClaudeCode,
}

impl Clients {
    /// Every client with no settings, for questions that do not depend on a workspace.
    pub fn unconfigured() -> &'static Self {
        static CLIENTS: LazyLock<Clients> = LazyLock::new(Clients::default);
        &CLIENTS
    }

    pub fn iter(&self) -> impl Iterator<Item = &dyn Client> {
        ClientKind::ALL.into_iter().filter_map(|kind| self.get(kind))
    }

    /// Like [`Clients::get`], but a missing client is an error that can be shown to the user.
    pub fn require(&self, kind: ClientKind) -> Result<&dyn Client, Problem> {
        self.get(kind)
            .ok_or_else(|| Problem::new(format!("this build of Toolgate does not support {kind}")))
    }

    /// Returns `None` if the client's Cargo feature is turned off in this build.
    pub fn get(&self, kind: ClientKind) -> Option<&dyn Client> {
        match kind {
            #[cfg(feature = "claude-code")]
            ClientKind::ClaudeCode => Some(&self.claude_code),
            #[cfg(not(feature = "claude-code"))]
            ClientKind::ClaudeCode => None,
        }
    }
}
