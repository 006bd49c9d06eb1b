//! `toolgate init`: start from the example workspace, or from starter settings.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use toolgate::analysis::starter::Starter;
use toolgate::base::{ClientKind, text};
use toolgate::commands::Stack;
use toolgate::enforce::EXAMPLE;

use crate::output::{Failure, Output, Status};
use crate::write;

pub const FILE_NAME: &str = "toolgate.json";

/// Create an example workspace, or a starter settings file for a coding agent
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate init
  toolgate init staging.json
  toolgate init --client claude-code --stack node --stack rust
  toolgate init --client codex --stack python")]
pub struct Args {
    /// The workspace file to create. An existing file is never overwritten
    #[arg(default_value = FILE_NAME, conflicts_with = "client")]
    file: PathBuf,
    /// Create project settings for this coding agent in the current folder. Existing settings are
    /// never overwritten
    #[arg(long, value_parser = crate::files::clients(), requires = "stack")]
    client: Option<ClientKind>,
    /// Allow this language's tests, builds and linters. Repeat the option for more languages
    #[arg(long, value_parser = stacks(), value_delimiter = ',', requires = "client")]
    stack: Vec<Stack>,
    /// Also turn on Claude Code's sandbox. Codex's is always on, and opencode has none
    #[arg(long, requires = "client")]
    sandbox: bool,
}

fn stacks() -> impl TypedValueParser<Value = Stack> {
    PossibleValuesParser::new(Stack::ALL.map(Stack::as_str)).try_map(|word| {
        Stack::ALL.into_iter().find(|stack| stack.as_str() == word).ok_or("not a stack")
    })
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let (path, what, next) = match args.client {
        Some(ClientKind::Opencode) if args.sandbox => {
            return Err(Failure::new(
                "--sandbox",
                "opencode has no sandbox; leave the option out, or run opencode in a container",
            ));
        }
        Some(client) => {
            let file =
                Starter { client, stacks: args.stack.clone(), has_sandbox: args.sandbox }.file()?;
            let path = PathBuf::from(&*file.id.name);
            if path.symlink_metadata().is_ok() {
                let cause = "this file already exists, so it was not changed; to add deny rules for force-pushes and secrets to it, run `toolgate goal . no-force-push no-secrets --write`";
                return Err(Failure::new(path.display(), cause));
            }
            let folder = path.parent().unwrap_or(&path);
            std::fs::create_dir_all(folder)
                .map_err(|error| Failure::new(folder.display(), error))?;
            write::create(&path, file.text.as_bytes())?;
            let next = match (client, args.sandbox) {
                (ClientKind::Codex, _) => {
                    "Codex reads them once you trust the project. Run `toolgate goal . no-force-push no-secrets` to see the settings that go further."
                }
                (ClientKind::Opencode, _) => {
                    "Tests run the project's own code, and rules cannot limit what that code does. To see what runs without a prompt, run `toolgate lint .`"
                }
                (_, true) => "To see what runs without a prompt, run `toolgate lint .`",
                (_, false) => {
                    "Tests run the project's own code, and rules cannot limit what that code does. Only a sandbox can. Run `toolgate goal . no-secrets` to see the settings that turn it on."
                }
            };
            (path, Starter::purpose(client), next)
        }
        None => {
            write::create(&args.file, EXAMPLE.as_bytes())?;
            (
                args.file.clone(),
                "It is an example workspace.",
                "Run `toolgate check --help` to see how to try a call.",
            )
        }
    };
    let name = path.to_string_lossy();
    if output.wants_json {
        output.json_line(&json!({"created": name}))?;
    } else {
        writeln!(output, "Wrote {}. {what}\n{next}", text::visible(&name))?;
    }
    Ok(Status::Yes)
}
