//! The other ways of writing a command that rules are tried against.

use std::borrow::Cow;

use super::is_number;
use crate::base::{Table, limits};
use crate::clients::claude_code::line::{Command, Word};
use crate::clients::claude_code::lists;

pub(super) fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// Returns the command that a wrapper such as `sudo` runs, if `words` starts with a wrapper.
pub(super) fn unwrap_once<'w, 'a>(words: &'w [Word<'a>]) -> Option<&'w [Word<'a>]> {
    let (wrapper, mut rest) = words.split_first()?;
    let name = base_name(&wrapper.value);
    lists::WRAPPERS.get(name)?;
    let takes_value = |option: &str| {
        let last_of_bundle = option.chars().last().filter(|_| {
            name == "sudo"
                && option.len() == 3
                && !lists::WRAPPERS.has_pair(name, option.get(..2).unwrap_or(""))
        });
        lists::WRAPPERS.has_pair(name, option)
            || last_of_bundle
                .is_some_and(|letter| lists::WRAPPERS.has_pair(name, &format!("-{letter}")))
    };
    let mut has_operand = lists::WRAPPERS_WITH_OPERAND.has(name);
    while let Some((word, after)) = rest.split_first() {
        rest = match word.value.as_ref() {
            "--" => after,
            option if option.starts_with('-') => {
                has_operand &= !(name == "script" && option == "-c");
                let is_level = |word: &Word<'_>| word.value.parse::<i32>().is_ok();
                let fits = name != "nice" || option != "-n" || after.first().is_some_and(is_level);
                (fits && knows_option(name, option))
                    .then_some(after.get(usize::from(takes_value(option))..)?)?
            }
            operand if has_operand => {
                has_operand = false;
                (name != "timeout" || is_duration(operand)).then_some(after)?
            }
            _ if name == "env" && word.is_assignment() => after,
            _ => return Some(rest),
        };
    }
    None
}

/// Returns false if the client does not know this option, and therefore does not look behind the
/// wrapper. The client checks the options of only a few wrappers.
fn knows_option(wrapper: &str, option: &str) -> bool {
    let starts = |known: &[&str]| known.iter().any(|start| option.starts_with(start));
    match wrapper {
        "timeout" => starts(&[
            "-k",
            "-s",
            "-v",
            "--kill-after",
            "--signal",
            "--foreground",
            "--preserve-status",
            "--verbose",
        ]),
        "nice" => option == "-n" || option.parse::<i32>().is_ok(),
        "stdbuf" => option.len() > 2 && starts(&["-i", "-o", "-e"]),
        "time" | "command" => option == "-p",
        "nohup" => false,
        _ => true,
    }
}

pub(super) fn is_duration(text: &str) -> bool {
    let number = text.strip_suffix(['s', 'm', 'h', 'd']).unwrap_or(text);
    number.splitn(2, '.').all(is_number)
}

/// Returns the words that are left after removing any leading `wrappers`.
pub(super) fn without_wrappers<'w, 'a>(
    wrappers: &Table,
    mut words: &'w [Word<'a>],
) -> &'w [Word<'a>] {
    while let [wrapper, next, ..] = words
        && wrappers.has(&wrapper.value)
        && !(wrapper.value == "time" && next.raw.starts_with('-'))
        && (wrapper.value != "stdbuf" || next.raw.starts_with('-'))
        && let Some(inner) = unwrap_once(words)
        && words
            .iter()
            .take(words.len() - inner.len())
            .skip(1)
            .all(|word| word.raw == word.value && (word.raw != "--" || wrapper.value == "command"))
    {
        words = inner;
    }
    words
}

pub(super) fn behind_harmless_wrappers<'w, 'a>(words: &'w [Word<'a>]) -> &'w [Word<'a>] {
    without_wrappers(&lists::HARMLESS_WRAPPERS, words)
}

/// Returns the command that `env` runs, or `words` unchanged if there is none. The client checks
/// that command's files, but does not match allow rules against it.
pub(super) fn behind_env<'w, 'a>(words: &'w [Word<'a>]) -> &'w [Word<'a>] {
    let is_env = words.first().is_some_and(|word| base_name(&word.value) == "env");
    is_env.then(|| unwrap_once(words)).flatten().map_or(words, behind_harmless_wrappers)
}

