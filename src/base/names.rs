//! Guesses the purpose of a tool or an argument from its name. Lints and suggestions use these
//! guesses, and proofs never do.

use serde_json::{Map, Value};

use super::contains_word;
pub(crate) use super::text::words;

const READING: &str = "get list search read find fetch query retrieve describe show view";
const CHANGING: &str = "create update delete remove add set write edit move merge push run send";
const PATHS: &str =
    "path paths file files filename filepath dir directory folder source destination src dst dest";

/// Whether a name such as `move_file` has any word of a space-separated list.
pub(crate) fn has_word(name: &str, any_of: &str) -> bool {
    words(name).iter().any(|word| contains_word(any_of, word))
}

/// Whether an argument's name suggests that its value is a path.
pub(crate) fn names_path(argument: &str) -> bool {
    words(argument).last().is_some_and(|last| contains_word(PATHS, last))
}

/// Whether an argument's name suggests that its value is a URL.
pub(crate) fn names_url(argument: &str) -> bool {
    has_word(argument, "url urls uri href")
}

/// Whether a tool seems to be read-only, judging by its annotations or else by its name.
pub(crate) fn only_reads(name: &str, definition: &Map<String, Value>) -> bool {
    let hint = |hint| definition.get("annotations")?.get(hint)?.as_bool();
    hint("readOnlyHint").unwrap_or_else(|| {
        hint("destructiveHint") != Some(true)
            && has_word(name, READING)
            && !has_word(name, CHANGING)
    })
}
