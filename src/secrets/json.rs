//! Secrets in JSON, where a value's name is its key, a field beside it, or the item before it.

use std::ops::Range;

use serde_json::{Map, Value};

use super::name::Hint;
use super::{lists, scan};

/// In `{"name": "DB_PASSWORD", "value": "…"}`, the fields that name a value and those that hold it.
const NAME_FIELDS: &str = "name key arg field header label variable selector element secret_name";
const VALUE_FIELDS: &str = "value values text default const example examples equals in prefix matches";

/// Given a text and where its secrets are, answers with the text to put in its place, if any.
type Rewrite<'a> = &'a mut dyn FnMut(&str, Vec<Range<usize>>) -> Option<String>;

/// Offers every text in the value of `name` for rewriting, keys included.
pub fn rewrite(name: &str, value: &mut Value, change: Rewrite<'_>) {
    walk(Hint::of(name), value, change);
}

fn walk(hint: Hint, value: &mut Value, change: Rewrite<'_>) {
    match value {
        Value::String(text) => {
            if let Some(changed) = change(text, scan::find_under(hint, text)) {
                *text = changed;
            }
        }
        Value::Number(number) if hint == Hint::Password => {
            let text = number.to_string();
            if let Some(changed) = change(&text, scan::find_under(hint, &text)) {
                *value = changed.into();
            }
        }
        Value::Array(items) => {
            let (is_pair, mut named) = (items.len() == 2, Hint::None);
            for item in items {
                // An option names the argument after it, and so does the first of a pair.
                let name = item.as_str().filter(|it| !it.contains(['=', ' ', ':']));
                let next = name.filter(|it| is_pair || it.starts_with('-')).map(Hint::of);
                let is_option = name.is_some_and(|it| it.starts_with('-'));
                let own = if is_pair { named.min(Hint::Token) } else { named };
                walk(if is_option { hint } else { hint.max(own) }, item, change);
                named = next.unwrap_or_default();
            }
        }
        Value::Object(entries) => walk_object(hint, entries, change),
        _ => {}
    }
}

fn walk_object(hint: Hint, entries: &mut Map<String, Value>, change: Rewrite<'_>) {
    let names = entries.iter().filter(|(key, _)| lists(NAME_FIELDS, key));
    let named = names.filter_map(|(_, name)| name.as_str()).map(Hint::of).fold(hint, Hint::max);
    // Whatever is kept under `secrets` or `auth` is suspect, if it looks random.
    let inherited = if hint >= Hint::Vague { Hint::Setting } else { Hint::None };
    for (key, mut item) in std::mem::take(entries) {
        let own = if lists(VALUE_FIELDS, &key) { named } else { Hint::of(&key).max(inherited) };
        walk(own, &mut item, change);
        let changed = change(&key, scan::find(&key)).filter(|it| !entries.contains_key(it));
        entries.insert(changed.unwrap_or(key), item);
    }
}
