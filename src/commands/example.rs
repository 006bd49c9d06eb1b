//! Makes a natural command from a pattern.

use super::{COMMANDS, LITERAL_STAR, first_word, row_for};
use crate::base::contains_word;

pub(crate) const OPERATORS: [char; 5] = ['|', '&', ';', '<', '>'];
/// Filling a star costs a pass over the pattern, so any stars after this many become `x`.
const MOST_FILLED_STARS: usize = 16;

/// Replaces each star in a template, such as `git push *`, with likely words.
pub(crate) fn fill(pattern: &str) -> String {
    let (mut line, mut rest) = (String::new(), pattern);
    for _ in 0..MOST_FILLED_STARS {
        let Some((before, after)) = rest.split_once('*') else { break };
        rest = after.trim_start_matches('*');
        line += before;
        line += &filler(&line, rest, pattern.matches('*').count() == 1);
    }
    close_quote((line + &rest.replace('*', "x")).replace(LITERAL_STAR, "*"))
}

/// Chooses the text for one star, given the line before the star and the template after it.
fn filler(before: &str, after: &str, only_star: bool) -> String {
    let current = before.rsplit(OPERATORS).next().unwrap_or(before).trim_start();
    let later = after.split(OPERATORS).next().unwrap_or(after);
    let joins = after.starts_with(|c: char| c.is_alphanumeric() || c == '-');
    let gap = if joins || after.starts_with(OPERATORS) { " " } else { "" };
    let is_piped_into = before.contains('|');
    let mut words = if is_piped_into { Vec::new() } else { arguments(current, later) };
    if later.split(' ').any(|word| !word.is_empty() && !word.starts_with('-')) {
        words.truncate(1);
    }
    let words = words.join(" ");
    let last = before.chars().next_back().unwrap_or(' ');
    let is_quoted = unquoted(before).1.is_some();
    let filler = match last {
        _ if is_quoted && (last == ' ' || after.starts_with('.')) => "example",
        _ if is_quoted => "",
        _ if current.is_empty() && before.trim_end().ends_with(['<', '>']) => "notes.txt",
        _ if before.is_empty() && !joins => return format!("echo hello{gap}"),
        ' ' if current.is_empty() && joins => "",
        ' ' if current.is_empty() => "cat",
        _ if current.is_empty() && joins => " ",
        _ if current.is_empty() => " cat",
        _ if current.is_empty() => {
            if joins {
                " "
            } else {
                " cat"
            }
        }
        ' ' if current.ends_with(" -c ") && !after.is_empty() => "\"",
        ' ' if after.starts_with(['.', ':', '/']) => "feature",
        ' ' if !words.is_empty() => return words + gap,
        ' ' if joins || (after.is_empty() && only_star) => "",
        ' ' if after.is_empty() && row_for(&COMMANDS, current).is_some() => "--verbose",
        _ if last.is_alphanumeric() && !words.is_empty() && !after.starts_with('.') => {
            return format!(" {words}{gap}");
        }
        _ if last.is_alphanumeric() || "\"'~".contains(last) || current.ends_with(" .") => gap,
        _ => "example",
    };
    filler.to_owned()
}

/// Returns the usual arguments of the command that begins with `start`, leaving out those that
/// are already in `start` or `end`. Returns none if the command already has an unusual operand.
pub(crate) fn arguments(start: &str, end: &str) -> Vec<&'static str> {
    let folder = first_word(start).rfind('/').map_or(0, |slash| slash + 1);
    let start = start.get(folder..).unwrap_or(start);
    let Some((known, usual)) = row_for(&COMMANDS, start.trim_end()) else {
        return Vec::new();
    };
    let given: Vec<&str> = start.get(known.len()..).unwrap_or("").split_whitespace().collect();
    let is_usual = |word: &&str| contains_word(usual, word);
    let takes_mode = matches!(known, "chmod" | "dd") && given.len() == 1;
    if !takes_mode && given.iter().any(|word| !word.starts_with('-') && !is_usual(word)) {
        return Vec::new();
    }
    let end = end.replace("master", "main");
    usual.split_whitespace().filter(|word| !given.contains(word) && !end.contains(word)).collect()
}

pub(crate) fn close_quote(line: String) -> String {
    match unquoted(&line).1 {
        Some(quote) => format!("{line}{quote}"),
        None => line.trim_end().to_owned(),
    }
}

/// Returns the characters of a line that are outside quotes, and the quote that is left open, if
/// any.
pub(crate) fn unquoted(line: &str) -> (String, Option<char>) {
    let (mut outside, mut open, mut chars) = (String::new(), None, line.chars());
    while let Some(c) = chars.next() {
        match (open, c) {
            (None | Some('"'), '\\') => drop(chars.next()),
            (None, '"' | '\'') => open = Some(c),
            (None, _) => outside.push(c),
            (Some(quote), _) => open = open.filter(|_| c != quote),
        }
    }
    (outside, open)
}
