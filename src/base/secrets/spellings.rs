//! Finds secrets in each of the ways that a command's words can be written.

use std::ops::Range;

use super::scan::{find_in_line, is_word_character, run_of};
use crate::base::OrderBy;

/// The byte ranges of the credentials in a text, in order.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = find_in_line(text);
    add_new(&mut found, in_lists(text));
    add_new(&mut found, behind_quotes(text));
    found
}

fn add_new(found: &mut Vec<Range<usize>>, mut more: Vec<Range<usize>>) {
    more.retain(|new| {
        let next = found.get(found.partition_point(|it| it.end <= new.start));
        next.is_none_or(|it| it.start >= new.end)
    });
    if !more.is_empty() {
        found.extend(more);
        found.order_by(|range| range.start);
    }
}

/// The secrets of a command that is a list of its words, as in `["curl", "-u", "name:password"]`.
fn in_lists(text: &str) -> Vec<Range<usize>> {
    if !text.contains('[') || !(text.contains("\"-") || text.contains("'-")) {
        return Vec::new();
    }
    let mut depth = 0_usize;
    let blanked = |c: char| {
        let was_inside = depth > 0;
        depth = (depth + usize::from(c == '[')).saturating_sub(usize::from(c == ']'));
        match c {
            ']' => ';',
            '[' => ' ',
            '"' | '\'' | ',' | '\n' if was_inside => ' ',
            _ => c,
        }
    };
    let line = String::from_iter(text.chars().map(blanked));
    let follows_option = |range: &Range<usize>| {
        line.get(..range.start)
            .is_some_and(|it| it.split_whitespace().rev().take(2).any(|word| word.starts_with('-')))
    };
    find_in_line(&line).into_iter().filter(follows_option).collect()
}

/// The secrets of a command with quotes that the shell drops, as in `cur''l "-u" name:password`.
fn behind_quotes(text: &str) -> Vec<Range<usize>> {
    // Each cut has its place in `line`, and the number of bytes that were cut up to its end.
    let (mut line, mut cuts, mut copied) = (String::new(), Vec::new(), 0);
    for quotes in needless_quotes(text) {
        line += text.get(copied..quotes.start).unwrap_or_default();
        copied = quotes.end;
        cuts.push((line.len(), copied - line.len()));
    }
    if cuts.is_empty() {
        return Vec::new();
    }
    line += text.get(copied..).unwrap_or_default();
    let in_text = |byte: usize| {
        let earlier = cuts.get(..cuts.partition_point(|(place, _)| *place <= byte));
        byte + earlier.and_then(<[_]>::last).map_or(0, |(_, cut)| *cut)
    };
    let found = find_in_line(&line).into_iter();
    found.map(|it| in_text(it.start)..in_text(it.end.saturating_sub(1)) + 1).collect()
}

/// Each pair of quotes inside a word, and each quote that closes an option, with any backslashes.
fn needless_quotes(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_quoting = |c| matches!(c, '"' | '\'' | '\\');
    let mut at = 0;
    let runs = std::iter::from_fn(move || {
        let run = run_of(text, at + text.get(at..)?.find(is_quoting)?, is_quoting);
        at = run.end;
        Some(run)
    });
    runs.filter(|run| {
        let [before, quoting, after] =
            [0..run.start, run.clone(), run.end..text.len()].map(|it| text.get(it).unwrap_or(""));
        let word = before.rsplit(|c| !is_word_character(c)).next().unwrap_or_default();
        match quoting.matches(['"', '\'']).count() {
            1 => word.starts_with('-') && after.starts_with(' '),
            2 => !word.is_empty() && after.starts_with(is_word_character),
            _ => false,
        }
    })
}
