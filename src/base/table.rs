//! The format of the lists and tables that are built into the program.

use std::sync::OnceLock;

use foldhash::HashMap;

/// Built-in data, which is parsed at first use.
pub struct Table {
    text: &'static str,
    is_word_list: bool,
    rows: OnceLock<Vec<KeyValue>>,
    by_key: OnceLock<HashMap<&'static str, &'static str>>,
}

/// A key and its value, which is empty if the row has none.
type KeyValue = (&'static str, &'static str);

impl Table {
    /// A table with one `key => value` row on each line. A row may have no value, or several keys
    /// separated by `, `. An indented line continues the row above, and `#` starts a comment line.
    pub const fn new(text: &'static str) -> Self {
        Self { text, is_word_list: false, rows: OnceLock::new(), by_key: OnceLock::new() }
    }

    /// Keys with no values, separated by white space.
    pub const fn words(text: &'static str) -> Self {
        Self { text, is_word_list: true, rows: OnceLock::new(), by_key: OnceLock::new() }
    }

    /// Every key with its value, in the order written.
    pub fn rows(&self) -> impl Iterator<Item = KeyValue> + '_ {
        self.rows.get_or_init(|| self.parse()).iter().copied()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.rows().map(|(key, _)| -> &str { key })
    }

    /// The value in the first row that has this key.
    pub fn get(&self, key: &str) -> Option<&'static str> {
        let index = || Vec::from_iter(self.rows()).into_iter().rev().collect();
        self.by_key.get_or_init(index).get(key).copied()
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// Whether this word is in the key's value.
    pub(crate) fn has_pair(&self, key: &str, word: &str) -> bool {
        self.get(key).is_some_and(|value| contains_word(value, word))
    }

    fn parse(&self) -> Vec<KeyValue> {
        if self.is_word_list {
            return self.text.split_whitespace().map(|word| (word, "")).collect();
        }
        let ends = self.text.match_indices('\n').map(|(at, _)| at + 1);
        let ends = ends.filter(|&at| self.text.as_bytes().get(at) != Some(&b' '));
        let (mut rows, mut start) = (Vec::new(), 0);
        for end in ends.chain([self.text.len()]) {
            let row = self.text.get(start..end).unwrap_or("").trim_end_matches(['\r', '\n']);
            if !row.is_empty() && !row.starts_with('#') {
                let (keys, value) = row.split_once(" => ").unwrap_or((row, ""));
                rows.extend(keys.split(", ").map(|key| (key.trim_start(), value)));
            }
            start = end;
        }
        rows
    }
}

/// Whether `word` is in a space-separated list, matching case. Short lists need no [`Table`].
pub(crate) fn contains_word(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn rows_may_share_a_value_run_on_or_have_none() {
        let table = Table::new("# note\n\na, b c => 1\n  2\r\nbare key\na => later");
        assert_eq!(Vec::from_iter(table.keys()), ["a", "b c", "bare key", "a"]);
        assert!(table.has_pair("a", "2") && table.has_pair("b c", "1"));
        assert!(!table.has_pair("a", "later") && !table.has_pair("bare key", ""));
    }
}
