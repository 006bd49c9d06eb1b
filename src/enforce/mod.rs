//! Acting on a decision: admitting a call, completing it and logging it.
//!
//! The hook does this for real calls, and the page's Invoke button for simulated ones.

mod admit;
pub mod follow;
#[cfg(feature = "clients")]
pub mod hook;
pub mod log;
mod queue;
pub mod sanitize;
mod simulated;
mod wire;

pub use admit::{Admission, Disposition, admit, forget_old_runs};
pub use log::Log;
pub use queue::{ApprovalQueue, InvokeContext, Receipt, Waiting};

use crate::base::Problem;
use crate::gate::catalog::Server;
use crate::workspace::Workspace;

/// The workspace that a first visit opens, and that `toolgate init` writes.
pub const EXAMPLE: &str = include_str!("../../examples/payments.json");

/// The server of simulated tools.
pub fn built_in_server() -> Result<Server, Problem> {
    let servers = Workspace::load(EXAMPLE)?.servers;
    servers.into_iter().next().ok_or_else(|| Problem::new("the example has no server"))
}
