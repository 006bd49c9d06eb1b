//! Makes the copy of a schema that the validator compiles. The copy omits annotations such as
//! `format`, which the validator might enforce. It replaces `multipleOf` and backtracking patterns
//! with their results for one call.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Map, Value, json};

use super::checks::{CheckId, SchemaCheck};
use super::outline::{Node, Outline, decoded, is_check};
use super::results::{CheckResult, CheckResults, CheckTarget};

/// The key that holds a check's id in the subschema that replaces the check.
const CHECK_MARK: &str = "x-toolgate-check";
const NOT_IN_A_URL: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');
const NOT_IN_A_FRAGMENT: &AsciiSet = &NOT_IN_A_URL.add(b'#').add(b'%').add(b'[').add(b']');

pub(super) fn for_validator(outline: &Outline, results: &CheckResults) -> Value {
    Rewriter { outline, results }.copy(&outline.schema)
}

/// The id of the check that an `enum` marks, if the rewrite added that `enum`.
pub(super) fn marked_check(choices: &[Value]) -> Option<CheckId> {
    choices.first()?.get(CHECK_MARK)?.as_u64()?.try_into().ok()
}

struct Rewriter<'a> {
    outline: &'a Outline,
    results: &'a CheckResults,
}

impl Rewriter<'_> {
    fn copy(&self, part: &Value) -> Value {
        match (part, self.outline.node_of(part)) {
            (Value::Object(keywords), Some(node)) => self.subschema(keywords, node).into(),
            (Value::Object(members), None) => {
                members.iter().map(|(key, inner)| (key.clone(), self.copy(inner))).collect()
            }
            (Value::Array(items), _) => items.iter().map(|item| self.copy(item)).collect(),
            _ => part.clone(),
        }
    }

    fn subschema(&self, keywords: &Map<String, Value>, node: &Node) -> Map<String, Value> {
        let mut copy = Map::new();
        for (keyword, operand) in keywords {
            let operand = match (keyword.as_str(), operand) {
                ("format" | "contentEncoding" | "contentMediaType", _) => continue,
                _ if is_check(keyword, operand) => continue,
                ("$ref" | "$dynamicRef" | "$id" | "id", Value::String(url)) => self.url(url).into(),
                ("patternProperties", Value::Object(each)) => {
                    each.iter().map(|(key, inner)| (self.key(key), self.copy(inner))).collect()
                }
                _ => self.copy(operand),
            };
            copy.insert(keyword.clone(), operand);
        }
        for condition in node.checks.iter().filter_map(|id| self.condition(*id)) {
            // An `allOf` that is not a list makes the schema invalid, which the validator reports.
            if let Value::Array(all) = copy.entry("allOf").or_insert(json!([])) {
                all.push(condition);
            }
        }
        copy
    }

    /// A subschema that accepts those of this call's values that pass the check. The second branch
    /// of its `anyOf` only puts the check's id into the validator's error.
    fn condition(&self, id: CheckId) -> Option<Value> {
        let check = self.outline.checks.get(id)?;
        let passes = match check.regex() {
            Some(regex) => json!({"pattern": regex}),
            None => match self.results.get(&(id, CheckTarget::Value))? {
                CheckResult::NonePassed => json!({"not": {"type": check.subject()}}),
                CheckResult::Listed(failed) => json!({"not": {"enum": failed}}),
            },
        };
        Some(json!({"anyOf": [passes, {"enum": [{CHECK_MARK: id}]}]}))
    }

    /// Rewrites a `patternProperties` pattern into a regular one that matches the same keys of this
    /// call.
    fn key(&self, written: &str) -> String {
        let checks = &self.outline.checks;
        let Some(id) = checks.find(&written.into()) else { return written.to_owned() };
        let regex = match (
            checks.get(id).and_then(SchemaCheck::regex),
            self.results.get(&(id, CheckTarget::Key)),
        ) {
            (Some(regex), _) => regex.to_owned(),
            (None, None) => String::new(),
            // `[a&&b]` is an empty class, which matches no key.
            (None, Some(CheckResult::NonePassed)) => "[a&&b]".to_owned(),
            (None, Some(CheckResult::Listed(keys))) => {
                let keys = keys.iter().filter_map(Value::as_str).map(regex_syntax::escape);
                format!("^(?:{})$", keys.collect::<Vec<_>>().join("|"))
            }
        };
        // The empty named group keeps two patterns distinct even if they rewrite to the same text.
        format!("(?<check{id}>){regex}")
    }

    /// Percent-encodes an id or a reference, since drafts 6 and 7 reject one such as
    /// `#/definitions/Page<User>`. A pointer into `patternProperties` gets the rewritten key.
    fn url(&self, written: &str) -> String {
        let Some((address, fragment)) = written.split_once('#') else {
            return utf8_percent_encode(written, NOT_IN_A_URL).to_string();
        };
        let (fragment, mut previous) = (decoded(fragment), "");
        let segments = fragment.split('/').map(|segment| {
            if std::mem::replace(&mut previous, segment) != "patternProperties" {
                return segment.to_owned();
            }
            let key = self.key(&segment.replace("~1", "/").replace("~0", "~"));
            key.replace('~', "~0").replace('/', "~1")
        });
        let fragment = segments.collect::<Vec<_>>().join("/");
        format!("{}#{}", self.url(address), utf8_percent_encode(&fragment, NOT_IN_A_FRAGMENT))
    }
}
