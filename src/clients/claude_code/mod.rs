//! Claude Code's permission system, as the real client was observed to behave.
//!
//! Describe a client with a [`Config`], compile it once with [`Client::new`], then ask
//! [`Client::decide`] for a [`Ruling`]: the verdict and its trace.

mod advice;
pub mod analysis;
mod client;
mod config;
pub mod decide;
pub mod diff;
pub mod explain;
pub mod goals;
pub mod history;
pub mod hook;
pub mod lints;
pub mod lists;
pub mod rules;
pub mod settings;
mod tools;

pub use advice::{Advice, Miss, NearMiss};
pub use client::{Client, Session};
pub use config::{Config, Flags, Hook, Layer, Mode};
pub use decide::caveat::{Caveat, Difference, Unmodelled, Unobserved};
pub use decide::ruling::{Cause, NoPrompt, Obstacle, Outcome, Part, Ruling};
pub use rules::command_pattern::CommandPattern;
pub use rules::parameter::Parameter;
pub use rules::path_pattern::{PathPattern, Root};
pub use rules::rule::{Access, Defect, Dropped, Form, Matcher, Rule, Source};
pub use settings::layers::HooksOff;
pub use tools::{McpTool, Offer};

/// The version of Claude Code whose behaviour is modelled.
pub const VERSION: &str = "2.1.358";
