//! JSON read strictly, with errors that give the place and the cause.

mod bounds;
pub mod edit;
mod messages;
mod places;
mod strict;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use bounds::check_bounds;
pub use places::Places;
pub use strict::parse;
pub(crate) use strict::skim;

use super::{Problem, text};

/// Reads typed data from a text, refusing duplicate keys.
pub fn read<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    parse(text)?;
    read_typed(text)
}

/// Like [`read`], but does not detect duplicate keys inside maps and untyped values.
pub(crate) fn read_typed<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    let text = without_bom(text);
    let mut reader = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| messages::shape_problem(text, error.inner(), error.path().to_string()))?;
    reader.end().map_err(|error| messages::syntax_problem(text, &error))?;
    Ok(value)
}

/// Checks only that the text is valid JSON. Duplicate keys and deep nesting are accepted.
pub(crate) fn check_syntax(text: &str) -> Result<(), Problem> {
    let text = without_bom(text);
    serde_json::from_str::<serde::de::IgnoredAny>(text).map(drop).map_err(|error| {
        // `IgnoredAny` gives vague errors, so parse again in full for a better message.
        let fuller = strict::read(text, &[], |_| false).err().filter(|fuller| !fuller.is_data());
        messages::syntax_problem(text, &fuller.unwrap_or(error))
    })
}

/// Indented JSON. The project's types have only text keys, so writing them cannot fail.
pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default()
}

/// JSON on one line.
pub fn compact(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// The same JSON with invisible characters as `\u` escapes, so that it is safe to print.
pub fn printable(json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    for c in json.chars() {
        // The serializer has already escaped control characters inside strings. Any that remain
        // below U+007F are white space between tokens.
        if c >= '\u{7f}' && text::is_invisible(c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                out.push_str(&format!("\\u{unit:04x}"));
            }
        } else {
            out.push(c);
        }
    }
    out
}

/// Replaces each `\u` escape of an unpaired UTF-16 surrogate with U+FFFD.
pub(crate) fn without_half_characters(json: &str) -> Option<String> {
    let escape = r"(?i-u)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})|\\\\";
    let mend = |found: &regex::Captures<'_>| match found.get(1) {
        Some(_) => "\u{fffd}".to_owned(),
        None => found.get_match().as_str().to_owned(),
    };
    Some(regex::Regex::new(escape).ok()?.replace_all(json, mend).into_owned())
}

/// The values in an object, or the items in a list.
pub(crate) fn members(value: &Value) -> impl Iterator<Item = &Value> {
    let entries = value.as_object().into_iter().flat_map(|entries| entries.values());
    entries.chain(value.as_array().into_iter().flatten())
}

/// A value's type, as it reads in a sentence.
pub(crate) fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "true or false",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    }
}

/// Strips a byte-order mark, which even pasted text can carry.
fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
