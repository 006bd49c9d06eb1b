//! Codex's permission system, as the real client was observed to behave.
//!
//! `settings.rs` reads the TOML layers and `rules.rs` the Starlark files. `line.rs` and `removal.rs`
//! read a shell line, and `decide.rs` reaches a verdict. The other files analyse the settings.

mod cause;
mod client_type;
mod convert;
mod decide;
mod diff;
mod goals;
mod history;
mod index;
mod keys;
mod line;
mod lints;
mod model;
mod removal;
mod rules;
mod sandbox;
mod settings;
mod starlark;
pub(super) mod tables;

pub use client_type::Codex;

pub type Config = super::common::Config<Codex>;

/// The version of Codex CLI whose behaviour is modelled.
pub const VERSION: &str = "0.177.4";
