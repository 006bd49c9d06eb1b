//! `toolgate replay`: decide recorded calls again, under a policy.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytes;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use toolgate::analysis::replay::{
    Additions, BaselineReport, Counts, Proposal, Replay, ReplayReport, outcome_word,
};
use toolgate::base::text::{count, visible};
use toolgate::base::{Sentence, Verdict};
use toolgate::decision::Evaluator;
use toolgate::workspace::has_history_name;
use walkdir::WalkDir;

use crate::files::Loaded;
use crate::output::{self, BOLD, DIM, Failure, Output, Status, colour, paint, prose};
use crate::save::save;
use crate::{files, trace_client};

const BAR_WIDTH: usize = 30;
const LISTED: usize = 10;

/// Check recorded calls against your rules, and count how many would run, prompt or be refused
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate replay . ~/.claude/projects
  toolgate replay . ~/.claude/projects --write
  toolgate replay . ~/.codex/sessions
  toolgate replay new.json session.jsonl --against old.json
  toolgate replay toolgate.json hook-log.jsonl --agent coder
  toolgate replay toolgate.json toolgate.jsonl --write")]
pub struct Args {
    /// A workspace, a settings file or a project folder
    file: PathBuf,
    /// Transcripts, logs of the gate or of hook events, or folders that contain them. Use - to read standard input
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Compare with this earlier policy, and list the calls whose verdict changes. The exit status
    /// is 1 if there are any
    #[arg(long, value_name = "OLD")]
    against: Option<PathBuf>,
    /// The agent that made the calls [default: none, so only the client's settings decide]
    #[arg(long)]
    agent: Option<String>,
    /// If FILE is a project folder, also count the calls that were made in other projects
    #[arg(long)]
    all_projects: bool,
    /// Add the suggested allow rules to FILE if it is a settings file, or else to the project's
    /// settings (for Claude Code, the local ones). For a log of the gate, write the proposed policy
    #[arg(long, conflicts_with = "against")]
    write: bool,
    #[command(flatten)]
    client: files::ClientFlags,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    report: &'a ReplayReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    written: Option<&'a Written>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proposal: Option<&'a Proposal>,
}

/// What `--write` did.
#[derive(Serialize)]
struct Written {
    /// `None` if there was nothing to add.
    file: Option<String>,
    #[serde(flatten)]
    additions: Option<Additions>,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let (loaded, baseline) = match &args.against {
        Some(old) => files::load_versions([old, &args.file], &args.client)
            .map(|[old, new]| (new, Some(old)))?,
        None => (files::load(&args.file, &args.client)?, None),
    };
    for Loaded { workspace, found, .. } in std::iter::once(&loaded).chain(&baseline) {
        trace_client::warn_of_ignored_files(&Evaluator::new(workspace.clone()), found, output)?;
    }
    let project =
        Some(Evaluator::new(loaded.workspace.clone())).filter(|it| it.workspace.has_settings());
    let project = project.and_then(|it| Some(it.main_client().ok()?.folders().cwd.clone()));
    let baseline = baseline.map(|old| old.workspace);
    let mut replay =
        Replay::new(loaded.workspace.clone(), baseline, args.agent.as_deref(), crate::clock(None))?;
    if let Some(project) = project.filter(|_| args.file.is_dir()) {
        let resolved =
            Path::new(&project).canonicalize().unwrap_or_else(|_| project.clone().into());
        replay.set_project(&[project, resolved.to_string_lossy().into_owned()], !args.all_projects);
    }
    let mut found = Vec::new();
    for path in &args.paths {
        found.extend(find_history(path)?);
    }
    stream(&found, &mut replay)?;
    let report = replay.report()?;
    if report.calls == 0 && report.skipped.other_projects > 0 {
        let advice = "no call was counted, because every recorded call was made outside this project; if the project was in another folder at that time, give that folder with --cwd, or add --all-projects to count every call";
        // With no calls to compare, success would wrongly suggest that nothing changes.
        if args.against.is_some() {
            return Err(Failure::new(args.file.display(), advice));
        }
        output::warn(&Sentence::prose(advice));
    }
    let proposal = args.against.is_none().then(|| replay.proposal()).transpose();
    let proposal = match proposal {
        Err(problem) if !args.write => {
            output::warn(&Sentence::prose(&problem.to_string()));
            None
        }
        other => other?.flatten(),
    };
    let written = match &proposal {
        _ if !args.write => None,
        Some(proposal) => Some(write_proposal(&args.file, &loaded, proposal)?),
        None => Some(write(&args.file, &loaded, replay)?),
    };
    if output.wants_json {
        output.json_line(&Json {
            report: &report,
            written: written.as_ref(),
            proposal: proposal.as_ref(),
        })?;
    } else {
        print(&report, output)?;
        match &proposal {
            Some(proposal) => print_proposal(proposal, written.as_ref(), output)?,
            None => written.map_or(Ok(()), |written| print_written(&written, output))?,
        }
    }
    Ok(report.against.is_none_or(|against| against.widened + against.narrowed == 0).into())
}

