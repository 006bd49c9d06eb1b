//! A parsed JSON, TOML or YAML document that remembers where each key and value is written.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Node {
    pub value: NodeValue,
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum NodeValue {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub key: String,
    /// Where the key starts.
    pub at: usize,
    /// The index of the file, for a tree that is merged from several.
    pub file: usize,
    pub node: Node,
}

impl Node {
    pub(crate) const EMPTY: Self = Self { value: NodeValue::Map(Vec::new()), span: 0..0 };

    /// The entries of a map. Any other value has none.
    pub(crate) fn entries(&self) -> &[Entry] {
        if let NodeValue::Map(entries) = &self.value { entries } else { &[] }
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.value, NodeValue::Map(_))
    }

    /// The entry that these keys lead to.
    pub(crate) fn entry(&self, path: &[&str]) -> Option<&Entry> {
        let (key, rest) = path.split_first()?;
        let entry = self.entries().iter().find(|it| it.key == *key)?;
        if rest.is_empty() { Some(entry) } else { entry.node.entry(rest) }
    }

    pub(crate) fn get(&self, path: &[&str]) -> Option<&Self> {
        Some(&self.entry(path)?.node)
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let NodeValue::Text(text) = &self.value { Some(text) } else { None }
    }

    pub(crate) fn text_at(&self, path: &[&str]) -> Option<&str> {
        self.get(path)?.text()
    }

    pub(crate) fn bool_at(&self, path: &[&str]) -> Option<bool> {
        if let NodeValue::Bool(flag) = self.get(path)?.value { Some(flag) } else { None }
    }

    pub(crate) fn items(&self) -> Option<&[Self]> {
        if let NodeValue::List(items) = &self.value { Some(items) } else { None }
    }

    /// The items of a list that holds only text.
    pub(crate) fn texts(&self) -> Option<Vec<&str>> {
        self.items()?.iter().map(Self::text).collect()
    }

    /// The value on one line, for comparing two versions of it.
    pub(crate) fn written(&self) -> String {
        let joined = |parts: Vec<String>| parts.join(", ");
        match &self.value {
            NodeValue::Null => "null".to_owned(),
            NodeValue::Bool(flag) => flag.to_string(),
            NodeValue::Number(number) => number.to_string(),
            NodeValue::Text(text) => serde_json::Value::from(text.as_str()).to_string(),
            NodeValue::List(items) => {
                format!("[{}]", joined(items.iter().map(Self::written).collect()))
            }
            NodeValue::Map(entries) => {
                format!(
                    "{{{}}}",
                    joined(
                        entries
                            .iter()
                            .map(|it| format!("{} = {}", it.key, it.node.written()))
                            .collect()
                    )
                )
            }
        }
    }
}

impl Entry {
    /// From the start of the key to the end of the value.
    pub(crate) fn span(&self) -> Range<usize> {
        self.at..self.node.span.end
    }
}
