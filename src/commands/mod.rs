//! Knowledge about the programs that agents run, shared by every client. Most of it is in the
//! tables under `data/`, each of which describes its contents in its first line.

pub(crate) mod routine;

use crate::base::Table;

pub(crate) static COMMANDS: Table = Table::new(include_str!("data/commands.txt"));
pub(crate) static LEADING_OPTIONS: Table = Table::new(include_str!("data/leading_options.txt"));
pub(crate) static LONGER_NAMES: Table = Table::new(include_str!("data/longer_names.txt"));
pub(crate) static RUNNERS: Table = Table::new(include_str!("data/runners.txt"));
pub(crate) static SAME_COMMANDS: Table = Table::new(include_str!("data/same_commands.txt"));
pub(crate) static SAME_EFFECTS: Table = Table::new(include_str!("data/same_effects.txt"));
pub(crate) static SAME_OPTIONS: Table = Table::new(include_str!("data/same_options.txt"));

/// Commands that defeat each preset goal, as `command => how it works => pattern that denies it`.
pub(crate) static FORCE_PUSH: Table = Table::new(include_str!("data/no-force-push.txt"));
pub(crate) static NETWORK: Table = Table::new(include_str!("data/no-network.txt"));
pub(crate) static PUBLISHING: Table = Table::new(include_str!("data/no-publishing.txt"));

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
    COMMANDS.rows().chain(RUNNERS.rows()).any(|(command, _)| first_word(command) == name)
}
