//! Converts between a command as it is written and the notation in which forms are matched.
//!
//! In that notation words have no quotes, one space separates them, and a space inside a word is
//! [`INNER_SPACE`].

use crate::base::automaton::FILLER;

pub(super) const INNER_SPACE: char = '\u{2}';

/// Splits a command into its words as written, quotes included.
pub(super) fn split(command: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut is_escaped) = (None, false);
    let separates = move |c: char| {
        match (std::mem::take(&mut is_escaped), quote, c) {
            (true, ..) => {}
            (_, None, ' ') => return true,
            (_, None | Some('"'), '\\') => is_escaped = true,
            (_, None, '"' | '\'') => quote = Some(c),
            _ => quote = quote.filter(|&open| open != c),
        }
        false
    };
    command.split(separates).filter(|word| !word.is_empty())
}

/// Splits `echo a | sh` into `echo a | ` and `sh`.
pub(super) fn split_at_last_pipe(line: &str) -> (&str, &str) {
    let pipe = line.rfind(" | ").filter(|_| split(line).any(|word| word == "|"));
    line.split_at(pipe.map_or(0, |at| at + " | ".len()))
}

pub(super) fn unquote(command: &str) -> String {
    let value = |word: &str| {
        let (mut value, mut quote, mut chars) = (String::new(), None, word.chars().peekable());
        while let Some(c) = chars.next() {
            match (quote, c) {
                (None, '\\') => value.extend(chars.next()),
                (Some('"'), '\\') => {
                    value.push(chars.next_if(|c| "\"$`\\".contains(*c)).unwrap_or(c))
                }
                (None, '"' | '\'') => quote = Some(c),
                _ if quote == Some(c) => quote = None,
                _ => value.push(c),
            }
        }
        as_word(&value)
    };
    Vec::from_iter(split(command).map(value)).join(" ")
}

/// Makes one word of a text that may have spaces.
pub(super) fn as_word(text: &str) -> String {
    text.replace(' ', INNER_SPACE.encode_utf8(&mut [0; 4]))
}

/// Replaces the characters that only the notation has.
pub(super) fn plain(words: &str) -> String {
    words.replace(INNER_SPACE, " ").replace(FILLER, "x")
}

/// Writes the words as a person would, with `quote` around those that need it.
pub(super) fn quote(words: &str, quote: char) -> String {
    let needs_quotes =
        |text: &str| text.starts_with('#') || text.contains(|c| " |&;<>()$`'\"\\*?{}!".contains(c));
    let written = |word: &str| {
        let word = plain(word);
        let name = word.find('=').filter(|&at| !word.get(..at).is_some_and(needs_quotes));
        let (name, value) = word.split_at(name.map_or(0, |at| at + 1));
        if !needs_quotes(value) {
            word.clone()
        } else if quote == '\'' && !value.contains('\'') {
            format!("{name}'{value}'")
        } else {
            let escaped = |c| "\"$`\\".contains(c).then_some('\\').into_iter().chain([c]);
            format!("{name}\"{}\"", String::from_iter(value.chars().flat_map(escaped)))
        }
    };
    Vec::from_iter(words.split(' ').map(written)).join(" ")
}

/// Returns true if the command can stand inside either kind of quotes as it is.
pub(crate) fn is_plain(command: &str) -> bool {
    !command.is_empty() && command.chars().all(|c| c.is_alphanumeric() || " -_./:=+@,~".contains(c))
}
