//! A JSON parser that refuses duplicate keys and deep nesting. Parsers disagree on such input, so a
//! server could read different values from those that were checked.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::bounds::SizeCounter;
use super::{messages, without_bom};
use crate::base::{Problem, limits, text};

type Wanted = fn(&Value) -> bool;

pub fn parse(text: &str) -> Result<Value, Problem> {
    skim(text, &[], |_| true)
}

/// Like [`parse`], with two differences. Duplicate keys are allowed inside the value at the key
/// path `lenient`, where the last one wins. Lists at the top two levels keep only their `wanted`
/// items, which saves memory on a large file.
pub(crate) fn skim(text: &str, lenient: &[&str], wanted: Wanted) -> Result<Value, Problem> {
    text::check_size(text.len())?;
    let text = without_bom(text);
    read(text, lenient, wanted).map_err(|error| messages::syntax_problem(text, &error))
}

pub(super) fn read(text: &str, lenient: &[&str], wanted: Wanted) -> serde_json::Result<Value> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let counter = &SizeCounter::new(limits::JSON_VALUES);
    let value =
        Strict { depth: 0, lenient, last_wins: false, wanted, counter }.deserialize(&mut reader)?;
    reader.end().map(|()| value)
}

#[derive(Clone, Copy)]
struct Strict<'a> {
    depth: usize,
    lenient: &'a [&'a str],
    last_wins: bool,
    wanted: Wanted,
    counter: &'a SizeCounter,
}

impl Strict<'_> {
    fn inside<E: Error>(self) -> Result<Self, E> {
        self.counter.container(self.depth).map_err(E::custom)?;
        Ok(Self { depth: self.depth + 1, lenient: &[], ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Strict<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        self.counter.value().map_err(D::Error::custom)?;
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Strict<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let inside = self.inside()?;
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(inside)? {
            if self.depth > 1 || (self.wanted)(&item) {
                list.push(item);
            }
        }
        Ok(Value::Array(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let inside = self.inside()?;
        let mut object = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            if !self.last_wins && object.contains_key(&key) {
                let key = text::shorten(&key, 60);
                return Err(A::Error::custom(format!("the key `{key}` appears twice")));
            }
            let reader = match self.lenient {
                [last] if *last == key => Strict { last_wins: true, ..inside },
                [first, lenient @ ..] if *first == key => Strict { lenient, ..inside },
                _ => inside,
            };
            object.insert(key, entries.next_value_seed(reader)?);
        }
        Ok(Value::Object(object))
    }
}
