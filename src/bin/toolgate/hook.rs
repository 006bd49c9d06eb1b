//! `toolgate hook`: answer Claude Code's PreToolUse event, or print the settings that install it.

use std::env;
use std::path::{self, Component, Path, PathBuf};

use toolgate::base::Caller;
use toolgate::clients::claude_code::hook::{HookEvent, settings_snippet};
use toolgate::enforce::log::Via;
use toolgate::enforce::{Enforcer, Host, hook};

use crate::files;
use crate::machine::{LogTo, Machine};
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
    /// Append one JSON line for each decision to this file. If that fails, the call is refused
    #[arg(long, value_name = "PATH")]
    log: Option<PathBuf>,
    /// The folder that ${project} stands for [default: Claude Code's project folder]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Print the settings to add to .claude/settings.json to install the hook. Run this in the
    /// project folder
    #[arg(long)]
    print_settings: bool,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let at_fault = |problem| Failure::new(args.file.display(), problem);
    let event = (!args.print_settings).then(read_event);
    let in_event =
        event.as_ref().and_then(|it| Some(PathBuf::from(it.as_ref().ok()?.cwd.as_ref()?)));
    let project = args
        .cwd
        .clone()
        .or(env::var_os("CLAUDE_PROJECT_DIR").filter(|it| !it.is_empty()).map(PathBuf::from))
        .or(in_event);
    let log = args.log.clone().map_or(LogTo::Nowhere, LogTo::File);
    let mut machine = Machine::new(&args.file, project.as_deref().unwrap_or(Path::new(".")), log)?;
    let policy = machine.policy()?;
    policy.workspace.require_agent(&args.agent).map_err(at_fault)?;
    let Some(event) = event.transpose()? else {
        let (file, log) = (
            without_parent_steps(&args.file)?,
            args.log.as_deref().map(without_parent_steps).transpose()?,
        );
        let project = args.cwd.as_deref().map(path::absolute).transpose()?;
        let project = project.as_deref().map(Path::to_string_lossy);
        output.line(
            settings_snippet(&file, &args.agent, log.as_deref(), project.as_deref())
                .map_err(at_fault)?,
        )?;
        return Ok(Status::Yes);
    };
    let enforcer = Enforcer { via: Via::Hook, observes: false };
    if let Some(objection) =
        hook::answer(enforcer, &mut machine, &policy, Caller::Agent(&args.agent), &event)
    {
        output.json_line(&objection.to_json())?;
    }
    // The process is about to end, and freeing a large catalog would delay every call.
    std::mem::forget(policy);
    Ok(Status::Yes)
}

fn read_event() -> Result<HookEvent, Failure> {
    HookEvent::read(&files::read_text(Path::new("-"))?)
        .map_err(|it| Failure::new("standard input", it))
}

/// The file need not exist, but its folder must.
fn without_parent_steps(file: &Path) -> Result<String, Failure> {
    let has_parent_step = file.components().any(|part| part == Component::ParentDir);
    let path = match file.parent().zip(file.file_name()).filter(|_| has_parent_step) {
        Some((folder, name)) => {
            folder.canonicalize().map_err(|it| Failure::new(folder.display(), it))?.join(name)
        }
        None => file.to_owned(),
    };
    Ok(path.to_string_lossy().into_owned())
}
