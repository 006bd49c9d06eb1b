//! Parses settings as JSON: strictly, as the client does, or loosely, to find what was meant.

use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::keys::BadValue;
use super::{FileFault, Flaw, span_of};
use crate::base::Verdict;
use crate::base::json::edit::with_blank_for_bom;

/// Returns the top-level object, tolerating comments, trailing commas and single quotes.
pub(crate) fn parse_loosely(text: &str) -> Option<ast::Object<'_>> {
    match parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default()).ok()?.value? {
        ast::Value::Object(root) => Some(root),
        _ => None,
    }
}

/// Returns the first fault, unless the text is blank or is one strict JSON object.
pub(super) fn first_fault(text: &str) -> Option<Flaw> {
    let source = with_blank_for_bom(text);
    let start = source.len() - source.trim_start().len();
    let at = |span, fault| Some(Flaw::new(text, span, fault));
    if start == source.len() {
        return None;
    }
    if source.chars().take(4).any(|c| c == '\0') {
        return at(0..0, FileFault::Encoding);
    }
    let strict = ParseOptions {
        allow_comments: false,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    // `jsonc_parser` describes faults better, but only `serde_json` is as strict as the client.
    match (
        parse_to_ast(&source, &CollectOptions::default(), &strict),
        serde_json::from_str::<IgnoredAny>(&source),
    ) {
        (Err(error), _) => {
            let fault = match error.kind() {
                ParseErrorKind::CommentsNotAllowed => FileFault::Comment,
                ParseErrorKind::TrailingCommasNotAllowed => FileFault::TrailingComma,
                ParseErrorKind::SingleQuotedStringsNotAllowed => FileFault::SingleQuotes,
                other => FileFault::Syntax(other.to_string().to_lowercase()),
            };
            at(error.range().start..error.range().end, fault)
        }
        (_, Err(error)) => {
            let above: usize = source
                .split_inclusive('\n')
                .take(error.line().saturating_sub(1))
                .map(str::len)
                .sum();
            let offset = source.floor_char_boundary((above + error.column()).saturating_sub(1));
            let message = error.to_string();
            at(
                offset..offset,
                FileFault::Syntax(message.split(" at line").next().unwrap_or("").to_owned()),
            )
        }
        (Ok(parsed), _) => parsed
            .value
            .filter(|root| root.as_object().is_none())
            .and_then(|_| at(start..start + 1, FileFault::NotAnObject)),
    }
}

/// Returns the last property with this name, which is the one that the client uses.
pub(crate) fn property<'o, 'a>(
    object: &'o ast::Object<'a>,
    name: &str,
) -> Option<&'o ast::ObjectProp<'a>> {
    object.properties.iter().rfind(|property| property.name.as_str() == name)
}

pub(crate) fn list<'o, 'a>(root: &'o ast::Object<'a>, list: Verdict) -> Option<&'o ast::Array<'a>> {
    property(property(root, "permissions")?.value.as_object()?, list.as_str())?.value.as_array()
}

/// Converts the object to JSON, leaving out the properties with bad values.
pub(crate) fn to_json(object: &ast::Object<'_>, bad: &[BadValue<'_, '_>]) -> Value {
    let good = object
        .properties
        .iter()
        .filter(|property| !bad.iter().any(|bad| span_of(bad.property) == span_of(*property)));
    Value::Object(
        good.map(|property| (property.name.as_str().to_owned(), convert(&property.value, bad)))
            .collect(),
    )
}

fn convert(value: &ast::Value<'_>, bad: &[BadValue<'_, '_>]) -> Value {
    match value {
        ast::Value::StringLit(string) => Value::from(string.value.as_ref()),
        ast::Value::NumberLit(number) => number.value.parse().unwrap_or(Value::Null),
        ast::Value::BooleanLit(flag) => Value::Bool(flag.value),
        ast::Value::Object(object) => to_json(object, bad),
        ast::Value::Array(array) => {
            array.elements.iter().map(|element| convert(element, bad)).collect()
        }
        ast::Value::NullKeyword(_) => Value::Null,
    }
}
