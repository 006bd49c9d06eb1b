//! What a lint reports: a finding, the example that shows it, and the fix that it offers.

mod finding;
mod fix;

pub(crate) use finding::some_of;
pub use finding::{Example, Finding, Lint, Place, Severity};
pub use fix::{Edit, Fix};
