//! The gate of an MCP server: who may call which tool, and with what arguments.
//!
//! The gate does not apply any client's rules. The program that hosts the gate establishes who is
//! calling and what time it is, and then calls [`Gate::decide`].

pub mod catalog;
mod decide;
pub mod explain;
mod history;
pub mod identity;
pub mod policy;
pub(crate) mod proof;
mod trace;

pub use decide::Request;
pub use history::{History, NoHistory, Run};
pub use trace::{GateTrace, Refusal};

use catalog::{Catalog, Server};
use identity::Directory;
use policy::{Policy, Rule};

/// Tools, identities and rules, indexed so that a decision reads only the relevant ones.
pub struct Gate {
    pub catalog: Catalog,
    pub directory: Directory,
    pub policy: Policy,
}

impl Gate {
    pub fn new(servers: &[Server], directory: Directory, rules: &[Rule]) -> Self {
        let catalog = Catalog::new(servers);
        Self { policy: Policy::new(rules, &catalog), catalog, directory }
    }
}
