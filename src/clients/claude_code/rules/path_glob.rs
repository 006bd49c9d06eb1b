//! Matches the wildcards, classes and escapes of a path rule, ignoring case.
//!
//! Patterns and paths have a slash after every name, the last one too. The client reads classes and
//! escapes as a regular expression would, so either can stand for a slash. Where they run into
//! wildcards or each other, what it makes of them is not known.

use super::path_characters::{self as characters, Set};

/// A pattern, ready to match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Glob(Vec<Token>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Token {
    Literal(String),
    One(Set),
    Run(Set),
    /// `**/`
    Folders,
    /// `\b`, or `\B` if false.
    WordEdge(bool),
    /// The end of a name, or a folder's slash that a class or an escape has just matched.
    End,
}

/// Why a pattern has no [`Glob`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// The client cannot compile it.
    Invalid,
    /// What the client makes of it is not known.
    Garbled,
}

impl Glob {
    /// Matches no path.
    pub(crate) fn nothing() -> Self {
        Self(vec![Token::NOTHING])
    }

    /// Matches every name below the root.
    pub(crate) fn everything() -> Self {
        Self(vec![Token::One(Set::IN_NAME), Token::Run(Set::IN_NAME), Token::End])
    }

    pub(crate) fn parse(pattern: &str) -> Result<Self, Fault> {
        let (mut tokens, mut rest, mut starts_name) = (Vec::new(), pattern, true);
        while let Some(c) = rest.chars().next() {
            if let Some(after) = rest.strip_prefix("**/").filter(|_| starts_name) {
                tokens.push(Token::Folders);
                rest = after;
                continue;
            }
            if starts_name && c == '*' && rest.trim_start_matches('*') == "/" {
                // Stars alone would match the nothing after a folder's slash.
                tokens.push(Token::One(Set::IN_NAME));
            }
            rest = rest.get(c.len_utf8()..).unwrap_or_default();
            starts_name = c == '/';
            let token = match c {
                '*' => Token::Run(Set::IN_NAME),
                '?' => Token::One(Set::IN_NAME),
                '[' => class(&mut rest)?,
                '\\' => escape(&mut rest)?,
                '/' if rest.is_empty() && !matches!(tokens.last(), Some(Token::Literal(_))) => {
                    Token::End
                }
                _ => Token::literal(c),
            };
            match (tokens.last_mut(), token) {
                (Some(Token::Literal(text)), Token::Literal(more)) => *text += &more,
                (_, token) => tokens.push(token),
            }
        }
        Ok(Self(tokens))
    }

    /// The names that it spells out whole.
    pub(crate) fn literal_names(&self) -> impl Iterator<Item = &str> {
        let starts_name = self.0.iter().map(|before| *before == Token::Folders);
        let literals = self.0.iter().zip([true].into_iter().chain(starts_name));
        let names = literals.filter_map(|(token, starts_name)| match token {
            Token::Literal(text) => Some(text.split_inclusive('/').skip(usize::from(!starts_name))),
            _ => None,
        });
        names.flatten().filter_map(|name| name.strip_suffix('/'))
    }

    /// The length of each start of a case-folded path that it matches, in ascending order.
    pub(crate) fn matched_lengths(&self, path: &str) -> Vec<usize> {
        // Most rules miss most paths, and a search for their text is far cheaper than a match.
        if self.0.iter().any(|token| matches!(token, Token::Literal(text) if !path.contains(text)))
        {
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

/// Reads what follows a backslash.
fn escape(rest: &mut &str) -> Result<Token, Fault> {
    if let Some(after) = rest.strip_prefix(['b', 'B']) {
        let precedes_letter = after.starts_with(char::is_alphanumeric);
        let edge = Token::WordEdge(std::mem::replace(rest, after).starts_with('b'));
        return if precedes_letter { Ok(edge) } else { Err(Fault::Garbled) };
    }
    if rest.starts_with("/**/") || *rest == "/" {
        return Err(Fault::Invalid);
    }
    let bracketed = rest.strip_prefix('[').and_then(|after| after.split(']').next());
    if bracketed.is_some_and(|text| text.replace(r"\[", "").contains('[')) {
        return Err(Fault::Garbled);
    }
    if rest.starts_with('?') {
        return Ok(Token::NOTHING);
    }
    let set = characters::escaped(rest);
    Ok(set.only_member().map_or(Token::One(set), Token::literal))
}

/// Reads what follows `[`. A wildcard closes the class early, and adds three members to it.
fn class(rest: &mut &str) -> Result<Token, Fault> {
    let Some((members, closer)) = rest.find([']', '*', '?']).map(|end| rest.split_at(end)) else {
        return match std::mem::take(rest).trim_end_matches('/') {
            members if members.contains('/') => Err(Fault::Invalid),
            members if members.contains('\\') => Err(Fault::Garbled),
            _ => Ok(Token::NOTHING),
        };
    };
    *rest = closer.get(1..).unwrap_or_default();
    let with_wildcard = || characters::class(&format!("{members}[^/"));
    match closer.as_bytes() {
        [b']', ..] if !members.ends_with('\\') => Ok(Token::One(characters::class(members))),
        _ if members.contains('\\') => Err(Fault::Garbled),
        [b'*', b'*', ..] | [b'*', b'/'] => Err(Fault::Garbled),
        [b'*', ..] => Ok(Token::Run(with_wildcard())),
        _ => Ok(Token::One(with_wildcard())),
    }
}

impl Token {
    const NOTHING: Self = Self::One(Set::EMPTY);

    fn literal(c: char) -> Self {
        Self::Literal(characters::fold_case(c.encode_utf8(&mut [0; 4])))
    }

    /// Moves every end of a match so far past this token. Each step is one pass over the path.
    fn advance(&self, path: &str, ends: &mut Vec<usize>) {
        let after = |end: usize| path.get(end..).unwrap_or_default();
        let step = |set: &Set, end: usize| {
            after(end).chars().next().filter(|&c| set.contains(c)).map(|c| end + c.len_utf8())
        };
        match self {
            Self::Literal(text) => {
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
                let in_word = |c| Set::WORD.contains(c);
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
