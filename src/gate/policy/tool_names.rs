//! The `tool` of a rule or of a `never` test: one name pattern, or a list of them.

use std::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::{Problem, Sentence, json};
use crate::gate::catalog::Entry;

const LISTED: usize = 12;

/// At least one tool name, in which `*` is any run of characters. A single name is written as text,
/// and several as a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolNames(Vec<String>);

impl ToolNames {
    /// Returns `None` if there are no names.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Option<Self> {
        Some(Self(names.into_iter().map(Into::into).collect())).filter(|it| !it.0.is_empty())
    }

    pub fn names(&self) -> &[String] {
        &self.0
    }

    pub(crate) fn names_mut(&mut self) -> &mut [String] {
        &mut self.0
    }

    /// Whether the tool matches any of the names, on a server that matches `server`.
    pub fn cover(&self, server: Option<&str>, tool: &Entry) -> bool {
        self.0.iter().any(|name| tool.is_named(server, name))
    }

    /// Whether this is the one given name and no other.
    pub fn is_only(&self, name: &str) -> bool {
        self.0 == [name]
    }

    pub(crate) fn has_wildcard(&self) -> bool {
        self.0.iter().any(|name| name.contains('*'))
    }

    pub fn describe(&self) -> Sentence {
        Sentence::some_of(self.0.iter().map(|name| Sentence::list([name])), LISTED)
    }

    /// Parses a form's field: names with commas between them, or a JSON list.
    pub fn from_typed(text: &str) -> Result<Self, Problem> {
        if text.trim_start().starts_with("[\"") {
            return json::read(text);
        }
        let names =
            text.split(',').map(|name| name.trim().trim_matches(['"', '\'', '`', '“', '”']));
        Self::new(names.filter(|name| !name.is_empty())).ok_or_else(|| {
            Problem::new("the tool's name is missing")
                .help("type a tool's name, or `*` for every tool")
        })
    }

    /// The text that [`Self::from_typed`] reads back as these names.
    pub fn to_typed(&self) -> String {
        let plain = self.to_string();
        if Self::from_typed(&plain).as_ref() == Ok(self) { plain } else { json::compact(&self.0) }
    }
}

impl From<&str> for ToolNames {
    fn from(name: &str) -> Self {
        Self(vec![name.to_owned()])
    }
}

impl fmt::Display for ToolNames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(", "))
    }
}

impl Serialize for ToolNames {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        match self.names() {
            [only] => only.serialize(writer),
            all => all.serialize(writer),
        }
    }
}

impl<'de> Deserialize<'de> for ToolNames {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_any(NameOrList)
    }
}

/// A visitor, because the error of an untagged enum would not say what is wrong.
struct NameOrList;

impl<'de> Visitor<'de> for NameOrList {
    type Value = ToolNames;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a tool's name or a list of names")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<ToolNames, E> {
        Ok(name.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<ToolNames, A::Error> {
        let names = std::iter::from_fn(|| items.next_element::<String>().transpose());
        ToolNames::new(names.collect::<Result<Vec<_>, _>>()?).ok_or_else(|| {
            Error::custom("the list of tools is empty; add a name, or write \"*\" for every tool")
        })
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for ToolNames {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "ToolNames".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "type": ["string", "array"],
            "items": {"type": "string"},
            "minItems": 1,
        })
    }
}
