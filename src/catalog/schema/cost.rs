//! What checking a value will cost, counted beforehand, since the validator cannot be stopped.
//!
//! The count follows every branch, so it is never below what the validator does. It stands for
//! memory as well as time: each keyword that fails leaves an error that holds its place.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::patterns::UNUSABLE;
use crate::budget::{Budget, Overspent};
use crate::limits;

const STEPS_FOR_A_KEYWORD: usize = 100;
const STEPS_FOR_A_LEVEL: usize = 16;
const STEPS_FOR_A_VALUE: usize = 16;
const STEPS_FOR_A_LOOP: usize = 50_000;

pub enum Excess {
    Depth,
    Work,
    /// Text would meet a pattern that cannot be run, for this cause.
    Pattern(String),
}

impl From<Overspent> for Excess {
    fn from(_: Overspent) -> Self {
        Self::Work
    }
}

/// A schema, as the subschemas that each of its objects leads to. The whole is the first.
pub struct Cost {
    nodes: Vec<Node>,
    steps_for_a_byte: usize,
}

#[derive(Default)]
struct Node {
    keywords: usize,
    /// What comparing with `enum`, `const`, `required` and the like takes.
    operands: usize,
    reads_whole_value: bool,
    has_pattern: bool,
    unusable_pattern: Option<String>,
    on_same_value: Vec<usize>,
    on_keys: Vec<usize>,
    on_each_member: Vec<usize>,
    on_named_member: HashMap<String, usize>,
}

impl Cost {
    pub fn of(schema: &Value, largest_pattern: usize) -> Result<Self, Excess> {
        let mut reader =
            Reader { schemas: Vec::new(), positions: HashMap::new(), named: Vec::new() };
        reader.find_names(schema, true);
        reader.position(schema);
        let (mut nodes, mut budget) = (Vec::new(), Budget::default());
        while let Some(schema) = reader.schemas.get(nodes.len()) {
            nodes.push(reader.node(schema, &mut budget)?);
        }
        Ok(Self { nodes, steps_for_a_byte: 1 + largest_pattern / 4 })
    }

    pub fn unusable_pattern(&self) -> Option<&str> {
        self.nodes.iter().find_map(|node| node.unusable_pattern.as_deref())
    }

    pub fn check(&self, input: &Value) -> Result<(), Excess> {
        self.visit(0, input, 0, &mut Vec::with_capacity(8), &mut Budget::default())
    }

    /// `open` holds each subschema that is being applied, with the depth of its value.
    fn visit(
        &self,
        at: usize,
        value: &Value,
        depth: usize,
        open: &mut Vec<(usize, usize)>,
        budget: &mut Budget,
    ) -> Result<(), Excess> {
        let Some(node) = self.nodes.get(at) else { return Ok(()) };
        if open.contains(&(at, depth)) {
            return Ok(budget.spend(STEPS_FOR_A_LOOP)?);
        } else if open.len() >= limits::SCHEMA_DEPTH {
            return Err(Excess::Depth);
        } else if let Some(cause) = node.unusable_pattern.as_ref().filter(|_| value.is_string()) {
            return Err(Excess::Pattern(cause.clone()));
        }
        let for_a_byte = if node.has_pattern { self.steps_for_a_byte } else { 1 };
        let read = match value {
            Value::String(text) => text.len().saturating_mul(for_a_byte),
            _ if node.reads_whole_value => weight(value),
            _ => 0,
        };
        budget.spend(
            node.keywords * (STEPS_FOR_A_KEYWORD + depth * STEPS_FOR_A_LEVEL)
                + node.operands
                + open.len(),
        )?;
        budget.spend(read)?;
        open.push((at, depth));
        for inner in &node.on_same_value {
            self.visit(*inner, value, depth, open, budget)?;
        }
        for (key, member) in value.as_object().into_iter().flatten() {
            budget.spend(STEPS_FOR_A_VALUE + key.len())?;
            for inner in &node.on_keys {
                self.visit(*inner, &key.as_str().into(), depth + 1, open, budget)?;
            }
            for inner in node.on_each_member.iter().chain(node.on_named_member.get(key)) {
                budget.spend(key.len().saturating_mul(for_a_byte))?;
                self.visit(*inner, member, depth + 1, open, budget)?;
            }
        }
        for item in value.as_array().into_iter().flatten() {
            budget.spend(STEPS_FOR_A_VALUE)?;
            for inner in &node.on_each_member {
                self.visit(*inner, item, depth + 1, open, budget)?;
            }
        }
        open.pop();
        Ok(())
    }
}

struct Reader<'a> {
    schemas: Vec<&'a Value>,
    positions: HashMap<usize, usize>,
    /// The whole, and each object with an id or an anchor.
    named: Vec<&'a Value>,
}

impl<'a> Reader<'a> {
    fn find_names(&mut self, value: &'a Value, is_whole: bool) {
        let keywords = ["$id", "id", "$anchor", "$dynamicAnchor"];
        if is_whole || keywords.iter().any(|keyword| text(value, keyword).is_some()) {
            self.named.push(value);
        }
        members(value).for_each(|member| self.find_names(member, false));
    }

