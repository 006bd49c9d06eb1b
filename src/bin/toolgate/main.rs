//! The command line: reads files, calls the library, prints. It decides nothing itself.

mod check;
mod child;
mod compare;
mod completions;
mod convert;
mod diff;
mod disk;
mod examples;
mod exposure;
mod files;
mod goal;
mod hook;
mod import;
mod init;
mod kill;
mod lint;
mod machine;
mod markdown;
mod output;
mod proxy;
mod relay;
mod replay;
mod sarif;
mod save;
mod schema;
mod test;
mod tidy;
mod trace;
mod trace_client;
mod write;

use std::process::ExitCode;
use std::time::{SystemTime, UNIX_EPOCH};

use clap::{Parser, Subcommand};
use toolgate::base::Timestamp;

use output::{Failure, Output, Status};

/// Find out whether an AI agent's tool call will run, wait for a person or be refused, and why
#[derive(Parser)]
#[command(
    name = "toolgate",
    version,
    after_help = r#"Examples:
  toolgate init
  toolgate check toolgate.json --agent billing --tool transfer_funds --input '{"amount": 500}'
  toolgate check .claude/settings.json --bash 'git status && git push'
  toolgate lint .
  toolgate compare .
  toolgate replay . ~/.claude/projects
  toolgate import toolgate.json --from .mcp.json

Exit status:
  0  The call is allowed, or the check passed
  1  The call prompts or is refused, or the check failed
  2  The command was used incorrectly, or its input could not be read"#
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Test(test::Args),
    Lint(lint::Args),
    Diff(diff::Args),
    Replay(replay::Args),
    Goal(goal::Args),
    Tidy(tidy::Args),
    Compare(compare::Args),
    Convert(convert::Args),
    Import(import::Args),
    Proxy(proxy::Args),
    Hook(hook::Args),
    /// Refuse every call of an agent, from the next one on
    #[command(after_help = "Examples:\n  toolgate kill toolgate.json billing")]
    Kill(kill::Args),
    /// Let a killed agent make calls again
    #[command(after_help = "Examples:\n  toolgate revive toolgate.json billing")]
    Revive(kill::Args),
    Init(init::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

fn main() -> ExitCode {
    // Exit with 2 on a panic. With Rust's usual 101, Claude Code would let a hooked call run.
    std::panic::set_hook(Box::new(|panic| {
        output::report(&Failure::new("internal error", panic));
        std::process::exit(Status::Unreadable as i32);
    }));
    if child::run_as_watchdog() {
        return ExitCode::SUCCESS;
    }
    let cli = Cli::try_parse().unwrap_or_else(|error| {
        // A usage error quotes the offending argument, which may hold a secret.
        let message = error.render().to_string();
        match toolgate::base::secrets::mask(&message) {
            masked if error.use_stderr() && masked != message => {
                clap::Error::raw(error.kind(), masked.trim_start_matches("error: ")).exit()
            }
            _ => error.exit(),
        }
    });
    let mut stdout = Output::new(cli.json);
    let output = &mut stdout;
    let result = match cli.command {
        Command::Check(args) => check::run(&args, output),
        Command::Test(args) => test::run(&args, output),
        Command::Lint(args) => lint::run(&args, output),
        Command::Diff(args) => diff::run(&args, output),
        Command::Replay(args) => replay::run(&args, output),
        Command::Goal(args) => goal::run(&args, output),
        Command::Tidy(args) => tidy::run(&args, output),
        Command::Compare(args) => compare::run(&args, output),
        Command::Convert(args) => convert::run(&args, output),
        Command::Import(args) => import::run(&args, output),
        Command::Proxy(args) => proxy::run(&args, output),
        Command::Hook(args) => hook::run(&args, output),
        Command::Kill(args) => kill::run(&args, true, output),
        Command::Revive(args) => kill::run(&args, false, output),
        Command::Init(args) => init::run(&args, output),
        Command::Schema(_) => schema::run(output),
        Command::Completions(args) => completions::run(&args, output),
    };
    stdout.finish(result)
}

/// Returns the time given with `--now`, or else the current time.
fn clock(given: Option<Timestamp>) -> Timestamp {
    given.unwrap_or_else(|| {
        let millis = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        Timestamp::from_unix_millis(millis.try_into().unwrap_or(i64::MAX))
    })
}
