//! Users' text: reading it from bytes, comparing it, and showing it safely.

use std::borrow::Cow;

use super::encoding::Encoding;
use super::{Position, Problem, limits};

/// Reads a file saved as UTF-8, or as UTF-16 with a byte-order mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    check_size(bytes.len())?;
    let (encoding, bytes) = Encoding::of(bytes);
    encoding.decode(bytes).map_err(|text| {
        let position = text.find('\u{fffd}').map(|offset| position(&text, offset));
        let name = if encoding == Encoding::Utf8 { "UTF-8" } else { "UTF-16" };
        let problem = Problem::new(format!("this is not {name} text"));
        Problem { position, ..problem.help("save the file as UTF-8") }
    })
}

/// Encodes text with the encoding and byte-order mark of `original`. Fails if `original` is not
/// valid text.
pub fn encode_like(original: &[u8], text: &str) -> Result<Vec<u8>, Problem> {
    decode(original)?;
    let (encoding, rest) = Encoding::of(original);
    let mark = if rest.len() < original.len() { "\u{feff}" } else { "" };
    Ok(encoding.encode(&format!("{mark}{}", text.trim_start_matches('\u{feff}'))))
}

pub fn check_size(bytes: usize) -> Result<(), Problem> {
    if bytes > limits::FILE_BYTES {
        let limit = limits::FILE_BYTES >> 20;
        return Err(Problem::new(format!("this is larger than the limit of {limit} MiB")));
    }
    Ok(())
}

/// The line and column of a byte offset.
pub fn position(text: &str, offset: usize) -> Position {
    let before = text.get(..text.floor_char_boundary(offset)).unwrap_or(text);
    let last_line = before.rsplit('\n').next().unwrap_or(before);
    Position { line: before.matches('\n').count() + 1, column: last_line.chars().count() + 1 }
}

/// Whether a character draws nothing, controls a terminal, or changes the text direction.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0d}' | '\u{feff}'
            | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1d173}'..='\u{1d17a}'
            | '\u{e0000}'..='\u{e0fff}')
}

/// One line of text with each invisible character spelt out, as in `⟨U+202E⟩`.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' => shown.push('⏎'),
            c if is_invisible(c) => shown.push_str(&format!("⟨U+{:04X}⟩", u32::from(c))),
            c => shown.push(c),
        }
    }
    shown
}

/// As [`visible`], keeping line breaks.
pub fn visible_lines(text: &str) -> String {
    text.lines().map(visible).collect::<Vec<_>>().join("\n")
}

/// The first `limit` characters, followed by an ellipsis if the text is longer.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit).and_then(|(end, _)| text.get(..end)) {
        Some(start) => Cow::Owned(format!("{start}…")),
        None => Cow::Borrowed(text),
    }
}

/// Folds letter case for comparison. The round trip through upper case also maps `ſ` to `s`.
pub(crate) fn fold_case(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .flat_map(char::to_lowercase)
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
}

/// The lower-case words of a name such as `move_file`, `API-get-user` or `sourcePaths[]`.
pub fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for c in name.chars() {
        spaced.extend((after_lower && c.is_uppercase()).then_some(' '));
        spaced.extend(if c.is_alphanumeric() { c } else { ' ' }.to_lowercase());
        after_lower = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The known name that `written` is most likely a misspelling of, if any is close.
pub(crate) fn near_miss<'a>(
    written: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let written = written.to_lowercase();
    let most_edits = (written.len() / 3).clamp(1, 4);
    known
        .into_iter()
        .filter(|name| name.len() <= 256 && name.len().abs_diff(written.len()) <= most_edits)
        .map(|name| (strsim::osa_distance(&written, &name.to_lowercase()), name))
        .filter(|(edits, _)| *edits <= most_edits)
        .min()
        .map(|(_, name)| name)
}

/// A number with its noun, such as "1 rule" or "2 rules".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// Quotes a text, if it needs that, so that a shell reads it as one word and expands nothing in it.
pub(crate) fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "/._-".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marked_encodings_read_as_the_same_text() {
        assert_eq!(decode(b"\xef\xbb\xbf\xc3\xa9").unwrap(), "é");
        assert_eq!(decode(b"\xff\xfe\xe9\x00").unwrap(), "é");
        assert_eq!(decode(b"\xfe\xff\x00\xe9").unwrap(), "é");
    }

    #[test]
    fn a_legacy_encoding_is_refused_with_its_place() {
        let problem = decode(b"a\ncaf\xe9").unwrap_err();
        assert_eq!(problem.position, Some(Position { line: 2, column: 4 }));
    }

    #[test]
    fn invisible_characters_are_spelt_out() {
        assert_eq!(visible("a\u{1b}[2J\u{202e}é\n"), "a⟨U+001B⟩[2J⟨U+202E⟩é⏎");
    }

    #[test]
    fn only_close_names_are_suggested() {
        assert_eq!(near_miss("contraints", ["note", "constraints"]), Some("constraints"));
        assert_eq!(near_miss("colour", ["note", "constraints"]), None);
    }
}
