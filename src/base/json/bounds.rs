//! Limits on the nesting and the number of values in a JSON document. They bound memory, since a
//! parsed value takes far more space than its text.

use std::cell::Cell;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use crate::base::{Problem, limits};

/// Counts values and containers during parsing. Errors are messages for the user.
pub(super) struct SizeCounter {
    most_values: usize,
    values: Cell<usize>,
    containers: Cell<usize>,
}

impl SizeCounter {
    pub(super) fn new(most_values: usize) -> Self {
        Self { most_values, values: Cell::new(0), containers: Cell::new(0) }
    }

    pub(super) fn value(&self) -> Result<(), String> {
        count(&self.values, self.most_values, "values")
    }

    /// Counts a list or an object that is nested inside `depth` others.
    pub(super) fn container(&self, depth: usize) -> Result<(), String> {
        if depth >= limits::JSON_DEPTH {
            let limit = limits::JSON_DEPTH;
            return Err(format!("the JSON is nested deeper than the limit of {limit} levels"));
        }
        count(&self.containers, limits::JSON_CONTAINERS, "lists and objects")
    }
}

fn count(counted: &Cell<usize>, limit: usize, what: &str) -> Result<(), String> {
    counted.set(counted.get() + 1);
    if counted.get() > limit {
        return Err(format!("the JSON has more {what} than the limit of {limit}"));
    }
    Ok(())
}

/// Checks the limits without building any value. Call this before a parser that has no limits of
/// its own. The check stops without an error at the first invalid token.
pub(crate) fn check_bounds(text: &str, most_values: usize) -> Result<(), Problem> {
    let mut scanner = Scanner::new(super::without_bom(text), &ScannerOptions::default());
    let (counter, mut depth, mut is_counted) = (SizeCounter::new(most_values), 0_usize, false);
    while let Ok(Some(token)) = scanner.scan() {
        match token {
            Token::Comma | Token::CommentLine(_) | Token::CommentBlock(_) => {}
            Token::CloseBrace | Token::CloseBracket => depth = depth.saturating_sub(1),
            // A key and its value count as one value, and the key has already been counted.
            Token::Colon => is_counted = true,
            value => {
                if !std::mem::take(&mut is_counted) {
                    counter.value().map_err(Problem::new)?;
                }
                if matches!(value, Token::OpenBrace | Token::OpenBracket) {
                    counter.container(depth).map_err(Problem::new)?;
                    depth += 1;
                }
            }
        }
    }
    Ok(())
}
