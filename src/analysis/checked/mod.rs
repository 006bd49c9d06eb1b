//! Checks each fix on a copy of the workspace before it is offered.

mod gate;

pub(super) use gate::{Focus, GateLinter, check_gate_fixes};
