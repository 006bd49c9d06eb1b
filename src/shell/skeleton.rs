//! Finds where quotes, substitutions and here-documents end, and blanks them out.

use std::ops::Range;

use super::WordPart;
use crate::base::limits;

/// Why a script could not be parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParseFault {
    Syntax,
    /// A `$(` or `${` is never closed.
    OpenSubstitution,
    /// The script is past a limit on size or nesting.
    TooLarge,
}

#[derive(Debug)]
pub struct HereDocument {
    /// The word after `<<`, as written. It includes the `-` of `<<-`.
    pub word: Range<usize>,
    /// The text of the line that ends the body.
    pub delimiter: String,
    pub body: Range<usize>,
    /// The delimiter has quotes or a backslash, so the body is not expanded.
    pub is_quoted: bool,
    /// The substitutions and `${…}` expansions in a body that is not quoted.
    pub expansions: Vec<WordPart>,
}

/// The layout of a script.
#[derive(Debug, Default)]
pub struct Skeleton {
    /// The script with its data blanked out, byte for byte. Quotes, escapes and expansions become
    /// `%`. Comments and here-document bodies become spaces: `echo "a;b" # c` is `echo %%%%%    `.
    pub text: String,
    pub here_documents: Vec<HereDocument>,
    pub has_comment: bool,
    /// The script has a backslash before a line break, outside quotes.
    pub has_continuation: bool,
}

/// Returns the end of the quote, escape or expansion that starts at `at`, if one starts there.
pub(super) fn end_of(text: &[u8], at: usize, depth: usize) -> Result<Option<usize>, ParseFault> {
    if depth > limits::SHELL_NESTING {
        return Err(ParseFault::TooLarge);
    }
    let end = match text.get(at..).unwrap_or(&[]) {
        [b'\\', ..] => (at + 2).min(text.len()),
        // A single quote that is never closed runs to the end.
        [b'\'', rest @ ..] => {
            rest.iter().position(|&byte| byte == b'\'').map_or(text.len(), |length| at + 2 + length)
        }
        [b'"', ..] => close(text, at + 1, b'"', b"\\$`", depth)?,
        [b'`', ..] => close(text, at + 1, b'`', b"\\", depth)?,
        [b'$', b'\'', ..] => close(text, at + 2, b'\'', b"\\", depth)?,
        [b'$', b'{', ..] => close(text, at + 2, b'}', b"\\$`\"'", depth).map_err(left_open)?,
        [b'$', b'[', ..] => close(text, at + 2, b']', b"\\$`", depth)?,
        [b'$', b'(', ..] => {
            Skeleton::default().scan(text, at + 2, true, depth + 1).map_err(left_open)?
        }
        [b'<' | b'>', b'(', ..] => Skeleton::default().scan(text, at + 2, true, depth + 1)?,
        _ => return Ok(None),
    };
    Ok(Some(end))
}

fn left_open(fault: ParseFault) -> ParseFault {
    if fault == ParseFault::Syntax { ParseFault::OpenSubstitution } else { fault }
}

/// Returns the offset just past `closer`, skipping nested constructs that start with an opener.
fn close(
    text: &[u8],
    mut at: usize,
    closer: u8,
    openers: &[u8],
    depth: usize,
) -> Result<usize, ParseFault> {
    loop {
        let byte = *text.get(at).ok_or(ParseFault::Syntax)?;
        if byte == closer {
            return Ok(at + 1);
        }
        let opens = openers.contains(&byte) && !(byte == b'$' && text.get(at + 1) == Some(&b'\''));
        at = if opens { end_of(text, at, depth + 1)? } else { None }.unwrap_or(at + 1);
    }
}

fn is_plain(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b' ' | b'-' | b'.' | b'/' | b'_')
}

fn ends_word(byte: Option<&u8>) -> bool {
    byte.is_none_or(|byte| b" \t\n;&|()<>".contains(byte))
}

impl Skeleton {
    pub(super) fn of(text: &str, depth: usize) -> Result<Self, ParseFault> {
        let skeleton = Self::of_any_size(text, depth)?;
        if skeleton.is_too_intricate() { Err(ParseFault::TooLarge) } else { Ok(skeleton) }
    }

    /// Like [`Self::of`], but the result may be too deeply nested for `rable` to parse.
    pub(super) fn of_any_size(text: &str, depth: usize) -> Result<Self, ParseFault> {
        let mut skeleton = Self { text: String::with_capacity(text.len()), ..Self::default() };
        skeleton.scan(text.as_bytes(), 0, false, depth)?;
        Ok(skeleton)
    }

    /// Returns true if there are too many tokens that could make `rable` recurse, nested or not.
    fn is_too_intricate(&self) -> bool {
        if self.text.len() <= limits::SHELL_GROUPS {
            return false;
        }
        let count = |bytes: &[u8]| self.text.bytes().filter(|byte| bytes.contains(byte)).count();
        let opens = |word: &&str| {
            matches!(*word, "if" | "elif" | "case" | "time" | "coproc" | "function")
                || matches!(*word, "while" | "until" | "for" | "select")
        };
        let keywords = self.text.split(|c: char| !c.is_ascii_lowercase()).filter(opens).count();
        count(b"({![") + keywords > limits::SHELL_GROUPS || count(b";&|") > limits::SHELL_OPERATORS
    }

    fn fill(&mut self, with: char, length: usize) {
        self.text.extend(std::iter::repeat_n(with, length));
    }

