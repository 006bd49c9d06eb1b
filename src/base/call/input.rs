//! A call's arguments.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::base::{Problem, json, secrets};

/// A call's arguments. Unusable JSON, such as an object with duplicate keys, is kept as text so
/// that the call can be refused and logged.
#[derive(Clone, Debug, PartialEq)]
pub struct Input(Result<Value, UnusableJson>);

#[derive(Clone, Debug, PartialEq)]
struct UnusableJson {
    text: String,
    cause: String,
}

impl Input {
    /// Fails only for text that is not JSON at all.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        json::check_syntax(text)?;
        Ok(Self::from_json(text))
    }

    /// For text that is known to be JSON.
    pub(crate) fn from_json(text: &str) -> Self {
        match json::parse(text) {
            Ok(value) => value.into(),
            Err(problem) => {
                Self(Err(UnusableJson { text: text.to_owned(), cause: problem.message }))
            }
        }
    }

    /// The arguments, which are a JSON object, or why they cannot be used.
    pub fn arguments(&self) -> Result<&Value, &str> {
        self.0.as_ref().map_err(|unusable| unusable.cause.as_str())
    }

    pub fn secrets(&self) -> secrets::Known {
        self.arguments().map(|input| secrets::Known::of("", input)).unwrap_or_default()
    }

    /// A copy in which `change` has been applied to every string.
    pub(crate) fn rewritten(&self, change: secrets::Rewrite<'_>) -> Self {
        match &self.0 {
            Ok(value) => {
                let mut value = value.clone();
                secrets::rewrite("", &mut value, change);
                value.into()
            }
            Err(unusable) => Self::parse(&secrets::rewrite_text(&unusable.text, change))
                .unwrap_or_else(|_| Value::from(secrets::MASK).into()),
        }
    }

    /// Repairs arguments whose only fault is an unpaired surrogate, such as half of an emoji, by
    /// putting U+FFFD in its place. Clients written in JavaScript accept such text.
    pub(crate) fn with_surrogates_replaced(&self) -> Option<Self> {
        let text = json::without_half_characters(&self.0.as_ref().err()?.text)?;
        Some(Self::from_json(&text))
            .filter(|with_surrogates_replaced| with_surrogates_replaced.0.is_ok())
    }
}

impl Default for Input {
    fn default() -> Self {
        Self(Ok(Value::Object(Map::new())))
    }
}

impl From<Value> for Input {
    fn from(value: Value) -> Self {
        if value.is_object() {
            return Self(Ok(value));
        }
        let cause = format!("expected an object, found {}", json::type_name(&value));
        Self(Err(UnusableJson { text: value.to_string(), cause }))
    }
}

impl<'de> Deserialize<'de> for Input {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        Box::<RawValue>::deserialize(reader).map(|raw| Self::from_json(raw.get()))
    }
}

impl Serialize for Input {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Ok(value) => value.serialize(writer),
            // Raw line breaks in JSON are only white space, and would split a JSON Lines record.
            Err(unusable) => RawValue::from_string(unusable.text.replace(['\n', '\r', '\t'], " "))
                .map_err(serde::ser::Error::custom)?
                .serialize(writer),
        }
    }
}
