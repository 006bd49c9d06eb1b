//! `toolgate goal`: search for calls that violate a goal such as "never force-push".

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use toolgate::analysis::closing;
use toolgate::analysis::goals::{self, GoalReport};
use toolgate::base::{secrets, sentence, text};
use toolgate::clients::{Goal, Preset, Standing};
use toolgate::decision::Evaluator;

use crate::examples;
use crate::exposure::print_unassessed;
use crate::files::{self, ClientFlags};
use crate::output::{BOLD, Failure, Output, Status, paint, prose};
use crate::save::save;
use crate::trace_client::warn_of_ignored_files;

const ROUTES_SHOWN: usize = 12;

/// Search for routes by which Claude Code can still do what it never should
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate goal .claude/settings.json no-force-push
  toolgate goal . no-force-push no-secrets --write
  toolgate goal . --command 'terraform destroy' --read 'secrets/**'

With no goal, all the ready-made ones are searched.
Exit status: 1 if a route is open that settings could close, or if the answer is unknown.")]
pub struct Args {
    /// A settings file, a project folder or a workspace
    file: PathBuf,
    /// Ready-made goals
    #[arg(value_parser = presets())]
    goals: Vec<Preset>,
    /// Never run a command that starts with these words
    #[arg(long, value_name = "WORDS")]
    command: Vec<String>,
    /// Never read these files
    #[arg(long, value_name = "PATTERN")]
    read: Vec<String>,
    /// Never change these files
    #[arg(long, value_name = "PATTERN")]
    edit: Vec<String>,
    /// Never contact this host
    #[arg(long)]
    host: Vec<String>,
    /// Edit the settings so that the goals hold. Allow rules are narrowed where they must be
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    client: ClientFlags,
}

fn presets() -> impl TypedValueParser<Value = Preset> {
    PossibleValuesParser::new(Preset::ALL.map(Preset::as_str)).try_map(|word| {
        Preset::ALL.into_iter().find(|preset| preset.as_str() == word).ok_or("not a goal")
    })
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let mut chosen: Vec<Goal> = args.goals.iter().copied().map(Goal::Preset).collect();
    chosen.extend(args.command.iter().cloned().map(Goal::Command));
    chosen.extend(args.read.iter().cloned().map(Goal::Read));
    chosen.extend(args.edit.iter().cloned().map(Goal::Edit));
    chosen.extend(args.host.iter().cloned().map(Goal::Host));
    if chosen.is_empty() {
        chosen.extend(Preset::ALL.map(Goal::Preset));
    }
    chosen.iter().try_for_each(Goal::validate)?;
    let loaded = files::load(&args.file, &args.client)?;
    let evaluator = Arc::new(Evaluator::new(loaded.workspace.clone()));
    evaluator.main_client()?;
    let (mut reports, mut steps, mut written) = (Vec::new(), Vec::new(), Vec::new());
    if args.write {
        for closed in closing::run(evaluator, chosen, loaded.editable_files()).flatten() {
            written = save(&args.file, &loaded, &closed.evaluator.workspace)?;
            warn_of_ignored_files(&closed.evaluator, &loaded.found, output)?;
            (reports, steps) = (closed.reports, closed.steps);
        }
    } else {
        warn_of_ignored_files(&evaluator, &loaded.found, output)?;
        reports.extend(goals::run(evaluator, chosen).flatten());
    }
    let all_hold = reports.iter().all(GoalReport::holds);
    let written = Vec::from_iter(written.iter().map(|path| path.to_string_lossy()));
    if output.wants_json {
        output.json_line(&json!({"goals": reports, "edits": steps, "written": written}))?;
        return Ok(all_hold.into());
    }
    reports.iter().try_for_each(|report| print(report, output))?;
    steps.iter().try_for_each(|step| writeln!(output, "Edit: {}.", prose(step)))?;
    written.iter().try_for_each(|path| output.line(prose(&sentence!("Wrote {}.", path))))?;
    match (all_hold, args.write) {
        (true, _) => {}
        (_, false) => output.line("Add --write to close the open routes.")?,
        (_, true) => output.line(
            "No checked edit of these files closes the routes that are still open. Change what allows them by hand, or name the file that holds it.",
        )?,
    }
    Ok(all_hold.into())
}

fn print(report: &GoalReport, output: &mut Output) -> std::io::Result<()> {
    writeln!(output, "{}: {}", paint(BOLD, goals::title(&report.goal)), prose(&report.summary()))?;
    for standing in [Standing::Open, Standing::Unknown, Standing::NeedsSandbox] {
        let routes = Vec::from_iter(report.routes(standing));
        for route in routes.iter().take(ROUTES_SHOWN) {
            let remedy = goals::remedy(route).unwrap_or_default();
            writeln!(
                output,
                "  {}\n      {}. {}.",
                examples::line(&route.example),
                route.how,
                prose(&remedy)
            )?;
        }
        if routes.len() > ROUTES_SHOWN {
            writeln!(output, "  and {} more, which --json lists", routes.len() - ROUTES_SHOWN)?;
        }
    }
    if let Some(settings) = report.sandbox_settings() {
        let settings = text::visible(&secrets::mask(&settings.to_string()));
        writeln!(
            output,
            "  These settings turn on Claude Code's sandbox for this goal:\n      {settings}"
        )?;
    }
    print_unassessed(&report.search.unassessed, false, output)?;
    output.line("")
}
