//! `toolgate init`: start from the example workspace.

use std::path::PathBuf;

use serde_json::json;
use toolgate::base::text;
use toolgate::enforce::EXAMPLE;

use crate::output::{Failure, Output, Status};
use crate::write;

pub const FILE_NAME: &str = "toolgate.json";

/// Write an example workspace to start from
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate init
  toolgate init staging.json")]
pub struct Args {
    /// The file to create; one that exists is left alone
    #[arg(default_value = FILE_NAME)]
    file: PathBuf,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let name = args.file.to_string_lossy();
    write::create(&args.file, EXAMPLE.as_bytes())?;
    if output.wants_json {
        output.json_line(&json!({"created": name}))?;
    } else {
        writeln!(output, "Wrote {}, an example workspace.", text::visible(&name))?;
        output.line("`toolgate check --help` shows how to try a call against it.")?;
    }
    Ok(Status::Yes)
}
