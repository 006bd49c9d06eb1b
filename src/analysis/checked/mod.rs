//! Checks each fix on a copy of the workspace before it is offered.

mod clients;
mod gate;

pub(super) use clients::{check, check_fixes, first_passing};
pub(super) use gate::{Focus, GateLinter, check_gate_fixes};
