//! The copy of a schema that the validator is given: without annotations that it would assert,
//! and with answers in place of the keywords that it cannot judge.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Map, Value, json};

use super::answers::{Answer, Answers, Role};
use super::checks::{Check, CheckId};
use super::outline::{Node, Outline, decoded, is_check};

/// The key under which a subschema that stands for a check holds the check's id.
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

pub(crate) fn for_validator(outline: &Outline, answers: &Answers) -> Value {
    Rewriter { outline, answers }.copy(&outline.schema)
}

/// The check that an `enum` in the rewritten schema stands for, if it is one of ours.
pub(crate) fn marked_check(choices: &[Value]) -> Option<CheckId> {
    choices.first()?.get(CHECK_MARK)?.as_u64()?.try_into().ok()
}

struct Rewriter<'a> {
    outline: &'a Outline,
    answers: &'a Answers,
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
            // An `allOf` that is no list makes the schema invalid, which the validator reports.
            if let Value::Array(all) = copy.entry("allOf").or_insert(json!([])) {
                all.push(condition);
            }
        }
        copy
    }

    /// A subschema that takes, of this call's values, those that pass the check. Its second form
    /// is never the one that fits: it is there to name the check in the validator's error.
    fn condition(&self, id: CheckId) -> Option<Value> {
        let check = self.outline.checks.get(id)?;
        let passes = match check.regex() {
            Some(regex) => json!({"pattern": regex}),
            None => match self.answers.get(&(id, Role::Value))? {
                Answer::NonePassed => json!({"not": {"type": check.subject()}}),
                Answer::Listed(failed) => json!({"not": {"enum": failed}}),
            },
        };
        Some(json!({"anyOf": [passes, {"enum": [{CHECK_MARK: id}]}]}))
    }

    /// A regular pattern that matches, of this call's keys, those that the written one does.
    fn key(&self, written: &str) -> String {
        let checks = &self.outline.checks;
        let Some(id) = checks.find(&written.into()) else { return written.to_owned() };
        let regex =
            match (checks.get(id).and_then(Check::regex), self.answers.get(&(id, Role::Key))) {
                (Some(regex), _) => regex.to_owned(),
                (None, None) => String::new(),
                (None, Some(Answer::NonePassed)) => "[a&&b]".to_owned(),
                (None, Some(Answer::Listed(keys))) => {
                    let keys = keys.iter().filter_map(Value::as_str).map(regex_syntax::escape);
                    format!("^(?:{})$", keys.collect::<Vec<_>>().join("|"))
                }
            };
        // The empty group keeps apart two patterns that come to the same text.
        format!("(?<check{id}>){regex}")
    }

    /// The metaschemas of drafts 6 and 7 assert that ids and references are URLs, which
    /// `#/definitions/Page<User>` is not until it is escaped.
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
