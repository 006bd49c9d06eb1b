//! The parsed form of a path pattern: its wildcards, classes and escapes. Matching ignores case.
//!
//! Patterns and paths have a slash after every name, including the last. The client reads classes
//! and escapes as a regular expression would, so either can match a slash. Where they overlap a
//! wildcard or each other, the client's behaviour is not known, and we call the pattern garbled.

use super::characters::{self, CharSet};
use crate::base::automaton::{Automaton, State};
use crate::base::glob;

/// The tokens for a final name of `*`.
const ANY_NAME: [Token; 3] =
    [Token::One(CharSet::IN_NAME), Token::Run(CharSet::IN_NAME), Token::End];
/// Represents `**` in [`Glob::plain_names`], where it cannot be mistaken for two stars in a name.
const ANY_FOLDERS: &str = "?";
/// The name that examples use where a pattern allows any.
pub(super) const ANY_FILE: &str = "notes.txt";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Glob(Vec<Token>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Token {
    /// Text, case-folded for matching and as written for examples.
    Literal { folded: String, written: String },
    /// One character of the set.
    One(CharSet),
    /// Any number of characters of the set.
    Run(CharSet),
    /// `**/`
    Folders,
    /// `\b`, or `\B` if false.
    WordEdge(bool),
    /// The end of the pattern. It matches a slash, or nothing if a class or escape just matched
    /// one.
    End,
}

/// Why a pattern has no [`Glob`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GlobError {
    /// The client cannot compile it.
    Invalid,
    /// The client's behaviour is not known.
    Garbled,
}

impl Glob {
    /// Matches no path.
    pub(super) fn nothing() -> Self {
        Self(vec![Token::NOTHING])
    }

    /// Returns true if the glob needs a character from an empty set, and so matches no path.
    pub(super) fn is_nothing(&self) -> bool {
        self.0.iter().any(|token| matches!(token, Token::One(set) if set.example().is_none()))
    }

    /// Matches every name below the root.
    pub(super) fn everything() -> Self {
        Self(ANY_NAME.into())
    }

    pub(super) fn parse(pattern: &str) -> Result<Self, GlobError> {
        let (mut tokens, mut rest, mut starts_name) = (Vec::new(), pattern, true);
        while let Some(c) = rest.chars().next() {
            if let Some(after) = rest.strip_prefix("**/").filter(|_| starts_name) {
                tokens.push(Token::Folders);
                rest = after;
                continue;
            }
            if starts_name && c == '*' && rest.trim_start_matches('*') == "/" {
                // A final `*` must match at least one character, or `a/*` would match `a` itself.
                tokens.push(Token::One(CharSet::IN_NAME));
            }
            rest = rest.get(c.len_utf8()..).unwrap_or_default();
            starts_name = c == '/';
            let token = match c {
                '*' => Token::Run(CharSet::IN_NAME),
                '?' => Token::One(CharSet::IN_NAME),
                '[' => class(&mut rest)?,
                '\\' => escape(&mut rest)?,
                '/' if rest.is_empty() && !matches!(tokens.last(), Some(Token::Literal { .. })) => {
                    Token::End
                }
                _ => Token::literal(c),
            };
            match (tokens.last_mut(), token) {
                (Some(Token::Literal { written, .. }), Token::Literal { written: more, .. }) => {
                    *written += &more
                }
                (_, token) => tokens.push(token),
            }
        }
        for token in &mut tokens {
            if let Token::Literal { folded, written } = token {
                *folded = characters::fold_case(written);
            }
        }
        Ok(Self(tokens))
    }

    /// Returns a path that the glob matches, if any does, with likely names in place of wildcards.
    pub(super) fn example(&self) -> String {
        let (mut path, mut rest) = (String::new(), self.0.as_slice());
        while let [token, after @ ..] = rest {
            rest = after;
            let starts_name = path.is_empty() || path.ends_with('/');
            match (token, after) {
                (Token::Literal { written, .. }, _) => path += written,
                (Token::One(_), [_, Token::End]) if starts_name && self.0.ends_with(&ANY_NAME) => {
                    return path + ANY_FILE;
                }
                (Token::One(_), [Token::Run(_), Token::Run(_), ..])
                    if starts_name && *token == ANY_NAME[0] => {}
                (Token::One(set), _) => path.extend(set.example()),
                (Token::Run(set), _) if *set != CharSet::IN_NAME => path.extend(set.example()),
                (Token::Run(_), [Token::Literal { folded, .. }, ..])
                    if starts_name && folded.starts_with('/') =>
                {
                    path += ANY_FILE;
                }
                (Token::Run(_), _) if path.ends_with(char::is_alphanumeric) => {}
                (Token::Run(_), _) => path += if path.ends_with('.') { "local" } else { "app" },
                (Token::Folders | Token::WordEdge(_) | Token::End, _) => {}
            }
        }
        path.trim_end_matches('/').to_owned()
    }

