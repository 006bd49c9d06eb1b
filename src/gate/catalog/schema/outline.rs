//! A schema read as its subschemas, each with those that it leads to.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::Unusable;
use super::checks::{CheckId, Checks};
use super::walk::{STEPS_FOR_A_KEYWORD, weight};
use crate::base::json::members;
use crate::base::{Budget, Overspent};

const STEPS_FOR_A_SUBSCHEMA: usize = 1_000;

pub(crate) struct Outline {
    /// Boxed, because `positions` knows its subschemas by their addresses.
    pub schema: Box<Value>,
    /// The whole is the first.
    pub nodes: Vec<Node>,
    pub checks: Checks,
    positions: HashMap<usize, usize>,
    /// How many of the nodes the whole leads to. The rest are definitions that nothing uses.
    reached: usize,
}

/// Each `usize` in a list or a map is the position of another node.
#[derive(Default)]
pub(crate) struct Node {
    pub keywords: usize,
    /// What comparing with `enum`, `const`, `required` and the like takes.
    pub operands: usize,
    pub reads_whole_value: bool,
    /// Its `pattern` and `multipleOf`.
    pub checks: Vec<CheckId>,
    pub on_same_value: Vec<usize>,
    pub on_keys: Vec<usize>,
    pub on_named_member: HashMap<String, usize>,
    pub on_matching_member: Vec<(CheckId, usize)>,
    /// For the members that are neither named nor matched.
    pub on_other_members: Vec<usize>,
    pub on_item_at: Vec<usize>,
    pub on_each_item: Vec<usize>,
}

impl Outline {
    pub(crate) fn of(schema: &Value) -> Result<Self, Unusable> {
        let schema = Box::new(schema.clone());
        let mut reader = Reader { named: vec![&*schema], ..Reader::default() };
        let (nodes, reached) = loop {
            let known = reader.named.len();
            let read = reader.read(&schema)?;
            // Otherwise a `$ref` may have been read before the id or anchor that it means.
            if reader.named.len() == known {
                break read;
            }
        };
        let Reader { positions, checks, .. } = reader;
        Ok(Self { schema, nodes, checks, positions, reached })
    }

    /// The node of a part of [`Self::schema`], if that part is a subschema and not data.
    pub(crate) fn node_of(&self, part: &Value) -> Option<&Node> {
        self.nodes.get(*self.positions.get(&address(part))?)
    }

    /// Why a pattern that some value could meet cannot be run, if one cannot.
    pub(crate) fn unusable_pattern(&self) -> Option<&str> {
        let mut checks = self.nodes.iter().take(self.reached).flat_map(Node::all_checks);
        checks.find_map(|id| self.checks.get(id)?.fault())
    }
}

impl Node {
    pub(crate) fn all_checks(&self) -> impl Iterator<Item = CheckId> {
        self.checks.iter().copied().chain(self.on_matching_member.iter().map(|(id, _)| *id))
    }
}

#[derive(Default)]
struct Reader<'a> {
    schemas: Vec<&'a Value>,
    positions: HashMap<usize, usize>,
    /// Subschemas that apply only where a `$ref` leads to them.
    definitions: Vec<&'a Value>,
    /// The whole, and each subschema with an id or an anchor.
    named: Vec<&'a Value>,
    checks: Checks,
    budget: Budget,
}

impl<'a> Reader<'a> {
    /// Every node, and how many of them the whole leads to.
    fn read(&mut self, whole: &'a Value) -> Result<(Vec<Node>, usize), Unusable> {
        self.schemas.clear();
        self.positions.clear();
        self.checks.count_anew();
        self.position(whole);
        let (mut nodes, mut reached) = (Vec::new(), None);
        loop {
            while let Some(schema) = self.schemas.get(nodes.len()) {
                nodes.push(self.node(schema)?);
            }
            let reached = *reached.get_or_insert(nodes.len());
            let Some(definition) = self.definitions.pop() else { return Ok((nodes, reached)) };
            self.position(definition);
        }
    }

    fn position(&mut self, schema: &'a Value) -> usize {
        *self.positions.entry(address(schema)).or_insert_with(|| {
            self.schemas.push(schema);
            self.schemas.len() - 1
        })
    }

