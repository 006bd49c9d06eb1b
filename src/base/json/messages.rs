//! Rewords `serde_json` errors for people who do not know Rust.
//!
//! A `serde_json::Error` exposes its cause only as text, so this module matches on that text. The
//! tests in `tests/gate/loading.rs` fail if the wording changes.

use super::Places;
use crate::base::{Problem, secrets, text};

/// Describes text that is not valid JSON, with advice for common mistakes.
pub(super) fn syntax_problem(text: &str, error: &serde_json::Error) -> Problem {
    if text.trim().is_empty() {
        return Problem::new("expected JSON, but this is empty")
            .help("an empty object is written {}");
    }
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let message = without_position(error);
    let rest = text.get(offset..).unwrap_or_default();
    let word = text::shorten(rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or(rest), 60);
    let problem = match rest.chars().next() {
        _ if error.is_data() => Problem::new(message),
        _ if error.is_eof() => Problem::new("the JSON ends too early").help(
            "add the missing closing bracket or quote, or check that the text was not cut off",
        ),
        _ if text.contains('\0') => {
            Problem::new("this contains NUL bytes, so it may be UTF-16 text")
                .help("save the file as UTF-8")
        }
        Some('`') => {
            Problem::new("JSON does not allow a Markdown code fence").help("remove this line")
        }
        Some('/' | '#') => Problem::new("JSON does not allow comments").help("remove this comment"),
        Some(quote @ ('\'' | '“' | '”' | '‘' | '’')) => {
            Problem::new(format!("JSON does not allow {quote} as a quotation mark"))
                .help("use straight double quotes")
        }
        Some(c) if !c.is_ascii() && (c.is_whitespace() || text::is_invisible(c)) => Problem::new(
            format!("JSON does not allow the invisible character U+{:04X} here", u32::from(c)),
        )
        .help("delete it, or replace it with an ordinary space"),
        Some(c) if c.is_alphabetic() && message == "key must be a string" => Problem::new(format!(
            "the key `{word}` has no quotes"
        ))
        .help(
            "put the key in double quotes, and in a shell put single quotes around the whole JSON",
        ),
        Some(c) if c.is_alphabetic() && message == "expected value" => {
            let word = secrets::mask_named("token", word.as_ref());
            Problem::new(format!("`{word}` is not a JSON value")).help(
                "put text in double quotes (only true, false and null are written without them)",
            )
        }
        _ if message == "invalid escape" => {
            Problem::new("this backslash is not part of a valid JSON escape")
                .help(r"write a backslash as \\")
        }
        _ => Problem::new(format!("invalid JSON: {message}")),
    };
    Problem { position: Some(text::position(text, offset)), ..problem }
}

/// Describes valid JSON that does not have the expected keys or types at `path`.
pub(super) fn shape_problem(text: &str, error: &serde_json::Error, path: String) -> Problem {
    if let Err(problem) = super::check_syntax(text) {
        return problem;
    }
    let message = without_position(error);
    let problem = if let Some(rest) = message.strip_prefix("unknown field `") {
        unknown("key", rest)
    } else if let Some(rest) = message.strip_prefix("unknown variant `") {
        unknown("value", rest)
    } else if let Some(key) = message.strip_prefix("missing field ") {
        Problem::new(format!("the required key {key} is missing"))
    } else if let Some(key) = message.strip_prefix("duplicate field ") {
        Problem::new(format!("the key {key} appears twice")).help("remove one of them")
    } else if let Some((found, expected)) = mismatch(&message) {
        Problem::new(format!("expected {}, found {}", plain(expected), plain(found)))
    } else if message == "expected value" {
        Problem::new("expected a word in quotes")
    } else {
        Problem::new(message)
    };
    let position = Places::new(text).position(&path);
    Problem { path: Some(path).filter(|path| path != "."), position, ..problem }
}

fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let suffix = format!(" at line {} column {}", error.line(), error.column());
    message.strip_suffix(&suffix).unwrap_or(&message).to_owned()
}

/// Describes an unknown key or value. `rest` is serde's message after its first backtick: the
/// unknown name, followed by the expected names.
fn unknown(kind: &str, rest: &str) -> Problem {
    let (written, expected) = rest.rsplit_once("`, expected ").unwrap_or((rest, ""));
    Problem::new(format!("unknown {kind} `{}`", text::shorten(written, 60)))
        .help(format!("expected {expected}"))
        .suggest(written, expected.split('`').skip(1).step_by(2))
}

/// Splits serde's "invalid type: X, expected Y" into X and Y.
fn mismatch(message: &str) -> Option<(&str, &str)> {
    let rest = ["invalid type: ", "invalid value: ", "invalid "]
        .into_iter()
        .find_map(|start| message.strip_prefix(start))?;
    rest.rsplit_once(", expected ")
}

/// Translates serde's term for a type or a value, such as `u32` or `sequence`.
fn plain(term: &str) -> String {
    let (word, rest) = term.split_once(' ').unwrap_or((term, ""));
    match (word, rest) {
        ("i64", _) => "a whole number".into(),
        ("u32" | "u64" | "usize", _) => "a whole number, 0 or more".into(),
        ("a", "nonzero u32") => "a whole number, 1 or more".into(),
        ("struct" | "map", _) | ("a", "map") => "an object".into(),
        ("sequence" | "length", _) | ("a", "sequence") => "a list".into(),
        ("a", "string") => "text".into(),
        ("a", "boolean") => "true or false".into(),
        ("a", "JSON number") => "a number".into(),
        ("string", value) => format!("the text {}", text::shorten(value, 60)),
        ("integer" | "boolean" | "floating", value) => value.trim_start_matches("point ").into(),
        _ => term.into(),
    }
}
