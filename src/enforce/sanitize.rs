//! Cleans a tool's output before a model or a person reads it.

use crate::base::{secrets, text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sanitized {
    pub text: String,
    /// The original output, with invisible characters shown as escapes and secrets still masked. If
    /// the invisible characters change what gets masked, this shows the cleaned `text` instead.
    pub revealed: String,
    pub invisible_removed: usize,
    pub secrets_masked: usize,
}

/// Removes invisible characters and masks secrets.
pub fn sanitize(raw: &str) -> Sanitized {
    let is_kept = |c: &char| matches!(c, '\n' | '\t') || !text::is_invisible(*c);
    // Remove invisible characters first, because one inside a secret would hide it from the search.
    let plain: String = raw.chars().filter(is_kept).collect();
    let secrets_masked = secrets::find(&plain).len();
    let clean = secrets::mask(&plain).into_owned();
    let masked_raw = secrets::mask(raw);
    let masks_the_same = masked_raw.chars().filter(is_kept).eq(clean.chars());
    Sanitized {
        revealed: text::visible_lines(if masks_the_same { &masked_raw } else { &clean }),
        invisible_removed: raw.chars().count() - plain.chars().count(),
        secrets_masked,
        text: clean,
    }
}

#[cfg(test)]
mod tests {
    use super::sanitize;

    #[test]
    fn a_secret_split_by_an_invisible_character_is_still_masked() {
        let output = sanitize("key\tAKIAIOSF\u{200b}ODNN7EXAMPLE\n\u{1b}ok");
        assert_eq!(output.text, "key\t<secret>\nok");
        assert_eq!((output.invisible_removed, output.secrets_masked), (2, 1));
        assert!(!output.revealed.contains("AKIA"));
    }
}
