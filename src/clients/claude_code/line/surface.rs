//! The checks that Claude Code makes on a line's raw text, quoted or not, before parsing it.

use super::Construct;

/// Returns the first construct on which the client's parser and a shell might disagree.
pub(super) fn suspect(text: &str) -> Option<Construct> {
    if text.chars().any(is_invisible) {
        return Some(Construct::Invisible);
    }
    let (mut before, mut rest) = (b' ', text.as_bytes());
    while let [byte, after @ ..] = rest {
        let starts_word = b" \t\n;&|".contains(&before);
        match (byte, after) {
            (b'\\', [b' ' | b'\t', ..]) => return Some(Construct::Escape),
            (b'\\', [b'\n', ..]) if rest.len() == text.len() || !b" \t\n\\".contains(&before) => {
                return Some(Construct::Escape);
            }
            (b'=', [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..]) if starts_word => {
                return Some(Construct::Lookalike);
            }
            (b'~', [b'[', ..]) => return Some(Construct::Lookalike),
            (b'<', _) if is_number_range(after) => return Some(Construct::Lookalike),
            _ => (before, rest) = (*byte, after),
        }
    }
    has_quote_in_braces(text).then_some(Construct::Braces)
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{7f}' | '\u{a0}' | '\u{1680}'
        | '\u{2000}'..='\u{200b}' | '\u{2028}' | '\u{2029}' | '\u{202f}' | '\u{205f}' | '\u{3000}'
        | '\u{feff}')
}

/// Returns true if the text starts like `1-20>`; either number may be missing.
fn is_number_range(text: &[u8]) -> bool {
    let mut bytes = text.iter().filter(|byte| !byte.is_ascii_digit());
    bytes.next() == Some(&b'-') && bytes.next() == Some(&b'>')
}

/// Returns true if a quote follows an unquoted `{` that is still open.
fn has_quote_in_braces(text: &str) -> bool {
    let (mut quote, mut open, mut bytes) = (None, false, text.bytes());
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (None | Some(b'"'), b'\\') => drop(bytes.next()),
            (None, b'\'' | b'"') if open => return true,
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'{' | b'}') => open = byte == b'{',
            (Some(opener), _) if opener == byte => quote = None,
            _ => {}
        }
    }
    false
}
