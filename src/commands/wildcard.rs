//! A pattern over the text of a command, in the terms that every client's rules can be put in.

use super::words::{self, INNER_SPACE};
use crate::base::automaton::{Automaton, Chars, State};
use crate::base::glob;

/// Stands for a star that is not a wildcard.
pub(crate) const LITERAL_STAR: &str = "\u{1}";

/// Text in which `*` is any run of characters.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Wildcard {
    pub text: String,
    /// The pattern ends in a space and a star, and also matches without those two.
    pub matches_bare: bool,
}

/// The shell's quoting at some place in a command.
#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    None,
    Single,
    Double,
    /// After a backslash, outside quotes or inside double quotes.
    Escaped,
    EscapedInDouble,
    /// After a `$` outside quotes, which may open `$'…'`.
    Dollar,
}

impl Wildcard {
    pub(crate) fn new(text: &str) -> Self {
        Self { text: text.to_owned(), matches_bare: false }
    }

    pub(crate) fn exactly(command: &str) -> Self {
        Self::new(&command.replace('*', LITERAL_STAR))
    }

    /// The pattern for exactly the command whose words have these values.
    pub(crate) fn of_words<'a>(values: impl Iterator<Item = &'a str>) -> Self {
        Self::exactly(&words::quote(&Vec::from_iter(values.map(words::as_word)).join(" "), '\''))
    }

    /// The pattern for these words, alone or with any arguments.
    pub(crate) fn starting_with(words: &str) -> Self {
        Self { text: Self::exactly(words).text + " *", matches_bare: true }
    }

    pub(crate) fn is_exact(&self) -> bool {
        !self.text.contains('*')
    }

    /// The text before the first star.
    pub(crate) fn head(&self) -> &str {
        self.text.split('*').next().unwrap_or_default()
    }

    fn alternatives(&self) -> impl Iterator<Item = &str> {
        self.text.strip_suffix(" *").filter(|_| self.matches_bare).into_iter().chain([&*self.text])
    }

    pub(crate) fn matches(&self, command: &str) -> bool {
        let command = command.replace('*', LITERAL_STAR);
        self.alternatives().any(|text| glob::matches(text, &command))
    }

    /// Whether this pattern is known to match every command that `inner` matches.
    pub(crate) fn includes(&self, inner: &Self) -> bool {
        // A star in `inner` is taken as a character, which only a star can match.
        inner.alternatives().all(|inner| self.alternatives().any(|text| glob::matches(text, inner)))
    }

    /// A pattern in which a final ` *` also matches nothing.
    pub(crate) fn with_optional_arguments(text: &str) -> Self {
        Self { text: text.to_owned(), matches_bare: text.ends_with(" *") }
    }

    /// The commands whose words, joined without quotes, match the pattern.
    pub(crate) fn unquoted(&self) -> Automaton {
        let mut automaton = Automaton::default();
        for text in self.alternatives() {
            let start = automaton.start();
            let end = text.chars().fold(start, |state, c| match c {
                '*' => automaton.repeat(state, Chars::ANY),
                ' ' => automaton.then(state, Chars::AnyOf(" \u{2}"), 0),
                _ => automaton.then(state, Chars::One(literal(c)), 0),
            });
            automaton.accept(end);
        }
        automaton
    }

    /// The commands that can be written, with some quoting, so that they match the pattern.
    pub(crate) fn with_any_quoting(&self) -> Automaton {
        let mut automaton = Automaton::default();
        for text in self.alternatives() {
            let mut states = vec![(Quoting::None, automaton.start())];
            for (at, c) in text.char_indices() {
                states = match c {
                    '*' => after_star(&mut automaton, &states, at + 1 == text.len()),
                    _ => after_character(&mut automaton, &states, literal(c)),
                };
            }
            states.iter().filter(|it| it.0 == Quoting::None).for_each(|it| automaton.accept(it.1));
        }
        automaton
    }
}

fn literal(c: char) -> char {
    if LITERAL_STAR.contains(c) { '*' } else { c }
}

