//! Checks the types of the keys in `config.toml` that Codex knows.

use crate::base::{Sentence, Table, sentence};
use crate::clients::common::{Entry, Node, NodeValue};

static KEYS: Table = Table::new(include_str!("keys.txt"));

/// Returns the first entry with a wrong value, and what is wrong with it.
pub(super) fn first_fault(root: &Node) -> Option<(&Entry, Sentence)> {
    KEYS.rows().find_map(|(path, wanted)| {
        let entry = entries_at(root, path).into_iter().find(|it| !fits(&it.node, wanted))?;
        let wanted = match wanted {
            "text" => sentence!("text in quotes"),
            "word" => sentence!("text in quotes that is not empty"),
            "count" => sentence!("a whole number that is not negative"),
            "switch" => sentence!("true, false or a table"),
            "bool" => sentence!("true or false"),
            "number" => sentence!("a whole number"),
            "table" => sentence!("a table"),
            "texts" => sentence!("a list of texts"),
            words => sentence!("one of {}", Sentence::list(words.split('|'))),
        };
        Some((entry, sentence!("{} must be {}", entry.key, wanted)))
    })
}

/// The entries at a path such as `projects.*.trust_level`.
pub(super) fn entries_at<'a>(node: &'a Node, path: &str) -> Vec<&'a Entry> {
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    let own = node.entries().iter().filter(|it| key == "*" || it.key == key);
    if rest.is_empty() {
        own.collect()
    } else {
        own.flat_map(|it| entries_at(&it.node, rest)).collect()
    }
}

/// The tools that a server's table names, in its two lists or with an approval mode of their own.
pub(super) fn named_tools(server: &Entry) -> impl Iterator<Item = &str> {
    let in_lists = ["enabled_tools", "disabled_tools"]
        .into_iter()
        .filter_map(|key| server.node.get(&[key])?.texts())
        .flatten();
    let with_mode = entries_at(&server.node, "tools.*").into_iter().map(|it| it.key.as_str());
    in_lists.chain(with_mode)
}

fn fits(node: &Node, wanted: &str) -> bool {
    match wanted {
        "text" => node.text().is_some(),
        "word" => node.text().is_some_and(|it| !it.is_empty()),
        "count" => matches!(node.value, NodeValue::Number(0.0..)),
        "switch" => fits(node, "bool") || node.is_map(),
        "bool" => matches!(node.value, NodeValue::Bool(_)),
        "number" => matches!(node.value, NodeValue::Number(_)),
        "table" => node.is_map(),
        "texts" => node.texts().is_some(),
        words => words.split('|').any(|word| node.text() == Some(word)),
    }
}

/// Whether a file with this key at its top level is likely to be Codex's.
pub(super) fn is_known(key: &str) -> bool {
    KEYS.has(key) || key == "approval_policy"
}
