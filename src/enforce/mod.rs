//! Invoking a call without running anything: canned tools, the output sanitizer, the wire.

mod desk;
pub mod follow;
pub mod hook;
pub mod log;
pub mod sanitize;
mod tools;
pub mod wire;

pub use desk::{Desk, Moment, Receipt, Waiting};
pub use log::Log;

use crate::base::problem::Problem;
use crate::gate::catalog::Server;
use crate::workspace::Workspace;

/// The workspace that a first visit opens, and that `toolgate init` writes.
pub const EXAMPLE: &str = include_str!("../../examples/payments.json");

/// The server of simulated tools.
pub fn built_in_server() -> Result<Server, Problem> {
    let servers = Workspace::load(EXAMPLE)?.servers;
    servers.into_iter().next().ok_or_else(|| Problem::new("the example has no server"))
}
