//! Claude Code's permission system, as the real client was observed to behave.
//!
//! Describe a client with a [`Config`], compile it once with [`Client::new`], then ask
//! [`Client::decide`] for a [`Ruling`]: the verdict and its trace.

mod advice;
mod bash;
mod caveat;
mod check;
mod client;
mod command_pattern;
mod config;
mod files;
mod index;
mod layers;
pub mod lists;
mod named;
mod parameter;
mod path_characters;
mod path_glob;
mod path_pattern;
pub mod paths;
mod pipeline;
mod powershell;
mod rule;
mod ruling;
pub mod settings;
pub mod shell;
mod tools;
mod typed;
mod web;

pub use advice::{Advice, Miss, NearMiss};
pub use caveat::{Caveat, Difference, Unmodelled, Unobserved};
pub use client::{Client, Session};
pub use command_pattern::CommandPattern;
pub use config::{Config, Flags, Hook, Layer, Mode};
pub use layers::HooksOff;
pub use parameter::Parameter;
pub use path_pattern::{PathPattern, Root};
pub use rule::{Access, Defect, Dropped, Form, Matcher, Rule, Source};
pub use ruling::{Cause, NoPrompt, Obstacle, Outcome, Part, Ruling};
pub use tools::{McpTool, Offer, main_field};

/// The version of Claude Code whose behaviour is modelled.
pub const VERSION: &str = "2.1.358";
