//! The client's part of a trace, for a terminal.

use std::io;

use toolgate::clients::{Client, Discovery};
use toolgate::decision::{Evaluator, Traced};

use crate::output::{self, DIM, Output, paint, prose};
use crate::trace::mark;

/// Warns of each settings file that a client ignores, because none of that file's rules apply.
pub fn warn_of_ignored_files(
    evaluator: &Evaluator,
    found: &Discovery,
    output: &mut Output,
) -> io::Result<()> {
    for unread in evaluator.chosen_clients().flat_map(Client::ignored_files) {
        let path = found.file(&unread.file).map(|file| file.path.to_string_lossy());
        let warning = unread.warning(path.as_deref().unwrap_or(&unread.file.name));
        match output.wants_json {
            true => output::warn(&warning),
            false => writeln!(output, "{}\n", prose(&warning))?,
        }
    }
    Ok(())
}

pub fn print(traced: &Traced<'_>, output: &mut Output) -> io::Result<()> {
    let Some(report) = traced.client_report() else { return Ok(()) };
    if report.parts.len() > 1 {
        for part in &report.parts {
            writeln!(output, "      {} {}", mark(part.verdict), prose(&part.command))?;
            writeln!(output, "          {}", prose(&part.text))?;
        }
    }
    for detail in &report.details {
        writeln!(output, "      {}", prose(detail))?;
    }
    for note in &report.notes {
        let label = paint(DIM, format!("{}:", note.label));
        writeln!(output, "      {label} {}", prose(&note.text))?;
    }
    Ok(())
}

pub fn print_advice(traced: &Traced<'_>, output: &mut Output) -> io::Result<()> {
    let Some(advice) = traced.advice() else { return Ok(()) };
    let mut lines = advice.near_misses.iter().chain([&advice.text]);
    lines.try_for_each(|line| writeln!(output, "      {}", prose(line)))
}