    /// Returns true if this glob is known to match every path that `inner` matches, or a folder
    /// above that path. Only globs made of text, `*` and `**` are compared.
    pub(super) fn includes(&self, inner: &Self) -> bool {
        let Some((outer, inner)) = self.plain_names().zip(inner.plain_names()) else {
            return false;
        };
        let mut inner = inner.split_terminator('/');
        // A star in `own` is an ordinary character here, so only a star in `name` matches it.
        let fits = |name: &str, own: &str| {
            name == ANY_FOLDERS || own != ANY_FOLDERS && glob::matches(name, own)
        };
        let mut names = outer.split_terminator('/');
        match (names.clone().next(), names.clone().nth(1), names.clone().nth(2)) {
            (Some(ANY_FOLDERS), Some(name), None) => inner.any(|own| fits(name, own)),
            _ => names.all(|name| inner.next().is_some_and(|own| fits(name, own))),
        }
    }

    /// Returns the glob as case-folded names with `*` and [`ANY_FOLDERS`], if it has nothing else.
    fn plain_names(&self) -> Option<String> {
        let (tokens, last) = self.0.strip_suffix(&ANY_NAME).map_or((&*self.0, ""), |it| (it, "*/"));
        let mut names = String::new();
        for token in tokens {
            match token {
                Token::Literal { folded, .. } if !folded.contains(['*', '?']) => names += folded,
                Token::Run(set) if *set == CharSet::IN_NAME => names.push('*'),
                Token::Folders if names.ends_with("?/") => {}
                Token::Folders => names.extend([ANY_FOLDERS, "/"]),
                Token::End => names.push('/'),
                _ => return None,
            }
        }
        // `a?*` also ends in the tokens of `ANY_NAME`, but needs one more character than `a*`.
        (last.is_empty() || names.is_empty() || names.ends_with('/')).then(|| names + last)
    }

    /// Adds the glob to an automaton, and returns its last state.
    pub(super) fn extend(&self, automaton: &mut Automaton, from: State) -> Option<State> {
        self.0.iter().try_fold(from, |state, token| {
            Some(match token {
                Token::Literal { folded, .. } => automaton.text(state, folded),
                Token::One(set) => automaton.then(state, set.chars(), 0),
                Token::Run(set) => automaton.repeat(state, set.chars()),
                Token::Folders => folders(automaton, state),
                Token::End => automaton.text(state, "/"),
                Token::WordEdge(_) => return None,
            })
        })
    }

    /// Returns the names in the glob that have no wildcard.
    pub(super) fn literal_names(&self) -> impl Iterator<Item = &str> {
        let starts_name = self.0.iter().map(|before| *before == Token::Folders);
        let literals = self.0.iter().zip([true].into_iter().chain(starts_name));
        let names = literals.filter_map(|(token, starts_name)| match token {
            Token::Literal { folded, .. } => {
                Some(folded.split_inclusive('/').skip(usize::from(!starts_name)))
            }
            _ => None,
        });
        names.flatten().filter_map(|name| name.strip_suffix('/'))
    }

    pub(super) fn literals(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|it| {
            if let Token::Literal { folded, .. } = it { Some(folded.as_str()) } else { None }
        })
    }

    /// Returns the length of each prefix of a case-folded path that the glob matches, ascending.
    pub(super) fn matched_lengths(&self, path: &str) -> Vec<usize> {
        // Most rules miss most paths, and a search for their text is far cheaper than a match.
        if self.literals().any(|it| !path.contains(it)) {
            return Vec::new();
        }
        let mut ends = vec![0];
        for token in &self.0 {
            token.advance(path, &mut ends);
            if ends.is_empty() {
                break;
            }
        }
        ends
    }
}

/// Adds one name with its slash to an automaton, and returns the state after it.
pub(super) fn name(automaton: &mut Automaton, from: State) -> State {
    let first = automaton.then(from, CharSet::IN_NAME.chars(), 0);
    let rest = automaton.repeat(first, CharSet::IN_NAME.chars());
    automaton.text(rest, "/")
}

