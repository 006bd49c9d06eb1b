//! The characters that a class or an escape in a path rule stands for.

use std::borrow::Cow;

type Range = (char, char);

/// Characters, as inclusive ranges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Set(Cow<'static, [Range]>);

impl Set {
    pub(super) const EMPTY: Self = Self::of(&[]);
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

    /// Whether it has this case-folded character in any of its forms.
    pub(super) fn contains(&self, folded: char) -> bool {
        let has = |c| self.0.iter().any(|&(low, high)| (low..=high).contains(&c));
        let has_upper = || {
            let mut upper = folded.to_uppercase();
            upper.len() == 1 && upper.any(has)
        };
        has(folded) || has_upper() || (folded == 'σ' && has('ς'))
    }

    /// Returns a member for use in an example: the first that is ordinary in a file name, if any is.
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

    /// Everything between its ranges, which must ascend.
    fn complement(&self) -> Self {
        let starts = self.0.iter().filter_map(|&(_, high)| (high..=char::MAX).nth(1));
        let ends = self.0.iter().filter_map(|&(low, _)| ('\0'..low).next_back());
        Self(['\0'].into_iter().chain(starts).zip(ends.chain([char::MAX])).collect())
    }
}

/// Lower case with one form of sigma, so that a letter folds alike wherever it stands.
pub(crate) fn fold_case(text: &str) -> String {
    text.to_lowercase().replace('ς', "σ")
}

/// The members of `[members]`. Unlike git, the client takes the `!` of `[!a]` for one more.
pub(super) fn class(mut members: &str) -> Set {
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
    Set(ranges.into())
}

fn member(rest: &mut &str) -> Option<Set> {
    let c = take(rest)?;
    Some(if c == '\\' { escaped(rest) } else { Set::single(c) })
}

/// Reads what follows a backslash, as JavaScript's regular expressions do.
pub(super) fn escaped(rest: &mut &str) -> Set {
    let start = *rest;
    let code = match take(rest) {
        Some('d') => return Set::DIGIT,
        Some('s') => return Set::SPACE,
        Some('w') => return Set::WORD,
        Some('D') => return Set::DIGIT.complement(),
        Some('S') => return Set::SPACE.complement(),
        Some('W') => return Set::WORD.complement(),
        Some('b') => '\u{8}',
        Some('t') => '\t',
        Some('n') => '\n',
        Some('v') => '\u{b}',
        Some('f') => '\u{c}',
        Some('r') => '\r',
        Some('x') => number(rest, 2, 16).unwrap_or('x'),
        Some('u') => number(rest, 4, 16).unwrap_or('u'),
        Some('c') if rest.starts_with(|c: char| c.is_ascii_alphabetic()) => {
            take(rest).map_or('c', |letter| char::from(letter as u8 % 32))
        }
        Some(first @ '0'..='7') => {
            *rest = start;
            let longest = if first < '4' { 3 } else { 2 };
            (1..=longest).rev().find_map(|digits| number(rest, digits, 8)).unwrap_or(first)
        }
        // Nothing is escaped: the backslash is itself.
        Some('c' | '/') | None => {
            *rest = start;
            '\\'
        }
        Some(other) => other,
    };
    Set::single(code)
}

/// Reads a character's code, if it has exactly this many digits.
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
