//! What Codex and opencode share: settings that are stored as files by their path, and the
//! searches that need only a client's rulings and the patterns of its rules.
//!
//! Such a client implements [`ClientType`] and [`Model`]. [`Modelled`] then makes it a
//! [`Client`](super::Client), and [`Config`] stores it in a workspace.

mod advice;
mod allowance;
mod client;
mod closing;
mod config;
mod demand;
mod environment;
mod goals;
mod harms;
mod model;
mod trace;
mod tree;
mod trials;

pub(super) use allowance::Allowance;
pub use client::Modelled;
pub(super) use config::Stored;
pub use config::{Config, Setup};
pub(super) use demand::{Demand, FileDemand, Usual};
pub(super) use environment::{Environment, File, McpTool};
pub(super) use model::{ClientType, Model, Sites, place_of};
pub(super) use trace::{Cause, Part, Trace};
pub(super) use tree::{Entry, Node, NodeValue};
