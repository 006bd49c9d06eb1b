//! Analyses of a whole workspace: lints, tests, proofs, diffs, goals and replay.

mod access;
mod checked;
pub mod closing;
pub mod compare;
pub mod convert;
pub mod diff;
pub mod exposure;
pub mod fixing;
pub mod goals;
pub mod grants;
pub mod guided;
mod languages;
pub mod lints;
pub mod matrix;
pub mod replay;
pub mod starter;
pub mod testing;
pub mod tidy;

pub(crate) use access::could_use;

/// Roughly what it costs to examine one rule of a client, in the unit of [`crate::base::Work`].
const CLIENT_RULE_WORK: usize = 600;
