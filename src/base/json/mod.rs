//! JSON read strictly, with errors that give the place and the cause.

mod bounds;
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

use super::Problem;

/// Reads typed data from a text, refusing duplicate keys.
pub fn read<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    parse(text)?;
    read_typed(text)
}

/// Reads typed data from a text. Keys repeated inside free-form values are not noticed.
pub(crate) fn read_typed<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    let text = without_mark(text);
    let mut reader = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| messages::shape_problem(text, error.inner(), error.path().to_string()))?;
    reader.end().map_err(|error| messages::syntax_problem(text, &error))?;
    Ok(value)
}

/// Checks the grammar alone, at any depth.
pub(crate) fn check_syntax(text: &str) -> Result<(), Problem> {
    let text = without_mark(text);
    serde_json::from_str::<serde::de::IgnoredAny>(text).map(drop).map_err(|error| {
        // Skipping a value gives vaguer messages than reading it.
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
        // Below U+007F the writer has escaped what is inside strings; the rest is layout.
        if c >= '\u{7f}' && crate::base::text::is_invisible(c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                out.push_str(&format!("\\u{unit:04x}"));
            }
        } else {
            out.push(c);
        }
    }
    out
}

/// The same JSON with U+FFFD for each escape of a surrogate that lacks its other half.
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

/// Pasted text can still carry the byte-order mark of the file that it came from.
fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
