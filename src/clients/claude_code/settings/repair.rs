//! Repairs a settings file that the client ignores, where the author's intent is obvious.

use std::ops::Range;

use jsonc_parser::{Scanner, ScannerOptions, ast, tokens::Token};
use serde_json::Value;

use super::keys::{self, BadValue};
use super::{hooks, span_of, syntax};
use crate::base::OrderBy;
use crate::base::encoding::Encoding;
use crate::base::json::edit::{remove_member, splice, with_blank_for_bom, with_its_line};

/// The repaired text, and what was changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    pub text: String,
    /// Each kind of change is listed once.
    pub changes: Vec<RepairStep>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RepairStep {
    SavedAsUtf8,
    /// The comments became strings under the key `$comment`, which the client skips.
    MovedComments,
    RemovedTrailingCommas,
    AddedCommas,
    DoubleQuoted,
    EscapedBackslashes,
    ClosedBrackets,
    /// This key's value was rewritten as the kind that the client expects.
    Converted(String),
    /// This key was removed, since no value of the right kind is obvious.
    Removed(String),
}

/// Returns a repair, if the file needs one and an obvious one makes the client read all of it.
pub fn repair(text: &str) -> Option<Repair> {
    let mut repair = Repair { text: text.to_owned(), changes: Vec::new() };
    if text.contains('\0') {
        repair = Repair { text: from_utf16(text)?, changes: vec![RepairStep::SavedAsUtf8] };
    }
    if syntax::first_fault(&repair.text).is_some() {
        repair.escape_backslashes();
        repair.fix_syntax()?;
    }
    if syntax::first_fault(&repair.text).is_some() {
        return None;
    }
    repair.fix_values()?;
    (!repair.changes.is_empty()).then_some(repair)
}

/// Recovers UTF-16 text that was decoded as UTF-8. Only ASCII survives that, so other text fails.
fn from_utf16(text: &str) -> Option<String> {
    let bytes = text.trim_start_matches('\u{fffd}').as_bytes();
    let encoding = if bytes.first() == Some(&0) { Encoding::Utf16Be } else { Encoding::Utf16Le };
    let decoded = encoding.decode(bytes).ok()?;
    bytes.is_ascii().then(|| decoded.into_owned())
}

impl Repair {
    fn note(&mut self, change: RepairStep) {
        if !self.changes.contains(&change) {
            self.changes.push(change);
        }
    }

    fn apply(&mut self, mut edits: Vec<(Range<usize>, String, RepairStep)>) -> Option<()> {
        edits.order_by(|(span, ..)| (span.start, span.end));
        let (mut text, mut copied) = (String::with_capacity(self.text.len()), 0);
        for (span, with, change) in edits {
            text.extend([self.text.get(copied..span.start.max(copied))?, &with]);
            copied = span.end.max(copied);
            self.note(change);
        }
        self.text = text + self.text.get(copied..)?;
        Some(())
    }

    /// Doubles every lone backslash in a string with an invalid escape, which is probably a Windows
    /// path.
    fn escape_backslashes(&mut self) {
        let mut edits = Vec::new();
        let mut start = 0;
        for piece in self.text.split('"') {
            let lone = piece.replace(r"\\", "");
            if lone.split('\\').skip(1).any(is_invalid_escape) {
                let escaped = piece
                    .split(r"\\")
                    .map(|run| run.replace('\\', r"\\"))
                    .collect::<Vec<_>>()
                    .join(r"\\");
                edits.push((start..start + piece.len(), escaped, RepairStep::EscapedBackslashes));
            }
            start += piece.len() + 1;
        }
        self.apply(edits);
    }

