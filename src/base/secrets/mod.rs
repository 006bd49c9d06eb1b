//! Detects and masks credentials in text that is shown, logged or shared. Detection is heuristic,
//! and can miss a secret.
//!
//! Most values are judged by their name ([`name`]) together with their appearance ([`value`]).
//! Nearly any value of `password` is a secret, while a value of `key` must look random. Some
//! credentials are recognised by their [`format`](mod@format) alone.

mod command;
mod format;
mod json;
mod known;
mod name;
mod scan;
mod spellings;
mod value;

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

pub(crate) use json::rewrite;
pub use json::{Rewrite, rewrite_text};
pub use known::Known;
pub use spellings::find;

/// The text that replaces a secret. It is never detected as one, so masking twice changes nothing.
pub const MASK: &str = "<secret>";
/// The start of every mask. Shared workspaces number their masks, as in `<secret-2>`.
pub(crate) const MASK_START: &str = "<secret";

pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, find(text), |_| MASK.to_owned())
}

/// As [`mask`], for the value of an argument, variable or key that has this name.
pub(crate) fn mask_named<'a>(name: &str, text: &'a str) -> Cow<'a, str> {
    replace(text, scan::find_under(name::Hint::of(name), text), |_| MASK.to_owned())
}

/// Masks the secrets among the quoted parts of a message. Each part between backticks or double
/// quotes is judged as a value of `name`.
pub(crate) fn mask_quoted(name: &str, message: &str) -> String {
    let pieces = message.split_inclusive(['`', '"']).enumerate();
    let mask_piece = |(at, piece): (usize, &str)| match piece.strip_suffix(['`', '"']) {
        Some(value) if at % 2 == 1 => piece.replacen(value, &mask_named(name, value), 1),
        _ => piece.to_owned(),
    };
    pieces.map(mask_piece).collect()
}

/// A copy of a JSON value with its secrets masked. `name` is the value's key, or empty.
pub fn mask_json(name: &str, value: &Value) -> Value {
    let mut masked = value.clone();
    rewrite(name, &mut masked, &mut with_masks);
    masked
}

/// A [`Rewrite`] that replaces every secret with [`MASK`].
pub fn with_masks(text: &str, found: Vec<Range<usize>>) -> Option<String> {
    (!found.is_empty()).then(|| replace(text, found, |_| MASK.to_owned()).into_owned())
}

/// Whether masking could turn `text` into `masked`. Each mask may stand for any part of one word.
pub(crate) fn could_mask_to(text: &str, masked: &str) -> bool {
    // A literal `*` becomes the look-alike `∗` on both sides, so that only masks act as wildcards.
    let as_pattern = |word: &str| word.replace('*', "∗").replace(MASK, "*");
    let (words, patterns) = (text.split(' '), masked.split(' '));
    words.clone().count() == patterns.clone().count()
        && words.zip(patterns).all(|(word, pattern)| {
            super::glob::matches(&as_pattern(pattern), &word.replace('*', "∗"))
        })
}

/// Replaces each range with the result of `replacement`. The ranges must be in order.
pub fn replace(
    text: &str,
    ranges: Vec<Range<usize>>,
    mut replacement: impl FnMut(&str) -> String,
) -> Cow<'_, str> {
    if ranges.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut masked, mut copied) = (String::new(), 0);
    for range in ranges {
        masked += text.get(copied..range.start).unwrap_or_default();
        copied = range.end;
        masked += &replacement(text.get(range).unwrap_or_default());
    }
    Cow::Owned(masked + text.get(copied..).unwrap_or_default())
}

/// Whether a secret is too unusual to be an ordinary word, and so can be masked wherever it
/// appears.
pub(crate) fn is_distinctive(secret: &str) -> bool {
    secret.len() >= 6 && value::Look::of(secret) >= value::Look::Mixed
}

/// Whether `word` is in a space-separated list, ignoring ASCII case.
fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}
