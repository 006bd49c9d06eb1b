//! Finds likely commands in text that has a syntax error or is too large to parse.

use std::ops::Range;

use super::{ParseFault, Skeleton};
use crate::base::limits;

const SEPARATORS: [u8; 7] = *b"\n;&|()`";
/// Keywords that can come before a command without being part of it.
const KEYWORDS: [&str; 10] =
    ["!", "{", "if", "then", "elif", "else", "while", "until", "do", "coproc"];

fn is_separator(c: char) -> bool {
    u8::try_from(c).is_ok_and(|byte| SEPARATORS.contains(&byte))
}

/// Text that could not be parsed.
#[derive(Debug)]
pub struct Unparsed {
    pub span: Range<usize>,
    pub fault: ParseFault,
    /// The text is past the limits, and `guessed_commands` may be empty. Use [`split_oversized`].
    pub is_oversized: bool,
    /// The non-blank pieces of text between operators. An operator inside quotes counts too.
    pub guessed_commands: Vec<Range<usize>>,
}

impl Unparsed {
    pub(super) fn new(source: &str, span: Range<usize>, fault: ParseFault) -> Self {
        let text = source.get(span.clone()).unwrap_or("");
        let pieces = text.split(is_separator);
        let is_oversized =
            fault == ParseFault::TooLarge || pieces.clone().nth(limits::SHELL_OPERATORS).is_some();
        let (mut guessed_commands, mut start) = (Vec::new(), span.start);
        // Text with no separator cannot be split any further, so it is one command at any size.
        if !is_oversized || !text.contains(is_separator) {
            for piece in pieces {
                if !piece.trim().is_empty() {
                    guessed_commands.push(start..start + piece.len());
                }
                start += piece.len() + 1;
            }
        }
        Self { span, fault, is_oversized, guessed_commands }
    }
}

/// Splits oversized text at its operators, into pieces that can be parsed one at a time. Operators
/// in quotes, substitutions and here-documents count only if there is no other way to split it.
pub fn split_oversized(text: &str) -> impl Iterator<Item = &str> {
    let blanked = Skeleton::of_any_size(text, 0).ok().map(|skeleton| skeleton.text);
    let is_cut = |blanked: &String| next_piece(blanked, 0).0 != (0..text.len());
    let blanked = blanked.filter(is_cut);
    let mut at = 0;
    let all = std::iter::from_fn(move || {
        let piece;
        (piece, at) =
            (at < text.len()).then(|| next_piece(blanked.as_deref().unwrap_or(text), at))?;
        text.get(piece)
    });
    all.filter(|piece| !piece.is_empty())
}

/// Returns the span of the piece at `start`, without its surrounding blanks or leading keywords,
/// and the offset at which the next piece starts.
fn next_piece(text: &str, start: usize) -> (Range<usize>, usize) {
    let rest = text.get(start..).unwrap_or("");
    // The `&` of `2>&1` and the `|` of `>|` belong to a redirection.
    let separates = |&(at, c): &(usize, char)| {
        let redirects = || rest.get(..at).is_some_and(|before| before.ends_with(['<', '>']));
        is_separator(c) && !(matches!(c, '&' | '|') && redirects())
    };
    let length = rest.char_indices().find(separates).map_or(rest.len(), |(at, _)| at);
    let whole = rest.get(..length).unwrap_or("").trim_end();
    let mut piece = whole.trim_start();
    while let Some((word, after)) = piece.split_once([' ', '\t'])
        && KEYWORDS.contains(&word)
    {
        piece = after.trim_start();
    }
    (start + whole.len() - piece.len()..start + whole.len(), start + length + 1)
}
