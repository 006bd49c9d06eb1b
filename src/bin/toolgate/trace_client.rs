//! Claude Code's part of a trace, for a terminal.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use toolgate::clients::claude_code::{Client, Layer, explain};
use toolgate::decision::explain::Traced;

use crate::output::{self, DIM, Output, paint, prose};
use crate::trace::mark;

/// Says which settings files the client does not read, since their rules then count for nothing.
pub fn warn_of_unread(
    client: &Client,
    paths: &BTreeMap<Layer, PathBuf>,
    output: &mut Output,
) -> io::Result<()> {
    for (layer, file) in client.files() {
        let path = paths.get(layer).map(|path| path.to_string_lossy());
        match explain::unread(path.as_deref().unwrap_or(layer.file_name()), &file.status) {
            Some(warning) if output.wants_json => output::warn(&warning),
            Some(warning) => output.line(format!("{}\n", prose(&warning)))?,
            None => {}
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
