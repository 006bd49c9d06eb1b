//! Claude Code's reading of a Bash line: the commands that it sees, and the syntax it distrusts.
//!
//! [`crate::shell`] parses the line. This module walks that tree once, in the order of execution,
//! and records the first construct that causes each of the four limitations in [`Line`].

mod command;
mod compound;
mod expansion;
mod surface;
mod walk;
mod word;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

pub(crate) use word::{StandIn, Word, is_like_option};

use super::lists;
use crate::base::OrderBy;
use crate::commands::Wildcard;
use crate::shell;

/// A Bash line as Claude Code reads it.
#[derive(Clone, Debug, Default)]
pub struct Line<'a> {
    /// Every simple command, nested ones included, in the order written.
    pub commands: Vec<Command<'a>>,
    /// The first construct that stops the client from analysing the line or checking its files.
    pub opaque: Option<Construct>,
    /// The first construct that stops patterns from approving the line. Its files are still
    /// checked.
    pub exact_only: Option<Construct>,
    /// A construct that stops the client from approving the line command by command. This is the
    /// first one found, except that a here-document with an unclear end takes precedence.
    pub unsplittable: Option<Construct>,
    /// The first construct that stops read-only commands from running without a rule.
    pub not_plain: Option<Construct>,
    /// The text of each outermost compound command, such as a group, a loop or a conditional.
    pub groups: Vec<&'a str>,
    /// The end offset of each command that `&` sends to the background.
    pub background: Vec<usize>,
    /// The start offset of each command that follows a pipe, in order.
    pub pipes: Vec<usize>,
    /// A `$(` or `${` is never closed.
    pub has_open_substitution: bool,
    /// Text that is past the limits on size and nesting. Its commands may be missing from
    /// `commands`.
    pub skipped: Vec<&'a str>,
}

/// A simple command.
#[derive(Clone, Debug, Default)]
pub struct Command<'a> {
    /// The text that rules are matched against: the command without its redirections.
    pub text: Cow<'a, str>,
    pub span: Range<usize>,
    pub assignments: Vec<Word<'a>>,
    pub words: Vec<Word<'a>>,
    pub redirections: Vec<Redirection<'a>>,
    /// The command has a redirection of any kind, even one that names no file.
    pub redirected: bool,
    /// The original text, if [`Self::requote`] has replaced it.
    requoted_from: Option<Cow<'a, str>>,
}

impl Command<'_> {
    /// Returns a word as it is spelt in `text`.
    pub(super) fn spell<'w>(&self, word: &'w Word<'_>) -> Cow<'w, str> {
        if self.requoted_from.is_some() { word.requoted() } else { Cow::Borrowed(word.raw) }
    }

    /// Returns a word as it is spelt in `text`, but without its quotes.
    pub fn value<'w>(&self, word: &'w Word<'_>) -> Cow<'w, str> {
        if self.requoted_from.is_some() {
            word.with_stand_ins()
        } else {
            Cow::Borrowed(&word.value)
        }
    }

    /// The command's own words as a pattern of the catalog, without assignments or redirections.
    pub(crate) fn as_wildcard(&self) -> Wildcard {
        Wildcard::of_words(self.words.iter().map(|word| word.value.as_ref()))
    }

    /// Returns the text to show to a person, which never contains a [`StandIn`].
    pub fn shown(&self) -> &str {
        let has_stand_in = self.assignments.iter().chain(&self.words).any(Word::has_stand_in);
        self.requoted_from.as_deref().filter(|_| has_stand_in).unwrap_or(&self.text)
    }

    /// Returns the command with its original quotes, if the client has changed them.
    pub(super) fn before_requoting(&self) -> Option<Self> {
        Some(Self { text: self.requoted_from.clone()?, requoted_from: None, ..self.clone() })
    }

    /// Rebuilds `text` from the words' values, as the client does when the command has a line
    /// break or a `$name`.
    fn requote(&mut self) {
        let is_name = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        let requotes =
            self.words.first().is_some_and(|program| !lists::DECLARATIONS.has(program.raw))
                && (self.text.contains('\n') || self.text.split('$').skip(1).any(is_name));
        if requotes {
            let assignments = self.assignments.iter().map(Word::requoted_assignment);
            let words: Vec<_> = assignments.chain(self.words.iter().map(Word::requoted)).collect();
            self.requoted_from =
                Some(std::mem::replace(&mut self.text, Cow::Owned(words.join(" "))));
        }
    }
}

