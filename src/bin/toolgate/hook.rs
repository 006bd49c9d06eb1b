//! `toolgate hook`: answer Claude Code's PreToolUse event, or print the settings that install it.

use std::path::{Component, Path, PathBuf};

use toolgate::clients::claude_code::hook::settings_snippet;
use toolgate::enforce::hook::Hook;

use crate::files;
use crate::output::{Failure, Output, Status};

/// Enforce the gate on Claude Code's MCP calls, as a PreToolUse hook
///
/// Reads the event from standard input. A deny or an ask is printed with its reason; an allowed
/// call or a built-in tool gets no opinion. Every failure exits 2, which blocks the call.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate hook toolgate.json --agent coder --print-settings
  toolgate hook toolgate.json --agent coder < event.json")]
pub struct Args {
    /// A workspace file
    file: PathBuf,
    /// The workspace's agent that Claude Code acts as
    #[arg(long)]
    agent: String,
    /// Print what to add to .claude/settings.json; run it in the project's folder
    #[arg(long)]
    print_settings: bool,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let at_fault = |problem| Failure::new(args.file.display(), problem);
    let loaded = files::load(&args.file, &Default::default())?;
    if args.file.is_dir() || !loaded.found.files.is_empty() {
        let cause = "this holds Claude Code settings, which the client applies itself; \
                     the hook needs a workspace, with the agents and rules of a gate";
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
