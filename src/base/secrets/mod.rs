//! The one detector of credentials, for everything that is shown, logged or handed on.
//!
//! A value is judged by two things together: what the name beside it says ([`name`]), and what the
//! value itself looks like ([`value`]). The clearer the name, the less the value has to prove.

mod command;
mod format;
mod json;
mod known;
mod name;
mod scan;
mod value;

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

pub(crate) use json::rewrite;
pub use json::{Rewrite, rewrite_text};
pub use known::Known;

/// What stands in place of a secret. It is never taken for one, so masking twice changes nothing.
pub const MASK: &str = "<secret>";
/// A shared copy numbers its masks, as in `<secret-2>`.
pub(crate) const MASK_START: &str = "<secret";

/// The byte ranges of the credentials in a text, in order.
pub fn find(text: &str) -> Vec<Range<usize>> {
    scan::find(text)
}

pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, find(text), |_| MASK.to_owned())
}

/// As [`mask`], for the value of an argument, variable or key that has this name.
pub(crate) fn mask_named<'a>(name: &str, text: &'a str) -> Cow<'a, str> {
    replace(text, scan::find_under(name::Hint::of(name), text), |_| MASK.to_owned())
}

/// Masks a message in which values of `name` stand between backticks or double quotes.
pub(crate) fn mask_quoted(name: &str, message: &str) -> String {
    let pieces = message.split_inclusive(['`', '"']).enumerate();
    let mask_piece = |(at, piece): (usize, &str)| match piece.strip_suffix(['`', '"']) {
        Some(value) if at % 2 == 1 => piece.replacen(value, &mask_named(name, value), 1),
        _ => piece.to_owned(),
    };
    pieces.map(mask_piece).collect()
}

/// A copy of the value of `name`, which may be empty, with the secrets at any depth masked.
pub fn mask_json(name: &str, value: &Value) -> Value {
    let mut masked = value.clone();
    rewrite(name, &mut masked, &mut with_masks);
    masked
}

/// The [`Rewrite`] that masks every secret alike.
pub fn with_masks(text: &str, found: Vec<Range<usize>>) -> Option<String> {
    (!found.is_empty()).then(|| replace(text, found, |_| MASK.to_owned()).into_owned())
}

/// Whether a text, once some of its words are masked, can read as `masked` does.
pub(crate) fn could_mask_to(text: &str, masked: &str) -> bool {
    let as_pattern = |word: &str| word.replace('*', "∗").replace(MASK, "*");
    let (words, patterns) = (text.split(' '), masked.split(' '));
    words.clone().count() == patterns.clone().count()
        && words.zip(patterns).all(|(word, pattern)| {
            crate::base::glob::matches(&as_pattern(pattern), &word.replace('*', "∗"))
        })
}

/// The text with `stand_in`'s answer in the place of each range.
pub fn replace(
    text: &str,
    ranges: Vec<Range<usize>>,
    mut stand_in: impl FnMut(&str) -> String,
) -> Cow<'_, str> {
    if ranges.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut masked, mut copied) = (String::new(), 0);
    for range in ranges {
        masked += text.get(copied..range.start).unwrap_or_default();
        copied = range.end;
        masked += &stand_in(text.get(range).unwrap_or_default());
    }
    Cow::Owned(masked + text.get(copied..).unwrap_or_default())
}

/// Whether a secret is unlikely to be an ordinary word too, and so is one wherever it appears.
pub(crate) fn is_distinctive(secret: &str) -> bool {
    secret.len() >= 6 && value::Look::of(secret) >= value::Look::Mixed
}

/// Whether `word` is in a space-separated list, ignoring ASCII case.
fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}
