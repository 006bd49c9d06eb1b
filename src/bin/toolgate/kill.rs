//! `toolgate kill` and `toolgate revive`: set an agent's kill switch.

use std::path::PathBuf;

use serde_json::json;
use toolgate::base::text::{self, visible};
use toolgate::workspace::with_kill_switch;

use crate::output::{Failure, Output, Status};
use crate::write::{self, Snapshot};

#[derive(clap::Args)]
pub struct Args {
    /// A workspace file
    file: PathBuf,
    /// The agent's id
    agent: String,
}

pub fn run(
    Args { file, agent }: &Args,
    killed: bool,
    output: &mut Output,
) -> Result<Status, Failure> {
    let at_fault = |problem| Failure::new(file.display(), problem);
    // Held from reading to writing, so that two kills at the same moment both take effect.
    let turn = write::Turn::wait([file.as_path()]);
    let mut snapshot = Snapshot::default();
    let bytes = snapshot.read(file)?;
    let edited = text::decode(&bytes)
        .and_then(|old| with_kill_switch(&old, agent, killed))
        .map_err(at_fault)?;
    if let Some(new) = &edited {
        snapshot.write_in(&turn, &[(file, text::encode_like(&bytes, new).map_err(at_fault)?)])?;
    }
    if output.wants_json {
        output
            .json_line(&json!({"agent": agent, "killed": killed, "changed": edited.is_some()}))?;
        return Ok(Status::Yes);
    }
    let agent = visible(agent);
    output.line(match (killed, edited.is_some()) {
        (true, true) => format!("Killed {agent}. Hooks and proxies that use this file refuse its next call, and any call made with a token from it."),
        (false, true) => format!("Revived {agent}. Its rules apply again from its next call."),
        (true, false) => format!("{agent} is already killed."),
        (false, false) => format!("{agent} is not killed."),
    })?;
    Ok(Status::Yes)
}
