//! Acting on a decision: admitting a call, completing it and logging it.
//!
//! The hook, the proxy and the npm library do this for real calls, and the page's Invoke button for
//! simulated ones.

mod admit;
mod challenge;
mod enforcer;
pub mod follow;
#[cfg(feature = "clients")]
pub mod hook;
mod host;
mod in_memory;
mod links;
pub mod log;
pub mod proxy;
mod queue;
pub mod sanitize;
#[cfg(feature = "clients")]
pub mod setup;
mod simulated;
pub mod wire;

pub use admit::{Admission, Disposition, admit, forget_old_runs};
pub use challenge::{HttpRequest, challenge};
pub use enforcer::{Assessment, Attempt, Enforcer, Obstacle, Outcome};
pub use host::{CallerId, Counter, Host};
pub use in_memory::CountsInMemory;
pub use links::Links;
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
