//! A diff as Markdown, for a pull request's summary. Users' text appears only in code spans.

use std::io;

use toolgate::analysis::diff::{Change, Diff};
use toolgate::base::sentence;
use toolgate::base::text::{shorten, visible};

use crate::output::Output;

/// GitHub refuses a summary of more than a megabyte.
const LISTED: usize = 50;

pub fn print_diff(diff: &Diff, output: &mut Output) -> io::Result<()> {
    writeln!(output, "{}\n", diff.summary())?;
    let widened = diff.widened.iter().map(|it| change(it) + &detail("Key", &it.key));
    section("Newly allowed", widened.collect(), output)?;
    let unknown = diff.unknown.iter().map(|it| code(&it.message.plain()) + &detail("Key", &it.key));
    section("Unknown", unknown.collect(), output)?;
    let widened = diff.accepted_widened.iter().map(|it| (change(&it.item), &it.reason));
    let unknown =
        diff.accepted_unknown.iter().map(|it| (code(&it.item.message.plain()), &it.reason));
    section(
        "Accepted",
        widened
            .chain(unknown)
            .map(|(item, why)| item + &detail("Reason", &sentence!("{}", why).plain()))
            .collect(),
        output,
    )?;
    section("Stricter", diff.narrowed.iter().map(change).collect(), output)?;
    for (client, edits) in &diff.searched {
        section(
            &format!("Edits to {client}'s settings"),
            edits.iter().map(|it| code(&it.plain())).collect(),
            output,
        )?;
        writeln!(output, "{}\n", Diff::not_a_proof(*client))?;
    }
    Ok(())
}

fn section(title: &str, items: Vec<String>, output: &mut Output) -> io::Result<()> {
    if items.is_empty() {
        return Ok(());
    }
    writeln!(output, "### {title} ({})\n", items.len())?;
    items.iter().take(LISTED).try_for_each(|item| writeln!(output, "- {item}"))?;
    if items.len() > LISTED {
        writeln!(output, "- and {} more, which `toolgate diff` lists", items.len() - LISTED)?;
    }
    output.line("")
}

fn change(Change { call, before, after, caveat, .. }: &Change) -> String {
    let caveat = caveat.as_ref().map(|it| detail("Note", &it.plain())).unwrap_or_default();
    format!("{before} → **{after}**: {}{caveat}", code(&call.describe().plain()))
}

fn detail(label: &str, text: &str) -> String {
    format!("\n  - {label}: {}", code(text))
}

/// A code span on one line, whose delimiter is longer than any run of backticks in the text.
fn code(text: &str) -> String {
    let text = visible(&shorten(text, 600));
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    format!("{fence} {text} {fence}")
}