/// A redirection to or from a file.
#[derive(Clone, Debug)]
pub struct Redirection<'a> {
    pub writes: bool,
    pub target: Word<'a>,
}

/// Shell syntax that changes how the client treats a whole line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    SyntaxError,
    Length,
    Subshell,
    Group,
    Case,
    Function,
    Loop,
    Conditional,
    Negation,
    Time,
    Substitution,
    Variable,
    Arithmetic,
    AnsiQuote,
    Braces,
    HereDocument,
    Assignment,
    Comment,
    Newline,
    TrailingSemicolon,
    /// `|&`, `&>` and the like.
    Operator,
    Redirection,
    /// A pipe inside a loop, a conditional or a substitution, or next to a line continuation.
    InnerPipe,
    /// `=word`, `~[` or `<1-2>`, which zsh expands.
    Lookalike,
    Invisible,
    Escape,
    Tilde,
    /// An unquoted bracket, brace, `!` or non-ASCII character.
    Character,
}

/// Returns true if the line is longer than the client analyses, counting UTF-16 code units.
pub(super) fn is_too_long(text: &str) -> bool {
    const ANALYSED_CHARS: usize = 10_000;
    text.len() > ANALYSED_CHARS && text.encode_utf16().nth(ANALYSED_CHARS).is_some()
}

impl<'a> Line<'a> {
    pub fn parse(text: &'a str) -> Self {
        Self::parse_at_home(text, "$HOME")
    }

    /// Reads a line in which `$HOME` is `home`. The client knows no other variable of the
    /// environment.
    pub(super) fn parse_at_home(text: &'a str, home: &str) -> Self {
        let mut line = Self::default();
        if is_too_long(text) {
            line.mark_opaque(Construct::Length);
        } else if let Some(construct) = surface::suspect(text) {
            line.mark_opaque(construct);
        }
        walk::Walker::new(text, home, &mut line).script(&shell::parse(text));
        line.pipes.order_by(Clone::clone);
        line.commands.order_by(|command| command.span.start);
        if line.unreadable().is_none() {
            line.commands.iter_mut().for_each(Command::requote);
        } else {
            for command in line.commands.iter_mut().filter(|command| command.text.contains("\\\n"))
            {
                command.text = Cow::Owned(command.text.replace("\\\n", ""));
            }
        }
        line
    }

    /// Calls `visit` with each distinct piece of the skipped text, read as a line, until it returns
    /// a value. Only one piece is parsed at a time, so memory stays bounded.
    pub(super) fn find_in_skipped<T>(
        &self,
        home: &str,
        mut visit: impl FnMut(&'a str, &Line<'a>) -> Option<T>,
    ) -> Option<T> {
        let (mut waiting, mut seen) = (self.skipped.clone(), HashSet::new());
        while let Some(text) = waiting.pop() {
            for piece in shell::split_oversized(text).filter(|piece| seen.insert(*piece)) {
                let line = Line::parse_at_home(piece, home);
                if let Some(found) = visit(piece, &line) {
                    return Some(found);
                }
                waiting.extend(line.skipped);
            }
        }
        None
    }

    pub(super) fn has_pipe(&self) -> bool {
        !self.pipes.is_empty()
    }

    /// Returns the number of pipes before the offset `at`. The client also judges each stretch
    /// between two pipes as a line of its own.
    pub(super) fn stretch(&self, at: usize) -> usize {
        self.pipes.partition_point(|&start| start <= at)
    }

    /// Returns the construct, if any, that leaves only an exact rule able to approve the line.
    pub fn unreadable(&self) -> Option<Construct> {
        self.opaque.or(self.exact_only)
    }

    /// Returns true if the client goes on to judge the line command by command.
    pub(super) fn is_split(&self) -> bool {
        self.opaque.or(self.unsplittable).is_none()
    }

    fn mark_opaque(&mut self, construct: Construct) {
        self.opaque.get_or_insert(construct);
        self.mark_not_plain(construct);
    }

    fn mark_exact_only(&mut self, construct: Construct) {
        self.exact_only.get_or_insert(construct);
        self.mark_not_plain(construct);
    }

    fn mark_unsplittable(&mut self, construct: Construct) {
        self.unsplittable.get_or_insert(construct);
    }

    fn mark_not_plain(&mut self, construct: Construct) {
        self.not_plain.get_or_insert(construct);
    }
}