/// Like [`name`], for any number of names.
pub(super) fn folders(automaton: &mut Automaton, from: State) -> State {
    let between = automaton.state();
    automaton.skip(from, None, between, 0);
    let after = name(automaton, between);
    automaton.skip(after, None, between, 0);
    between
}

/// Reads what follows a backslash.
fn escape(rest: &mut &str) -> Result<Token, GlobError> {
    if let Some(after) = rest.strip_prefix(['b', 'B']) {
        let precedes_letter = after.starts_with(char::is_alphanumeric);
        let edge = Token::WordEdge(std::mem::replace(rest, after).starts_with('b'));
        return if precedes_letter { Ok(edge) } else { Err(GlobError::Garbled) };
    }
    if rest.starts_with("/**/") || *rest == "/" {
        return Err(GlobError::Invalid);
    }
    let bracketed = rest.strip_prefix('[').and_then(|after| after.split(']').next());
    if bracketed.is_some_and(|text| text.replace(r"\[", "").contains('[')) {
        return Err(GlobError::Garbled);
    }
    if rest.starts_with('?') {
        return Ok(Token::NOTHING);
    }
    let set = characters::escaped(rest);
    Ok(set.only_member().map_or(Token::One(set), Token::literal))
}

/// Reads what follows `[`. The client treats a `*` or `?` inside a class as closing the class, and
/// as adding the members `[`, `^` and `/`.
fn class(rest: &mut &str) -> Result<Token, GlobError> {
    let Some((members, closer)) = rest.find([']', '*', '?']).map(|end| rest.split_at(end)) else {
        return match std::mem::take(rest).trim_end_matches('/') {
            members if members.contains('/') => Err(GlobError::Invalid),
            members if members.contains('\\') => Err(GlobError::Garbled),
            _ => Ok(Token::NOTHING),
        };
    };
    *rest = closer.get(1..).unwrap_or_default();
    let with_wildcard = || characters::class(&format!("{members}[^/"));
    match closer.as_bytes() {
        [b']', ..] if !members.ends_with('\\') => Ok(Token::One(characters::class(members))),
        _ if members.contains('\\') => Err(GlobError::Garbled),
        [b'*', b'*', ..] | [b'*', b'/'] => Err(GlobError::Garbled),
        [b'*', ..] => Ok(Token::Run(with_wildcard())),
        _ => Ok(Token::One(with_wildcard())),
    }
}

impl Token {
    const NOTHING: Self = Self::One(CharSet::EMPTY);

    /// [`Glob::parse`] fills in `folded` once adjacent characters have been joined.
    fn literal(c: char) -> Self {
        Self::Literal { folded: String::new(), written: c.to_string() }
    }

    /// Moves each offset in `ends` past this token, and drops those where the token does not match.
    fn advance(&self, path: &str, ends: &mut Vec<usize>) {
        let after = |end: usize| path.get(end..).unwrap_or_default();
        let step = |set: &CharSet, end: usize| {
            after(end).chars().next().filter(|&c| set.contains(c)).map(|c| end + c.len_utf8())
        };
        match self {
            Self::Literal { folded: text, .. } => {
                move_once(ends, |end| after(end).starts_with(text).then(|| end + text.len()));
            }
            Self::One(set) => move_once(ends, |end| step(set, end)),
            Self::Run(set) => move_repeatedly(ends, |end| step(set, end)),
            Self::Folders => move_repeatedly(ends, |end| Some(end + after(end).find('/')? + 1)),
            Self::End => {
                move_once(ends, |end| match path.split_at(end) {
                    (_, after) if after.starts_with('/') => Some(end + 1),
                    (before, after) => (before.ends_with('/') && !after.is_empty()).then_some(end),
                });
            }
            Self::WordEdge(wanted) => ends.retain(|&end| {
                let in_word = |c| CharSet::WORD.contains(c);
                let (before, after) = path.split_at(end);
                (before.ends_with(in_word) != after.starts_with(in_word)) == *wanted
            }),
        }
    }
}

fn move_once(ends: &mut Vec<usize>, step: impl Fn(usize) -> Option<usize>) {
    ends.retain_mut(|end| step(*end).map(|next| *end = next).is_some());
}

fn move_repeatedly(ends: &mut Vec<usize>, step: impl Fn(usize) -> Option<usize>) {
    for start in std::mem::replace(ends, Vec::with_capacity(64)) {
        if ends.last().is_none_or(|&reached| reached < start) {
            ends.extend(std::iter::successors(Some(start), |&end| step(end)));
        }
    }
}
