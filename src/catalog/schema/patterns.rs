//! A schema's patterns, rewritten so that the validator reads them as JavaScript would.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use crate::pattern;

/// Stands in place of a `pattern` that cannot be run, and holds the cause.
pub const UNUSABLE: &str = "x-toolgate-unusable-pattern";

/// For each pattern that the validator is given, the one that the schema has.
pub type Written = HashMap<String, String>;

pub fn translate(schema: &mut Value, written: &mut Written) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(|inner| translate(inner, written)),
        Value::Object(keywords) => {
            for (keyword, operand) in keywords.iter_mut() {
                match (keyword.as_str(), operand) {
                    ("const" | "enum" | "default" | "examples", _) => {}
                    (
                        "properties" | "patternProperties" | "dependentSchemas" | "dependencies"
                        | "$defs" | "definitions",
                        Value::Object(by_name),
                    ) => by_name.values_mut().for_each(|inner| translate(inner, written)),
                    (_, inner) => translate(inner, written),
                }
            }
            translate_own(keywords, written);
        }
        _ => {}
    }
}

fn translate_own(keywords: &mut Map<String, Value>, written: &mut Written) {
    let Some(Value::String(original)) = keywords.get("pattern").cloned() else { return };
    keywords.shift_remove("pattern");
    let conditions = match pattern::conditions(&original) {
        Ok((conditions, _)) => conditions,
        Err(problem) => {
            keywords.insert(UNUSABLE.into(), problem.message.into());
            return;
        }
    };
    // An `allOf` that is no list makes the whole schema invalid, which the validator reports.
    let Value::Array(all) = keywords.entry("allOf").or_insert(json!([])) else { return };
    for pattern::Condition { regex, must_match } in conditions {
        all.push(if must_match {
            json!({"pattern": regex})
        } else {
            json!({"not": {"type": "string", "pattern": regex}})
        });
        written.insert(regex, original.clone());
    }
}
