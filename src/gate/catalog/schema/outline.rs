//! A schema as a graph, with a node for each subschema and edges to the subschemas that it applies.

use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::Unusable;
use super::checks::{CheckId, Checks};
use super::walk::{STEPS_FOR_A_KEYWORD, weight};
use crate::base::json::members;
use crate::base::{Budget, Overspent};

const STEPS_FOR_A_SUBSCHEMA: usize = 1_000;

pub(super) struct Outline {
    /// The schema. It is boxed because `positions` identifies subschemas by their addresses.
    pub schema: Box<Value>,
    /// One node for each subschema, starting with the root.
    pub nodes: Vec<Node>,
    pub checks: Checks,
    positions: HashMap<usize, usize>,
    /// How many nodes are reachable from the root. The later ones are unused definitions.
    reached: usize,
}

/// One subschema. Each `on_` field holds the indices of the nodes that apply to that part of a
/// value.
#[derive(Default)]
pub(super) struct Node {
    pub keywords: usize,
    /// The cost in steps of comparing a value with `enum`, `const`, `required` and the like.
    pub operands: usize,
    pub reads_whole_value: bool,
    /// The subschema's `pattern` and `multipleOf` checks.
    pub checks: Vec<CheckId>,
    pub on_same_value: Vec<usize>,
    pub on_keys: Vec<usize>,
    pub on_named_member: HashMap<String, usize>,
    pub on_matching_member: Vec<(CheckId, usize)>,
    /// For members that neither `properties` nor `patternProperties` covers.
    pub on_other_members: Vec<usize>,
    pub on_item_at: Vec<usize>,
    pub on_each_item: Vec<usize>,
}

impl Outline {
    pub(super) fn of(schema: &Value) -> Result<Self, Unusable> {
        let schema = Box::new(schema.clone());
        let mut reader = OutlineReader { named: vec![&*schema], ..OutlineReader::default() };
        let (nodes, reached) = loop {
            let known = reader.named.len();
            let read = reader.read(&schema)?;
            // Repeat until no new id or anchor is found, since a `$ref` can precede its target.
            if reader.named.len() == known {
                break read;
            }
        };
        let OutlineReader { positions, checks, .. } = reader;
        Ok(Self { schema, nodes, checks, positions, reached })
    }

    /// The node for a part of [`Self::schema`], or `None` if that part is not a subschema.
    pub(super) fn node_of(&self, part: &Value) -> Option<&Node> {
        self.nodes.get(*self.positions.get(&address(part))?)
    }

    /// The error of the first reachable pattern that cannot be run, if any.
    pub(super) fn unusable_pattern(&self) -> Option<&str> {
        let mut checks = self.nodes.iter().take(self.reached).flat_map(Node::all_checks);
        checks.find_map(|id| self.checks.get(id)?.fault())
    }
}

impl Node {
    pub(super) fn all_checks(&self) -> impl Iterator<Item = CheckId> {
        self.checks.iter().copied().chain(self.on_matching_member.iter().map(|(id, _)| *id))
    }
}

#[derive(Default)]
struct OutlineReader<'a> {
    schemas: Vec<&'a Value>,
    positions: HashMap<usize, usize>,
    /// Subschemas that apply only where a `$ref` leads to them.
    definitions: Vec<&'a Value>,
    /// The root, and each subschema with an id or an anchor.
    named: Vec<&'a Value>,
    checks: Checks,
    budget: Budget,
}

impl<'a> OutlineReader<'a> {
    /// Builds every node, and counts those that are reachable from the root.
    fn read(&mut self, whole: &'a Value) -> Result<(Vec<Node>, usize), Unusable> {
        self.schemas.clear();
        self.positions.clear();
        self.checks.reset_sizes();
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

    /// The node index of a subschema. A new subschema is queued to be read.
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
                // A list is the older form of `prefixItems`. If a schema has both, the next arm
                // applies these subschemas to every item.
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

    /// Every subschema that a reference could point to. Base URLs are not resolved, so this may
    /// include more than the real target.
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
            let named = self.named.iter().enumerate();
            let resources = named.filter(|(at, it)| is_resource(*at, it) && could_be(it));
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

/// The last segment of a URL's path, if it is so plain that resolving the URL cannot change it.
fn file_name(url: &str) -> Option<&str> {
    let address = url.split('#').next()?;
    let (folder, name) = address.rsplit_once('/').unwrap_or(("", address));
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    (is_plain && !folder.ends_with(['/', ':']) && !name.trim_matches('.').is_empty())
        .then_some(name)
}

pub(super) fn decoded(fragment: &str) -> std::borrow::Cow<'_, str> {
    percent_decode_str(fragment).decode_utf8_lossy()
}

fn text<'a>(schema: &'a Value, keyword: &str) -> Option<&'a str> {
    schema.get(keyword)?.as_str()
}

/// Whether a keyword is one of our checks. An invalid operand is left for the validator to reject.
pub(super) fn is_check(keyword: &str, operand: &Value) -> bool {
    match keyword {
        "pattern" => operand.is_string(),
        "multipleOf" => operand.as_f64().is_some_and(|unit| unit > 0.0),
        _ => false,
    }
}

fn address(part: &Value) -> usize {
    std::ptr::from_ref(part).addr()
}
