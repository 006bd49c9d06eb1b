//! What can be said of a workspace beyond one call: findings, tests and proofs.

mod access;
pub mod diff;
mod finding;
mod fix;
pub mod goals;
pub mod grants;
pub mod lints;
pub mod matrix;
mod names;
mod proof;
pub mod replay;
pub mod settings;
pub mod testing;
pub mod tidy;
mod work;

pub use finding::{Example, Finding, Lint, Place, Severity};
pub use fix::{Edit, Fix};
pub use work::Steps;
