//! `toolgate tidy`: the rules that could go, with those that change no verdict kept apart.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use toolgate::analysis::tidy::{self, Tidy};
use toolgate::analysis::{Finding, settings};
use toolgate::claude_code::{Config, Layer};
use toolgate::decision::Evaluator;
use toolgate::text::count;

use crate::files::{self, ClientFlags};
use crate::output::{BOLD, DIM, Failure, Output, Status, paint, prose};
use crate::trace_client::warn_of_unread;

/// List the Claude Code rules that could go, and remove those that change no verdict
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate tidy .claude/settings.local.json
  toolgate tidy . --write

Exit status: 1 while a rule is left that can go without changing a verdict.")]
pub struct Args {
    /// A settings file, a project folder or a workspace
    file: PathBuf,
    /// Make the edits that change no verdict, in the project's own settings files
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    client: ClientFlags,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let loaded = files::load(&args.file, &args.client)?;
    if args.write && loaded.layers.is_empty() {
        return Err(Failure::new("--write", "it needs a settings file, or a folder that has one"));
    }
    let evaluator = Arc::new(Evaluator::new(loaded.workspace));
    warn_of_unread(&evaluator.client, &loaded.layers, output)?;
    let tidy = Tidy::of(&evaluator);
    let mut removed = 0;
    if let Some(config) = evaluator.workspace.claude_code.as_ref().filter(|_| args.write) {
        for (layer, path) in
            loaded.layers.iter().filter(|(layer, _)| matches!(layer, Layer::Project | Layer::Local))
        {
            removed += write(config, &tidy, *layer, path)?;
        }
    }
    if output.wants_json {
        output.json_line(
            &json!({"safe": tidy.safe, "to_review": tidy.to_review, "removed": removed}),
        )?;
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

fn write(config: &Config, tidy: &Tidy, layer: Layer, path: &Path) -> Result<usize, Failure> {
    let edits = tidy::edits(tidy.safe.iter().filter(|finding| finding.layer() == Some(layer)));
    if edits.is_empty() {
        return Ok(0);
    }
    // Bytes that are not text would not survive being written back.
    files::read_text(path)?;
    let text =
        settings::apply(config, &edits).and_then(|mut tidied| tidied.settings_text.remove(&layer));
    let text = text
        .filter(|_| path.is_file())
        .ok_or_else(|| Failure::new(path.display(), "it cannot be edited"))?;
    let text = text.trim_start_matches('\u{feff}');
    let bytes: Vec<u8> = match files::read_bytes(path)?.as_slice() {
        [0xff, 0xfe, ..] => {
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
        }
        [0xef, 0xbb, 0xbf, ..] => format!("\u{feff}{text}").into(),
        _ => text.into(),
    };
    files::replace(path, &bytes).map_err(|error| Failure::new(path.display(), error))?;
    Ok(edits.len())
}

fn list(heading: &str, findings: &[Finding], output: &mut Output) -> std::io::Result<()> {
    if findings.is_empty() {
        return Ok(());
    }
    output.line(paint(BOLD, format!("{heading} ({})", findings.len())))?;
    for finding in findings {
        let place = format!(
            "{}:{}",
            finding.layer().map_or("", Layer::as_str),
            finding.line().unwrap_or(0)
        );
        let fix = finding
            .fix
            .as_ref()
            .filter(|fix| !fix.safe)
            .map(|fix| format!(" {}.", prose(&fix.description)));
        output.line(format!(
            "  {} {}{}",
            paint(DIM, place),
            prose(&finding.message),
            fix.unwrap_or_default()
        ))?;
    }
    output.line("")
}
