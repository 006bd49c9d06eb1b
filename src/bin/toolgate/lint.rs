//! `toolgate lint`: findings, grouped by kind and ranked by harm.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anstyle::{AnsiColor, Style};
use serde_json::json;
use toolgate::analysis::exposure::Exposures;
use toolgate::analysis::fixing;
use toolgate::analysis::lints::{LintReport, Locations};
use toolgate::base::Timestamp;
use toolgate::base::text::{self, count};
use toolgate::decision::Evaluator;
use toolgate::findings::{Finding, Fix, Severity};

use crate::files::Loaded;
use crate::output::{self, BOLD, DIM, Failure, Output, Status, paint, prose};
use crate::save::save;
use crate::{examples, files, sarif};

/// Find mistakes, such as rules that have no effect or that protect less than they seem to
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate lint toolgate.json
  toolgate lint .claude/settings.json --all
  toolgate lint . --fix
  toolgate lint . --sarif > toolgate.sarif

The exit status is 1 if any error or warning remains.")]
pub struct Args {
    /// A workspace, a settings file or a project folder
    file: PathBuf,
    /// Show every finding, not just the first few of each kind
    #[arg(long)]
    all: bool,
    /// Apply every fix that does not need your decision, and list the findings that remain
    #[arg(long)]
    fix: bool,
    /// Print the findings as SARIF 2.1.0, which code hosts can show on pull requests
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
    /// The time to use when checking whether tokens have expired [default: now]
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,
    #[command(flatten)]
    client: files::ClientFlags,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let now = crate::clock(args.now);
    let mut loaded = files::load(&args.file, &args.client)?;
    let mut fixed = Vec::new();
    if args.fix {
        fixed = fix(&args.file, &loaded, now)?;
        // Read the files again, so that the findings that are left get their new lines.
        loaded = files::load(&args.file, &args.client)?;
    }
    files::unchecked_workspace(&args.file).iter().for_each(output::warn);
    let bytes = loaded.snapshot.bytes(&args.file).filter(|_| args.file.is_file());
    let text = text::decode(bytes.unwrap_or_default()).unwrap_or_default();
    let locations = Locations::new(&args.file, &text, &loaded.found, &loaded.workspace);
    let evaluator = Arc::new(Evaluator::new(loaded.workspace));
    let report = locations.renumber(LintReport::of(&evaluator, now));
    let exposures = Exposures::new(&report, &evaluator);
    if args.sarif {
        output.json_line(&sarif::log(&report, &locations, &args.file))?;
    } else if output.wants_json {
        let mut json = json!(locations.report(&report, &exposures));
        if let Some(fields) = json.as_object_mut().filter(|_| args.fix) {
            fields.insert("fixed".to_owned(), json!(fixed));
        }
        output.json_line(&json)?;
    } else {
        print_fixed(&fixed, args.all, output)?;
        crate::exposure::print(&exposures, args.all, output)?;
        print(&report, &locations, args.all, output)?;
        print_next_step(&report, args.fix.then_some(fixed.len()), output)?;
    }
    Ok(report.is_clean().into())
}

/// Applies and saves the fixes that need no decision, and returns their findings.
fn fix(file: &Path, loaded: &Loaded, now: Timestamp) -> Result<Vec<Finding>, Failure> {
    let evaluator = Arc::new(Evaluator::new(loaded.workspace.clone()));
    let Some(fixed) = fixing::run(evaluator, now, loaded.editable_files()).flatten().next() else {
        return Ok(Vec::new());
    };
    save(file, loaded, &fixed.evaluator.workspace)?;
    Ok(fixed.applied)
}

