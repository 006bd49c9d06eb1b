//! Claude Code's permission system, as the real client was observed to behave.
//!
//! Describe a client with a [`Config`], compile it once with [`ClaudeCode::new`], then ask
//! [`ClaudeCode::trace`] for the [`Trace`] of a call. Most of the library sees only the traits
//! that `interface.rs` implements.
//!
//! A decision uses `settings/` to read the files, `rules/` to parse their rules, `line/` to read a
//! shell line, and `decide/` to reach a verdict. `explain/` puts the result into words. The other
//! folders analyse the settings, using `coverage/` to compare rules and `example/` to make calls.

mod advice;
mod client;
mod config;
mod convert;
mod coverage;
mod decide;
mod diff;
mod discovery;
mod example;
pub mod explain;
mod goals;
mod history;
pub mod hook;
mod interface;
mod line;
pub mod lints;
mod lists;
mod queries;
mod rules;
mod search;
pub mod settings;
mod starter;
mod tools;

pub use advice::{Advice, Miss, NearMiss};
pub use client::ClaudeCode;
pub use config::{Config, Flags, HookAnswer, Mode};
pub use decide::caveat::{Caveat, DocumentationGap, Unmodelled, Unobserved};
pub use decide::trace::{Cause, NoPrompt, Obstacle, Part, Trace};
pub(super) use goals::is_supported as supports_goal;
pub use line::{Construct, Line};
pub use lints::MissedRestriction;
pub use rules::command_pattern::CommandPattern;
pub use rules::parameter::Parameter;
pub use rules::path_pattern::{PathPattern, Root};
pub use rules::rule::{Defect, Dropped, FileAccess, Form, Matcher, Origin, Rule};
pub use settings::layers::HooksOff;
pub use tools::{McpTool, Offer, is_built_in};

/// The version of Claude Code whose behaviour is modelled.
pub const VERSION: &str = "2.1.358";
