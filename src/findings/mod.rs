//! What a lint reports: a finding, the example that shows it, and the fix that it offers.

mod file_edit;
mod finding;
mod fix;

pub use file_edit::{FileChange, FileEdit};
pub(crate) use finding::some_of;
pub use finding::{Example, Exposure, Finding, FindingReport, Lint, Location, Severity};
pub use fix::{Edit, Fix, Fixes, Purpose};
