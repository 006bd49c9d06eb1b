//! Finds, removes and adds keys in the text of a settings file that is valid JSON.

use std::ops::Range;

use jsonc_parser::ast::Object;

use super::audit::fix;
use crate::base::json::edit::{remove_member, splice, with_blank_for_bom};
use crate::base::{Layer, sentence};
use crate::clients::claude_code::settings::{file_id, parse_loosely, span_of};
use crate::findings::{FileEdit, Fix};

/// One `"name": value` of an object.
pub(crate) struct Key {
    pub name: String,
    pub span: Range<usize>,
    pub name_span: Range<usize>,
    pub value: Range<usize>,
    pub children: Vec<Key>,
    /// The strings in the value, if the value is a list.
    pub texts: Vec<(String, Range<usize>)>,
}

/// Returns the top-level keys, including repeated ones.
pub(super) fn read(text: &str) -> Vec<Key> {
    fn keys_of(object: &Object<'_>) -> Vec<Key> {
        let keys = object.properties.iter().map(|property| Key {
            name: property.name.as_str().to_owned(),
            span: span_of(property),
            name_span: span_of(&property.name),
            value: span_of(&property.value),
            children: property.value.as_object().map(keys_of).unwrap_or_default(),
            texts: (property.value.as_array().into_iter().flat_map(|list| &list.elements))
                .filter_map(|it| Some((it.as_string_lit()?.value.to_string(), span_of(it))))
                .collect(),
        });
        keys.collect()
    }
    parse_loosely(&with_blank_for_bom(text)).as_ref().map(keys_of).unwrap_or_default()
}

/// Returns the key at a dotted path. Of several keys with one name, the client uses the last.
pub(super) fn find<'a>(keys: &'a [Key], path: &str) -> Option<&'a Key> {
    match path.split_once('.') {
        Some((outer, inner)) => find(&find(keys, outer)?.children, inner),
        None => keys.iter().rfind(|key| key.name == path),
    }
}

impl Key {
    pub(super) fn line(&self, text: &str) -> usize {
        crate::base::text::position(text, self.span.start).line
    }

    pub(super) fn removed_from(&self, text: &str) -> Option<String> {
        remove_member(text, self.span.clone())
    }

    /// Returns a fix that removes this key from the file of `layer`, whose text is `text`.
    pub(super) fn removal(&self, layer: Layer, text: &str) -> Option<Fix> {
        let edit = FileEdit::between(file_id(layer), text, &self.removed_from(text)?);
        Some(fix(sentence!("Remove the setting"), vec![edit]))
    }

    pub(super) fn renamed_in(&self, text: &str, name: &str) -> Option<String> {
        splice(text, self.name_span.clone(), &format!("\"{name}\""))
    }
}

/// Adds a key at the start of its object, unless the key is already there.
pub(super) fn insert(text: &str, path: &str, value: &str) -> Option<String> {
    let keys = read(text);
    if find(&keys, path).is_some() {
        return Some(text.to_owned());
    }
    let (brace, name) = match path.split_once('.') {
        Some((outer, name)) => match find(&keys, outer) {
            Some(object) => (object.value.start, name),
            None => return insert(text, outer, &format!("{{ \"{name}\": {value} }}")),
        },
        None => (text.find('{')?, path),
    };
    let (before, after) = text.split_at_checked(brace + 1)?;
    let gap = after.strip_suffix(after.trim_start())?;
    let comma = if after.trim_start().starts_with('}') { "" } else { "," };
    Some(format!("{before}{gap}\"{name}\": {value}{comma}{after}"))
}