fn print_fixed(fixed: &[Finding], all: bool, output: &mut Output) -> io::Result<()> {
    if fixed.is_empty() {
        return Ok(());
    }
    output.line(paint(BOLD, format!("Fixed ({})", fixed.len())))?;
    let is_shown = |fix: &&Fix| all || !fix.safe || fixed.len() <= 10;
    let shown =
        Vec::from_iter(fixed.iter().filter_map(|it| Some((it, it.fix.as_ref().filter(is_shown)?))));
    for (finding, fix) in &shown {
        writeln!(output, "  {}\n      {}.", prose(&finding.message), prose(&fix.description))?;
    }
    if shown.len() < fixed.len() {
        let rules = count(fixed.len() - shown.len(), "rule");
        writeln!(
            output,
            "  Removed {rules} without changing any verdict. Next time, add --all to list each removal."
        )?;
    }
    output.line("")
}

/// `fixed` is the number of findings that `--fix` fixed, if it was given.
fn print_next_step(
    report: &LintReport,
    fixed: Option<usize>,
    output: &mut Output,
) -> io::Result<()> {
    let fixable = report.open.iter().filter(|finding| finding.is_fixable()).count();
    let undecided = report.open.iter().filter(|it| it.fix.is_some()).count() - fixable;
    let findings = |number| count(number, "finding");
    match (fixed, fixable) {
        (None, 0) => {}
        (None, _) => writeln!(output, "Add --fix to fix {}.", findings(fixable))?,
        (Some(fixed), 0) => writeln!(output, "Fixed {}.", findings(fixed))?,
        (Some(fixed), _) => writeln!(
            output,
            "Fixed {}. Files outside this project's own settings were not changed. To fix {} there, run this command on each of those files.",
            findings(fixed),
            findings(fixable)
        )?,
    }
    match undecided {
        0 => Ok(()),
        1 => {
            output.line("1 finding has a fix that needs your decision, so --fix does not apply it. Make that edit yourself, or apply it in the Toolgate page.")
        }
        _ => writeln!(
            output,
            "{undecided} findings have fixes that need your decision, so --fix does not apply them. Make those edits yourself, or apply them in the Toolgate page."
        ),
    }
}

fn print(
    report: &LintReport,
    locations: &Locations<'_>,
    all: bool,
    output: &mut Output,
) -> io::Result<()> {
    let mut hidden = 0;
    for group in report.groups() {
        let Some(Finding { lint, severity, .. }) = group.first() else { continue };
        let (severity_word, title) =
            (paint(style(*severity), severity.as_str()), paint(BOLD, lint.title));
        writeln!(output, "{severity_word} {title} ({}) {}", group.len(), paint(DIM, lint.code))?;
        writeln!(output, "  {}", paint(DIM, lint.why))?;
        let shown = match severity {
            _ if all => group.len(),
            Severity::Note => 1,
            _ => 3,
        };
        for finding in group.iter().take(shown) {
            let place = paint(DIM, locations.label(finding));
            writeln!(output, "  {place} {}", prose(&finding.message))?;
            if let Some(example) = &finding.example {
                writeln!(output, "      {} {}", paint(DIM, "example:"), examples::line(example))?;
            }
            if let Some(fix) = &finding.fix {
                let safety = match (fix.needs_decision, fix.safe) {
                    (true, _) => paint(DIM, " (needs your decision)"),
                    (_, true) => paint(DIM, " (changes no verdict)"),
                    _ => String::new(),
                };
                let description = prose(&fix.description);
                writeln!(output, "      {} {description}{safety}", paint(DIM, "fix:"))?;
            }
        }
        if group.len() > shown {
            hidden += group.len() - shown;
            writeln!(output, "  and {} more", group.len() - shown)?;
        }
        output.line("")?;
    }
    let mut summary = paint(BOLD, report.summary());
    if report.open.is_empty() && report.accepted.is_empty() {
        summary += " This is not a proof that the rules are safe. For a proof, run `toolgate test` on a workspace with a `never` test, or `toolgate goal` on settings.";
    }
    if hidden > 0 {
        summary += &paint(DIM, format!(" Add --all to see {}.", count(hidden, "more finding")));
    }
    output.line(summary)
}

pub fn style(severity: Severity) -> Style {
    match severity {
        Severity::Error => AnsiColor::Red.on_default().bold(),
        Severity::Warning => AnsiColor::Yellow.on_default().bold(),
        Severity::Note => AnsiColor::Blue.on_default().bold(),
    }
}
