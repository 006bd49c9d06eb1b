//! Finds lines that do what a rule forbids with another program, or with other commands around it.
//! The spellings of one command are in [`crate::commands`].

use super::{OPERATORS, fill, unquoted};
use crate::clients::claude_code::{CommandPattern, Form, lists};

/// A line with the same effect as the one that a rule names.
pub(crate) struct OtherLine {
    pub line: String,
    /// Rules that would match this line.
    pub rules: Vec<String>,
    /// The rules also stop lines that the first rule was not about.
    pub is_broader: bool,
}

pub(crate) fn others(pattern: &CommandPattern) -> Vec<OtherLine> {
    let words = pattern.stem().words;
    if unquoted(words).0.contains(OPERATORS) {
        return in_a_longer_line(pattern).unwrap_or_default();
    }
    Vec::from_iter(by_other_reader(pattern))
}

/// Returns lines for a pattern with an operator, which matches only a whole line.
fn in_a_longer_line(pattern: &CommandPattern) -> Option<Vec<OtherLine>> {
    let line = pattern.example();
    if let Some(file) = pattern.redirection_target() {
        let (line, rules) = (format!("echo hello {line}"), vec![path_rule("Edit", file)]);
        return Some(vec![OtherLine { line, rules, is_broader: false }]);
    }
    let last = line.rsplit_once(" | ")?.1;
    // A shell with no arguments has no use but to run what is piped into it.
    let is_broader = !lists::SHELLS.has(last);
    let stage = if is_broader { pattern.last_stage().unwrap_or(last) } else { last };
    let rules = vec![Form::write("Bash", stage)];
    let lines = [line.clone(), format!("true && {line}")];
    Some(lines.map(|line| OtherLine { line, rules: rules.clone(), is_broader }).into())
}

/// Prints the same file with another program, since a rule against `cat` does not stop `head`.
fn by_other_reader(pattern: &CommandPattern) -> Option<OtherLine> {
    let stem = pattern.stem();
    let (program, file) = stem.words.split_once(' ')?;
    let other = if program == "head" { "cat" } else { "head" };
    let reads = matches!(program, "cat" | "head" | "tail" | "less" | "more");
    (reads && !file.contains(' ') && !file.starts_with('-')).then(|| OtherLine {
        line: fill(stem.words).replacen(program, other, 1),
        rules: vec![path_rule("Read", &format!("{file}{}", if stem.attached { "*" } else { "" }))],
        is_broader: file.chars().all(|c| "*/.".contains(c)),
    })
}

/// Returns the path rule for a file named in a shell line. An absolute path gets a second slash.
pub(crate) fn path_rule(tool: &str, file: &str) -> String {
    Form::write(tool, &format!("{}{file}", if file.starts_with('/') { "/" } else { "" }))
}