    fn fix_syntax(&mut self) -> Option<()> {
        let source = with_blank_for_bom(&self.text).into_owned();
        let mut scanner = Scanner::new(&source, &ScannerOptions::default());
        let (mut edits, mut open, mut comments) = (Vec::new(), Vec::new(), Vec::new());
        let (mut comma, mut value_end): (Option<Range<usize>>, Option<usize>) = (None, None);
        while let Some(token) = scanner.scan().ok()? {
            let span = scanner.token_start()..scanner.token_end();
            let mut edit = |span, text: &str, step| edits.push((span, text.to_owned(), step));
            match (&token, &comma, value_end) {
                (Token::CommentLine(comment) | Token::CommentBlock(comment), ..) => {
                    comments.push(Value::from(comment.trim()).to_string());
                    edit(with_its_line(&source, span), "", RepairStep::MovedComments);
                    continue;
                }
                (Token::CloseBrace | Token::CloseBracket, Some(comma), _) => {
                    edit(comma.clone(), "", RepairStep::RemovedTrailingCommas)
                }
                (Token::CloseBrace | Token::CloseBracket | Token::Comma | Token::Colon, ..) => {}
                (_, _, Some(end)) => edit(end..end, ",", RepairStep::AddedCommas),
                _ => {}
            }
            let mut quote = |text: &str| {
                edit(span.clone(), &Value::from(text).to_string(), RepairStep::DoubleQuoted)
            };
            match &token {
                Token::OpenBrace => open.push('}'),
                Token::OpenBracket => open.push(']'),
                Token::CloseBrace | Token::CloseBracket => _ = open.pop(),
                Token::String(text) if source.get(span.clone())?.starts_with('\'') => quote(text),
                Token::Word(key) if source.get(span.end..)?.trim_start().starts_with(':') => {
                    quote(key)
                }
                _ => {}
            }
            let ends_value = !matches!(
                token,
                Token::Comma | Token::Colon | Token::OpenBrace | Token::OpenBracket
            );
            value_end = ends_value.then_some(span.end);
            comma = (token == Token::Comma).then_some(span);
        }
        // A file cut off inside a list may have lost rules, so close only objects, never lists.
        if let Some(end) = value_end.filter(|_| !open.is_empty() && !open.contains(&']')) {
            edits.push((end..end, open.into_iter().collect(), RepairStep::ClosedBrackets));
        }
        self.apply(edits)?;
        self.keep_comments(&comments)
    }

    /// Adds the comments, given as JSON strings, at the start of the top object.
    fn keep_comments(&mut self, comments: &[String]) -> Option<()> {
        if comments.is_empty() {
            return Some(());
        }
        let (before, rest) = self.text.split_once('{')?;
        let newline = if rest.contains("\r\n") { "\r\n" } else { "\n" };
        let list = comments.join(&format!(",{newline}    "));
        let comma = if rest.trim_start().starts_with('}') { "" } else { "," };
        self.text = format!(
            "{before}{{{newline}  \"$comment\": [{newline}    {list}{newline}  ]{comma}{rest}"
        );
        Some(())
    }

    fn fix_values(&mut self) -> Option<()> {
        let source = with_blank_for_bom(&self.text).into_owned();
        let root =
            syntax::parse_loosely(&source).filter(|root| hooks::misplaced(root).is_none())?;
        for bad in keys::bad_values(&root).into_iter().rev() {
            let value = &bad.property.value;
            if let Some(converted) = convert(&bad, source.get(span_of(value))?) {
                self.text = splice(&self.text, span_of(value), &converted)?;
                self.note(RepairStep::Converted(bad.key));
            } else if matches!(value, ast::Value::Object(_) | ast::Value::Array(_)) {
                return None;
            } else {
                self.text = remove_member(&self.text, span_of(bad.property))?;
                self.note(RepairStep::Removed(bad.key));
            }
        }
        Some(())
    }
}

/// Returns true if JSON has no escape that starts with the text after a backslash.
fn is_invalid_escape(after: &str) -> bool {
    let quoted = format!("\"\\{}\"", after.lines().next().unwrap_or(""));
    !after.is_empty()
        && !after.starts_with('\'')
        && serde_json::from_str::<String>(&quoted).is_err()
}

/// Converts a bad value to JSON of the right kind, if the conversion is obvious.
fn convert(bad: &BadValue<'_, '_>, written: &str) -> Option<String> {
    let inner = bad.property.value.as_string_lit().map(|string| string.value.trim());
    let letters = |word: &str| word.replace(['-', '_', ' ', '\''], "").to_lowercase();
    match (bad.kind.trim_end_matches("/null"), inner) {
        ("list" | "[string]", Some(_)) => Some(format!("[{written}]")),
        ("boolean", Some(word @ ("true" | "false"))) => Some(word.to_owned()),
        ("number" | "count", Some(digits)) => {
            digits.parse::<u32>().ok().filter(|&count| count > 0).map(|count| count.to_string())
        }
        ("disable|", _) if matches!(inner.unwrap_or(written), "true" | "disabled") => {
            Some("\"disable\"".to_owned())
        }
        (words, Some(word)) if words.contains('|') => words
            .split_terminator('|')
            .find(|known| letters(known) == letters(word))
            .map(|known| format!("\"{known}\"")),
        _ => None,
    }
}