    /// Blanks out the text from `at` on, and returns where it stopped. A `nested` script stops just
    /// past its closing `)`.
    fn scan(
        &mut self,
        text: &[u8],
        mut at: usize,
        nested: bool,
        depth: usize,
    ) -> Result<usize, ParseFault> {
        let arithmetic = nested && text.get(at) == Some(&b'(');
        let mut parentheses = 0_usize;
        let mut delimiters: Vec<Range<usize>> = Vec::new();
        while let Some(rest @ [byte, ..]) = text.get(at..) {
            let starts_word = ends_word(self.text.as_bytes().last());
            let (start, copied) = (at, self.text.len());
            at += 1;
            match rest {
                // Most of a line is plain text, which is copied a run at a time. Past the nesting
                // limit, the text falls through to `end_of`, which reports the fault.
                _ if is_plain(byte) && depth <= limits::SHELL_NESTING => {
                    let run = rest.iter().take_while(|byte| is_plain(byte));
                    run.for_each(|&byte| self.text.push(char::from(byte)));
                    at = start + self.text.len() - copied;
                }
                [b'\\', b'\n', after @ ..] => {
                    self.has_continuation = true;
                    self.fill(if starts_word || ends_word(after.first()) { ' ' } else { '_' }, 2);
                    at += 1;
                }
                [b'#', ..] if starts_word => {
                    self.has_comment = true;
                    at = line_end(text, at);
                    self.fill(' ', at - start);
                }
                [b'<', b'<', b'<', ..] => {
                    self.text.push_str("<<<");
                    at += 2;
                }
                [b'<', b'<', after @ ..] if !arithmetic => {
                    let gap = after.iter().take_while(|byte| b"- \t".contains(byte)).count();
                    at = word_end(text, start + 2 + gap, depth)?;
                    if at <= start + 2 + gap {
                        return Err(ParseFault::Syntax);
                    }
                    delimiters.push(start + 2..at);
                    // Given `<<EOF`, `rable` would look for the body. Write a redirection of the
                    // same length that names no file instead: `<<<00`, or `<&0` for `<<E`.
                    self.text.push_str(if at - start > 3 { "<<<" } else { "<&" });
                    self.fill('0', (at - start).saturating_sub(3).max(1));
                }
                [b'\n', ..] => {
                    self.text.push('\n');
                    for delimiter in delimiters.drain(..) {
                        at = self.here_document(text, at, delimiter, nested);
                    }
                    self.fill(' ', at - start - 1);
                }
                // `rable` has no need to look inside `(( ))`.
                [b'(', b'(', ..] if starts_word && !nested => {
                    at = Self::default().scan(text, at, true, depth + 1).map_err(left_open)?;
                    self.text.push_str("((");
                    self.fill('_', (at - start).saturating_sub(4));
                    self.text.push_str("))");
                }
                [b')', ..] if nested && parentheses == 0 => return Ok(at),
                _ => match end_of(text, start, depth)? {
                    Some(end) => {
                        at = end;
                        // Fill with `%`, because `rable` could read a digit as a file descriptor,
                        // and a letter as a variable name.
                        self.fill('%', end - start);
                    }
                    None => {
                        parentheses = (parentheses + usize::from(*byte == b'('))
                            .saturating_sub(usize::from(*byte == b')'));
                        let kept = byte.is_ascii_graphic() || matches!(byte, b' ' | b'\t');
                        self.text.push(if kept && *byte != b'$' { char::from(*byte) } else { '%' });
                    }
                },
            }
        }
        for delimiter in delimiters {
            self.here_document(text, text.len(), delimiter, nested);
        }
        if nested { Err(ParseFault::Syntax) } else { Ok(at) }
    }

    /// Records the here-document whose body begins at `start`, and returns where the script
    /// resumes.
    fn here_document(
        &mut self,
        text: &[u8],
        start: usize,
        span: Range<usize>,
        nested: bool,
    ) -> usize {
        let written = text.get(span.clone()).unwrap_or(&[]);
        let (word, indented) =
            written.strip_prefix(b"-").map_or((written, false), |word| (word, true));
        let is_quote = |byte: &u8| b"'\"\\".contains(byte);
        let delimiter: Vec<u8> =
            word.trim_ascii().iter().copied().filter(|byte| !is_quote(byte)).collect();

        let (mut at, mut resume) = (start, text.len());
        while at < text.len() {
            let end = line_end(text, at);
            let line = text.get(at..end).unwrap_or(&[]);
            let tabs = line.iter().take_while(|&&byte| indented && byte == b'\t').count();
            let after = line.get(tabs..).and_then(|line| line.strip_prefix(delimiter.as_slice()));

            match after {
                Some([]) => resume = (end + 1).min(text.len()),
                Some(rest @ [b')', ..]) if nested => resume = end - rest.len(),
                _ => {
                    at = (end + 1).min(text.len());
                    continue;
                }
            }
            break;
        }
        self.here_documents.push(HereDocument {
            word: span,
            delimiter: String::from_utf8(delimiter).unwrap_or_default(),
            body: start..at,
            is_quoted: word.iter().any(is_quote),
            expansions: Vec::new(),
        });
        resume
    }
}

fn line_end(text: &[u8], at: usize) -> usize {
    at + text.iter().skip(at).take_while(|&&byte| byte != b'\n').count()
}

fn word_end(text: &[u8], mut at: usize, depth: usize) -> Result<usize, ParseFault> {
    while !ends_word(text.get(at)) {
        at = end_of(text, at, depth)?.unwrap_or(at + 1);
    }
    Ok(at)
}