    fn node(&mut self, schema: &'a Value) -> Result<Node, Unusable> {
        self.budget.spend(STEPS_FOR_A_SUBSCHEMA)?;
        let names = ["$id", "id", "$anchor", "$dynamicAnchor"];
        if names.iter().any(|keyword| text(schema, keyword).is_some())
            && !self.named.iter().any(|known| std::ptr::eq(*known, schema))
        {
            self.named.push(schema);
        }
        let mut node = Node { keywords: 1, ..Node::default() };
        for (keyword, operand) in schema.as_object().into_iter().flatten() {
            let (list, schemas): (_, Vec<&Value>) = match keyword.as_str() {
                "$ref" | "$dynamicRef" | "$recursiveRef" => {
                    (&mut node.on_same_value, self.targets(operand.as_str().unwrap_or_default())?)
                }
                "not" | "if" | "then" | "else" => (&mut node.on_same_value, vec![operand]),
                "allOf" | "anyOf" | "oneOf" | "dependentSchemas" | "dependencies" => {
                    (&mut node.on_same_value, members(operand).collect())
                }
                "propertyNames" => (&mut node.on_keys, vec![operand]),
                "additionalProperties" | "unevaluatedProperties" => {
                    (&mut node.on_other_members, vec![operand])
                }
                "prefixItems" => (&mut node.on_item_at, members(operand).collect()),
                // A list here is the older form of `prefixItems`, so a schema can have both.
                "items" if operand.is_array() && schema.get("prefixItems").is_none() => {
                    (&mut node.on_item_at, members(operand).collect())
                }
                "items" if operand.is_array() => {
                    (&mut node.on_each_item, members(operand).collect())
                }
                "items" | "additionalItems" | "unevaluatedItems" | "contains" => {
                    (&mut node.on_each_item, vec![operand])
                }
                _ => {
                    self.other_keyword(&mut node, keyword, operand)?;
                    continue;
                }
            };
            list.extend(schemas.into_iter().map(|schema| self.position(schema)));
        }
        node.operands += schema.get("dependencies").map_or(0, weight);
        node.reads_whole_value = schema.get("uniqueItems").is_some();
        Ok(node)
    }

    fn other_keyword(
        &mut self,
        node: &mut Node,
        keyword: &str,
        operand: &'a Value,
    ) -> Result<(), Unusable> {
        match (keyword, operand) {
            ("properties", Value::Object(by_name)) => {
                for (key, inner) in by_name {
                    node.on_named_member.insert(key.clone(), self.position(inner));
                }
            }
            ("patternProperties", Value::Object(by_pattern)) => {
                for (written, inner) in by_pattern {
                    let check = self.checks.add(&written.as_str().into())?;
                    node.on_matching_member.push((check, self.position(inner)));
                }
            }
            ("$defs" | "definitions", _) => self.definitions.extend(members(operand)),
            ("contentSchema", _) => self.definitions.push(operand),
            ("title" | "description" | "default" | "examples" | "type" | "format", _) => {}
            _ => {
                if is_check(keyword, operand) {
                    node.checks.push(self.checks.add(operand)?);
                }
                node.keywords += 1;
                node.operands += weight(operand);
            }
        }
        Ok(())
    }

    /// Every object that a reference could mean, whichever URL it is read against.
    fn targets(&mut self, reference: &str) -> Result<Vec<&'a Value>, Overspent> {
        self.budget
            .spend(self.named.len().saturating_mul(STEPS_FOR_A_KEYWORD + reference.len()))?;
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

pub(crate) fn decoded(fragment: &str) -> std::borrow::Cow<'_, str> {
    percent_decode_str(fragment).decode_utf8_lossy()
}

fn text<'a>(schema: &'a Value, keyword: &str) -> Option<&'a str> {
    schema.get(keyword)?.as_str()
}

/// An operand of any other type or sign is left for the validator to refuse.
pub(crate) fn is_check(keyword: &str, operand: &Value) -> bool {
    match keyword {
        "pattern" => operand.is_string(),
        "multipleOf" => operand.as_f64().is_some_and(|unit| unit > 0.0),
        _ => false,
    }
}

fn address(part: &Value) -> usize {
    std::ptr::from_ref(part).addr()
}
