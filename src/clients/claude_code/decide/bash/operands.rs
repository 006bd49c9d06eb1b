//! Finds the files that a command names, and what it does with each.

use super::sed;
use super::spelling::behind_env;
use crate::clients::claude_code::line::{Command, Word};
use crate::clients::claude_code::lists;

/// What a command does with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Read,
    Write,
    /// Read, then changed or removed: the file of `sed`, the source of `mv`.
    Rewrite,
    /// The source of `cp`. It is only read, but must be in a place where writing is allowed.
    CopySource,
    /// `< file`
    Input,
    /// `> file`
    Output,
}

impl Role {
    pub(super) fn only_reads(self) -> bool {
        matches!(self, Self::Read | Self::Input)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    pub path: &'a str,
    pub role: Role,
    /// Part of the path is known only when the line runs.
    pub dynamic: bool,
}

impl<'a> Operand<'a> {
    fn read(word: &'a Word<'_>) -> Self {
        Self { path: &word.value, role: Role::Read, dynamic: word.dynamic }
    }

    fn implied(path: &'a str) -> Self {
        Self { path, role: Role::Read, dynamic: false }
    }
}

/// Returns the files in a command's arguments and redirections. `words` is the command without its
/// harmless wrappers, such as `timeout 5`.
pub(super) fn of<'a>(command: &'a Command<'_>, words: &'a [Word<'_>]) -> Vec<Operand<'a>> {
    let named = behind_env(words).split_first().map(|(program, rest)| named(&program.value, rest));
    let mut operands = named.unwrap_or_default();
    operands.retain(|operand| !(operand.role == Role::Read && operand.path == "/dev/stdin"));
    for file in &command.redirections {
        let role = if file.writes { Role::Output } else { Role::Input };
        if !matches!(
            (file.target.value.as_ref(), role),
            ("/dev/null", _) | ("/dev/stdin", Role::Input)
        ) {
            operands.push(Operand { role, ..Operand::read(&file.target) });
        }
    }
    operands
}

fn named<'a>(program: &str, arguments: &'a [Word<'_>]) -> Vec<Operand<'a>> {
    let program = match program.rsplit_once('/') {
        Some((_, name @ ("rm" | "rmdir"))) => name,
        _ => lists::VARIANTS.get(program).unwrap_or(program),
    };
    let as_role = |operands: Vec<Operand<'a>>, role| -> Vec<Operand<'a>> {
        operands.into_iter().map(|operand| Operand { role, ..operand }).collect()
    };
    let or_implied = |operands: Vec<Operand<'a>>, path| {
        if operands.is_empty() { vec![Operand::implied(path)] } else { operands }
    };
    let files = || Arguments::of(program, arguments).files();
    match program {
        "git" => of_git(arguments),
        "cd" if matches!(arguments, [only] if only.raw == "-") => Vec::new(),
        "cd" => or_implied(files(), "~"),
        "find" => or_implied(of_find(arguments), "."),
        "ls" | "rg" => or_implied(files(), "."),
        "grep" if arguments.iter().any(|word| matches!(word.raw, "-r" | "-R" | "--recursive")) => {
            or_implied(files(), ".")
        }
        "sed" if !sed::is_read_only(arguments) => as_role(files(), Role::Rewrite),
        "cp" | "mv" => {
            let mut operands =
                as_role(files(), if program == "cp" { Role::CopySource } else { Role::Rewrite });
            if let Some(target) =
                operands.last_mut().filter(|_| !arguments.iter().any(|word| word.raw == "-t"))
            {
                target.role = Role::Write;
            }
            operands
        }
        "tee" => {
            let is_file = |operand: &Operand<'_>| !lists::STREAMS.has(operand.path);
            as_role(files().into_iter().filter(is_file).collect(), Role::Write)
        }
        _ if is_reader(program) => files(),
        _ if lists::WRITERS.has(program) => as_role(files(), Role::Write),
        _ => Vec::new(),
    }
}

pub(super) fn is_reader(program: &str) -> bool {
    let program = lists::VARIANTS.get(program).unwrap_or(program);
    lists::READERS.has(program) || lists::SCRIPTED_READERS.has(program)
}

fn of_git<'a>(mut arguments: &'a [Word<'_>]) -> Vec<Operand<'a>> {
    while let [option, rest @ ..] = arguments
        && option.raw.starts_with('-')
    {
        arguments = rest.get(usize::from(matches!(option.raw, "-C" | "-c"))..).unwrap_or(&[]);
    }
    match arguments.split_first() {
        Some((action, rest)) if matches!(action.raw, "diff" | "grep") => {
            Arguments::of(action.raw, rest).files()
        }
        _ => Vec::new(),
    }
}

fn of_find<'a>(arguments: &'a [Word<'_>]) -> Vec<Operand<'a>> {
    let starts = arguments.iter().skip_while(|word| matches!(word.raw, "-H" | "-L" | "-P" | "--"));
    let starts = starts
        .take_while(|word| !word.value.starts_with('-'))
        .filter(|word| !matches!(word.value.as_ref(), "(" | "!"));
    let compared = arguments.windows(2).filter_map(|pair| match pair {
        [test, file] if lists::FILE_OPTIONS.has_pair("find", &test.value) => Some(file),
        _ => None,
    });
    starts.chain(compared).map(Operand::read).collect()
}

/// A program's arguments that may name files.
#[derive(Default)]
struct Arguments<'a> {
    positional: Vec<Operand<'a>>,
    /// The values of options that name a file.
    in_options: Vec<Operand<'a>>,
    /// The first positional argument is a pattern or script, because no option has supplied one.
    script_first: bool,
}

impl<'a> Arguments<'a> {
    fn of(program: &str, arguments: &'a [Word<'_>]) -> Self {
        let mut sorted =
            Self { script_first: lists::SCRIPTED_READERS.has(program), ..Self::default() };
        let values = if sorted.script_first { &lists::SCRIPTED_READERS } else { &lists::READERS };
        let names_file = |option: &str| lists::FILE_OPTIONS.has_pair(program, option);
        let takes_value = |option: &str| values.has_pair(program, option) || names_file(option);
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            if word.value == "--" {
                sorted.positional.extend(words.by_ref().map(Operand::read));
            } else if program == "sed" && word.value.is_empty() {
                // Skip the empty backup suffix of BSD's `sed -i ''`.
            } else if !word.value.starts_with('-') || (word.value == "-" && program == "cat") {
                sorted.positional.push(Operand::read(word));
            } else if matches!(word.raw, "--rawfile" | "--slurpfile") {
                sorted.in_options.extend(words.nth(1).map(Operand::read));
            } else if let Some((option, attached)) = with_value(&word.value, takes_value) {
                // On some systems options end at the first operand, so a later value could be a
                // file.
                let is_late = !sorted.positional.is_empty()
                    && !matches!(program, "sed" | "jq")
                    && (attached.is_none() || option == "-e");
                let attached = attached.map(|path| Operand { path, ..Operand::read(word) });
                let value = attached.or_else(|| words.next().map(Operand::read));
                sorted.in_options.extend(value.filter(|_| is_late || names_file(&option)));
                sorted.script_first &= !matches!(
                    option.as_str(),
                    "-e" | "-f" | "--regexp" | "--expression" | "--file" | "--from-file"
                );
            }
        }
        sorted
    }

    fn files(mut self) -> Vec<Operand<'a>> {
        self.positional.drain(..usize::from(self.script_first).min(self.positional.len()));
        self.positional.extend(self.in_options);
        self.positional
    }
}

/// Returns the option in this word that takes a value, and the value if it is attached.
fn with_value(word: &str, takes_value: impl Fn(&str) -> bool) -> Option<(String, Option<&str>)> {
    if word.starts_with("--") {
        let (option, value) =
            word.split_once('=').map_or((word, None), |(option, value)| (option, Some(value)));
        return takes_value(option).then(|| (option.to_owned(), value));
    }
    word.char_indices().skip(1).find_map(|(at, letter)| {
        let option = String::from_iter(['-', letter]);
        let value = word.get(at + letter.len_utf8()..).filter(|value| !value.is_empty());
        takes_value(&option).then_some((option, value))
    })
}
