//! opencode's permission system, as the real client was observed to behave.
//!
//! `document.rs` parses a file, `reader.rs` reads its rules, `loading.rs` joins the rules of all
//! files into one list, `line.rs` reads a shell line, and `decide.rs` reaches a verdict. The other
//! files analyse the settings.

mod agents;
mod client_type;
mod convert;
mod decide;
mod diff;
pub(super) mod document;
mod edit;
mod goals;
mod line;
mod lints;
mod loading;
mod model;
mod reader;
mod rules;

pub use client_type::Opencode;

pub type Config = super::common::Config<Opencode>;

/// The version of opencode whose behaviour is modelled.
pub const VERSION: &str = "2.2.5";
