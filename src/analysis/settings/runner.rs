//! Lines in which an interpreter, shell or runner runs another command, unseen by deny rules.

use super::tables::{RUNNERS, first_word};
use crate::claude_code::CommandPattern;

/// Every known line that runs the command.
pub fn lines(command: &str) -> impl Iterator<Item = String> {
    RUNNERS.rows().map(move |(line, _)| line.replace("CMD", command))
}

/// The lines that run the command and that the pattern matches, with the program as the pattern
/// writes it: `.venv/bin/python3.12` is `python3`.
pub fn matching(pattern: &CommandPattern, command: &str) -> Vec<String> {
    if matches!(pattern, CommandPattern::Exact(_)) {
        return Vec::new();
    }
    let is_assignment = |word: &&str| word.contains('=');
    let assignments: String =
        pattern.head().split_inclusive(' ').take_while(is_assignment).collect();
    let written = first_word(pattern.head().get(assignments.len()..).unwrap_or(""));
    let name = written.rsplit(['/', '\\']).next().unwrap_or(written).trim_end_matches(".exe");
    let name = name.split('.').next().unwrap_or(name);
    let respell = |(line, _): (&str, &str)| match line.split_once(' ')? {
        (program, rest) if program == name => Some(format!("{written} {rest}")),
        (program, _) => program.starts_with(written).then(|| line.to_owned()),
    };
    let lines = RUNNERS
        .rows()
        .filter_map(respell)
        .map(|line| assignments.clone() + &line.replace("CMD", command));
    lines.filter(|line| pattern.matches(line)).collect()
}

/// Whether a command can stand in those lines: they quote it in both ways.
pub fn can_carry(command: &str) -> bool {
    command.chars().all(|c| c.is_alphanumeric() || " -_./:=+@,".contains(c))
}
