//! The settings keys whose values the client checks.

use jsonc_parser::ast::{Object, ObjectProp, Value};

use super::{Fault, syntax};
use crate::order::OrderBy;

/// A known key whose value is not of its kind.
pub struct BadValue<'o, 'a> {
    pub key: String,
    /// A kind from the table.
    pub kind: &'static str,
    pub property: &'o ObjectProp<'a>,
}

impl BadValue<'_, '_> {
    pub fn fault(&self) -> Fault {
        let expected = match self.kind {
            "string" | "number" | "list" => format!("a {}", self.kind),
            "count" => "a whole number above 0".to_owned(),
            "boolean" => "true or false".to_owned(),
            "object" => "an object".to_owned(),
            "strings" => "a list of strings".to_owned(),
            "command" => r#"an object with "type": "command" and a "command""#.to_owned(),
            "hooks" => r#"a list of objects, each with a "hooks" list of valid hooks"#.to_owned(),
            "switches" => "an object of true and false".to_owned(),
            words => format!("\"{}\"", words.trim_end_matches('|').replace('|', "\" or \"")),
        };
        Fault::BadValue { key: self.key.clone(), expected }
    }
}

/// Each kind, with its keys.
fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("../data/settings_keys.txt").lines();
    lines.filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(": "))
}

/// The keys that the client is known to read at the top of a file.
pub fn top_level_keys() -> impl Iterator<Item = &'static str> {
    rows().flat_map(|(_, keys)| keys.split_whitespace()).filter(|key| !key.contains('.'))
}

/// Every bad value, in the order written.
pub fn bad_values<'o, 'a>(root: &'o Object<'a>) -> Vec<BadValue<'o, 'a>> {
    let mut bad = Vec::new();
    for (kind, keys) in rows() {
        for key in keys.split_whitespace() {
            let found = find(root, key).filter(|property| !fits(kind, &property.value));
            bad.extend(found.map(|property| BadValue { key: key.to_owned(), kind, property }));
        }
    }
    bad.order_by(|bad| super::span_of(bad.property).start);
    bad
}

fn find<'o, 'a>(object: &'o Object<'a>, key: &str) -> Option<&'o ObjectProp<'a>> {
    match key.split_once('.') {
        Some((outer, inner)) => find(syntax::property(object, outer)?.value.as_object()?, inner),
        None => syntax::property(object, key),
    }
}

fn fits(kind: &str, value: &Value<'_>) -> bool {
    match (kind, value) {
        ("string", Value::StringLit(_))
        | ("boolean", Value::BooleanLit(_))
        | ("number", Value::NumberLit(_))
        | ("object", Value::Object(_))
        | ("list", Value::Array(_)) => true,
        ("count", Value::NumberLit(number)) => {
            number.value.parse::<f64>().is_ok_and(|count| count >= 1.0 && count.fract() == 0.0)
        }
        ("strings", Value::Array(array)) => {
            array.elements.iter().all(|element| fits("string", element))
        }
        ("any", _) => true,
        ("command", Value::Object(object)) => {
            field(object, "type", "command|") == Some(true)
                && field(object, "command", "string") == Some(true)
        }
        ("switches", Value::Object(object)) => (object.properties.iter())
            .all(|switch| fits("boolean", &switch.value) || fits("strings", &switch.value)),
        ("hooks", Value::Array(matchers)) => matchers.elements.iter().all(is_matcher),
        (words, Value::StringLit(string)) if words.contains('|') => {
            words.split_terminator('|').any(|word| word == string.value)
        }
        _ => false,
    }
}

/// Whether the field is of the kind; `None` where it is absent.
fn field(object: &Object<'_>, name: &str, kind: &str) -> Option<bool> {
    syntax::property(object, name).map(|property| fits(kind, &property.value))
}

fn is_matcher(value: &Value<'_>) -> bool {
    let is_hook = |value: &Value<'_>| {
        value.as_object().is_some_and(|hook| {
            let other_type = field(hook, "type", "prompt|agent|http|mcp_tool") == Some(true);
            (other_type || fits("command", value))
                && field(hook, "timeout", "number") != Some(false)
        })
    };
    value.as_object().is_some_and(|matcher| {
        let hooks = syntax::property(matcher, "hooks").and_then(|hooks| hooks.value.as_array());
        field(matcher, "matcher", "string") != Some(false)
            && hooks.is_some_and(|hooks| hooks.elements.iter().all(is_hook))
    })
}
