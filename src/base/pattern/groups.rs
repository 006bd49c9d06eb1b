//! Prepares a schema's pattern for `regex_syntax`, which rejects look-around and back-references.
//!
//! Each of those is replaced by a plain capture group, and a separate list records what every group
//! originally was.

use super::javascript::posix_class;

/// A class that holds no character.
const NOTHING: &str = r"\P{Any}";
const HIGH_SURROGATES: std::ops::Range<u32> = 0xD800..0xDC00;
const LOW_SURROGATES: std::ops::Range<u32> = 0xDC00..0xE000;

/// The original meaning of a group in a flattened pattern.
pub(super) enum Group<'a> {
    Capture {
        name: Option<&'a str>,
    },
    LookAround {
        is_behind: bool,
        is_negated: bool,
    },
    /// A back-reference, with the number or name of its target. The placeholder `(a)` replaces it
    /// in order to reveal whether the `i` flag is on at that point: `a` parses to the class `[Aa]`
    /// if the flag is on, and to a literal otherwise.
    Reference(&'a str),
}

/// Returns the pattern with only plain groups, and the meaning of each group in opening order.
pub(super) fn flatten(pattern: &str) -> (String, Vec<Group<'_>>) {
    let (mut out, mut groups) = (String::new(), Vec::new());
    let (mut rest, mut in_class) = (pattern, false);
    while let Some(first) = rest.chars().next() {
        let (text, after) = if let Some((group, after)) = group(rest).filter(|_| !in_class) {
            let text = if matches!(group, Group::Reference(_)) { "(a)" } else { "(" };
            groups.push(group);
            (text.to_owned(), after)
        } else if let Some(replaced) = surrogates(rest, in_class, out.ends_with('-')) {
            replaced
        } else if let Some(after) = rest.strip_prefix("[]").filter(|_| !in_class) {
            (NOTHING.to_owned(), after)
        } else if let Some(after) = rest.strip_prefix(r"\Z").filter(|_| !in_class) {
            // Python's name for the end of the text.
            (r"\z".to_owned(), after)
        } else if let Some((name, after)) = posix_class(rest).filter(|_| in_class) {
            (format!("[:{name}:]"), after)
        } else {
            in_class = first == '[' || (in_class && first != ']');
            let mut chars = rest.chars();
            (chars.by_ref().take(if first == '\\' { 2 } else { 1 }).collect(), chars.as_str())
        };
        out.push_str(&text);
        rest = after;
    }
    (out, groups)
}

/// Parses a leading group opener or back-reference, in JavaScript or Python syntax. Also returns
/// the rest of the text.
fn group(text: &str) -> Option<(Group<'_>, &str)> {
    let between = |open: &str, close: char| text.strip_prefix(open)?.split_once(close);
    for open in ["(?=", "(?!", "(?<=", "(?<!"] {
        if let Some(after) = text.strip_prefix(open) {
            let (is_behind, is_negated) = (open.contains('<'), open.contains('!'));
            return Some((Group::LookAround { is_behind, is_negated }, after));
        }
    }
    if let Some((name, after)) = between("(?<", '>').or_else(|| between("(?P<", '>')) {
        return Some((Group::Capture { name: Some(name) }, after));
    } else if let Some((name, after)) = between(r"\k<", '>').or_else(|| between("(?P=", ')')) {
        return Some((Group::Reference(name), after));
    } else if let Some(after) = text.strip_prefix('(').filter(|after| !after.starts_with('?')) {
        return Some((Group::Capture { name: None }, after));
    }
    let digits = text.strip_prefix('\\').filter(|it| it.starts_with(|c| matches!(c, '1'..='9')))?;
    let after = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((Group::Reference(digits.strip_suffix(after)?), after))
}

/// Rewrites a leading `\u` escape of a UTF-16 surrogate, and returns the rest of the text.
///
/// A surrogate pair becomes one character. A lone surrogate cannot occur in Rust text, so it
/// matches nothing. If one bound of a range is a surrogate, that bound moves inward to the nearest
/// valid character.
fn surrogates(text: &str, in_class: bool, follows_dash: bool) -> Option<(String, &str)> {
    let (first, after) = surrogate(text)?;
    if let Some((second, after)) = surrogate(after)
        && HIGH_SURROGATES.contains(&first)
        && LOW_SURROGATES.contains(&second)
    {
        let offset = (first - HIGH_SURROGATES.start) << 10 | (second - LOW_SURROGATES.start);
        return Some((format!(r"\u{{{:X}}}", 0x10000 + offset), after));
    }
    let range_end = after.strip_prefix('-').filter(|end| in_class && !end.starts_with(']'));
    let (text, after) = match range_end.map(surrogate) {
        Some(Some((_, after))) => (NOTHING, after),
        Some(None) => (r"\uE000", after),
        None if in_class && follows_dash => (r"\uD7FF", after),
        None => (NOTHING, after),
    };
    Some((text.to_owned(), after))
}

fn surrogate(text: &str) -> Option<(u32, &str)> {
    let (digits, after) = text.strip_prefix(r"\u")?.split_at_checked(4)?;
    let unit = u32::from_str_radix(digits, 16).ok()?;
    (HIGH_SURROGATES.start..LOW_SURROGATES.end).contains(&unit).then_some((unit, after))
}
