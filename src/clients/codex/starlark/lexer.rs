//! Splits Starlark into tokens, and turns its indentation into tokens too.

use std::ops::Range;

use super::Fault;
use crate::base::{contains_word, limits, sentence};

/// The longer of two symbols with the same start comes first.
const SYMBOLS: &str = "//= <<= >>= ** // == != <= >= += -= *= /= %= |= &= ^= -> << >> \
    ( ) [ ] { } , ; : . = + - * / % < > | & ^ ~";
const KEYWORDS: &str = "and break continue def elif else for if in lambda load not or pass return";
const RESERVED: &str = "as assert async await class del except finally from global import is nonlocal raise try while with yield";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    /// An operator, a bracket or a keyword.
    Symbol(&'a str),
    Number(i64),
    Text(String),
    FormatText(String),
    Newline,
    Indent,
    Dedent,
}

pub(super) type Spanned<'a> = (Token<'a>, Range<usize>);

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    tokens: Vec<Spanned<'a>>,
    indents: Vec<usize>,
    /// Where each bracket that is still open starts.
    brackets: Vec<usize>,
}

pub(super) fn tokens(text: &str) -> Result<Vec<Spanned<'_>>, Fault> {
    let (tokens, indents, brackets) = Default::default();
    let mut lexer = Lexer { text, at: 0, tokens, indents, brackets };
    lexer.indentation()?;
    while let Some(c) = lexer.rest().chars().next() {
        if lexer.tokens.len() > limits::STARLARK_STEPS {
            return Err(Fault::too_large(lexer.at));
        }
        lexer.token(c)?;
    }
    if let Some(&at) = lexer.brackets.last() {
        return Err(Fault::invalid(at, sentence!("a bracket is never closed")));
    }
    lexer.push(Token::Newline, 0);
    (0..lexer.indents.len()).for_each(|_| lexer.push(Token::Dedent, 0));
    Ok(lexer.tokens)
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or("")
    }

    fn run_of(&self, belongs: fn(char) -> bool) -> &'a str {
        self.rest().split(|c| !belongs(c)).next().unwrap_or("")
    }

    fn push(&mut self, token: Token<'a>, length: usize) {
        self.tokens.push((token, self.at..self.at + length));
        self.at += length;
    }

    fn tab(at: usize) -> Fault {
        Fault::invalid(at, sentence!("there is a tab, and Starlark accepts only spaces"))
    }

    fn token(&mut self, c: char) -> Result<(), Fault> {
        let rest = self.rest();
        match c {
            ' ' | '\r' => self.at += 1,
            '\t' => return Err(Self::tab(self.at)),
            '#' => self.at += self.run_of(|c| c != '\n').len(),
            '\n' if self.brackets.is_empty() => {
                self.push(Token::Newline, 1);
                self.indentation()?;
            }
            '\n' => self.at += 1,
            '\\' if rest.starts_with("\\\n") => self.at += 2,
            '\\' if rest.starts_with("\\\r\n") => self.at += 3,
            '"' | '\'' => self.string("")?,
            '0'..='9' => self.number()?,
            'a'..='z' | 'A'..='Z' | '_' => self.word()?,
            '\u{feff}' => {
                return Err(Fault::invalid(self.at, sentence!("there is a byte-order mark")));
            }
            _ => {
                let symbol = SYMBOLS
                    .split(' ')
                    .filter(|_| !"()[],".contains(c))
                    .find(|it| rest.starts_with(it));
                let symbol = symbol.or(rest.get(..1).filter(|it| "()[],".contains(it)));
                let unexpected = || sentence!("the character {} is not Starlark", c.to_string());
                let symbol = symbol.ok_or_else(|| Fault::invalid(self.at, unexpected()))?;
                match c {
                    '(' | '[' | '{' => self.brackets.push(self.at),
                    ')' | ']' | '}' => _ = self.brackets.pop(),
                    _ => {}
                }
                self.push(Token::Symbol(symbol), symbol.len());
            }
        }
        Ok(())
    }

    /// Reads the start of a line. A blank line or a comment may have any indentation.
    fn indentation(&mut self) -> Result<(), Fault> {
        let blanks = self.run_of(|c| matches!(c, ' ' | '\t' | '\r'));
        let start = self.at;
        self.at += blanks.len();
        if self.rest().is_empty() || self.rest().starts_with(['\n', '#']) {
            return Ok(());
        }
        if blanks.contains('\t') {
            return Err(Self::tab(start));
        }
        let width = blanks.matches(' ').count();
        if width > self.indents.last().map_or(0, |it| *it) {
            self.indents.push(width);
            self.push(Token::Indent, 0);
        }
        while self.indents.pop_if(|it| *it > width).is_some() {
            self.push(Token::Dedent, 0);
        }
        match self.indents.last().map_or(0, |it| *it) == width {
            true => Ok(()),
            false => {
                Err(Fault::invalid(self.at, sentence!("the indentation matches no earlier line")))
            }
        }
    }

    fn word(&mut self) -> Result<(), Fault> {
        let word = self.run_of(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_prefix = self.rest().get(word.len()..).is_some_and(|it| it.starts_with(['"', '\'']));
        match word {
            "r" | "f" | "fr" if is_prefix => return self.string(word),
            "b" | "br" | "rb" if is_prefix => return Err(Fault::uses(self.at, "bytes")),
            _ if contains_word(RESERVED, word) => {
                return Err(Fault::invalid(self.at, sentence!("Starlark has no {}", word)));
            }
            _ if contains_word(KEYWORDS, word) => self.push(Token::Symbol(word), word.len()),
            _ => self.push(Token::Name(word), word.len()),
        }
        Ok(())
    }

    fn number(&mut self) -> Result<(), Fault> {
        let written = self.run_of(|c| c.is_ascii_alphanumeric() || c == '.');
        let number = written.parse().ok();
        if number.is_some() && written != "0" && written.starts_with('0') {
            return Err(Fault::invalid(
                self.at,
                sentence!("the number {} starts with a zero", written),
            ));
        }
        self.push(
            Token::Number(number.ok_or_else(|| Fault::uses(self.at, written))?),
            written.len(),
        );
        Ok(())
    }

    fn string(&mut self, prefix: &str) -> Result<(), Fault> {
        let quoted = self.rest().get(prefix.len()..).unwrap_or("");
        let quote = ["\"\"\"", "\x27\x27\x27", "\"", "'"]
            .into_iter()
            .find(|it| quoted.starts_with(it))
            .unwrap_or("\"");
        let unclosed = || Fault::invalid(self.at, sentence!("a string is never closed"));
        let (mut chars, mut value) =
            (quoted.get(quote.len()..).unwrap_or("").chars(), String::new());
        while !chars.as_str().starts_with(quote) {
            match chars.next().ok_or_else(unclosed)? {
                '\n' if quote.len() == 1 => return Err(unclosed()),
                '\r' => {}
                '\\' if prefix.contains('r') => {
                    let next = chars.next().ok_or_else(unclosed)?;
                    value.extend((!matches!(next, '"' | '\'')).then_some('\\'));
                    value.push(next);
                }
                '\\' => escape(&mut chars, &mut value).ok_or_else(|| {
                    Fault::invalid(
                        self.at,
                        sentence!("a string has an invalid escape after a backslash"),
                    )
                })?,
                c => value.push(c),
            }
        }
        let length = self.rest().len() - chars.as_str().len() + quote.len();
        self.push(
            if prefix.contains('f') { Token::FormatText(value) } else { Token::Text(value) },
            length,
        );
        Ok(())
    }
}

/// Reads what follows a backslash. An unknown escape keeps its backslash.
fn escape(chars: &mut std::str::Chars<'_>, value: &mut String) -> Option<()> {
    let rest = chars.as_str();
    let (digits, radix) = match chars.next()? {
        'x' => (rest.get(1..3)?, 16),
        'u' => (rest.get(1..5)?, 16),
        'U' => (rest.get(1..9)?, 16),
        '0'..='7' => (
            rest.get(..rest.bytes().take(3).take_while(|it| (b'0'..b'8').contains(it)).count())?,
            8,
        ),
        '\n' => return Some(()),
        '\r' => return chars.next().filter(|c| *c == '\n').map(drop),
        c => {
            let known = "nrtabfv\\'\""
                .chars()
                .zip("\n\r\t\x07\x08\x0c\x0b\\'\"".chars())
                .find(|it| it.0 == c);
            value.extend(known.is_none().then_some('\\'));
            value.push(known.map_or(c, |it| it.1));
            return Some(());
        }
    };
    value.push(char::from_u32(u32::from_str_radix(digits, radix).ok()?)?);
    *chars = rest.get(digits.len() + usize::from(radix == 16)..)?.chars();
    Some(())
}