    fn position(&mut self, schema: &'a Value) -> usize {
        *self.positions.entry(std::ptr::from_ref(schema).addr()).or_insert_with(|| {
            self.schemas.push(schema);
            self.schemas.len() - 1
        })
    }

    fn node(&mut self, schema: &'a Value, budget: &mut Budget) -> Result<Node, Overspent> {
        let mut node = Node { keywords: 1, ..Node::default() };
        for (keyword, operand) in schema.as_object().into_iter().flatten() {
            let (list, schemas): (_, Vec<&Value>) = match keyword.as_str() {
                "$ref" | "$dynamicRef" | "$recursiveRef" => (
                    &mut node.on_same_value,
                    self.targets(operand.as_str().unwrap_or_default(), budget)?,
                ),
                "not" | "if" | "then" | "else" => (&mut node.on_same_value, vec![operand]),
                "allOf" | "anyOf" | "oneOf" | "dependentSchemas" | "dependencies" => {
                    (&mut node.on_same_value, members(operand).collect())
                }
                "propertyNames" => (&mut node.on_keys, vec![operand]),
                "items" if operand.is_array() => {
                    (&mut node.on_each_member, members(operand).collect())
                }
                "prefixItems" | "patternProperties" => {
                    (&mut node.on_each_member, members(operand).collect())
                }
                "items"
                | "additionalItems"
                | "unevaluatedItems"
                | "contains"
                | "additionalProperties"
                | "unevaluatedProperties" => (&mut node.on_each_member, vec![operand]),
                "properties" => {
                    for (key, inner) in operand.as_object().into_iter().flatten() {
                        node.on_named_member.insert(key.clone(), self.position(inner));
                    }
                    continue;
                }
                "$defs" | "definitions" | "title" | "description" | "default" | "examples"
                | "type" => continue,
                _ => {
                    node.keywords += 1;
                    node.operands += weight(operand);
                    continue;
                }
            };
            list.extend(schemas.into_iter().map(|schema| self.position(schema)));
        }
        node.operands += schema.get("dependencies").map_or(0, weight);
        node.unusable_pattern = text(schema, UNUSABLE).map(str::to_owned);
        node.reads_whole_value = schema.get("uniqueItems").is_some();
        node.has_pattern =
            ["pattern", "patternProperties", "format"].iter().any(|it| schema.get(it).is_some());
        Ok(node)
    }

    /// Every object that a reference could mean, whichever URL it is read against.
    fn targets(&self, reference: &str, budget: &mut Budget) -> Result<Vec<&'a Value>, Overspent> {
        budget.spend(self.named.len().saturating_mul(STEPS_FOR_A_KEYWORD + reference.len()))?;
        let fragment = decoded(reference.split_once('#').unwrap_or_default().1);
        let could_be = |resource: &Value| {
            let mut ids =
                ["$id", "id"].into_iter().map(|it| text(resource, it).and_then(file_name));
            let wanted = file_name(reference);
            wanted.is_none() || ids.clone().all(|id| id.is_none()) || ids.any(|id| id == wanted)
        };
        if fragment.is_empty() || fragment.starts_with('/') {
            let is_resource =
                |at: usize, it: &Value| at == 0 || text(it, "$id").or(text(it, "id")).is_some();
            let resources = self
                .named
                .iter()
                .enumerate()
                .filter(|(at, it)| is_resource(*at, it) && could_be(it));
            return Ok(resources.filter_map(|(_, resource)| resource.pointer(&fragment)).collect());
        }
        let is_anchor = |schema: &&Value| {
            let ids = ["$id", "id"].map(|keyword| Some(text(schema, keyword)?.split_once('#')?.1));
            let anchors = ["$anchor", "$dynamicAnchor"].map(|keyword| text(schema, keyword));
            ids.into_iter().chain(anchors).flatten().any(|name| decoded(name) == fragment)
        };
        Ok(self.named.iter().copied().filter(is_anchor).collect())
    }
}

/// The end of a URL's path, where it is so plain that no way of reading the URL changes it.
fn file_name(url: &str) -> Option<&str> {
    let (folder, name) =
        url.split('#').next()?.rsplit_once('/').unwrap_or(("", url.split('#').next()?));
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    (is_plain && !folder.ends_with(['/', ':']) && !name.trim_matches('.').is_empty())
        .then_some(name)
}

fn decoded(fragment: &str) -> std::borrow::Cow<'_, str> {
    percent_decode_str(fragment).decode_utf8_lossy()
}

fn text<'a>(schema: &'a Value, keyword: &str) -> Option<&'a str> {
    schema.get(keyword)?.as_str()
}

pub fn members(value: &Value) -> impl Iterator<Item = &Value> {
    let entries = value.as_object().into_iter().flat_map(|entries| entries.values());
    entries.chain(value.as_array().into_iter().flatten())
}

fn weight(value: &Value) -> usize {
    STEPS_FOR_A_VALUE
        + value.as_str().map_or(0, str::len) / 8
        + members(value).map(weight).sum::<usize>()
}
