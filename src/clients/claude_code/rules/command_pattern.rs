//! The specifier of a Bash or PowerShell rule.

use std::borrow::Cow;

use crate::base::glob;
use crate::clients::claude_code::lists;

/// Which commands a shell rule covers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CommandPattern {
    /// No `*`: the same text.
    Exact(String),
    /// `p:*`: `p` alone, or `p`, a space and anything.
    Prefix(String),
    /// Any other `*`, which spans anything.
    Wildcard(String),
}

/// Stands for `\*`, a literal star, in a wildcard and in the text that it is matched against.
const LITERAL_STAR: &str = "\u{1}";

impl CommandPattern {
    pub fn parse(specifier: &str) -> Self {
        if let Some(prefix) = specifier.strip_suffix(":*").filter(|prefix| !prefix.contains('\n')) {
            return Self::Prefix(collapse_blanks(prefix).into_owned());
        }
        let pieces: Vec<String> =
            specifier.split(r"\\").map(|piece| piece.replace(r"\*", LITERAL_STAR)).collect();
        let pattern = pieces.join(r"\");
        if pattern.contains('*') {
            Self::Wildcard(collapse_blanks(pattern.trim()).into_owned())
        } else {
            Self::Exact(specifier.to_owned())
        }
    }

    /// Whether it covers this one spelling of a command.
    pub fn matches(&self, command: &str) -> bool {
        match self {
            Self::Exact(text) => text == command,
            _ => self.matches_collapsed(&collapse_blanks(command)),
        }
    }

    pub(crate) fn matches_collapsed(&self, command: &str) -> bool {
        match self {
            Self::Exact(text) => text == command,
            Self::Prefix(prefix) => command
                .strip_prefix(prefix.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')),
            Self::Wildcard(pattern) if pattern.contains(LITERAL_STAR) => {
                glob::matches(pattern, &command.replace('*', LITERAL_STAR))
            }
            Self::Wildcard(pattern) => {
                glob::matches(pattern, command)
                    || pattern
                        .strip_suffix(" *")
                        .is_some_and(|bare| bare == command && !bare.contains('*'))
            }
        }
    }

    /// The literal text that every match starts with.
    pub fn head(&self) -> &str {
        match self {
            Self::Exact(text) | Self::Prefix(text) => text,
            Self::Wildcard(pattern) => {
                pattern.split(['*', '\u{1}']).next().unwrap_or("").trim_end()
            }
        }
    }

    /// Whether it leaves the program open, or the arguments of one that runs code.
    pub(crate) fn runs_any_code(&self) -> bool {
        let program = self.head().split(' ').next().unwrap_or("");
        !matches!(self, Self::Exact(_)) && (program.is_empty() || lists::CODE_RUNNERS.has(program))
    }

    /// The first word of every match, if they all share one.
    pub fn program(&self) -> Option<&str> {
        let (Self::Exact(text) | Self::Prefix(text) | Self::Wildcard(text)) = self;
        let word = text.split(' ').next()?;
        (!matches!(self, Self::Wildcard(_)) || !word.contains(['*', '\u{1}'])).then_some(word)
    }
}

/// Turns each run of spaces and tabs into one space.
pub(crate) fn collapse_blanks(text: &str) -> Cow<'_, str> {
    if !text.contains('\t') && !text.contains("  ") {
        return Cow::Borrowed(text);
    }
    let mut collapsed = String::with_capacity(text.len());
    for c in text.chars().map(|c| if c == '\t' { ' ' } else { c }) {
        if c != ' ' || !collapsed.ends_with(' ') {
            collapsed.push(c);
        }
    }
    Cow::Owned(collapsed)
}
