//! `toolgate tidy`: list the rules that could be removed, and remove those that change no verdict.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use toolgate::analysis::tidy::Tidy;
use toolgate::base::sentence;
use toolgate::base::text::count;
use toolgate::decision::Evaluator;
use toolgate::findings::{Finding, Fix};

use crate::files::{self, ClientFlags, Loaded};
use crate::output::{self, BOLD, DIM, Failure, Output, Status, paint, prose};
use crate::save::save;
use crate::trace_client::warn_of_ignored_files;

/// List a coding agent's rules that you may not need, and with --write, remove those that have no effect
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate tidy .claude/settings.local.json
  toolgate tidy . --write

The exit status is 1 if any rule remains that can be removed without changing a verdict.")]
pub struct Args {
    /// A settings file, a project folder or a workspace
    file: PathBuf,
    /// Remove the rules whose removal changes no verdict. If FILE is a project folder, only its
    /// project and local settings are edited
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    client: ClientFlags,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let loaded = files::load(&args.file, &args.client)?;
    let evaluator = Arc::new(Evaluator::new(loaded.workspace.clone()));
    warn_of_ignored_files(&evaluator, &loaded.found, output)?;
    let tidy = Tidy::of(&evaluator);
    let removed = if args.write { write(&args.file, &loaded, &tidy)? } else { 0 };
    if output.wants_json {
        let report = json!({"safe": tidy.safe, "to_review": tidy.to_review, "removed": removed});
        output.json_line(&report)?;
    } else {
        list("Rules that can be removed without changing any verdict", &tidy.safe, output)?;
        list(
            "Rules to review first, because editing them may change a verdict",
            &tidy.to_review,
            output,
        )?;
        output.line(match (args.write, tidy.safe.len()) {
            (true, _) => format!("Removed {}.", count(removed, "rule")),
            (false, 0) => {
                "Toolgate found no rule that can be removed without changing a verdict.".to_owned()
            }
            (false, safe) => {
                format!("Add --write to remove {}. No verdict will change.", count(safe, "rule"))
            }
        })?;
    }
    Ok((removed == tidy.safe.len()).into())
}

/// Applies the safe edits to the files that may be edited, and returns the number of edits.
fn write(file: &Path, loaded: &Loaded, tidy: &Tidy) -> Result<usize, Failure> {
    let (own, others): (Vec<Finding>, Vec<Finding>) =
        tidy.safe.iter().cloned().partition(|it| it.file().is_some_and(|id| loaded.can_edit(id)));
    let edited = loaded.workspace.with_fix(&Fix::all(&own));
    let edited = edited.ok_or_else(|| Failure::new(file.display(), "the rules could not be removed automatically; run the command without --write, and remove the listed rules by hand"))?;
    save(file, loaded, &edited)?;
    for id in BTreeSet::from_iter(others.iter().filter_map(Finding::file)) {
        output::warn(&sentence!(
            "{} was not changed, because other projects may use it too. To tidy it, run this command on that file.",
            loaded.found.name_of(id)
        ));
    }
    Ok(own.len())
}

fn list(heading: &str, findings: &[Finding], output: &mut Output) -> std::io::Result<()> {
    if findings.is_empty() {
        return Ok(());
    }
    output.line(paint(BOLD, format!("{heading} ({})", findings.len())))?;
    for finding in findings {
        let file = finding.file().map(|it| it.short_name()).unwrap_or_default();
        let place = paint(DIM, format!("{file}:{}", finding.line().unwrap_or(0)));
        let fix = finding.fix.as_ref().filter(|fix| !fix.safe);
        let fix = fix.map(|fix| format!(" {}.", prose(&fix.description))).unwrap_or_default();
        writeln!(output, "  {place} {}{fix}", prose(&finding.message))?;
    }
    output.line("")
}