fn after_character(
    automaton: &mut Automaton,
    states: &[(Quoting, State)],
    c: char,
) -> Vec<(Quoting, State)> {
    let mut next: Vec<(Quoting, State)> = Vec::new();
    let inner = if c == ' ' { INNER_SPACE } else { c };
    for &(quoting, from) in states {
        // The quoting that follows, and the character that becomes part of a word.
        let moves: &[(Quoting, Option<char>)] = match (quoting, c) {
            (Quoting::None | Quoting::Dollar, '\'') => &[(Quoting::Single, None)],
            (Quoting::None, '$') => &[(Quoting::Dollar, None)],
            (Quoting::Dollar, _) => &[],
            (Quoting::None, '"') => &[(Quoting::Double, None)],
            (Quoting::None, '\\') => &[(Quoting::Escaped, None)],
            (Quoting::None, '|' | '&' | ';' | '<' | '>' | '(' | ')' | '\n') => &[],
            (Quoting::None | Quoting::Double, '$' | '`') => &[],
            (Quoting::None, _) => &[(quoting, Some(c))],
            (Quoting::Single, '\'') | (Quoting::Double, '"') => &[(Quoting::None, None)],
            (Quoting::Double, '\\') => &[(Quoting::EscapedInDouble, None), (quoting, Some(c))],
            (Quoting::Single | Quoting::Double, _) => &[(quoting, Some(inner))],
            (Quoting::Escaped, _) => &[(Quoting::None, Some(inner))],
            (Quoting::EscapedInDouble, '"' | '$' | '`' | '\\') => &[(Quoting::Double, Some(c))],
            (Quoting::EscapedInDouble, _) => &[],
        };
        for &(then, read) in moves {
            let known = next.iter().find(|it| it.0 == then).map(|it| it.1);
            let to = known.unwrap_or_else(|| automaton.state());
            next.extend(known.is_none().then_some((then, to)));
            match read {
                Some(read) => automaton.read(from, Chars::One(read), to, 0),
                None => automaton.skip(from, Some(c), to, 0),
            }
        }
    }
    next
}

/// A star can close the quotes around it and open them again, so it needs few states: outside quotes
/// it reads anything, and quotes each special character by itself.
fn after_star(
    automaton: &mut Automaton,
    states: &[(Quoting, State)],
    is_last: bool,
) -> Vec<(Quoting, State)> {
    const QUOTE: u32 = 15;
    let [bare, opened, special, escaped] = [(); 4].map(|()| automaton.state());
    automaton.read(bare, Chars::Except("\u{2}|&;<>()$`'\"\\\n"), bare, 0);
    automaton.skip(bare, Some('\''), opened, 0);
    automaton.read(opened, Chars::AnyOf("\u{2}|&;<>()$`\"\\"), special, 1);
    automaton.skip(special, Some('\''), bare, 0);
    automaton.skip(bare, Some('\\'), escaped, 0);
    automaton.read(escaped, Chars::One('\''), bare, 1);
    let mut next = vec![(Quoting::None, bare)];
    let quotes = [(Quoting::Single, '\'', " '"), (Quoting::Double, '"', " \"$`\\")];
    for (quoting, quote, unreadable) in quotes {
        let end = automaton.state();
        if !is_last {
            automaton.skip(bare, Some(quote), end, QUOTE);
            next.push((quoting, end));
        }
        // Staying inside the pattern's own quotes adds no spelling, but a more natural one.
        for &(_, from) in states.iter().filter(|it| it.0 == quoting) {
            let inside = automaton.repeat(from, Chars::Except(unreadable));
            automaton.skip(inside, None, end, 0);
            automaton.skip(inside, Some(quote), bare, QUOTE);
        }
    }
    for &(quoting, from) in states {
        match quoting {
            Quoting::None => automaton.skip(from, None, bare, 0),
            Quoting::Escaped => automaton.read(from, Chars::Except(" "), bare, 0),
            _ => {}
        }
    }
    next
}
