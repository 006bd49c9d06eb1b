//! Finding, removing and adding the keys of a settings file that is valid JSON.

use std::ops::Range;

use jsonc_parser::ast::Object;
use jsonc_parser::common::Ranged;

use crate::clients::claude_code::settings::{parse_loosely, remove_rule, without_mark};

/// One `"name": value` of an object.
pub(crate) struct Key {
    pub name: String,
    pub span: Range<usize>,
    pub name_span: Range<usize>,
    pub value: Range<usize>,
    pub children: Vec<Key>,
    /// The strings in its value, if that is a list.
    pub texts: Vec<(String, Range<usize>)>,
}

/// The top-level keys, repeated ones included.
pub(crate) fn read(text: &str) -> Vec<Key> {
    fn keys_of(object: &Object<'_>) -> Vec<Key> {
        let keys = object.properties.iter().map(|property| Key {
            name: property.name.as_str().to_owned(),
            span: property.start()..property.end(),
            name_span: property.name.start()..property.name.end(),
            value: property.value.start()..property.value.end(),
            children: property.value.as_object().map(keys_of).unwrap_or_default(),
            texts: (property.value.as_array().into_iter().flat_map(|list| &list.elements))
                .filter_map(|it| {
                    Some((it.as_string_lit()?.value.to_string(), it.start()..it.end()))
                })
                .collect(),
        });
        keys.collect()
    }
    parse_loosely(&without_mark(text)).as_ref().map(keys_of).unwrap_or_default()
}

/// The key that the client reads at a dotted path: the last of each name.
pub(crate) fn find<'a>(keys: &'a [Key], path: &str) -> Option<&'a Key> {
    match path.split_once('.') {
        Some((outer, inner)) => find(&find(keys, outer)?.children, inner),
        None => keys.iter().rfind(|key| key.name == path),
    }
}

impl Key {
    pub(crate) fn line(&self, text: &str) -> usize {
        crate::base::text::position(text, self.span.start).line
    }

    pub(crate) fn removed_from(&self, text: &str) -> Option<String> {
        remove_rule(text, self.span.clone())
    }

    pub(crate) fn renamed_in(&self, text: &str, name: &str) -> Option<String> {
        Some(format!(
            "{}\"{name}\"{}",
            text.get(..self.name_span.start)?,
            text.get(self.name_span.end..)?
        ))
    }
}

/// Adds a key at the start of its object. One that is already there stays as it is.
pub(crate) fn insert(text: &str, path: &str, value: &str) -> Option<String> {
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
