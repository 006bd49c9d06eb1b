//! `toolgate hook`: answer Claude Code's PreToolUse event, or print the settings that install it.

use std::path::{Component, Path, PathBuf};

use toolgate::clients::claude_code::hook::settings_snippet;
use toolgate::enforce::hook::Hook;

use crate::files;
use crate::output::{Failure, Output, Status};

/// Run as a PreToolUse hook that applies the gate's rules to Claude Code's MCP calls
///
/// The hook reads the event from standard input. If the verdict is deny or ask, it prints the
/// verdict and the reason. For an allowed call or a built-in tool it prints nothing, so Claude
/// Code's own settings decide. On any error it exits with status 2, which blocks the call.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate hook toolgate.json --agent coder --print-settings
  toolgate hook toolgate.json --agent coder < event.json")]
pub struct Args {
    /// A workspace file
    file: PathBuf,
    /// The agent in the workspace whose scopes and rules apply to Claude Code's calls
    #[arg(long)]
    agent: String,
    /// Print the settings to add to .claude/settings.json to install the hook. Run this in the
    /// project folder
    #[arg(long)]
    print_settings: bool,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let at_fault = |problem| Failure::new(args.file.display(), problem);
    let loaded = files::load(&args.file, &Default::default())?;
    if args.file.is_dir() || !loaded.found.files.is_empty() {
        let cause = "the hook needs a workspace file, but this is a folder or a Claude Code settings file; \
                     give a workspace that has agents and rules, such as the one that `toolgate init` creates";
        return Err(Failure::new(args.file.display(), cause));
    }
    let hook = Hook::new(loaded.workspace, &args.agent).map_err(at_fault)?;
    if args.print_settings {
        let has_parent_step = args.file.components().any(|part| part == Component::ParentDir);
        let path = if has_parent_step { args.file.canonicalize()? } else { args.file.clone() };
        output.line(settings_snippet(&path.to_string_lossy(), &args.agent).map_err(at_fault)?)?;
        return Ok(Status::Yes);
    }
    let event = files::read_text(Path::new("-"))?;
    let answer = hook.answer(&event, crate::clock(None));
    if let Some(objection) = answer.map_err(|problem| Failure::new("standard input", problem))? {
        output.json_line(&objection.to_json())?;
    }
    Ok(Status::Yes)
}
