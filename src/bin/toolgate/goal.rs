//! `toolgate goal`: search for calls that violate a goal such as "never force-push".

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use toolgate::analysis::goals::{self, GoalReport};
use toolgate::clients::{Goal, Preset};
use toolgate::decision::Evaluator;

use crate::examples;
use crate::files::{self, ClientFlags};
use crate::output::{BOLD, Failure, Output, Status, paint, prose};
use crate::trace_client::warn_of_ignored_files;

/// Search for routes by which Claude Code can still do what it never should
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate goal .claude/settings.json no-force-push
  toolgate goal . --command 'terraform destroy' --read 'secrets/**'

With no goal, all the ready-made ones are searched.
Exit status: 1 if a route is open that settings could close.")]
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
    let evaluator = Evaluator::new(loaded.workspace);
    warn_of_ignored_files(&evaluator, &loaded.found, output)?;
    let client = evaluator.main_client()?;
    let searches: Vec<GoalReport> = chosen.iter().map(|goal| goals::search(client, goal)).collect();
    if output.wants_json {
        output.json_line(&json!({"goals": searches}))?;
    } else {
        searches.iter().try_for_each(|search| print(search, output))?;
    }
    Ok(searches.iter().all(|search| search.worst().is_none()).into())
}

fn print(search: &GoalReport, output: &mut Output) -> std::io::Result<()> {
    writeln!(output, "{}: {}", paint(BOLD, goals::title(&search.goal)), search.summary())?;
    for route in &search.routes {
        let Some(remedy) = &route.remedy else { continue };
        writeln!(output, "  {}", examples::line(&route.example))?;
        writeln!(output, "      {}. {}.", route.how, prose(&remedy.describe()))?;
    }
    output.line("")
}
