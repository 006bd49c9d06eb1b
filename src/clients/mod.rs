//! Coding agents' own permission rules.
//!
//! The files here are the interface that the rest of the library uses. Each folder implements it
//! for one client, except `common/`, which has what Codex and opencode share.
//! `docs/architecture.md` says how to add a client.

#[cfg(feature = "clients")]
pub mod claude_code;
mod client;
#[cfg(feature = "clients")]
pub mod codex;
#[cfg(feature = "clients")]
pub mod common;
mod config;
mod discovery;
mod goal;
mod history;
#[cfg(feature = "clients")]
pub mod opencode;
pub mod paths;
mod portable;
mod ruling;
#[cfg(feature = "clients")]
pub mod servers;
mod trial;

use std::sync::LazyLock;

pub use client::{Client, Comparison, Difference, Evidence, IgnoredFile, Session, Suspects};
pub use config::{ClientConfig, FileOutline, Resemblance, StoredFile};
pub use discovery::{Discovery, FileError, FileSystem, FoundFile};
pub use goal::{BeyondRules, Goal, GoalSearch, Preset, Route, Setting, Standing};
pub use history::{
    HistoryReader, Need, Recorded, RecordedCall, RecordedSession, RuleSuggester, RuleTrial,
};
pub use portable::PortableRule;
pub use ruling::{
    AdviceReport, ClientReport, Note, Outcome, PartReport, RuleRef, Ruling, RulingTrace,
};
pub use trial::{FixTrials, Observed, OrdinaryUse, Trial};

use crate::base::{ClientKind, Problem};

/// Every client of this build, compiled from one workspace.
pub struct Clients {
    #[cfg(feature = "clients")]
    pub claude_code: claude_code::ClaudeCode,
    #[cfg(feature = "clients")]
    pub codex: common::Modelled,
    #[cfg(feature = "clients")]
    pub opencode: common::Modelled,
}

#[cfg_attr(not(feature = "clients"), expect(clippy::derivable_impls))]
impl Default for Clients {
    fn default() -> Self {
        Self {
            #[cfg(feature = "clients")]
            claude_code: claude_code::ClaudeCode::default(),
            #[cfg(feature = "clients")]
            codex: codex::Config::default().compile(&[]),
            #[cfg(feature = "clients")]
            opencode: opencode::Config::default().compile(&[]),
        }
    }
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
        self.get(kind).ok_or_else(|| Self::missing(kind))
    }

    /// Whether every client can work towards the goal. It makes no client, because loading a workspace
    /// calls it, and would then link all of their code.
    fn support(goal: &Goal) -> bool {
        #[cfg(feature = "clients")]
        return claude_code::supports_goal(goal);
        #[cfg(not(feature = "clients"))]
        true
    }

    pub(crate) fn missing(kind: ClientKind) -> Problem {
        Problem::new(format!("Toolgate's model of {kind} is not loaded"))
    }

    /// A client whose settings are stored as files by their path.
    #[cfg(feature = "clients")]
    pub fn modelled(&self, kind: ClientKind) -> Option<&common::Modelled> {
        (self.get(kind)? as &dyn std::any::Any).downcast_ref()
    }

    /// Returns `None` in a build without the Cargo feature `clients`.
    pub fn get(&self, kind: ClientKind) -> Option<&dyn Client> {
        #[cfg(feature = "clients")]
        return Some(match kind {
            ClientKind::ClaudeCode => &self.claude_code,
            ClientKind::Codex => &self.codex,
            ClientKind::Opencode => &self.opencode,
        });
        #[cfg(not(feature = "clients"))]
        None
    }
}
