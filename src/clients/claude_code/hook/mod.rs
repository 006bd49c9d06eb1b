//! Claude Code's PreToolUse hook: its protocol, and the settings that install it.

mod event;
mod install;
mod installed;

pub use event::{HookEvent, Objection};
pub use install::settings_snippet;
pub use installed::Installed;
pub(crate) use installed::installed;

const EVENT: &str = "PreToolUse";
