//! Finds hooks written where the client would never run them. Such a hook may be meant to guard
//! tool calls, so the client ignores the whole file.

use jsonc_parser::ast::{Object, ObjectProp, Value};

use crate::clients::claude_code::lists;

pub(crate) fn misplaced<'o, 'a>(root: &'o Object<'a>) -> Option<&'o ObjectProp<'a>> {
    root.properties.iter().find_map(|property| match (property.name.as_str(), &property.value) {
        ("hooks", Value::Object(events)) => {
            events.properties.iter().find_map(|event| match event.name.as_str() {
                name if lists::GUARD_EVENTS.has(name) => None,
                "hooks" => stray(event, false),
                _ => stray(event, event.value.as_array().is_some()),
            })
        }
        ("hooks", Value::Array(list)) => {
            list.elements.iter().any(|hook| hook.as_object().is_some()).then_some(property)
        }
        _ => stray(property, false),
    })
}

/// Finds a misplaced hook in a property. `in_event` is true below an event that cannot stop a call,
/// where a `hooks` list is harmless.
fn stray<'o, 'a>(property: &'o ObjectProp<'a>, in_event: bool) -> Option<&'o ObjectProp<'a>> {
    let (name, value) = (property.name.as_str(), &property.value);
    if lists::FREE_FORM_KEYS.has(name) {
        return None;
    }
    let is_stray = match value {
        Value::Array(array) if array.elements.is_empty() => false,
        Value::Array(_) if name == "hooks" => !in_event,
        Value::NullKeyword(_) => false,
        _ => lists::GUARD_EVENTS.has(name),
    };
    if is_stray {
        return Some(property);
    }
    within(value, in_event || lists::OTHER_EVENTS.has(name))
}

fn within<'o, 'a>(value: &'o Value<'a>, in_event: bool) -> Option<&'o ObjectProp<'a>> {
    match value {
        Value::Object(object) => object.properties.iter().find_map(|inner| stray(inner, in_event)),
        Value::Array(array) => array.elements.iter().find_map(|inner| within(inner, in_event)),
        _ => None,
    }
}
