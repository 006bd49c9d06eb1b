//! Finds where quotes, substitutions and here-documents end, and blanks them out.

use std::ops::Range;

use crate::base::limits;

/// Why a line has no skeleton.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Syntax,
    OpenSubstitution,
    TooLarge,
}

pub(crate) struct HereDocument {
    pub body: Range<usize>,
    pub quoted: bool,
}

/// A script with its grammar left and its data blanked, byte for byte.
#[derive(Default)]
pub(crate) struct Skeleton {
    pub text: String,
    pub here_documents: Vec<HereDocument>,
    pub has_comment: bool,
    pub has_continuation: bool,
    /// A line goes on after a here-document's delimiter.
    pub has_text_after_delimiter: bool,
    /// The client cannot tell where a here-document ends.
    pub has_unclear_delimiter: bool,
}

/// Where the quote, escape or expansion that starts at `at` ends; `None` if none starts there.
pub(crate) fn end_of(text: &[u8], at: usize, depth: usize) -> Result<Option<usize>, Fault> {
    if depth > limits::SHELL_NESTING {
        return Err(Fault::TooLarge);
    }
    let end = match text.get(at..).unwrap_or(&[]) {
        [b'\\', ..] => (at + 2).min(text.len()),
        // The client lets a single quote that is never closed run to the end.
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

fn left_open(fault: Fault) -> Fault {
    if fault == Fault::Syntax { Fault::OpenSubstitution } else { fault }
}

/// Just past the `closer`, stepping over whatever starts with one of `openers`.
fn close(
    text: &[u8],
    mut at: usize,
    closer: u8,
    openers: &[u8],
    depth: usize,
) -> Result<usize, Fault> {
    loop {
        let byte = *text.get(at).ok_or(Fault::Syntax)?;
        if byte == closer {
            return Ok(at + 1);
        }
        let opens = openers.contains(&byte) && !(byte == b'$' && text.get(at + 1) == Some(&b'\''));
        at = if opens { end_of(text, at, depth + 1)? } else { None }.unwrap_or(at + 1);
    }
}

fn ends_word(byte: Option<&u8>) -> bool {
    byte.is_none_or(|byte| b" \t\n;&|()<>".contains(byte))
}

impl Skeleton {
    pub(crate) fn of(text: &str, depth: usize) -> Result<Self, Fault> {
        let skeleton = Self::of_any_size(text, depth)?;
        if skeleton.is_too_intricate() { Err(Fault::TooLarge) } else { Ok(skeleton) }
    }

    /// One that may be more than the parser can take.
    pub(crate) fn of_any_size(text: &str, depth: usize) -> Result<Self, Fault> {
        let mut skeleton = Self { text: String::with_capacity(text.len()), ..Self::default() };
        skeleton.scan(text.as_bytes(), 0, false, depth)?;
        Ok(skeleton)
    }

    /// Counts what could make the parser recurse, whether or not it is closed again.
    fn is_too_intricate(&self) -> bool {
        if self.text.len() <= limits::SHELL_GROUPS {
            return false;
        }
        let count = |bytes: &[u8]| self.text.bytes().filter(|byte| bytes.contains(byte)).count();
        let opens = |word: &&str| {
            matches!(
                *word,
                "if" | "elif"
                    | "while"
                    | "until"
                    | "for"
                    | "case"
                    | "select"
                    | "time"
                    | "coproc"
                    | "function"
            )
        };
        let keywords = self.text.split(|c: char| !c.is_ascii_lowercase()).filter(opens).count();
        count(b"({![") + keywords > limits::SHELL_GROUPS || count(b";&|") > limits::SHELL_OPERATORS
    }

    fn fill(&mut self, with: char, length: usize) {
        self.text.extend(std::iter::repeat_n(with, length));
    }

    /// Reads to the end of the text or, when `nested`, to just past the `)` that closes it.
    fn scan(
        &mut self,
        text: &[u8],
        mut at: usize,
        nested: bool,
        depth: usize,
    ) -> Result<usize, Fault> {
        let arithmetic = nested && text.get(at) == Some(&b'(');
        let mut parentheses = 0_usize;
        let mut delimiters: Vec<&[u8]> = Vec::new();
        while let Some(rest @ [byte, ..]) = text.get(at..) {
            let starts_word = ends_word(self.text.as_bytes().last());
            let start = at;
            at += 1;
            match rest {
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
                    delimiters.push(
                        text.get(start + 2..at)
                            .filter(|word| word.len() > gap)
                            .ok_or(Fault::Syntax)?,
                    );
                    let next = text.iter().skip(at).find(|byte| !b" \t".contains(byte));
                    self.has_text_after_delimiter |= next.is_some_and(|&byte| byte != b'\n');
                    // To the grammar it is now a here-string, whose word is never a file.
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
                // The parser has no need to look inside `(( ))`.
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
                        // A digit would pass for a file descriptor, and a letter for a variable's name.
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
        if nested { Err(Fault::Syntax) } else { Ok(at) }
    }

    /// Records the body that starts at `start`, and returns where the script goes on.
    fn here_document(&mut self, text: &[u8], start: usize, written: &[u8], nested: bool) -> usize {
        let (word, indented) =
            written.strip_prefix(b"-").map_or((written, false), |word| (word, true));
        let is_quote = |byte: &u8| b"'\"\\".contains(byte);
        let delimiter: Vec<u8> =
            word.trim_ascii().iter().copied().filter(|byte| !is_quote(byte)).collect();
        self.has_unclear_delimiter |= word.iter().filter(|byte| is_quote(byte)).count() > 2;
        let (mut at, mut resume) = (start, text.len());
        while at < text.len() {
            let end = line_end(text, at);
            let line = text.get(at..end).unwrap_or(&[]);
            let tabs = line.iter().take_while(|&&byte| indented && byte == b'\t').count();
            let after = line.get(tabs..).and_then(|line| line.strip_prefix(delimiter.as_slice()));
            self.has_unclear_delimiter |= after.is_some_and(|rest| rest.contains(&b')'));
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
        self.here_documents
            .push(HereDocument { body: start..at, quoted: word.iter().any(is_quote) });
        resume
    }
}

fn line_end(text: &[u8], at: usize) -> usize {
    at + text.iter().skip(at).take_while(|&&byte| byte != b'\n').count()
}

fn word_end(text: &[u8], mut at: usize, depth: usize) -> Result<usize, Fault> {
    while !ends_word(text.get(at)) {
        at = end_of(text, at, depth)?.unwrap_or(at + 1);
    }
    Ok(at)
}