fn write(file: &Path, loaded: &Loaded, replay: Replay) -> Result<Written, Failure> {
    let named = loaded.found.files.first().filter(|_| !file.is_dir());
    let target = match named.filter(|it| !it.id.name.ends_with(".toml")) {
        Some(file) => file.id.clone(),
        None => replay.file_for_rules()?,
    };
    let failed = || {
        Failure::new(
            file.display(),
            "the rules could not be added automatically; run the command without --write, and add the suggested rules by hand",
        )
    };
    let additions = Rc::new(replay).additions(target).flatten().next().ok_or_else(failed)??;
    let edited = loaded.workspace.with_fix(&additions.fix()).ok_or_else(failed)?;
    let file = save(file, loaded, &edited)?.first().map(|it| it.to_string_lossy().into_owned());
    Ok(Written { file, additions: Some(additions) })
}

fn write_proposal(file: &Path, loaded: &Loaded, proposal: &Proposal) -> Result<Written, Failure> {
    if let Some(test) = proposal.broken_tests.first() {
        let cause = format!(
            "nothing was written, because the proposed policy would fail the test \"{test}\"; log such a call too, or change the test"
        );
        return Err(Failure::new(file.display(), cause));
    }
    let mut edited = loaded.workspace.clone();
    proposal.apply_to(&mut edited);
    let file = save(file, loaded, &edited)?.first().map(|it| it.to_string_lossy().into_owned());
    Ok(Written { file, additions: None })
}

fn print_proposal(
    proposal: &Proposal,
    written: Option<&Written>,
    output: &mut Output,
) -> io::Result<()> {
    writeln!(output, "\n{}\n{}", paint(BOLD, "Proposed policy"), prose(&proposal.summary()))?;
    if proposal.is_in_place {
        return Ok(());
    }
    for rule in &proposal.rules {
        let effect = paint(colour(rule.effect), format!("{:>6}", rule.effect));
        writeln!(output, "{effect}  {}", prose(&proposal.describe(rule)))?;
    }
    proposal.notes.iter().try_for_each(|note| writeln!(output, "  {}", prose(note)))?;
    match written.and_then(|it| it.file.as_ref()) {
        Some(file) => writeln!(output, "\nWrote {}.", visible(file)),
        None if proposal.broken_tests.is_empty() => {
            output.line("\nTo use this policy, run the command again with --write.")
        }
        None => Ok(()),
    }
}

fn print_written(Written { file, additions }: &Written, output: &mut Output) -> io::Result<()> {
    let (Some(file), Some(additions)) = (file, additions) else {
        return output.line("\nToolgate has no rule to suggest, so no file was changed.");
    };
    let (rules, saves) = (count(additions.rules.len(), "rule"), count(additions.saves, "prompt"));
    let title = format!("Added {rules} to {}. This would have avoided {saves}.", visible(file));
    writeln!(output, "\n{}", paint(BOLD, title))?;
    additions.rules.iter().try_for_each(|rule| writeln!(output, "  {}", visible(rule)))?;
    match additions.is_complete {
        true => Ok(()),
        false => output.line(paint(DIM, "  The history has many different prompts, so running this command again may add more rules.")),
    }
}

