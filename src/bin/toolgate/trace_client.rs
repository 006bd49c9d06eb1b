//! The client's part of a trace, for a terminal.

use std::io;

use toolgate::base::ClientKind;
use toolgate::clients::{Client, Discovery};
use toolgate::decision::{Evaluator, Traced};

use crate::output::{self, DIM, Output, paint, prose};
use crate::trace::mark;

/// Says which settings files a client does not read, since their rules then count for nothing.
pub fn warn_of_unread(
    evaluator: &Evaluator,
    found: &Discovery,
    output: &mut Output,
) -> io::Result<()> {
    let configured =
        ClientKind::ALL.into_iter().filter(|&it| evaluator.workspace.config(it).is_some());
    for unread in
        configured.filter_map(|it| evaluator.clients().get(it)).flat_map(Client::unread_files)
    {
        let path = found.file(&unread.file).map(|file| file.path.to_string_lossy());
        let warning = unread.warning(path.as_deref().unwrap_or(&unread.file.name));
        match output.wants_json {
            true => output::warn(&warning),
            false => output.line(format!("{}\n", prose(&warning)))?,
        }
    }
    Ok(())
}

pub fn print(traced: &Traced<'_>, output: &mut Output) -> io::Result<()> {
    let Some(report) = traced.client_report() else { return Ok(()) };
    if report.parts.len() > 1 {
        for part in &report.parts {
            output.line(format!("      {} {}", mark(part.verdict), prose(&part.command)))?;
            output.line(format!("          {}", prose(&part.text)))?;
        }
    }
    for detail in &report.details {
        output.line(format!("      {}", prose(detail)))?;
    }
    for note in &report.notes {
        output.line(format!(
            "      {} {}",
            paint(DIM, format!("{}:", note.label)),
            prose(&note.text)
        ))?;
    }
    Ok(())
}

pub fn print_advice(traced: &Traced<'_>, output: &mut Output) -> io::Result<()> {
    let Some(advice) = traced.advice() else { return Ok(()) };
    let mut lines = advice.near_misses.iter().chain([&advice.text]);
    lines.try_for_each(|line| output.line(format!("      {}", prose(line))))
}
