//! Cuts a line that is past the limits into pieces that can be parsed one at a time.

use std::collections::HashSet;
use std::ops::Range;

use super::Line;
use super::skeleton::Skeleton;

const SEPARATORS: [u8; 7] = *b"\n;&|()`";
/// Words that can stand before a command without being part of it.
const KEYWORDS: [&str; 10] =
    ["!", "{", "if", "then", "elif", "else", "while", "until", "do", "coproc"];

pub(crate) fn is_separator(c: char) -> bool {
    u8::try_from(c).is_ok_and(|byte| SEPARATORS.contains(&byte))
}

impl<'a> Line<'a> {
    /// Shows `visit` each distinct piece of what was skipped, as a line of its own, until it
    /// returns something. Only one piece is parsed at a time, so memory stays bounded.
    pub(crate) fn find_in_skipped<T>(
        &self,
        home: &str,
        mut visit: impl FnMut(&'a str, &Line<'a>) -> Option<T>,
    ) -> Option<T> {
        let (mut waiting, mut seen) = (self.skipped.clone(), HashSet::new());
        while let Some(text) = waiting.pop() {
            for piece in pieces(text).filter(|piece| seen.insert(*piece)) {
                let line = Line::parse_at_home(piece, home);
                if let Some(found) = visit(piece, &line) {
                    return Some(found);
                }
                waiting.extend(line.skipped);
            }
        }
        None
    }
}

/// What stands between the separators. Those in quotes, substitutions and here-documents count
/// only where there is no other way to make the text smaller.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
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

/// The piece that starts at `start`, less blanks and opening keywords, and where the next starts.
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