fn join<'w>(first: &str, rest: impl Iterator<Item = Cow<'w, str>>) -> String {
    rest.fold(first.to_owned(), |text, word| text + " " + &word)
}

/// Yields the command's words, then what is left after each wrapper or run of assignments is
/// removed.
pub(super) fn wrapper_layers<'w, 'a>(
    words: &'w [Word<'a>],
) -> impl Iterator<Item = &'w [Word<'a>]> {
    std::iter::successors(Some(words), |words| {
        match words.iter().position(|word| !word.is_assignment())? {
            0 => unwrap_once(words),
            assignments => words.get(assignments..),
        }
    })
}

/// Returns every spelling that deny and ask rules are tried against, the written one first.
pub(super) fn restricted_spellings<'c>(command: &'c Command<'_>) -> Vec<Cow<'c, str>> {
    let mut spellings = vec![Cow::Borrowed(command.text.as_ref())];
    let mut programs = Vec::new();
    for (depth, words) in wrapper_layers(&command.words).enumerate() {
        let Some((program, arguments)) = words.split_first() else { break };
        // Each spelling copies the rest of the command. To bound that cost, a program that repeats
        // past the limit is skipped.
        if depth > limits::SHELL_WRAPPERS {
            let name = base_name(&program.value);
            if program.is_assignment() || programs.contains(&name) {
                continue;
            }
            programs.push(name);
        }
        let quoted = arguments.iter().any(|word| command.spell(word) != word.value);
        let bare = base_name(&program.value).trim_end_matches(".exe");
        for name in [&program.value, bare].into_iter().take(1 + usize::from(bare != program.value))
        {
            let as_written = join(name, arguments.iter().map(|word| command.spell(word)));
            let unquoted =
                quoted.then(|| join(name, arguments.iter().map(|word| command.value(word))));
            let fresh =
                std::iter::once(as_written).chain(unquoted).filter(|text| *text != command.text);
            spellings.extend(fresh.map(|text| Cow::Owned(text.trim_end().to_owned())));
        }
    }
    for dropped in 0..command.assignments.len().min(limits::SHELL_WRAPPERS) {
        let kept =
            command.assignments.iter().skip(dropped).map(|word| Cow::Borrowed(word.value.as_ref()));
        let words: Vec<_> =
            kept.chain(command.words.iter().map(|word| command.spell(word))).collect();
        spellings.push(Cow::Owned(words.join(" ")));
    }
    spellings
}

/// Returns the second spelling that allow rules try: without safe assignments and harmless
/// wrappers.
pub(crate) fn allow_spelling<'c>(command: &'c Command<'_>) -> Cow<'c, str> {
    let unsafe_from = command.assignments.iter().position(|word| !is_safe_assignment(word.raw));
    let (kept, words) = match unsafe_from {
        Some(at) => (command.assignments.get(at..).unwrap_or(&[]), command.words.as_slice()),
        None => ([].as_slice(), behind_harmless_wrappers(&command.words)),
    };
    let Some(program) = words.first() else { return Cow::Borrowed(&command.text) };
    if kept.len() == command.assignments.len()
        && words.len() == command.words.len()
        && (program.raw == program.value || program.value.contains(' '))
    {
        return Cow::Borrowed(&command.text);
    }
    let unquotes = kept.len() < command.assignments.len();
    let kept_raw = kept
        .iter()
        .map(|word| Cow::Borrowed(if unquotes { word.value.as_ref() } else { word.raw }));
    let mut spelt = kept_raw.chain(words.iter().map(|word| command.spell(word)));
    let first = spelt.next().filter(|_| !kept.is_empty());
    let name = if program.value.contains(' ') { program.raw } else { &program.value };
    Cow::Owned(join(first.as_deref().unwrap_or(name), spelt))
}

fn is_safe_assignment(assignment: &str) -> bool {
    let Some((name, value)) = assignment.split_once('=') else { return false };
    let simple = !value.is_empty()
        && !value.contains("..")
        && value.chars().all(|c| c.is_ascii_alphanumeric() || "_./:-".contains(c));
    let plain_locale = matches!(value, "C" | "POSIX")
        || [".utf-8", ".utf8"].iter().any(|ending| value.to_lowercase().ends_with(ending));
    simple
        && (lists::SAFE_VARIABLES.has(name) || (lists::LOCALE_VARIABLES.has(name) && plain_locale))
}
