//! Reads the character classes and escapes in a path rule.

use std::borrow::Cow;

use crate::base::automaton::Chars;

type Range = (char, char);

/// A set of characters, stored as inclusive ranges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct CharSet(Cow<'static, [Range]>);

impl CharSet {
    pub(super) const EMPTY: Self = Self::of(&[]);
    /// Every character except `/`.
    pub(super) const IN_NAME: Self = Self::of(&[('\0', '.'), ('0', char::MAX)]);
    pub(super) const WORD: Self = Self::of(&[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')]);
    const DIGIT: Self = Self::of(&[('0', '9')]);
    const SPACE: Self = Self::of(&[
        ('\t', '\r'),
        (' ', ' '),
        ('\u{a0}', '\u{a0}'),
        ('\u{1680}', '\u{1680}'),
        ('\u{2000}', '\u{200a}'),
        ('\u{2028}', '\u{2029}'),
        ('\u{202f}', '\u{202f}'),
        ('\u{205f}', '\u{205f}'),
        ('\u{3000}', '\u{3000}'),
        ('\u{feff}', '\u{feff}'),
    ]);

    const fn of(ranges: &'static [Range]) -> Self {
        Self(Cow::Borrowed(ranges))
    }

    fn single(c: char) -> Self {
        Self(vec![(c, c)].into())
    }

    /// Returns true if the set has this case-folded character in either case.
    pub(super) fn contains(&self, folded: char) -> bool {
        let has = |c| self.0.iter().any(|&(low, high)| (low..=high).contains(&c));
        let has_upper = || {
            let mut upper = folded.to_uppercase();
            upper.len() == 1 && upper.any(has)
        };
        has(folded) || has_upper() || (folded == 'σ' && has('ς'))
    }

    /// The set for an automaton that reads case-folded text.
    pub(super) fn chars(&self) -> Chars {
        if *self == Self::IN_NAME {
            return Chars::Except("/");
        }
        let lower = ('a'..='z').filter(|&c| self.contains(c)).map(|c| (c, c));
        let not_upper = |&(low, high): &Range| [(low, high.min('@')), (low.max('['), high)];
        Chars::Ranges(self.0.iter().flat_map(not_upper).chain(lower).collect())
    }

    /// Returns a member for use in an example: the first that is ordinary in a file name, if any
    /// is.
    pub(super) fn example(&self) -> Option<char> {
        let has = |c: &char| self.0.iter().any(|&(low, high)| (low..=high).contains(c));
        let firsts = self.0.iter().filter(|(low, high)| low <= high).map(|&(low, _)| low);
        let ordinary =
            firsts.clone().next().filter(|first| first.is_control()).and(Some('x')).filter(has);
        ordinary.or(firsts.min_by_key(|&c| (c == '/', c.is_control() || "!^".contains(c))))
    }

    pub(super) fn only_member(&self) -> Option<char> {
        match *self.0 {
            [(low, high)] if low == high => Some(low),
            _ => None,
        }
    }

    /// Returns the characters that are not in the set. Its ranges must be in ascending order.
    fn complement(&self) -> Self {
        let starts = self.0.iter().filter_map(|&(_, high)| (high..=char::MAX).nth(1));
        let ends = self.0.iter().filter_map(|&(low, _)| ('\0'..low).next_back());
        Self(['\0'].into_iter().chain(starts).zip(ends.chain([char::MAX])).collect())
    }
}

/// Converts to lower case. The word-final sigma `ς` becomes `σ`, so that a letter folds the same
/// way wherever it is in a name.
pub(crate) fn fold_case(text: &str) -> String {
    text.to_lowercase().replace('ς', "σ")
}

/// Parses the inside of `[members]`. Unlike git, the client treats the `!` of `[!a]` as a member.
pub(super) fn class(mut members: &str) -> CharSet {
    let mut ranges = Vec::new();
    while let Some(first) = member(&mut members) {
        let mut after = members.strip_prefix('-').unwrap_or_default();
        let Some(last) = member(&mut after) else {
            ranges.extend_from_slice(&first.0);
            continue;
        };
        members = after;
        match first.only_member().zip(last.only_member()) {
            Some(range) => ranges.push(range),
            None => ranges.extend([&*first.0, &[('-', '-')], &last.0].concat()),
        }
    }
    CharSet(ranges.into())
}

fn member(rest: &mut &str) -> Option<CharSet> {
    let c = take(rest)?;
    Some(if c == '\\' { escaped(rest) } else { CharSet::single(c) })
}

/// Reads what follows a backslash, as JavaScript's regular expressions do.
pub(super) fn escaped(rest: &mut &str) -> CharSet {
    let start = *rest;
    let code = match take(rest) {
        Some('d') => return CharSet::DIGIT,
        Some('s') => return CharSet::SPACE,
        Some('w') => return CharSet::WORD,
        Some('D') => return CharSet::DIGIT.complement(),
        Some('S') => return CharSet::SPACE.complement(),
        Some('W') => return CharSet::WORD.complement(),
        Some('b') => '\u{8}',
        Some('t') => '\t',
        Some('n') => '\n',
        Some('v') => '\u{b}',
        Some('f') => '\u{c}',
        Some('r') => '\r',
        Some('x') => number(rest, 2, 16).unwrap_or('x'),
        Some('u') => number(rest, 4, 16).unwrap_or('u'),
        Some('c') if rest.starts_with(|c: char| c.is_ascii_alphabetic()) => {
            // `\cA` to `\cZ` are the control characters 1 to 26.
            take(rest).map_or('c', |letter| char::from(letter as u8 % 32))
        }
        Some(first @ '0'..='7') => {
            *rest = start;
            // An octal escape goes no higher than `\377`.
            let longest = if first < '4' { 3 } else { 2 };
            (1..=longest).rev().find_map(|digits| number(rest, digits, 8)).unwrap_or(first)
        }
        // Nothing is escaped here, so the backslash is a literal character.
        Some('c' | '/') | None => {
            *rest = start;
            '\\'
        }
        Some(other) => other,
    };
    CharSet::single(code)
}

/// Reads a character code of exactly `digits` digits, if `rest` starts with one.
fn number(rest: &mut &str, digits: usize, radix: u32) -> Option<char> {
    let (text, after) = rest.split_at_checked(digits)?;
    let code = text.chars().try_fold(0, |code, c| Some(code * radix + c.to_digit(radix)?))?;
    let c = char::from_u32(code)?;
    *rest = after;
    Some(c)
}

fn take(rest: &mut &str) -> Option<char> {
    let mut chars = rest.chars();
    let c = chars.next()?;
    *rest = chars.as_str();
    Some(c)
}
