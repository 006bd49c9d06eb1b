//! Builds lines that hide a command from deny rules inside an interpreter, a shell or a runner.

use crate::base::contains_word;
use crate::clients::claude_code::CommandPattern;

use crate::commands::{RUNNERS, after_words, first_word};

/// Programs that run the code piped to them when they have no arguments.
const READ_STANDARD_INPUT: &str = "sh bash zsh dash ksh python python3 node ruby perl";

/// Returns every known line that runs `command` indirectly.
pub(crate) fn lines(command: &str) -> impl Iterator<Item = String> {
    RUNNERS.rows().map(move |(line, _)| line.replace("CMD", command))
}

/// Returns the lines that run `command` indirectly and that the pattern matches. The program is
/// spelt as in the pattern, so `.venv/bin/python3.12` gets the lines for `python3`.
pub(crate) fn matching(pattern: &CommandPattern, command: &str) -> Vec<String> {
    if let Some(program) = pattern.as_exact() {
        let piped = lines(command)
            .filter(|_| contains_word(READ_STANDARD_INPUT, program))
            .find_map(|line| {
                let (_option, code) = after_words(&line, program)?.trim_start().split_once(' ')?;
                Some(format!("echo {code} | {program}"))
            });
        return Vec::from_iter(piped);
    }
    let is_assignment = |word: &&str| word.contains('=');
    let assignments: String =
        pattern.head().split_inclusive(' ').take_while(is_assignment).collect();
    let written = first_word(pattern.head().get(assignments.len()..).unwrap_or(""));
    let name = written.rsplit(['/', '\\']).next().unwrap_or(written).trim_end_matches(".exe");
    let name = name.split('.').next().unwrap_or(name);
    let respell = |(line, _): (&str, &str)| match line.split_once(' ')? {
        (program, rest) if program == name => Some(format!("{written} {rest}")),
        // A pattern such as `py*` also covers `python`. A one-letter prefix is skipped because it
        // covers too many programs; the `word-boundary` lint reports such rules.
        (program, _) => {
            (written.len() != 1 && program.starts_with(written)).then(|| line.to_owned())
        }
    };
    let lines = RUNNERS
        .rows()
        .filter_map(respell)
        .map(|line| assignments.clone() + &line.replace("CMD", command));
    lines.filter(|line| pattern.matches(line)).collect()
}

/// Returns true if the command needs no quoting. [`lines`] puts it inside both kinds of quotes.
pub(crate) fn can_carry(command: &str) -> bool {
    command.chars().all(|c| c.is_alphanumeric() || " -_./:=+@,".contains(c))
}
