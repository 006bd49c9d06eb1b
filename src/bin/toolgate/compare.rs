//! `toolgate compare` and `check --client all`: the same question in every client.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, json};
use toolgate::analysis::compare::{self, Answer};
use toolgate::analysis::goals;
use toolgate::base::text::count;
use toolgate::base::{Call, OrderBy, Problem, Verdict};
use toolgate::clients::{Goal, Preset};
use toolgate::decision::{Context, Evaluator, Traced};

use crate::files::{self, ClientFlags};
use crate::output::{BOLD, DIM, Failure, Output, Status, colour, paint, prose};
use crate::trace_client::warn_of_ignored_files;

const SHOWN: usize = 10;

/// Check the ready-made goals in every client, and find calls on which the clients' settings differ
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate compare .
  toolgate compare .claude/settings.json opencode.json

The exit status is 1 if the clients differ on a call.")]
pub struct Args {
    /// A workspace or a project folder, or one settings file for each client
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Show every call, not just the first few
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    client: ClientFlags,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let loaded = files::load_together(&args.files, &args.client)?;
    let evaluator = Arc::new(Evaluator::new(loaded.workspace));
    if evaluator.chosen_clients().count() < 2 {
        return Err(Failure("a comparison needs the settings of at least two clients; give a file of another client too".to_owned()));
    }
    warn_of_ignored_files(&evaluator, &loaded.found, output)?;
    let reports = Vec::from_iter(
        goals::run(evaluator.clone(), Preset::ALL.map(Goal::Preset).into()).flatten(),
    );
    let mut differences = Vec::from_iter(compare::disagreements(evaluator).flatten());
    differences.order_by(compare::Disagreement::rank);
    if output.wants_json {
        output.json_line(&json!({"goals": reports, "differences": differences}))?;
        return Ok(differences.is_empty().into());
    }
    for own in reports.chunk_by(|a, b| a.goal == b.goal) {
        let title = own.first().map(|it| goals::title(&it.goal)).unwrap_or_default();
        writeln!(output, "{}: {}", paint(BOLD, title), prose(&goals::across_clients(own)))?;
    }
    for difference in differences.iter().take(if args.all { usize::MAX } else { SHOWN }) {
        writeln!(output, "\n{}", prose(&difference.call.describe()))?;
        difference.answers.iter().try_for_each(|answer| print_answer(answer, output))?;
    }
    let summary = match differences.len() {
        0 => "No call was found on which the clients differ. This is a search, and not a proof."
            .to_owned(),
        calls if calls > SHOWN && !args.all => format!(
            "The clients differ on {}. Add --all to see each of them.",
            count(calls, "example call")
        ),
        calls => format!("The clients differ on {}.", count(calls, "example call")),
    };
    writeln!(output, "\n{}", paint(BOLD, summary))?;
    Ok(differences.is_empty().into())
}

fn print_answer(answer: &Answer, output: &mut Output) -> io::Result<()> {
    let word = match answer.not_modelled {
        true => paint(DIM, "unknown"),
        false => paint(colour(answer.outcome.verdict()), format!("{:7}", answer.outcome.as_str())),
    };
    writeln!(output, "  {:12}{word} {}", answer.client, prose(&answer.reason))
}

/// Prints what each client does with a call. Returns whether all of them allow it.
pub fn print_call(
    evaluator: &Evaluator,
    call: &Call,
    context: &Context<'_>,
    with_trace: bool,
    output: &mut Output,
) -> io::Result<Result<bool, Problem>> {
    let (mut reports, mut verdicts) = (Map::new(), Vec::new());
    for client in evaluator.workspace.configured_clients() {
        let call = &call.clone().in_client(client);
        let decision = match evaluator.decide(call, context) {
            Ok(decision) => decision,
            Err(problem) => return Ok(Err(problem)),
        };
        let report = output
            .wants_json
            .then(|| Traced { evaluator, call, decision: &decision }.report(with_trace));
        reports.insert(client.key().to_owned(), json!(report));
        verdicts.push(decision.verdict);
    }
    if output.wants_json {
        let agree = verdicts.iter().min() == verdicts.iter().max();
        output.json_line(&json!({"agree": agree, "clients": reports}))?;
    } else {
        output.line(prose(&call.describe()))?;
        compare::answers(evaluator, call)
            .iter()
            .try_for_each(|answer| print_answer(answer, output))?;
    }
    Ok(Ok(verdicts.iter().all(|it| *it == Verdict::Allow)))
}
