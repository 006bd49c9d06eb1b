//! `toolgate diff`: what one policy allows that another did not, and the reverse.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toolgate::analysis::diff::{Change, Diff};
use toolgate::base::{Timestamp, json, text};
use toolgate::decision::Evaluator;
use toolgate::workspace::Accepted;

use crate::output::{self, BOLD, DIM, Failure, Output, Status, paint, prose};
use crate::{examples, files, trace_client};

/// Compare two versions of a policy, and show calls whose verdict changes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate diff old.json toolgate.json
  git show main:toolgate.json | toolgate diff - toolgate.json
  toolgate diff old.json .claude/settings.json --accepted accepted.json

The exit status is 1 if a change is more permissive or has an unknown effect, unless you have
accepted that change.")]
pub struct Args {
    /// The earlier version (the baseline): a workspace, a settings file or a project folder. Use -
    /// to read standard input
    old: PathBuf,
    /// The edited version
    new: PathBuf,
    /// A file of changes to accept, in addition to those accepted in NEW. It is a JSON list of
    /// {"finding": KEY, "reason": TEXT}
    #[arg(long, value_name = "FILE")]
    accepted: Option<PathBuf>,
    /// Print the result as Markdown, as for a pull request's summary
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// The time to use when checking whether tokens have expired [default: now]
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,
    #[command(flatten)]
    client: files::ClientFlags,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let [old, new] = files::load_versions([&args.old, &args.new], &args.client)?;
    files::unchecked_workspace(&args.new).iter().for_each(output::warn);
    let (before, after) =
        (Arc::new(Evaluator::new(old.workspace)), Arc::new(Evaluator::new(new.workspace)));
    trace_client::warn_of_ignored_files(&before, &old.found, output)?;
    trace_client::warn_of_ignored_files(&after, &new.found, output)?;
    let mut diff = Diff::of(&before, &after, crate::clock(args.now));
    diff = accept(diff, &after.workspace.accepted, &args.new)?;
    if let Some(path) = &args.accepted {
        let listed: Vec<Accepted> = json::read(&files::read_text(path)?)
            .map_err(|problem| Failure::new(path.display(), problem))?;
        diff = accept(diff, &listed, path)?;
    }
    if output.wants_json {
        output.json_line(&diff)?;
    } else if args.markdown {
        crate::markdown::print_diff(&diff, output)?;
    } else {
        print(&diff, output)?;
    }
    Ok(diff.is_safe().into())
}

/// Applies the list that `file` holds. Fails if it names an item of the diff without a reason.
fn accept(diff: Diff, list: &[Accepted], file: &Path) -> Result<Diff, Failure> {
    let mut blank = list.iter().filter(|it| !it.has_reason());
    match blank.find(|it| diff.open_keys().any(|key| key == it.finding)) {
        Some(it) => {
            let cause = format!(
                "`{}` is accepted without a reason; explain in its `reason` why the change is acceptable",
                text::visible(&it.finding)
            );
            Err(Failure::new(file.display(), cause))
        }
        None => Ok(diff.accepting(list)),
    }
}

fn print(diff: &Diff, output: &mut Output) -> io::Result<()> {
    let widened = diff.widened.iter().map(|it| change(it) + &detail("key", &it.key));
    section("More permissive", widened.collect(), output)?;
    let unknown = diff.unknown.iter().map(|it| prose(&it.message) + &detail("key", &it.key));
    section("Unknown", unknown.collect(), output)?;
    let widened = diff.accepted_widened.iter().map(|it| (change(&it.item), &it.reason));
    let unknown = diff.accepted_unknown.iter().map(|it| (prose(&it.item.message), &it.reason));
    let accepted = widened.chain(unknown).map(|(item, reason)| item + &detail("reason", reason));
    section("Accepted", accepted.collect(), output)?;
    section("Stricter", diff.narrowed.iter().map(change).collect(), output)?;
    for (client, edits) in &diff.searched {
        let title = format!("Edits to {client}'s settings");
        section(&title, edits.iter().map(prose).collect(), output)?;
    }
    output.line(paint(BOLD, diff.summary()))?;
    for client in diff.searched.keys() {
        output.line(paint(DIM, Diff::not_a_proof(*client)))?;
    }
    if !diff.is_safe() {
        let advice = r#"To accept a change, add {"finding": KEY, "reason": TEXT} with the key shown above to the workspace's "accepted" list, or to a file that you give with --accepted."#;
        output.line(paint(DIM, advice))?;
    }
    Ok(())
}

/// A labelled line that goes below an item.
fn detail(label: &str, value: &str) -> String {
    format!("\n      {} {}", paint(DIM, format!("{label}:")), text::visible(value))
}

fn section(title: &str, lines: Vec<String>, output: &mut Output) -> io::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    output.line(paint(BOLD, format!("{title} ({})", lines.len())))?;
    lines.iter().try_for_each(|line| writeln!(output, "  {line}"))?;
    output.line("")
}

fn change(change: &Change) -> String {
    examples::change(
        change.before,
        change.after,
        &change.call,
        &change.caveat.clone().unwrap_or_default(),
    )
}
