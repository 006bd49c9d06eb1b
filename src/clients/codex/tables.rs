//! Reads TOML into a tree, and merges one layer's tree over another's.

use std::collections::HashMap;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::starlark::Fault;
use crate::base::json::edit::with_blank_for_bom;
use crate::base::{Sentence, limits, sentence};
use crate::clients::common::{Entry, Node, NodeValue};

/// `file` is recorded in each entry.
pub(super) fn parse(text: &str, file: usize) -> Result<Node, Fault> {
    if text.len() > limits::CONFIG_BYTES {
        return Err(Fault::unmodelled(
            0,
            sentence!("it is larger than the limit of {} MiB", limits::CONFIG_BYTES >> 20),
        ));
    }
    let text = with_blank_for_bom(text);
    let root = DeTable::parse(&text).map_err(|error| {
        let cause = sentence!("it is not valid TOML (").quoting(error.message()).then(")");
        Fault::invalid(error.span().map_or(0, |it| it.start), cause)
    })?;
    Ok(Node { value: table(root.get_ref(), file), span: root.span() })
}

/// Like [`parse`], for a file that is read alone. A fault is an offset and a cause.
pub(in crate::clients) fn parse_alone(text: &str) -> Result<Node, (usize, Sentence)> {
    parse(text, 0).map_err(|fault| (fault.at, fault.cause))
}

fn table(table: &DeTable<'_>, file: usize) -> NodeValue {
    let entries = table.iter().map(|(key, value)| Entry {
        key: key.get_ref().to_string(),
        at: key.span().start,
        file,
        node: node(value, file),
    });
    NodeValue::Map(entries.collect())
}

fn node(written: &Spanned<DeValue<'_>>, file: usize) -> Node {
    let value = match written.get_ref() {
        DeValue::String(text) => NodeValue::Text(text.to_string()),
        DeValue::Boolean(flag) => NodeValue::Bool(*flag),
        DeValue::Integer(number) => NodeValue::Number(number.as_str().parse().unwrap_or(0.0)),
        // No setting that Toolgate reads takes a fraction or a date.
        DeValue::Float(_) | DeValue::Datetime(_) => NodeValue::Null,
        DeValue::Array(items) => NodeValue::List(items.iter().map(|it| node(it, file)).collect()),
        DeValue::Table(entries) => table(entries, file),
    };
    Node { value, span: written.span() }
}

/// Tables merge key by key. Any other value is replaced.
pub(super) fn merge(base: &mut Node, over: &Node) {
    let NodeValue::Map(entries) = &mut base.value else { return };
    let places: HashMap<String, usize> = entries.iter().map(|it| it.key.clone()).zip(0..).collect();
    for new in over.entries() {
        match places.get(&new.key).and_then(|at| entries.get_mut(*at)) {
            Some(old) if old.node.is_map() && new.node.is_map() => merge(&mut old.node, &new.node),
            Some(old) => old.clone_from(new),
            None => entries.push(new.clone()),
        }
    }
}

/// A text in quotes, which TOML and Starlark both read as that text.
pub(in crate::clients) fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escaped)))
}
