//! `toolgate test`: run a workspace's tests.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use toolgate::analysis::testing::{TestReport, TestStatus};
use toolgate::base::text::{self, count};
use toolgate::base::{Timestamp, Verdict, sentence};
use toolgate::decision::Evaluator;
use toolgate::gate::policy::RuleId;
use toolgate::sharing::LONGEST_NOTE;

use crate::output::{self, BOLD, DIM, Failure, Output, Status, colour, paint, prose};
use crate::{examples, files, trace_client};

const MOST_LISTED: usize = 20;

/// Run a workspace's tests. Each `never` test is checked for every possible call
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate test toolgate.json
  toolgate test toolgate.json --json --now 2030-01-31T09:00:00Z")]
pub struct Args {
    /// A workspace file
    file: PathBuf,
    /// The time to use when checking whether tokens have expired [default: now]
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,
    #[command(flatten)]
    client: files::ClientFlags,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    if let Some(advice) = files::unchecked_workspace(&args.file) {
        return Err(Failure::new(args.file.display(), advice));
    }
    let loaded = files::load(&args.file, &args.client)?;
    for note in &loaded.workspace.masking_notes {
        output::warn(
            &sentence!("This workspace is a copy in which secrets were masked. ")
                .quoting_up_to(LONGEST_NOTE, note),
        );
    }
    let evaluator = Arc::new(Evaluator::new(loaded.workspace));
    trace_client::warn_of_ignored_files(&evaluator, &loaded.found, output)?;
    let report = TestReport::of(&evaluator, crate::clock(args.now));
    if output.wants_json {
        output.json_line(&report)?;
    } else {
        print(&report, output)?;
    }
    Ok((report.passed() == report.tests.len()).into())
}

fn print(report: &TestReport, output: &mut Output) -> io::Result<()> {
    let TestReport { tests: results, unreached_rules: unreached } = report;
    if results.is_empty() {
        return output.line(
            r#"There are no tests, so nothing was checked. Add tests to the "tests" list of a workspace file."#,
        );
    }
    for result in results {
        let style = colour(if result.passed() { Verdict::Allow } else { Verdict::Deny });
        let name = text::visible(&result.name);
        writeln!(output, "{} {name}", paint(style, format!("{:7}", result.status.as_str())))?;
        if result.status != TestStatus::Passed || result.is_vacuous {
            writeln!(output, "        {}", prose(&result.message))?;
        }
        if let Some(example) = &result.example {
            writeln!(output, "        {}", examples::line(example))?;
        }
    }
    let passed = report.passed();
    writeln!(output, "\n{BOLD}{passed} of {} passed{BOLD:#}", count(results.len(), "test"))?;
    if !unreached.is_empty() {
        let ids: Vec<String> = unreached.iter().take(MOST_LISTED).map(RuleId::to_string).collect();
        let more = if unreached.len() > ids.len() { ", …" } else { "" };
        let line = format!(
            "{} did not decide any test's call. Rule ids: {}{more}",
            count(unreached.len(), "rule"),
            ids.join(", ")
        );
        output.line(paint(DIM, line))?;
    }
    Ok(())
}
