//! The parts of the settings page for Codex and opencode, whose files are stored by their path.

mod files;
mod session;

pub use files::Files;
pub use session::Session;
