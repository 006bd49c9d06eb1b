//! Checks the values of known settings keys against the kinds in `data/settings_keys.txt`.

use jsonc_parser::ast::{Object, ObjectProp, Value};
use url::Url;

use super::{FileFault, syntax};
use crate::base::{OrderBy, Table};

/// A known key whose value is not of its kind.
pub(crate) struct BadValue<'o, 'a> {
    pub key: String,
    /// The expected kind, as the table writes it.
    pub kind: &'static str,
    pub property: &'o ObjectProp<'a>,
}

impl BadValue<'_, '_> {
    pub(crate) fn fault(&self) -> FileFault {
        FileFault::BadValue { key: self.key.clone(), expected: describe(self.kind) }
    }
}

static KINDS: Table = Table::new(include_str!("../data/settings_keys.txt"));

/// Returns each known key with its kind.
fn keys() -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = KINDS.rows().filter(|(kind, _)| !kind.starts_with("type "));
    rows.flat_map(|(kind, keys)| keys.split_whitespace().map(move |key| (key, kind)))
}

/// Returns each `type` row for this kind, as its fields and their kinds.
fn definitions(kind: &str) -> impl Iterator<Item = impl Iterator<Item = (&str, &str)>> {
    let rows = KINDS.rows().filter(move |(name, _)| name.strip_prefix("type ") == Some(kind));
    rows.map(|(_, fields)| fields.split_whitespace().filter_map(|field| field.split_once(':')))
}

/// Returns the keys that identify a settings file. `$schema` is left out, as any JSON may have it.
pub(crate) fn top_level_keys() -> impl Iterator<Item = &'static str> {
    keys().map(|(key, _)| key).filter(|key| !key.contains(['.', '$']))
}

/// Returns every bad value, in the order written.
pub(super) fn bad_values<'o, 'a>(root: &'o Object<'a>) -> Vec<BadValue<'o, 'a>> {
    let bad = keys().filter_map(|(key, kind)| {
        let property = find(root, key).filter(|property| !fits(kind, &property.value))?;
        Some(BadValue { key: key.to_owned(), kind, property })
    });
    let mut bad: Vec<_> = bad.collect();
    bad.order_by(|bad| super::span_of(bad.property).start);
    bad
}

fn find<'o, 'a>(object: &'o Object<'a>, key: &str) -> Option<&'o ObjectProp<'a>> {
    match key.split_once('.') {
        Some((outer, inner)) => find(syntax::property(object, outer)?.value.as_object()?, inner),
        None => syntax::property(object, key),
    }
}

fn inside(kind: &str, open: char, close: char) -> Option<&str> {
    kind.strip_prefix(open)?.strip_suffix(close)
}

fn fits(kind: &str, value: &Value<'_>) -> bool {
    if let Some(each) = inside(kind, '[', ']') {
        let all = |items: &[Value<'_>]| items.iter().all(|item| fits(each, item));
        return value.as_array().is_some_and(|array| all(&array.elements));
    }
    if let Some(each) = inside(kind, '{', '}') {
        let all = |members: &[ObjectProp<'_>]| members.iter().all(|one| fits(each, &one.value));
        return value.as_object().is_some_and(|object| all(&object.properties));
    }
    if let Some((one, other)) = kind.split_once('/') {
        return fits(one, value) || fits(other, value);
    }
    match (kind, value) {
        ("any", _)
        | ("null", Value::NullKeyword(_))
        | ("string", Value::StringLit(_))
        | ("boolean", Value::BooleanLit(_))
        | ("object", Value::Object(_))
        | ("list", Value::Array(_)) => true,
        (_, Value::NumberLit(number)) => number.value.parse().is_ok_and(|number: f64| match kind {
            "count" => number >= 1.0 && number.fract() == 0.0,
            "positive" => number > 0.0,
            "fraction" => (0.0..=1.0).contains(&number),
            _ => kind == "number",
        }),
        ("url", Value::StringLit(string)) => Url::parse(&string.value).is_ok(),
        (_, Value::StringLit(string)) => {
            kind.contains('|') && kind.split_terminator('|').any(|word| word == string.value)
        }
        (_, Value::Object(object)) => definitions(kind).any(|mut fields| {
            fields.all(|(name, kind)| match syntax::property(object, name.trim_end_matches('?')) {
                Some(field) => fits(kind, &field.value),
                None => name.ends_with('?'),
            })
        }),
        _ => false,
    }
}

fn describe(kind: &str) -> String {
    if let Some(each) = inside(kind, '[', ']') {
        return format!("a list in which each item is {}", describe(each));
    }
    if let Some(each) = inside(kind, '{', '}') {
        return format!("an object in which each value is {}", describe(each));
    }
    if let Some((one, other)) = kind.split_once('/') {
        return if other == "null" {
            describe(one)
        } else {
            format!("{}, or {}", describe(one), describe(other))
        };
    }
    if let Some(fields) = definitions(kind).next() {
        let required: Vec<&str> =
            fields.map(|(name, _)| name).filter(|name| !name.ends_with('?')).collect();
        return format!("an object with a valid \"{}\"", required.join("\" and \""));
    }
    match kind {
        "count" => "a whole number above 0".to_owned(),
        "fraction" => "a number from 0 to 1".to_owned(),
        "boolean" => "true or false".to_owned(),
        "object" => "an object".to_owned(),
        _ if kind.contains('|') => {
            format!("\"{}\"", kind.trim_end_matches('|').replace('|', "\" or \""))
        }
        _ => format!("a {kind}"),
    }
}
