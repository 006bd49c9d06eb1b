//! The parts of the settings page that only Claude Code has.

mod files;
mod ignored;
mod rule_form;
mod session;

use toolgate::clients::claude_code::Config;
use toolgate::workspace::Workspace;

pub use files::Files;
pub use session::Session;

/// Returns the workspace's Claude Code configuration, and creates it if there is none.
fn config(workspace: &mut Workspace) -> &mut Config {
    workspace.claude_code.get_or_insert_default()
}
