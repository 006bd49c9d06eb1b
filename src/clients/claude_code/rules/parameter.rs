//! Parameter rules, which test one field of a call's input.

use serde_json::Value;

use crate::base::{contains_word, glob, main_field};
use crate::clients::claude_code::lists;

/// `name:value`, a test of one field of the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub value: String,
}

impl Parameter {
    pub(crate) fn parse(tool: &str, content: &str) -> Option<Self> {
        let (name, value) = content.split_once(':')?;
        let name = name.trim();
        let possible = match lists::PARAMETERS.get(tool) {
            Some(fields) => contains_word(fields, name),
            None => Some(name) != main_field(tool),
        };
        (possible && !name.is_empty())
            .then(|| Self { name: name.to_owned(), value: value.trim().to_owned() })
    }

    /// For an MCP tool, matching ignores case and looks at every scalar nested in the field.
    pub(crate) fn matches(&self, tool: &str, input: &Value) -> bool {
        if !tool.starts_with("mcp__") {
            let text = input.get(&self.name).and_then(scalar_text);
            return text.is_some_and(|text| glob::matches(&self.value, text.trim()));
        }
        let (name, pattern) = (self.name.to_lowercase(), self.value.to_lowercase());
        let fields = input.as_object().into_iter().flatten();
        let mut pending: Vec<&Value> =
            fields.filter(|(key, _)| key.to_lowercase() == name).map(|(_, value)| value).collect();
        while let Some(value) = pending.pop() {
            pending.extend(value.as_array().into_iter().flatten());
            pending.extend(value.as_object().into_iter().flat_map(|object| object.values()));
            if scalar_text(value)
                .is_some_and(|text| glob::matches(&pattern, &text.trim().to_lowercase()))
            {
                return true;
            }
        }
        false
    }
}

/// Returns a scalar as text. As in JavaScript, the number `1.0` becomes `1`.
fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => number.as_f64().map(|number| number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}
