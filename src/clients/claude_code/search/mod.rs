//! Exact searches of what the settings let through, and plans that stop it.

mod allowance;
pub(super) mod paths;
mod plan;

pub(super) use allowance::{Allowance, Opening};
pub(super) use plan::Plan;
