//! A Bash line as the client sees it: its commands, and whether it is opaque or plain.
//!
//! `rable` parses the grammar. It is given a skeleton of the line, with everything quoted or
//! substituted blanked out, so that its recursion is bounded and its spans are byte offsets.

mod command;
mod compound;
mod expansion;
mod pieces;
mod skeleton;
mod surface;
mod walk;
mod word;

use std::borrow::Cow;
use std::ops::Range;

pub use word::{StandIn, Word};
pub(crate) use word::{is_like_option, is_name};

use crate::base::OrderBy;
use crate::clients::claude_code::lists;

/// A parsed line.
#[derive(Clone, Debug, Default)]
pub struct Line<'a> {
    /// Every simple command, nested ones included, in the order written.
    pub commands: Vec<Command<'a>>,
    /// The first thing that keeps the client from analysing the line.
    pub opaque: Option<Construct>,
    /// The first thing that leaves the line analysed, yet approved only by an exact rule.
    pub exact_only: Option<Construct>,
    /// The first thing that keeps the client from approving the line command by command.
    pub unsplittable: Option<Construct>,
    /// The first thing that keeps read-only commands in it from running unasked.
    pub not_plain: Option<Construct>,
    /// The text of each outermost group, loop and conditional.
    pub groups: Vec<&'a str>,
    /// Where each command that `&` sends to the background ends.
    pub background: Vec<usize>,
    /// Where each command that follows a pipe starts, in order.
    pub pipes: Vec<usize>,
    /// A `$(` or `${` is never closed.
    pub has_open_substitution: bool,
    /// What is past the limits on size and nesting, and so may be missing from `commands`.
    pub skipped: Vec<&'a str>,
}

/// A simple command.
#[derive(Clone, Debug, Default)]
pub struct Command<'a> {
    /// What rules are matched against: the command less its redirections.
    pub text: Cow<'a, str>,
    pub span: Range<usize>,
    pub assignments: Vec<Word<'a>>,
    pub words: Vec<Word<'a>>,
    pub redirections: Vec<Redirection<'a>>,
    /// It has a redirection of any kind, even one that names no file.
    pub redirected: bool,
    /// What `text` was before the client wrote it anew from the words' values.
    requoted_from: Option<Cow<'a, str>>,
}

impl Command<'_> {
    /// How a word stands in the command's text.
    pub(crate) fn spell<'w>(&self, word: &'w Word<'_>) -> Cow<'w, str> {
        if self.requoted_from.is_some() { word.requoted() } else { Cow::Borrowed(word.raw) }
    }

    /// The same without its quotes.
    pub fn value<'w>(&self, word: &'w Word<'_>) -> Cow<'w, str> {
        if self.requoted_from.is_some() {
            word.with_stand_ins()
        } else {
            Cow::Borrowed(&word.value)
        }
    }

    /// Its text for a person, to whom the client's stand-ins would mean nothing.
    pub fn shown(&self) -> &str {
        let has_stand_in = self.assignments.iter().chain(&self.words).any(Word::has_stand_in);
        self.requoted_from.as_deref().filter(|_| has_stand_in).unwrap_or(&self.text)
    }

    /// The command in its own quotes, if the client has changed them.
    pub(crate) fn before_requoting(&self) -> Option<Self> {
        Some(Self { text: self.requoted_from.clone()?, requoted_from: None, ..self.clone() })
    }

    /// The client does this to a command with a line break, or with what could be a variable.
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
    /// A pipe where the client cannot cut the line in two.
    InnerPipe,
    /// `=word`, `~[` or `<1-2>`, which zsh expands.
    Lookalike,
    Invisible,
    Escape,
    Tilde,
    /// An unquoted bracket, brace, `!` or non-ASCII character.
    Character,
}

/// Whether the line has more characters than the client analyses.
pub(crate) fn is_too_long(text: &str) -> bool {
    const ANALYSED_CHARS: usize = 10_000;
    text.len() > ANALYSED_CHARS && text.encode_utf16().nth(ANALYSED_CHARS).is_some()
}

impl<'a> Line<'a> {
    pub fn parse(text: &'a str) -> Self {
        Self::parse_at_home(text, "$HOME")
    }

    /// `home` is the value of `$HOME`, the one variable that the client knows.
    pub(crate) fn parse_at_home(text: &'a str, home: &str) -> Self {
        let mut line = Self::default();
        if is_too_long(text) {
            line.mark_opaque(Construct::Length);
        } else if let Some(construct) = surface::suspect(text) {
            line.mark_opaque(construct);
        }
        walk::Walker::new(text, home, &mut line).script(0..text.len());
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

    pub(crate) fn has_pipe(&self) -> bool {
        !self.pipes.is_empty()
    }

    /// How many pipes come before this place. The client also judges the stretches between them
    /// as lines of their own.
    pub(crate) fn stretch(&self, at: usize) -> usize {
        self.pipes.partition_point(|&start| start <= at)
    }

    /// What keeps every pattern from approving the line.
    pub fn unreadable(&self) -> Option<Construct> {
        self.opaque.or(self.exact_only)
    }

    /// Whether the client goes on to judge the line command by command.
    pub(crate) fn is_split(&self) -> bool {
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