/// Returns the path itself if it is not a folder, or else every `.jsonl` file below the folder. The
/// search is recursive, because subagents' transcripts are in subfolders.
fn find_history(path: &Path) -> walkdir::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = WalkDir::new(path).sort_by_file_name().into_iter();
    let mut paths: Vec<_> =
        entries.map(|entry| Ok(entry?.into_path())).collect::<walkdir::Result<_>>()?;
    paths.retain(|path| path.is_file() && has_history_name(&path.to_string_lossy()));
    Ok(paths)
}

fn stream(paths: &[PathBuf], replay: &mut Replay) -> Result<(), Failure> {
    let size = paths.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum();
    let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}")?;
    let bar = ProgressBar::new(size).with_style(style).with_finish(ProgressFinish::AndClear);
    let mut chunk = vec![0; 256 * 1024];
    for path in paths {
        let name = path.to_string_lossy();
        let mut file = DecodeReaderBytes::new(bar.wrap_read(files::open(path)?));
        loop {
            let length = file.read(&mut chunk).map_err(|error| Failure::new(&name, error))?;
            let Some(bytes) = chunk.get(..length).filter(|_| length > 0) else { break };
            replay.feed(&name, bytes)?;
        }
        replay.end_file(&name)?;
    }
    Ok(())
}

fn print(report: &ReplayReport, output: &mut Output) -> io::Result<()> {
    let title = format!("{} in {}", count(report.calls, "call"), count(report.files, "file"));
    output.line(paint(BOLD, title))?;
    print_chart(report.counts, report.against.as_ref().map(|against| against.counts), output)?;
    for note in report.notes() {
        output.line(paint(DIM, format!("  {note}")))?;
    }
    if let Some(against) = &report.against {
        print_changes(against, output)?;
    }
    let prompts = report.prompts.iter().map(|prompt| {
        let rules = Sentence::list(&prompt.rules);
        let advice = match &prompt.why_no_rule {
            Some(why) => paint(DIM, why),
            None => {
                format!("Allowing {} would avoid {}.", prose(&rules), count(prompt.saves, "prompt"))
            }
        };
        format!("{:>6}  {}\n{:8}{advice}", prompt.count, visible(&prompt.subject), "")
    });
    print_list("Most common prompts", prompts.collect(), output)?;
    let unused = report.unused_rules.iter().map(|rule| {
        let effect = paint(colour(rule.effect), format!("{:>6}", rule.effect));
        format!("{effect}  {} {}", visible(&rule.text), paint(DIM, format!("({})", rule.place())))
    });
    print_list("Rules that did not decide any of these calls", unused.collect(), output)
}

fn print_chart(counts: Counts, before: Option<Counts>, output: &mut Output) -> io::Result<()> {
    for verdict in Verdict::ALL {
        let (word, calls) = (outcome_word(verdict), counts.of(verdict));
        let bar = "█".repeat((calls * BAR_WIDTH).div_ceil(counts.total().max(1)));
        let was = before.map(|before| format!("  was {}", before.of(verdict))).unwrap_or_default();
        let bar = paint(colour(verdict), format!("{bar:BAR_WIDTH$}"));
        writeln!(output, "  {word:8}{bar} {calls:>6} {:>4}%{was}", counts.percent(verdict))?;
    }
    Ok(())
}

fn print_changes(against: &BaselineReport, output: &mut Output) -> io::Result<()> {
    if against.widened + against.narrowed == 0 {
        return output.line("\nEvery recorded call gets the same verdict under both policies.");
    }
    for (widened, total, words) in
        [(true, against.widened, "More permissive"), (false, against.narrowed, "Stricter")]
    {
        let changes =
            against.changes.iter().filter(|change| (change.after < change.before) == widened);
        let lines = changes.map(|change| {
            let [before, after] = [change.before, change.after].map(|v| paint(colour(v), v));
            format!("{:>6}  {before} → {after}  {}", change.count, prose(&change.call.describe()))
        });
        print_list(&format!("{words}: {}", count(total, "call")), lines.collect(), output)?;
    }
    Ok(())
}

fn print_list(title: &str, lines: Vec<String>, output: &mut Output) -> io::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    writeln!(output, "\n{}", paint(BOLD, title))?;
    lines.iter().take(LISTED).try_for_each(|line| output.line(line))?;
    match lines.len().saturating_sub(LISTED) {
        0 => Ok(()),
        more => {
            output.line(paint(DIM, format!("{:8}and {more} more (add --json to list them)", "")))
        }
    }
}
