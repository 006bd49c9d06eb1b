//! Runs the Starlark of a `.rules` file, and lists its calls to Codex's own functions.
//!
//! The interpreter covers what people write in rules files. It keeps two kinds of failure apart:
//! an error for which Codex rejects the file, and something that is only beyond this interpreter.

mod builtins;
mod interpreter;
mod lexer;
mod names;
mod parser;
mod syntax;
mod value;

use std::ops::Range;

use crate::base::{Sentence, sentence};

/// A function that Codex provides, with its parameters.
pub(super) type Signature = (&'static str, &'static [&'static str]);

/// One call to a function that Codex provides.
pub(super) struct HostCall {
    pub function: &'static str,
    /// One entry for each parameter of the function's [`Signature`].
    pub arguments: Vec<Option<Argument>>,
    /// The outermost call in the file that led to this one.
    pub span: Range<usize>,
    /// The call is a statement of its own outside any block, so an edit can replace it.
    pub is_statement: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Argument {
    Text(String),
    List(Vec<Argument>),
    /// A value of another type, with the name of that type.
    Other(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fault {
    /// A byte offset in the file.
    pub at: usize,
    pub cause: Sentence,
    /// Codex may well accept the file, but Toolgate cannot tell what it does.
    pub is_unmodelled: bool,
}

impl Fault {
    pub(super) fn invalid(at: usize, cause: Sentence) -> Self {
        Self { at, cause, is_unmodelled: false }
    }

    pub(super) fn unmodelled(at: usize, cause: Sentence) -> Self {
        Self { at, cause, is_unmodelled: true }
    }

    fn uses(at: usize, feature: &str) -> Self {
        Self::unmodelled(at, sentence!("it uses {}", feature))
    }

    fn too_large(at: usize) -> Self {
        Self::unmodelled(
            at,
            sentence!("it is past the limit on the size, nesting or steps of a program"),
        )
    }
}

pub(super) fn run(text: &str, host: &'static [Signature]) -> Result<Vec<HostCall>, Fault> {
    let program = parser::parse(lexer::tokens(text)?)?;
    names::check(&program, host)?;
    interpreter::Interpreter::new(host).run(&program)
}
