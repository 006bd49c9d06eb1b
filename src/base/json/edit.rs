//! Adds or removes one member of a list or an object, leaving the rest of the text unchanged.
//! Comments are tolerated.

use std::ops::Range;

use jsonc_parser::{Scanner, ScannerOptions, tokens::Token};

/// Removes the list entry or property at `span` with its comma, and its line if that becomes empty.
/// Earlier spans stay valid, so remove several from the last to the first.
pub fn remove_member(text: &str, span: Range<usize>) -> Option<String> {
    let after = text.get(span.end..)?;
    let mut scanner = Scanner::new(after, &ScannerOptions::default());
    while let Ok(Some(token)) = scanner.scan() {
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => {}
            Token::Comma => {
                let comma = span.end + scanner.token_start();
                let rest = splice(text, comma..comma + 1, "")?;
                let gap = rest.get(span.end..)?.bytes().take_while(|&byte| byte == b' ').count();
                return splice(&rest, with_its_line(&rest, span.start..span.end + gap), "");
            }
            _ => break,
        }
    }
    // This is the last entry, so remove the comma before it.
    let comma = comma_before(text.get(..span.start)?);
    let rest = splice(text, with_its_line(text, span), "")?;
    comma.map_or(Some(rest.clone()), |comma| splice(&rest, comma..comma + 1, ""))
}

fn comma_before(text: &str) -> Option<usize> {
    let source = with_blank_for_bom(text);
    let (mut scanner, mut comma) = (Scanner::new(&source, &ScannerOptions::default()), None);
    while let Ok(Some(token)) = scanner.scan() {
        if !matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            comma = (token == Token::Comma).then(|| scanner.token_start());
        }
    }
    comma
}

/// Extends a span that is to be removed: to its whole line if it is alone there, or else to the
/// blanks before it if it ends a line or a list.
pub(crate) fn with_its_line(text: &str, span: Range<usize>) -> Range<usize> {
    let before = text.get(..span.start).unwrap_or("").trim_end_matches([' ', '\t']);
    let after = text.get(span.end..).unwrap_or("").trim_start_matches([' ', '\t', '\r']);
    match (before.is_empty() || before.ends_with('\n'), after.strip_prefix('\n')) {
        (true, Some(next)) => before.len()..text.len() - next.len(),
        _ if after.starts_with(['\n', ']', '}']) => before.len()..span.end,
        _ => span,
    }
}

pub(crate) fn splice(text: &str, span: Range<usize>, with: &str) -> Option<String> {
    Some([text.get(..span.start)?, with, text.get(span.end..)?].concat())
}

/// Adds a member to an array or object, laid out like its neighbours. A leading tab in `lines` is
/// one indent.
pub(crate) fn append(
    text: &str,
    container: Range<usize>,
    last: Option<Range<usize>>,
    lines: &[String],
) -> Option<String> {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let unit = text.lines().map(indentation).find(|indent| !indent.is_empty()).unwrap_or("  ");
    let line_of =
        |at: usize| text.get(..at).map(|before| before.rsplit('\n').next().unwrap_or(before));
    let block = |indent: &str| {
        lines
            .iter()
            .map(|line| [newline, indent, &line.replace('\t', unit)].concat())
            .collect::<String>()
    };
    let inline = || lines.concat().replace('\t', "");
    match last {
        Some(last) if text.get(container.start..last.start)?.contains('\n') => splice(
            text,
            last.end..last.end,
            &format!(",{}", block(indentation(line_of(last.start)?))),
        ),
        Some(last) => splice(text, last.end..last.end, &format!(", {}", inline())),
        None => {
            let inside = container.start + 1..container.end - 1;
            let end = inside.start + text.get(inside.clone())?.trim_end().len();
            let outer = indentation(line_of(container.start)?);
            let member = if text.trim().contains('\n') {
                [&block(&format!("{outer}{unit}")), newline, outer].concat()
            } else {
                inline()
            };
            splice(text, end..inside.end, &member)
        }
    }
}

fn indentation(line: &str) -> &str {
    line.get(..line.len() - line.trim_start_matches([' ', '\t']).len()).unwrap_or("")
}

/// Replaces a byte-order mark with spaces, so that offsets still fit the original text.
pub(crate) fn with_blank_for_bom(text: &str) -> std::borrow::Cow<'_, str> {
    text.strip_prefix('\u{feff}').map_or(text.into(), |rest| format!("   {rest}").into())
}
