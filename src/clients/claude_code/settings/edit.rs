//! Adds one rule, leaving the rest of the file's text unchanged. Comments are tolerated.

use serde_json::Value;

use super::{span_of, syntax};
use crate::base::Verdict;
use crate::base::json::edit::{append, with_blank_for_bom};

/// Appends a rule to a list, creating the list if necessary. A rule that is already there is not
/// repeated. Returns `None` if the text is too broken to find the list.
pub fn add_rule(text: &str, list: Verdict, rule: &str) -> Option<String> {
    let source = with_blank_for_bom(text);
    if source.trim().is_empty() {
        return add_rule("{\n}\n", list, rule);
    }
    let root = syntax::parse_loosely(&source)?;
    let (key, entry) = (format!("\"{list}\": "), Value::from(rule).to_string());
    let new_list = [format!("{key}["), format!("\t{entry}"), "]".to_owned()];
    let Some(permissions) = syntax::property(&root, "permissions") else {
        let inner = new_list.iter().map(|line| format!("\t{line}"));
        let lines: Vec<String> = ["\"permissions\": {".to_owned()]
            .into_iter()
            .chain(inner)
            .chain(["}".to_owned()])
            .collect();
        return append(text, span_of(&root), root.properties.last().map(span_of), &lines);
    };
    let permissions = permissions.value.as_object()?;
    let Some(existing) = syntax::property(permissions, list.as_str()) else {
        let last = permissions.properties.last().map(span_of);
        return append(text, span_of(permissions), last, &new_list);
    };
    let array = existing.value.as_array()?;
    if array.elements.iter().filter_map(|it| it.as_string_lit()).any(|it| it.value == rule) {
        return Some(text.to_owned());
    }
    append(text, span_of(array), array.elements.last().map(span_of), &[entry])
}
