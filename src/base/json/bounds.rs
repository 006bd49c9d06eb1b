//! How deep and how crowded a document may be. A value takes far more memory than its text.

use std::cell::Cell;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use crate::base::{Problem, limits};

/// What a reader has met so far. Each error is the message of a refusal.
pub(crate) struct Tally {
    most_values: usize,
    values: Cell<usize>,
    containers: Cell<usize>,
}

impl Tally {
    pub(crate) fn new(most_values: usize) -> Self {
        Self { most_values, values: Cell::new(0), containers: Cell::new(0) }
    }

    pub(crate) fn value(&self) -> Result<(), String> {
        count(&self.values, self.most_values, "values")
    }

    /// A list or an object that opens inside `depth` others.
    pub(crate) fn container(&self, depth: usize) -> Result<(), String> {
        if depth >= limits::JSON_DEPTH {
            let limit = limits::JSON_DEPTH;
            return Err(format!("values are nested past the limit of {limit} levels"));
        }
        count(&self.containers, limits::JSON_CONTAINERS, "lists and objects")
    }
}

fn count(counted: &Cell<usize>, limit: usize, what: &str) -> Result<(), String> {
    counted.set(counted.get() + 1);
    if counted.get() > limit {
        return Err(format!("this holds more {what} than the limit of {limit}"));
    }
    Ok(())
}

/// The same bounds for text that a forgiving parser is about to read, as far as it can be followed.
pub(crate) fn check_bounds(text: &str, most_values: usize) -> Result<(), Problem> {
    let mut scanner = Scanner::new(super::without_mark(text), &ScannerOptions::default());
    let (tally, mut depth, mut is_counted) = (Tally::new(most_values), 0_usize, false);
    while let Ok(Some(token)) = scanner.scan() {
        match token {
            Token::Comma | Token::CommentLine(_) | Token::CommentBlock(_) => {}
            Token::CloseBrace | Token::CloseBracket => depth = depth.saturating_sub(1),
            // A key was counted in place of its value.
            Token::Colon => is_counted = true,
            value => {
                if !std::mem::take(&mut is_counted) {
                    tally.value().map_err(Problem::new)?;
                }
                if matches!(value, Token::OpenBrace | Token::OpenBracket) {
                    tally.container(depth).map_err(Problem::new)?;
                    depth += 1;
                }
            }
        }
    }
    Ok(())
}
