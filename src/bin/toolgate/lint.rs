//! `toolgate lint`: findings, grouped by kind and ranked by harm.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use anstyle::{AnsiColor, Style};
use toolgate::analysis::lints::{LintReport, Locations};
use toolgate::base::Timestamp;
use toolgate::base::text::{self, count};
use toolgate::decision::Evaluator;
use toolgate::findings::{Finding, Severity};

use crate::output::{self, BOLD, DIM, Failure, Output, Status, paint, prose};
use crate::{examples, files, sarif};

/// Find rules that do nothing, or protect less than they seem to
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate lint toolgate.json
  toolgate lint .claude/settings.json --all
  toolgate lint . --sarif > toolgate.sarif

Exits 1 on an error or a warning.")]
pub struct Args {
    /// A workspace, a Claude Code settings file or a project folder
    file: PathBuf,
    /// Show every finding, not just the first few of each kind
    #[arg(long)]
    all: bool,
    /// Print SARIF 2.1.0, for pull-request annotations
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
    /// The time at which tokens are judged [default: now]
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,
    #[command(flatten)]
    client: files::ClientFlags,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let loaded = files::load(&args.file, &args.client)?;
    files::unchecked_workspace(&args.file).iter().for_each(output::warn);
    let bytes = loaded.snapshot.bytes(&args.file).filter(|_| args.file.is_file());
    let text = text::decode(bytes.unwrap_or_default()).unwrap_or_default();
    let locations = Locations::new(&args.file, &text, &loaded.found, &loaded.workspace);
    let report =
        LintReport::of(&Arc::new(Evaluator::new(loaded.workspace)), crate::clock(args.now));
    let report = locations.renumber(report);
    if args.sarif {
        output.json_line(&sarif::log(&report, &locations, &args.file))?;
    } else if output.wants_json {
        output.json_line(&locations.report(&report))?;
    } else {
        print(&report, &locations, args.all, output)?;
    }
    Ok(report.is_clean().into())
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
                let safety = paint(DIM, if fix.safe { " (changes no verdict)" } else { "" });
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
    if hidden > 0 {
        summary += &paint(DIM, format!(" --all shows the other {}.", count(hidden, "finding")));
    }
    output.line(summary)
}

fn style(severity: Severity) -> Style {
    match severity {
        Severity::Error => AnsiColor::Red.on_default().bold(),
        Severity::Warning => AnsiColor::Yellow.on_default().bold(),
        Severity::Note => AnsiColor::Blue.on_default().bold(),
    }
}
