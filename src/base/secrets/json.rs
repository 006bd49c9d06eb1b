//! Finds secrets in JSON. A value's name can be its key, a sibling field such as `name`, or the
//! previous item in a list.

use std::ops::Range;

use jsonc_parser::{Scanner, ScannerOptions, tokens::Token};
use serde_json::{Map, Value};

use super::name::Hint;
use super::{is_listed, scan};
use crate::base::text::words;

/// Keys whose value names a sibling, as `name` does in `{"name": "DB_PASSWORD", "value": "…"}`.
const NAME_FIELDS: &str = "name key arg field header label variable selector element";
/// Keys whose value is named by one of [`NAME_FIELDS`].
const VALUE_FIELDS: &str =
    "value values text default const example examples equals in prefix matches";

/// A callback that takes a text and the ranges of its secrets, and may return a replacement text.
pub type Rewrite<'a> = &'a mut dyn FnMut(&str, Vec<Range<usize>>) -> Option<String>;

/// Applies `change` to every string in a value, including keys. `name` is the value's own key.
pub(crate) fn rewrite(name: &str, value: &mut Value, change: Rewrite<'_>) {
    walk(Hint::of(name), value, change);
}

/// Applies `change` to the strings, bare words and comments of JSON text, which may be invalid. A
/// number is included if its key names a credential. All other text is kept as written.
pub fn rewrite_text(text: &str, change: Rewrite<'_>) -> String {
    let source = text.trim_start_matches('\u{feff}');
    let mut written = text.strip_suffix(source).unwrap_or_default().to_owned();
    let mut scanner = Scanner::new(source, &ScannerOptions::default());
    let (mut copied, mut previous, mut hint) = (0, String::new(), Hint::None);
    let mut offer = |hint, text: &str| change(text, scan::find_under(hint, text));
    while let Ok(Some(token)) = scanner.scan() {
        let range = scanner.token_start()..scanner.token_end();
        let changed = match token {
            Token::String(string) => {
                previous = string.to_string();
                offer(std::mem::take(&mut hint), &string).map(|it| Value::from(it).to_string())
            }
            Token::CommentLine(_) | Token::CommentBlock(_) => {
                source.get(range.clone()).and_then(|comment| offer(Hint::None, comment))
            }
            Token::Number(number) if hint >= Hint::Key => {
                offer(hint, number).map(|it| Value::from(it).to_string())
            }
            Token::Word(word) => {
                word.clone_into(&mut previous);
                offer(hint, word)
            }
            other => {
                let is_option = previous.starts_with('-') && !previous.contains('=');
                let names_next = other == Token::Colon || other == Token::Comma && is_option;
                hint = if names_next { Hint::of(&previous) } else { Hint::None };
                None
            }
        };
        if let Some(changed) = changed {
            written.extend([source.get(copied..range.start).unwrap_or_default(), &changed]);
            copied = range.end;
        }
        written += source.get(copied..range.end).unwrap_or_default();
        copied = range.end;
    }
    // The text after a syntax error is scanned as plain text. It may start with an unquoted value,
    // which still belongs to the key before it.
    let rest = source.get(copied..).unwrap_or_default();
    let end = rest.find([',', '}', '\r', '\n']).filter(|_| hint > Hint::None).unwrap_or(0);
    let (value, rest) = rest.split_at_checked(end).unwrap_or(("", rest));
    let (gap, value) =
        value.split_at_checked(value.len() - value.trim_start().len()).unwrap_or(("", value));
    written
        + gap
        + offer(hint, value).as_deref().unwrap_or(value)
        + offer(Hint::None, rest).as_deref().unwrap_or(rest)
}

fn walk(hint: Hint, value: &mut Value, change: Rewrite<'_>) {
    match value {
        Value::String(text) => {
            if let Some(changed) = change(text, scan::find_under(hint, text)) {
                *text = changed;
            }
        }
        Value::Number(number) if hint >= Hint::Key => {
            let text = number.to_string();
            if let Some(changed) = change(&text, scan::find_under(hint, &text)) {
                *value = changed.into();
            }
        }
        Value::Array(items) => {
            let (is_pair, mut named) = (items.len() == 2, Hint::None);
            for item in items {
                // An item is named by the item before it in `["--password", "x"]`, and in a pair
                // such as `["X-Token", "x"]`.
                let name = item.as_str().filter(|it| it.chars().all(scan::is_word_character));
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
    let hints = entries.iter().filter_map(|(key, name)| Some((key, Hint::of(name.as_str()?))));
    let names = hints.filter(|(key, hint)| *hint > Hint::None && ends_in(NAME_FIELDS, key));
    let named = names.map(|(_, hint)| hint).fold(hint, Hint::max);
    // Members of an object under a key such as `secrets` or `auth` get at least the weakest hint,
    // which masks long, random, mixed-case values.
    let inherited = if hint >= Hint::Vague { Hint::Setting } else { Hint::None };
    for (key, mut item) in std::mem::take(entries) {
        let given =
            if named > Hint::None && ends_in(VALUE_FIELDS, &key) { named } else { inherited };
        let own = given.max(Hint::of(&key));
        walk(own, &mut item, change);
        // Two keys can be equal once masked. The later key then gets a number, to keep both values.
        let changed = change(&key, super::find(&key)).map(|masked| {
            if entries.contains_key(&masked) {
                format!("{masked} {}", entries.len())
            } else {
                masked
            }
        });
        entries.insert(changed.unwrap_or(key), item);
    }
}

/// Whether the last word of a key, such as `ParameterValue`, is one of these.
fn ends_in(fields: &str, key: &str) -> bool {
    words(key).last().is_some_and(|word| is_listed(fields, word))
}
