//! `toolgate completions`: a completion script for a shell.

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::output::{Failure, Output, Status};

/// Print a script that adds tab completion for toolgate to your shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate completions bash > ~/.local/share/bash-completion/completions/toolgate
  toolgate completions fish > ~/.config/fish/completions/toolgate.fish")]
pub struct Args {
    /// The shell to print the script for
    shell: Shell,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "toolgate", &mut script);
    let script = String::from_utf8(script)?;
    if output.wants_json {
        output.json_line(&json!({"script": script}))?;
    } else {
        output.line(script.trim_end())?;
    }
    Ok(Status::Yes)
}
