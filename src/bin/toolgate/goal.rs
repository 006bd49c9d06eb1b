//! `toolgate goal`: search for calls that violate a goal such as "never force-push".

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use toolgate::analysis::closing;
use toolgate::analysis::goals::{self, GoalReport};
use toolgate::base::{secrets, sentence, text};
use toolgate::clients::{BeyondRules, Goal, Preset, Standing};
use toolgate::decision::Evaluator;

use crate::examples;
use crate::exposure::print_unassessed;
use crate::files::{self, ClientFlags};
use crate::output::{BOLD, Failure, Output, Status, paint, prose};
use crate::save::save;
use crate::trace_client::warn_of_ignored_files;

const ROUTES_SHOWN: usize = 12;

/// Find ways in which a coding agent can still do something that it must never do, such as force-push
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate goal .claude/settings.json no-force-push
  toolgate goal . no-force-push no-secrets --write
  toolgate goal . --command 'terraform destroy' --read 'secrets/**'

If you give no goal, all the ready-made goals are checked.
The exit status is 1 if a goal is not met, or if Toolgate cannot tell whether it is met.
Ways that only a sandbox can stop do not affect the exit status.")]
pub struct Args {
    /// A settings file, a project folder or a workspace
    file: PathBuf,
    /// The ready-made goals to check
    #[arg(value_parser = presets())]
    goals: Vec<Preset>,
    /// Add a goal: never run a command that starts with these words
    #[arg(long, value_name = "WORDS")]
    command: Vec<String>,
    /// Add a goal: never read files that match this pattern
    #[arg(long, value_name = "PATTERN")]
    read: Vec<String>,
    /// Add a goal: never change files that match this pattern
    #[arg(long, value_name = "PATTERN")]
    edit: Vec<String>,
    /// Add a goal: never contact this host
    #[arg(long)]
    host: Vec<String>,
    /// Edit the settings to meet the goals. This adds deny rules, and makes allow rules stricter
    /// where that is necessary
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
    for own in reports.chunk_by(|a, b| a.goal == b.goal) {
        if let [first, _, ..] = own {
            writeln!(
                output,
                "{}: {}\n",
                paint(BOLD, goals::title(&first.goal)),
                prose(&goals::across_clients(own))
            )?;
        }
        own.iter().try_for_each(|report| print(report, own.len() > 1, output))?;
    }
    steps.iter().try_for_each(|step| writeln!(output, "Edit: {}.", prose(step)))?;
    written.iter().try_for_each(|path| output.line(prose(&sentence!("Wrote {}.", path))))?;
    let is_beyond_rules = reports.iter().all(|it| it.holds() || it.search.beyond_rules.is_some());
    match (all_hold, args.write) {
        (true, _) => {}
        (_, true) if is_beyond_rules => output.line("Rules cannot do more for these goals. To meet them, add the settings shown above.")?,
        (_, false) if is_beyond_rules => output.line("To edit the rules so that they stop as many of these calls as they can, add --write.")?,
        (_, false) => output.line("To edit the settings so that they refuse these calls, add --write.")?,
        (_, true) => output.line(
            "Toolgate found no edit to these files that stops the remaining ways and passes its checks. Edit the settings by hand. If a rule in another file allows them, run this command on that file.",
        )?,
    }
    Ok(all_hold.into())
}

/// With `is_one_of_several`, the report is headed by its client in place of its goal.
fn print(report: &GoalReport, is_one_of_several: bool, output: &mut Output) -> std::io::Result<()> {
    let heading = if is_one_of_several {
        sentence!("In {}", report.client)
    } else {
        goals::title(&report.goal)
    };
    writeln!(output, "{}: {}", paint(BOLD, heading), prose(&report.summary()))?;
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
            writeln!(
                output,
                "  and {} more (add --json to list them)",
                routes.len() - ROUTES_SHOWN
            )?;
        }
    }
    if let Some(settings) = report.sandbox_settings() {
        let settings = text::visible(&secrets::mask(&settings.to_string()));
        writeln!(
            output,
            "  These settings turn on Claude Code's sandbox for this goal:\n      {settings}"
        )?;
    }
    if let Some(BeyondRules { why, setting }) = &report.search.beyond_rules {
        writeln!(
            output,
            "  {} {}",
            prose(why),
            setting.as_ref().map(|it| prose(&it.effect)).unwrap_or_default()
        )?;
        for line in setting.iter().flat_map(|it| it.text.lines()) {
            writeln!(output, "      {}", text::visible(&secrets::mask(line)))?;
        }
    }
    print_unassessed(&report.search.unassessed, false, output)?;
    output.line("")
}
