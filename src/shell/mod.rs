//! Parses a Bash line into a tree of commands, words and constructs.
//!
//! The tree records what is written and where. It expands nothing and judges nothing: each client
//! walks the tree and applies its own rules. Every span is a range of bytes in the whole line.
//!
//! The `rable` crate parses the grammar. It is given a [`Skeleton`] of each script, not the script
//! itself, so that its recursion is bounded and its spans are byte offsets.

mod parser;
mod skeleton;
mod unparsed;
mod walk;
mod word;

use std::ops::Range;

pub use rable::ListOperator;
pub use skeleton::{HereDocument, ParseFault, Skeleton};
pub use unparsed::{Unparsed, split_oversized};
pub use walk::{Visited, time_before};
pub use word::{RawWord, WordPart, WordPartKind, is_name};

/// Parses a line. This never fails: text that cannot be parsed becomes an [`Unparsed`] node.
pub fn parse(line: &str) -> Script {
    parser::Parser::new(line, false).script(0..line.len())
}

/// Like [`parse`], for a shell that knows patterns such as `!(a|b)`.
pub fn parse_with_extended_globs(line: &str) -> Script {
    parser::Parser::new(line, true).script(0..line.len())
}

/// A whole line, or the inside of a substitution.
#[derive(Debug)]
pub struct Script {
    pub span: Range<usize>,
    pub nodes: Vec<Node>,
    /// The script's layout and here-documents. It is empty if the script did not parse.
    pub skeleton: Skeleton,
}

#[derive(Debug)]
pub struct Node {
    pub span: Range<usize>,
    pub kind: NodeKind,
}

#[derive(Debug)]
pub enum NodeKind {
    Command(SimpleCommand),
    /// Commands joined by pipes. `pipes_stderr` is true if any of the pipes is `|&`.
    Pipeline {
        stages: Vec<Node>,
        pipes_stderr: bool,
    },
    /// Commands joined by `&&`, `||`, `;` or `&`, each with the operator that follows it.
    List(Vec<(Node, Option<ListOperator>)>),
    Compound(Compound),
    /// A place where the grammar expects a command, and there is none.
    Empty,
    Unparsed(Unparsed),
}

/// A program with its arguments, such as `CI=1 make test > log`. Any of the lists may be empty.
#[derive(Debug)]
pub struct SimpleCommand {
    pub assignments: Vec<RawWord>,
    pub words: Vec<RawWord>,
    pub redirects: Vec<Redirect>,
}

/// A loop, a conditional, a group, or another construct that is not a simple command.
#[derive(Debug)]
pub struct Compound {
    pub kind: CompoundKind,
    /// The list of `for` or `select`, the subject of `case` and its patterns that have expansions,
    /// or all of `[[ ]]` or `(( ))` as one word.
    pub words: Vec<RawWord>,
    /// The conditions and bodies, in the order written.
    pub children: Vec<Node>,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum CompoundKind {
    If,
    /// `while` or `until`.
    While,
    For {
        variable: String,
    },
    Select {
        variable: String,
    },
    /// `for (( ; ; ))`
    ArithmeticFor,
    Case,
    Function,
    Subshell,
    BraceGroup,
    Coproc,
    /// `! command`
    Negation,
    Time,
    /// `[[ ]]`
    Test,
    /// `(( ))`
    Arithmetic,
}

/// A redirection, a here-string, or the `<<WORD` that opens a here-document.
#[derive(Debug)]
pub struct Redirect {
    /// The operator and its target. The span is empty for the `2>&1` that `|&` implies.
    pub span: Range<usize>,
    pub operator: String,
    /// The descriptor that is redirected, such as 2 in `2>log`.
    pub descriptor: i32,
    /// The file or here-string. It is `None` for a here-document or a number, as in `2>&1`.
    pub target: Option<RawWord>,
}
