//! `toolgate check`: decide one call, or a file of them.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::json;
use toolgate::base::{Call, Input, Position, Problem, Timestamp, Verdict, sentence};
use toolgate::decision::{Context, Evaluator, Traced};
use toolgate::workspace::ClientChoice;

use crate::output::{self, Failure, Output, Status};
use crate::{compare, files, trace, trace_client};

/// Show whether a call runs, prompts or is refused, and why
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  toolgate check . --bash 'git status && git push'
  toolgate check . --bash 'git push -f 2>&1' --client all
  toolgate check toolgate.json --agent billing --tool transfer_funds --input '{"amount": 500}'
  toolgate check toolgate.json --calls calls.jsonl --json --no-trace"#)]
pub struct Args {
    /// A workspace, a settings file or a project folder
    file: PathBuf,
    /// The tool to call, such as Read, transfer_funds or mcp__acme__transfer_funds
    #[arg(long, required_unless_present_any = ["calls", "bash"])]
    tool: Option<String>,
    /// A shell command to check. This is short for --tool Bash with the command as its input
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["tool", "input", "calls"])]
    bash: Option<String>,
    /// Make the call as this agent
    #[arg(long, conflicts_with = "token")]
    agent: Option<String>,
    /// Make the call with this delegation token
    #[arg(long, value_name = "ID")]
    token: Option<String>,
    /// The tool's arguments, as a JSON object
    #[arg(long, value_name = "JSON", default_value = "{}")]
    input: String,
    /// The time of the call, such as 2030-01-31T09:00:00Z [default: now]
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,
    /// Check each call in a JSON Lines file separately. Use - to read standard input
    #[arg(long, value_name = "CALLS.jsonl", conflicts_with_all = ["tool", "agent", "token", "input"])]
    calls: Option<PathBuf>,
    /// Print only the verdict, without the trace that explains it
    #[arg(long)]
    no_trace: bool,
    #[command(flatten)]
    client: files::ClientFlags,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let loaded = files::load(&args.file, &args.client)?;
    let evaluator = Evaluator::new(loaded.workspace);
    trace_client::warn_of_ignored_files(&evaluator, &loaded.found, output)?;
    evaluator.workspace.assumed_folders().iter().for_each(crate::output::warn);
    let context = Context::at(crate::clock(args.now));
    if let Some(path) = &args.calls {
        return check_each(path, &evaluator, &context, args, output);
    }
    let (tool, input) = match &args.bash {
        Some(command) => ("Bash".to_owned(), json!({"command": command}).into()),
        None => (
            args.tool.clone().unwrap_or_default(),
            Input::parse(&args.input).map_err(|problem| Failure::new("--input", problem))?,
        ),
    };
    let call = Call {
        agent: args.agent.clone(),
        token: args.token.clone(),
        tool,
        input,
        ..Call::default()
    };
    let is_allowed = check(&evaluator, &call, &context, args, output)?.map_err(Failure::from)?;
    if call.caller() == Ok(None) && evaluator.gate.catalog.resolve(&call.tool).is_some() {
        output::warn(&sentence!(
            "Only the client's settings were checked. To check the gate's rules too, add {} or {}.",
            "--agent",
            "--token"
        ));
    }
    Ok(is_allowed.into())
}

/// Decides a call and prints the result. Returns whether it is allowed, in every client if all are
/// chosen, or the reason why it cannot be decided.
fn check(
    evaluator: &Evaluator,
    call: &Call,
    context: &Context<'_>,
    args: &Args,
    output: &mut Output,
) -> io::Result<Result<bool, Problem>> {
    let workspace = &evaluator.workspace;
    if workspace.choice == ClientChoice::All
        && call.client.is_none()
        && call.caller() == Ok(None)
        && workspace.has_settings()
    {
        return compare::print_call(evaluator, call, context, !args.no_trace, output);
    }
    let decision = match evaluator.decide(call, context) {
        Ok(decision) => decision,
        Err(problem) => return Ok(Err(problem)),
    };
    trace::print(&Traced { evaluator, call, decision: &decision }, !args.no_trace, output)?;
    Ok(Ok(decision.verdict == Verdict::Allow))
}

/// Decides each call of a JSON Lines file. The status is 0 whatever the verdicts, or 2 if a line
/// cannot be decided.
fn check_each(
    path: &Path,
    evaluator: &Evaluator,
    context: &Context<'_>,
    args: &Args,
    output: &mut Output,
) -> Result<Status, Failure> {
    let mut status = Status::Yes;
    files::for_each_line(path, output, |line, text, output| {
        let checked = match text.and_then(Call::parse) {
            Ok(call) => check(evaluator, &call, context, args, output)?,
            Err(problem) => Err(problem),
        };
        if let Err(problem) = checked {
            status = Status::Unreadable;
            let column = problem.position.map_or(1, |at| at.column);
            let problem = Problem { position: Some(Position { line, column }), ..problem };
            if output.wants_json {
                output.json_line(&json!({"error": problem.to_string()}))?;
            }
            output::report(&Failure::new(path.display(), problem));
        }
        Ok(())
    })?;
    Ok(status)
}
