//! Finds the quotes, escapes and expansions in a word.

use std::ops::Range;

use super::parser::Parser;
use super::skeleton::end_of;
use super::{ParseFault, Script, Unparsed};

/// One word, as written.
#[derive(Debug)]
pub struct RawWord {
    pub span: Range<usize>,
    /// The word's quotes, escapes and expansions, in order. The text between them is unquoted.
    pub parts: Vec<WordPart>,
}

#[derive(Debug)]
pub struct WordPart {
    /// The part with its delimiters. A single quote that is never closed runs to the word's end.
    pub span: Range<usize>,
    pub kind: WordPartKind,
}

#[derive(Debug)]
pub enum WordPartKind {
    /// A backslash and the character that it escapes, if there is one.
    Escape,
    SingleQuotes,
    /// `"…"`, with the escapes and expansions inside.
    DoubleQuotes(Vec<WordPart>),
    /// `$'…'`
    AnsiQuotes,
    /// `$name`, `$1`, `$?` and the like.
    Variable,
    /// `${…}` or `$[…]`, with the expansions inside.
    Parameter(Vec<WordPart>),
    /// `$((…))`, with the expansions inside.
    Arithmetic(Vec<WordPart>),
    /// `$(…)` or backticks.
    CommandSubstitution(Box<Script>),
    /// `<(…)` or `>(…)`.
    ProcessSubstitution(Box<Script>),
    /// A `$`, backtick, `<` or `>` that starts no complete expansion.
    Stray,
    /// An unclosed substitution inside a here-document or another expansion, with all the text that
    /// follows it there.
    Unparsed(Box<Unparsed>),
}

/// Returns true if a variable could have this name.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Parser<'_> {
    pub(super) fn word(&mut self, span: Range<usize>) -> RawWord {
        let (mut parts, mut at) = (Vec::new(), span.start);
        let is_special = |byte| matches!(byte, b'"' | b'\'' | b'\\' | b'$' | b'`' | b'<' | b'>');
        while let Some(gap) = self.slice(at..span.end).bytes().position(is_special) {
            let (within, start) = (at + gap..span.end, at + gap);
            let rest = self.slice(start + 1..span.end);
            let part = match self.source.as_bytes().get(start) {
                Some(b'"') => self.double_quotes(within),
                Some(b'\'') => {
                    let end = rest.find('\'').map_or(span.end, |length| start + length + 2);
                    WordPart { span: start..end, kind: WordPartKind::SingleQuotes }
                }
                Some(b'\\') => {
                    let end = start + 1 + rest.chars().next().map_or(0, char::len_utf8);
                    WordPart { span: start..end, kind: WordPartKind::Escape }
                }
                _ => self.expansion(within),
            };
            at = part.span.end;
            parts.push(part);
        }
        RawWord { span, parts }
    }

    /// Parses the double-quoted string at the start of `within`.
    fn double_quotes(&mut self, within: Range<usize>) -> WordPart {
        let (mut parts, mut at) = (Vec::new(), within.start + 1);
        let starts_expansion =
            |byte: &u8| byte.is_ascii_alphanumeric() || b"_({[?@*#$!-".contains(byte);
        loop {
            let part = match self.source.as_bytes().get(at..within.end) {
                None | Some([] | [b'"', ..]) => break,
                Some([b'\\', b'$' | b'`' | b'"' | b'\\' | b'\n', ..]) => {
                    WordPart { span: at..at + 2, kind: WordPartKind::Escape }
                }
                Some([b'`', ..]) => self.expansion(at..within.end),
                Some([b'$', next, ..]) if starts_expansion(next) => self.expansion(at..within.end),
                _ => {
                    at += 1;
                    continue;
                }
            };
            at = part.span.end;
            parts.push(part);
        }
        let span = within.start..within.end.min(at + 1);
        WordPart { span, kind: WordPartKind::DoubleQuotes(parts) }
    }

    /// Parses the expansion at the start of `within`.
    fn expansion(&mut self, within: Range<usize>) -> WordPart {
        self.delimited_expansion(within.clone()).unwrap_or_else(|| {
            let name = self.slice(within.clone()).strip_prefix('$').map_or(0, name_length);
            let kind = if name > 0 { WordPartKind::Variable } else { WordPartKind::Stray };
            WordPart { span: within.start..within.start + 1 + name, kind }
        })
    }

    /// Parses an expansion that has a closing delimiter, if a complete one starts `within`.
    fn delimited_expansion(&mut self, within: Range<usize>) -> Option<WordPart> {
        let at = within.start;
        let end = end_of(self.slice(0..within.end).as_bytes(), at, self.depth).ok()??;
        let inside = at + 2..end - 1;
        let kind = match self.slice(at..end).as_bytes() {
            [b'$', b'\'', ..] => WordPartKind::AnsiQuotes,
            [b'$', b'(', b'(', .., b')', b')'] => {
                WordPartKind::Arithmetic(self.expansions_in(inside))
            }
            [b'$', b'{' | b'[', ..] => WordPartKind::Parameter(self.expansions_in(inside)),
            [b'$', ..] => WordPartKind::CommandSubstitution(self.nested_script(inside)),
            [b'`', ..] => WordPartKind::CommandSubstitution(self.nested_script(at + 1..end - 1)),
            _ => WordPartKind::ProcessSubstitution(self.nested_script(inside)),
        };
        Some(WordPart { span: at..end, kind })
    }

    fn nested_script(&mut self, span: Range<usize>) -> Box<Script> {
        self.depth += 1;
        let script = Box::new(self.script(span));
        self.depth -= 1;
        script
    }

    /// Finds the expansions that could run a command, in text that is not split into words. The
    /// body of a here-document is such a text.
    pub(super) fn expansions_in(&mut self, span: Range<usize>) -> Vec<WordPart> {
        self.depth += 1;
        let (mut parts, mut at) = (Vec::new(), span.start);
        while at < span.end {
            match self.source.as_bytes().get(at..span.end) {
                Some([b'\\', ..]) => at += 2,
                Some([b'$', b'(' | b'{', ..] | [b'`', ..]) => {
                    let part = self.delimited_expansion(at..span.end).unwrap_or_else(|| {
                        let rest = Unparsed::new(self.source, at..span.end, ParseFault::TooLarge);
                        WordPart { span: at..span.end, kind: WordPartKind::Unparsed(rest.into()) }
                    });
                    at = part.span.end;
                    parts.push(part);
                }
                _ => at += 1,
            }
        }
        self.depth -= 1;
        parts
    }
}

/// Returns the length of the variable name at the start of the text that follows a `$`.
fn name_length(text: &str) -> usize {
    match text.bytes().next() {
        Some(b'0'..=b'9' | b'?' | b'@' | b'*' | b'#' | b'$' | b'!' | b'-') => 1,
        _ => text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count(),
    }
}
