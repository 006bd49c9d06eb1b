//! Why some input was refused, and where.

use std::fmt;

use super::{secrets, text};

/// A line and a column, both counted from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// An error in the user's input, with optional advice and location.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub message: String,
    pub help: Option<String>,
    /// The path of the value in its document, such as `rules[2].agent`.
    pub path: Option<String>,
    pub position: Option<Position>,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, path: None, position: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn at(self, path: impl Into<String>) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    /// Adds "did you mean" where one of `known` is close to what was written.
    pub(crate) fn suggest<'a>(
        self,
        written: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        match text::near_miss(written, known) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// Line, column and path in words, as far as they are known.
    pub fn place(&self) -> Option<String> {
        let position = self.position.map(|at| format!("line {}, column {}", at.line, at.column));
        match (position, &self.path) {
            (Some(position), Some(path)) => Some(format!("{position} ({path})")),
            (position, path) => position.or_else(|| path.clone()),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.place().map(|place| place + ": ").unwrap_or_default();
        let help = self.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
        // Messages quote the user's input, so mask secrets and spell out control characters.
        let cause = format!("{}{help}", self.message);
        // The name of a quoted value is unknown here. Treating it as `key` masks the value if it
        // looks random.
        let cause = secrets::mask_quoted("key", &secrets::mask(&cause));
        f.write_str(&text::visible(&format!("{place}{cause}")))
    }
}

impl std::error::Error for Problem {}
