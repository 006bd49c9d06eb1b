//! Knowledge about the programs that agents run, shared by every client.
//!
//! `programs/` is the catalog, which describes each program's command line as [`Form`]s. A form is a
//! regular language, so [`Form::search`] can tell exactly whether a rule admits any spelling of it.
//! Each table under `data/` describes its contents in its first line.

mod cover;
mod effect;
mod example;
mod forbidden;
mod form;
mod language;
mod named;
mod program;
mod search;
mod spellings;
mod stack;
mod start;
mod start_index;
mod wildcard;
mod words;

pub(crate) use effect::Effect;
pub use effect::Harm;
pub(crate) use example::{OPERATORS, arguments, close_quote, fill, unquoted};
pub(crate) use forbidden::Forbidden;
pub(crate) use form::Form;
pub(crate) use named::{NamedCommand, commands_named};
pub(crate) use program::Program;
pub(crate) use search::{Outcome, Reply, Spelling};
pub(crate) use spellings::other_spellings;
pub use stack::Stack;
pub(crate) use stack::{everyday_commands, starter_commands};
pub(crate) use start::Start;
pub(crate) use start_index::StartIndex;
pub(crate) use wildcard::{LITERAL_STAR, Wildcard};
pub(crate) use words::is_plain;

use crate::base::{OrderBy, Table, contains_word};

pub(crate) static COMMANDS: Table = Table::new(include_str!("data/commands.txt"));
pub(crate) static GOALS: Table = Table::new(include_str!("data/goals.txt"));
pub(crate) static LONGER_NAMES: Table = Table::new(include_str!("data/longer_names.txt"));
static LEADING_OPTIONS: Table = Table::new(include_str!("data/leading_options.txt"));
static SAME_COMMANDS: Table = Table::new(include_str!("data/same_commands.txt"));
static SAME_EFFECTS: Table = Table::new(include_str!("data/same_effects.txt"));

/// The harms of one command, the worst first. `command` is made with [`Wildcard::exactly`].
pub(crate) fn harms(command: &Wildcard) -> Vec<Harm> {
    let mut harms = Vec::from_iter(effects(command).into_iter().filter_map(Effect::harm));
    harms.order_by(|harm| *harm);
    harms.dedup();
    harms
}

/// The effects of the forms that one command has.
pub(crate) fn effects(command: &Wildcard) -> Vec<Effect> {
    let mut effects = Vec::new();
    for start in Start::all(command) {
        let forms = start.programs().into_iter().flat_map(Program::forms);
        effects.extend(forms.filter(|form| form.is_named_by(&start)).map(|form| form.effect));
    }
    effects
}

/// The catalog's examples of harms and of writing a file, as far as the pattern matches them.
pub(crate) fn risky_uses(pattern: &Wildcard) -> Vec<String> {
    let forms = Program::named(first_word(&pattern.text)).into_iter().flat_map(Program::forms);
    let risky = forms.filter(|form| form.effect.harm().is_some() || form.effect == Effect::Writes);
    let lines = risky.map(|form| words::quote(&form.example.replace("FILE", "/etc/hosts"), '\''));
    lines.filter(|line| pattern.matches(line)).collect()
}

/// Returns true if people allow a command that starts with these words with any arguments.
pub(crate) fn is_routine(words: &str) -> bool {
    // A script such as `test:unit` is as routine as `test`.
    let words = words.split(':').next().unwrap_or(words);
    Start::all(&Wildcard::exactly(words)).iter().any(|start| {
        start.programs().iter().any(|it| it.routine().any(|routine| routine == start.rest.text))
    })
}

/// Returns true if the catalog lists a line of everyday work that starts with these words.
pub(crate) fn is_ordinary(words: &str) -> bool {
    let mut lines = Program::named(first_word(words)).into_iter().flat_map(Program::ordinary);
    lines.any(|line| after_words(line, words).is_some())
}

/// Returns true if the program's first operand selects what it does, as with `git`.
pub(crate) fn has_subcommands(name: &str) -> bool {
    !Program::named(name).iter().any(|program| program.routine().any(|words| words == name))
}

/// Returns the row with the longest key that the command starts with.
pub(crate) fn row_for(table: &Table, command: &str) -> Option<(&'static str, &'static str)> {
    table
        .rows()
        .filter(|(key, _)| after_words(command, key).is_some())
        .max_by_key(|row| row.0.len())
}

/// Returns the rest of a command that starts with the whole words `start`.
pub(crate) fn after_words<'a>(command: &'a str, start: &str) -> Option<&'a str> {
    command.strip_prefix(start).filter(|rest| rest.is_empty() || rest.starts_with(' '))
}

pub(crate) fn first_word(command: &str) -> &str {
    command.split(' ').next().unwrap_or(command)
}

pub(crate) fn is_known_program(name: &str) -> bool {
    !Program::named(name).is_empty() || COMMANDS.keys().any(|command| first_word(command) == name)
}

/// A command whose first or second word is listed here is grouped by its first three words, as in
/// `gh pr view` and `npm run build`, provided that those words are not paths or options.
const THREE_WORDS: &str = "aws az gcloud gh compose exec run x -m";

/// The program and the subcommand that a command starts with, such as `git push`.
pub(crate) fn stem_of(words: &[&str]) -> String {
    let is_name = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
    };
    let length = match words {
        [program, ..] if !has_subcommands(program) => 1,
        [program, second, third, ..]
            if (contains_word(THREE_WORDS, program) && is_name(second)
                || contains_word(THREE_WORDS, second))
                && is_name(third) =>
        {
            3
        }
        [_, second, ..] if is_name(second) => 2,
        _ => 1,
    };
    words.iter().take(length).copied().collect::<Vec<_>>().join(" ")
}
