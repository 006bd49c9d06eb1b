//! Finds the line and column of a value in a JSON document, given its path.

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use crate::base::{Position, limits, text};

/// A document that is parsed once, for any number of lookups.
pub struct Places<'a> {
    text: &'a str,
    root: Option<Value<'a>>,
    line_starts: Vec<usize>,
}

impl<'a> Places<'a> {
    pub fn new(text: &'a str) -> Self {
        let text = super::without_bom(text);
        let parsed = super::check_bounds(text, limits::JSON_VALUES).ok().and_then(|()| {
            jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default())
                .ok()
        });
        let breaks = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Self { text, root: parsed.and_then(|parsed| parsed.value), line_starts }
    }

    /// The position of a path such as `rules[2].agent`. If the path does not exist, this is the
    /// position of its deepest ancestor that does.
    pub fn position(&self, path: &str) -> Option<Position> {
        let offset = self.offset(path)?;
        let line = self.line_at(offset);
        let start = *self.line_starts.get(line - 1)?;
        Some(Position { line, ..text::position(self.text.get(start..)?, offset - start) })
    }

    /// Only the line of a path. This avoids counting columns, which is slow in a very long line.
    pub fn line(&self, path: &str) -> Option<usize> {
        self.offset(path).map(|offset| self.line_at(offset))
    }

    fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    fn offset(&self, path: &str) -> Option<usize> {
        let mut value = self.root.as_ref()?;
        let mut offset = value.start();
        for step in path.split(['.', '[']).filter(|step| !step.is_empty()) {
            let Some(found) = child(value, step) else { break };
            (offset, value) = found;
        }
        Some(offset)
    }
}

/// Looks up a key or an index. Returns the offset of the key or list item, and the value.
fn child<'v, 'a>(value: &'v Value<'a>, step: &str) -> Option<(usize, &'v Value<'a>)> {
    match value {
        Value::Object(object) => object.get(step).map(|entry| (entry.start(), &entry.value)),
        Value::Array(list) => {
            let item = list.elements.get(step.strip_suffix(']')?.parse::<usize>().ok()?)?;
            Some((item.start(), item))
        }
        _ => None,
    }
}
