//! What the audit knows about programs. It is data, under `data/`: to teach it more, add a row.

pub mod routine;

use std::sync::OnceLock;

/// Rows of `key => value`. Blank lines and those that start with `#` are skipped.
pub struct Table {
    text: &'static str,
    rows: OnceLock<Vec<(&'static str, &'static str)>>,
}

pub static COMMANDS: Table = Table::new(include_str!("data/commands.txt"));
pub static LEADING_OPTIONS: Table = Table::new(include_str!("data/leading_options.txt"));
pub static LONGER_NAMES: Table = Table::new(include_str!("data/longer_names.txt"));
pub static RUNNERS: Table = Table::new(include_str!("data/runners.txt"));
pub static SAME_COMMANDS: Table = Table::new(include_str!("data/same_commands.txt"));
pub static SAME_EFFECTS: Table = Table::new(include_str!("data/same_effects.txt"));
pub static SAME_OPTIONS: Table = Table::new(include_str!("data/same_options.txt"));

impl Table {
    pub const fn new(text: &'static str) -> Self {
        Self { text, rows: OnceLock::new() }
    }

    pub fn rows(&self) -> impl Iterator<Item = (&'static str, &'static str)> + '_ {
        let read = || {
            let lines = self.text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
            lines.map(|line| line.split_once(" => ").unwrap_or((line, ""))).collect()
        };
        self.rows.get_or_init(read).iter().copied()
    }

    pub fn get(&self, key: &str) -> Option<&'static str> {
        self.rows().find(|(known, _)| *known == key).map(|(_, value)| value)
    }

    /// The row with the longest key that the command starts with.
    pub fn for_command(&self, command: &str) -> Option<(&'static str, &'static str)> {
        self.rows()
            .filter(|(key, _)| after_words(command, key).is_some())
            .max_by_key(|row| row.0.len())
    }
}

/// What follows `start` in a command that starts with those whole words.
pub fn after_words<'a>(command: &'a str, start: &str) -> Option<&'a str> {
    command.strip_prefix(start).filter(|rest| rest.is_empty() || rest.starts_with(' '))
}

pub fn first_word(command: &str) -> &str {
    command.split(' ').next().unwrap_or(command)
}

pub fn is_known_program(name: &str) -> bool {
    COMMANDS.rows().chain(RUNNERS.rows()).any(|(command, _)| first_word(command) == name)
}
