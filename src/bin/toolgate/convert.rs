//! `toolgate convert`: write one client's policy for another client.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toolgate::analysis::convert::{self, Conversion, Request, Shift};
use toolgate::base::{ClientKind, sentence, text};
use toolgate::decision::Evaluator;

use crate::examples;
use crate::files::{self, ClientFlags};
use crate::output::{BOLD, DIM, Failure, Output, Status, paint, prose};
use crate::write::Snapshot;

const SHOWN: usize = 15;

/// Write the closest policy for another client, and list what is more permissive or stricter there
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate convert .claude/settings.json --to opencode > opencode.json
  toolgate convert .claude/settings.json --to codex --out .

Without --out or --json, the main file goes to standard output and the report to standard error.
The exit status is 1 if anything is more permissive, or if a deny or ask rule could not be checked.")]
pub struct Args {
    /// A settings file, a project folder or a workspace. If it has several clients, choose one with
    /// --client
    file: PathBuf,
    /// The client to write the policy for
    #[arg(long, value_name = "CLIENT", value_parser = files::clients())]
    to: ClientKind,
    /// Create all the new files in this project folder. Existing files are never overwritten
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Show every call, not just the first few
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    client: ClientFlags,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    // The files may name the project's folder, which is the one that they are written to.
    let is_own_project = args.out.is_some() && args.client.cwd.is_none();
    let flags = ClientFlags {
        cwd: if is_own_project { args.out.clone() } else { args.client.cwd.clone() },
        ..args.client.clone()
    };
    let workspace = files::load(&args.file, &flags)?.workspace;
    let mut sources = workspace.chosen_clients();
    sources.retain(|client| workspace.config(*client).is_some());
    let others =
        Vec::from_iter(sources.iter().copied().filter(|it| *it != args.to || sources.len() == 1));
    let from = match others.as_slice() {
        [only] => *only,
        [] => {
            return Err(Failure::new(
                args.file.display(),
                "there are no settings of a client here; give a settings file or a project folder",
            ));
        }
        _ => {
            return Err(Failure::new(
                args.file.display(),
                "there are settings of several clients here; choose the one to convert with --client",
            ));
        }
    };
    let is_printed = args.out.is_none() && !output.wants_json;
    let request = Request { from, to: args.to, is_one_file: is_printed };
    let result = convert::run(Arc::new(Evaluator::new(workspace)), request).flatten().next();
    let conversion = result
        .ok_or_else(|| Failure("the conversion gave no result".to_owned()))?
        .map_err(|it| Failure::new(args.file.display(), it))?;
    let written = args
        .out
        .as_deref()
        .map(|folder| create(folder, &conversion))
        .transpose()?
        .unwrap_or_default();
    let report = report(&conversion, &written, args.all);
    if output.wants_json {
        output.json_line(&conversion)?;
    } else if is_printed {
        for (_, text) in &conversion.files {
            output.line(text::visible_lines(text))?;
        }
        output.flush()?;
        writeln!(anstream::stderr(), "\n{report}")?;
    } else {
        output.line(report)?;
    }
    Ok(conversion.is_as_strict().into())
}

/// Creates all of the files, or none of them.
fn create(folder: &Path, conversion: &Conversion) -> Result<Vec<PathBuf>, Failure> {
    let paths = Vec::from_iter(conversion.files.iter().map(|(id, _)| folder.join(&*id.name)));
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Failure::new(
            taken.display(),
            "this file already exists, so nothing was written; move it away, or give another folder",
        ));
    }
    let texts = conversion.files.iter().map(|(_, text)| text.as_bytes().to_vec());
    Snapshot::default().write(&Vec::from_iter(paths.iter().map(PathBuf::as_path).zip(texts)))?;
    Ok(paths)
}

fn report(conversion: &Conversion, written: &[PathBuf], all: bool) -> String {
    let mut lines = Vec::new();
    let mut section = |title: &str, items: Vec<String>| {
        let shown = if all { items.len() } else { SHOWN };
        lines
            .extend((!items.is_empty()).then(|| paint(BOLD, format!("{title} ({})", items.len()))));
        lines.extend(items.iter().take(shown).map(|it| format!("  {it}")));
        lines.extend(
            (items.len() > shown)
                .then(|| format!("  and {} more (add --all to list them)", items.len() - shown)),
        );
        lines.extend((!items.is_empty()).then(String::new));
    };
    let shift = |it: &Shift| examples::change(it.before, it.after, &it.call, &it.remark());
    section(
        &format!("More permissive in {}", conversion.to),
        conversion.more_permissive.iter().map(shift).collect(),
    );
    section(
        "Rules that could not be checked",
        conversion.unknown.iter().map(|it| prose(&sentence!("{}", it.text))).collect(),
    );
    section(
        &format!("Stricter in {}", conversion.to),
        conversion.stricter.iter().map(shift).collect(),
    );
    lines.extend(written.iter().map(|path| prose(&sentence!("Wrote {}.", path.to_string_lossy()))));
    let printed = conversion.files.iter().filter(|_| written.is_empty());
    lines.extend(
        printed.map(|(id, _)| prose(&sentence!("Save the output as {} in the project.", id.name))),
    );
    lines.extend(conversion.left_out.iter().map(|id| {
        prose(&sentence!("This report is for that file alone. The closest policy also needs {}, so add --out . to write both.", id.name))
    }));
    lines.push(paint(BOLD, conversion.summary()));
    lines.extend(conversion.notes().iter().map(|note| paint(DIM, note)));
    lines.join("\n")
}
