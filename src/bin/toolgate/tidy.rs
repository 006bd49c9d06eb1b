//! `toolgate tidy`: list the rules that could be removed, and remove those that change no verdict.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use toolgate::analysis::tidy::Tidy;
use toolgate::base::text::{self, count};
use toolgate::base::{FileId, Layer, Problem, sentence};
use toolgate::clients::{FoundFile, StoredFile};
use toolgate::decision::Evaluator;
use toolgate::findings::{FileEdit, Finding, file_edits};

use crate::files::{self, ClientFlags, Loaded};
use crate::output::{self, BOLD, DIM, Failure, Output, Status, paint, prose};
use crate::trace_client::warn_of_ignored_files;

/// List the Claude Code rules that could go, and remove those that change no verdict
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate tidy .claude/settings.local.json
  toolgate tidy . --write

Exit status: 1 while a rule is left that can go without changing a verdict.")]
pub struct Args {
    /// A settings file, a project folder or a workspace
    file: PathBuf,
    /// Make the edits that change no verdict, in the file that is named or the project's own two
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    client: ClientFlags,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let loaded = files::load(&args.file, &args.client)?;
    if args.write && (loaded.found.files.is_empty() || args.file == Path::new("-")) {
        return Err(Failure::new("--write", "it needs a settings file, or a folder that has one"));
    }
    let evaluator = Arc::new(Evaluator::new(loaded.workspace.clone()));
    warn_of_ignored_files(&evaluator, &loaded.found, output)?;
    let tidy = Tidy::of(&evaluator);
    let removed = if args.write { write(&loaded, &tidy)? } else { 0 };
    if output.wants_json {
        let report = json!({"safe": tidy.safe, "to_review": tidy.to_review, "removed": removed});
        output.json_line(&report)?;
    } else {
        list("These change no verdict", &tidy.safe, output)?;
        list("These may change a verdict: review each", &tidy.to_review, output)?;
        output.line(match (args.write, tidy.safe.len()) {
            (true, _) => format!("Removed {}.", count(removed, "rule")),
            (false, 0) => "No rule can go without changing a verdict.".to_owned(),
            (false, safe) => {
                format!("{} can go without changing a verdict: add --write.", count(safe, "rule"))
            }
        })?;
    }
    Ok((removed == tidy.safe.len()).into())
}

/// Applies the safe edits to the files that may be edited, and returns the number of edits.
fn write(loaded: &Loaded, tidy: &Tidy) -> Result<usize, Failure> {
    let (mut files, mut removed) = (Vec::new(), 0);
    for StoredFile { id, .. } in loaded.workspace.settings_files() {
        let edits = file_edits(tidy.safe.iter().filter(|finding| finding.file() == Some(&id)));
        match loaded.found.file(&id) {
            _ if edits.is_empty() => {}
            Some(FoundFile { path, is_editable: true, .. }) => {
                let bytes = edited(loaded, &id, path, &edits);
                files.push((path.as_path(), bytes.map_err(|it| Failure::new(path.display(), it))?));
                removed += edits.len();
            }
            found => output::warn(&sentence!(
                "{} was left as it is, because it does not belong to this project alone. To tidy it, name the file itself.",
                found.map_or(id.name, |file| file.path.to_string_lossy())
            )),
        }
    }
    loaded.snapshot.replace(&files)?;
    Ok(removed)
}

/// The edited file's bytes, in the same encoding as the original.
fn edited(
    loaded: &Loaded,
    id: &FileId,
    path: &Path,
    edits: &[FileEdit],
) -> Result<Vec<u8>, Problem> {
    let original = loaded.snapshot.bytes(path).unwrap_or_default();
    // Refuse a file with invalid bytes, because writing it back would corrupt them.
    text::decode(original)?;
    let text = loaded.workspace.edited_text(id, edits);
    let text = text.ok_or_else(|| Problem::new("it cannot be edited"))?;
    let text = text.trim_start_matches('\u{feff}');
    Ok(match original {
        [0xff, 0xfe, ..] => {
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
        }
        [0xef, 0xbb, 0xbf, ..] => format!("\u{feff}{text}").into(),
        _ => text.into(),
    })
}

fn list(heading: &str, findings: &[Finding], output: &mut Output) -> std::io::Result<()> {
    if findings.is_empty() {
        return Ok(());
    }
    output.line(paint(BOLD, format!("{heading} ({})", findings.len())))?;
    for finding in findings {
        let (layer, line) =
            (finding.layer().map_or("", Layer::as_str), finding.line().unwrap_or(0));
        let place = paint(DIM, format!("{layer}:{line}"));
        let fix = finding.fix.as_ref().filter(|fix| !fix.safe);
        let fix = fix.map(|fix| format!(" {}.", prose(&fix.description))).unwrap_or_default();
        writeln!(output, "  {place} {}{fix}", prose(&finding.message))?;
    }
    output.line("")
}
