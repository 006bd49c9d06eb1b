//! Parses a JSON file, or the YAML front matter of an agent's file, as opencode does.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::TokenAndRange;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ast};
use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use crate::base::json::edit::with_blank_for_bom;
use crate::base::{OrderBy, Sentence, json, limits, sentence};
use crate::clients::common::{Entry, Environment, File, Node, NodeValue};
use crate::shell::is_name;

/// Why a file is ignored, and the offset of the cause.
pub(super) type Flaw = (usize, Sentence);

/// The cause for a file that only Toolgate cannot read.
pub(super) fn too_large() -> Sentence {
    sentence!("it is past Toolgate's limit on size or nesting")
}

/// A file's text after `{env:NAME}` and `{file:path}` are replaced.
#[derive(Default)]
pub(super) struct Substituted {
    text: String,
    /// Each replacement's place in the new text, and its place in the file.
    places: Vec<(Range<usize>, Range<usize>)>,
    /// The place in the file of each value that Toolgate does not have, with its file if it has one.
    pub unknown: Vec<(Range<usize>, Option<String>)>,
}

impl Substituted {
    pub(super) fn new(file: &File, environment: &Environment) -> Self {
        let (source, folders, mut own, mut copied) =
            (with_blank_for_bom(&file.text), &environment.folders, Self::default(), 0);
        for (start, _) in source.match_indices('{') {
            let rest = source.get(start + 1..).unwrap_or("");
            let Some(kind) =
                ["env:", "file:"].into_iter().find(|it| rest.starts_with(it) && start >= copied)
            else {
                continue;
            };
            let Some(name) = rest.get(kind.len()..).and_then(|it| Some(it.split_once('}')?.0))
            else {
                break;
            };
            let path = (kind == "file:").then(|| {
                folders.resolve_from(file.path.rsplit_once('/').map_or("", |it| it.0), name)
            });
            let value = match (&path, name) {
                (Some(path), _) => environment.file(path).map(|it| json::compact(&it.text.trim())),
                (None, "HOME") => Some(format!("\"{}\"", folders.home)),
                (None, "USER") => folders.home.rsplit('/').next().map(|it| format!("\"{it}\"")),
                _ => None,
            };
            let old = start..start + kind.len() + name.len() + 2;
            own.text += source.get(copied..start).unwrap_or("");
            let at = own.text.len();
            own.text += value
                .as_ref()
                .filter(|_| at < limits::FILE_BYTES)
                .and_then(|it| it.get(1..it.len() - 1))
                .unwrap_or("");
            own.unknown.extend(value.is_none().then(|| (old.clone(), path)));
            copied = old.end;
            own.places.push((at..own.text.len(), old));
        }
        own.text += source.get(copied..).unwrap_or("");
        own
    }

    /// The offset in the file of an offset in the new text.
    fn original(&self, offset: usize) -> usize {
        let before = self
            .places
            .partition_point(|it| it.0.start <= offset)
            .checked_sub(1)
            .and_then(|at| self.places.get(at));
        before.map_or(offset, |(new, old)| {
            offset.checked_sub(new.end).map_or(old.start, |past| old.end + past)
        })
    }

    /// The document, and each repeated key whose values differ.
    pub(super) fn parse(&self) -> Result<(Node, Vec<Entry>), Flaw> {
        json::check_bounds(&self.text, limits::SETTINGS_VALUES).map_err(|_| (0, too_large()))?;
        let options = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
            ..ParseOptions::default()
        };
        let collected =
            CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
        let parsed =
            jsonc_parser::parse_to_ast(&self.text, &collected, &options).map_err(|error| {
                (
                    self.original(error.range().start),
                    sentence!("it is not valid JSON (")
                        .quoting(&error.kind().to_string().to_lowercase())
                        .then(")"),
                )
            })?;
        self.check_gaps(parsed.tokens.iter().flatten())?;
        let mut repeated = Vec::new();
        match parsed.value {
            Some(root @ ast::Value::Object(_)) => Ok((self.node(&root, &mut repeated)?, repeated)),
            None => Ok((Node::EMPTY, repeated)),
            Some(_) => Err((0, sentence!("it does not hold a JSON object"))),
        }
    }

    /// Fails for unusual white space between tokens, which the parser accepts and opencode does not.
    fn check_gaps<'a>(
        &self,
        tokens: impl Iterator<Item = &'a TokenAndRange<'a>>,
    ) -> Result<(), Flaw> {
        let mut at = 0;
        for token in
            tokens.map(|it| it.range.start..it.range.end).chain(std::iter::once(self.text.len()..0))
        {
            if let Some(odd) =
                self.text.get(at..token.start).and_then(|gap| gap.find(|c| !" \t\r\n".contains(c)))
            {
                return Err((
                    self.original(at + odd),
                    sentence!("there is unusual white space, such as a no-break space"),
                ));
            }
            at = token.end;
        }
        Ok(())
    }

    /// Fails for a string with a raw tab or line break, which the parser accepts and opencode does not.
    fn check_string(&self, written: &impl Ranged) -> Result<(), Flaw> {
        let control =
            self.text.get(written.start()..written.end()).and_then(|it| it.find(|c| c < ' '));
        control.map_or(Ok(()), |at| {
            Err((
                self.original(written.start() + at),
                sentence!("a string holds a tab or a line break"),
            ))
        })
    }

    fn node(&self, written: &ast::Value<'_>, repeated: &mut Vec<Entry>) -> Result<Node, Flaw> {
        let value = match written {
            ast::Value::StringLit(text) => {
                self.check_string(text).map(|()| NodeValue::Text(text.value.to_string()))?
            }
            ast::Value::NumberLit(number) => NodeValue::Number(number.value.parse().unwrap_or(0.0)),
            ast::Value::BooleanLit(flag) => NodeValue::Bool(flag.value),
            ast::Value::NullKeyword(_) => NodeValue::Null,
            ast::Value::Array(list) => NodeValue::List(
                list.elements.iter().map(|it| self.node(it, repeated)).collect::<Result<_, _>>()?,
            ),
            ast::Value::Object(object) => {
                let mut entries = Vec::new();
                for property in &object.properties {
                    self.check_string(&property.name)?;
                    let node = self.node(&property.value, repeated)?;
                    entries.push(Entry {
                        key: property.name.as_str().to_owned(),
                        at: self.original(property.start()),
                        file: 0,
                        node,
                    });
                }
                as_in_javascript(entries, repeated)
            }
        };
        Ok(Node { value, span: self.original(written.start())..self.original(written.end()) })
    }
}

/// Parses JSON that may have comments, and replaces nothing in it.
pub(in crate::clients) fn parse_as_written(text: &str) -> Result<Node, Flaw> {
    let unchanged =
        Substituted { text: with_blank_for_bom(text).into_owned(), ..Substituted::default() };
    Ok(unchanged.parse()?.0)
}

/// A repeated key keeps its first place and its last value, and whole numbers move to the front.
pub(super) fn as_in_javascript(written: Vec<Entry>, repeated: &mut Vec<Entry>) -> NodeValue {
    let (mut entries, mut places) = (Vec::<Entry>::new(), HashMap::new());
    for entry in written {
        let place = *places.entry(entry.key.clone()).or_insert(entries.len());
        match entries.get_mut(place) {
            Some(old) => repeated.extend(
                Some(std::mem::replace(old, entry))
                    .filter(|it| it.node.written() != old.node.written()),
            ),
            None => entries.push(entry),
        }
    }
    entries.order_by(|it| {
        it.key.parse::<u32>().ok().filter(|number| number.to_string() == it.key).unwrap_or(u32::MAX)
    });
    NodeValue::Map(entries)
}

/// The YAML between the `---` lines at the start of a Markdown file. Its spans are empty, as edits
/// are made only to JSON.
pub(super) fn front_matter(text: &str) -> Result<Node, Flaw> {
    let source = text.trim_start_matches('\u{feff}');
    let Some((_, rest)) = source
        .strip_prefix("---")
        .and_then(|it| it.split_once('\n'))
        .filter(|it| !it.0.starts_with('-'))
    else {
        return Ok(Node::EMPTY);
    };
    let yaml =
        if rest.starts_with("---") { "" } else { rest.split("\n---").next().unwrap_or(rest) };
    let start = text.len() - rest.len();
    if yaml.len() > limits::CONFIG_BYTES {
        return Err((start, too_large()));
    }
    let line_starts = Vec::from_iter(
        [start].into_iter().chain(yaml.match_indices('\n').map(|it| start + it.0 + 1)),
    );
    let parse = |yaml: &str| {
        Yaml {
            events: Parser::new_from_str(yaml),
            line_starts: &line_starts,
            anchors: HashMap::new(),
            nodes: 0,
        }
        .root()
    };
    // opencode tries again with quotes around each value of the top level that has a colon.
    let quoted =
        |line: &str| match line.split_once(':').filter(|it| it.1.contains(':') && is_name(it.0)) {
            Some((key, value)) if !value.trim_start().starts_with(['"', '\'', '>', '|']) => {
                format!("{key}: {}\n", json::compact(&value.trim()))
            }
            _ => format!("{line}\n"),
        };
    parse(yaml)
        .or_else(|flaw| parse(&String::from_iter(yaml.lines().map(quoted))).map_err(|_| flaw))
}

struct Yaml<'a> {
    events: Parser<'a, StrInput<'a>>,
    line_starts: &'a [usize],
    /// Each anchor's value, and the number of nodes in it.
    anchors: HashMap<usize, (Node, usize)>,
    nodes: usize,
}

impl Yaml<'_> {
    fn root(mut self) -> Result<Node, Flaw> {
        let root = self.node(0)?.filter(Node::is_map).unwrap_or(Node::EMPTY);
        while self.node(0)?.is_some() {}
        Ok(root)
    }

    fn offset(&self, line: usize) -> usize {
        self.line_starts.get(line.saturating_sub(1)).or(self.line_starts.last()).map_or(0, |it| *it)
    }

    /// Returns `None` at the end of a list, of a map or of the text.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Flaw> {
        let Some(next) = self.events.next_event() else { return Ok(None) };
        let (event, span) = next.map_err(|error| {
            let invalid = || {
                sentence!("its front matter is not valid YAML (").quoting(error.info()).then(")")
            };
            (
                self.offset(error.marker().line()),
                if error.info().contains("recursion limit") { too_large() } else { invalid() },
            )
        })?;
        let (at, before) = (self.offset(span.start.line()), self.nodes);
        self.nodes += 1;
        if depth > limits::JSON_DEPTH || self.nodes > limits::SETTINGS_VALUES {
            return Err((at, too_large()));
        }
        let (value, anchor) = match event {
            Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd | Event::Nothing => {
                return self.node(depth + 1);
            }
            Event::StreamEnd | Event::SequenceEnd | Event::MappingEnd => return Ok(None),
            Event::Alias(anchor) => {
                let (node, size) = self.anchors.get(&anchor).cloned().unwrap_or((Node::EMPTY, 0));
                self.nodes += size;
                (node.value, 0)
            }
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (plain_scalar(&text), anchor),
            Event::Scalar(text, _, anchor, _) => (NodeValue::Text(text.into_owned()), anchor),
            Event::SequenceStart(anchor, _) => (
                NodeValue::List(
                    std::iter::from_fn(|| self.node(depth + 1).transpose())
                        .collect::<Result<_, _>>()?,
                ),
                anchor,
            ),
            Event::MappingStart(anchor, _) => (self.map(depth)?, anchor),
        };
        let node = Node { value, span: at..at };
        if anchor != 0 {
            // The copy counts too, or nested anchors would multiply the memory.
            let size = self.nodes - before + node.text().map_or(0, |it| it.len() / 64);
            self.nodes += size;
            self.anchors.insert(anchor, (node.clone(), size));
        }
        Ok(Some(node))
    }

    fn map(&mut self, depth: usize) -> Result<NodeValue, Flaw> {
        let (mut entries, mut keys) = (Vec::new(), HashSet::new());
        while let Some(key) = self.node(depth + 1)? {
            let (name, node) = (
                key.text().map_or_else(|| key.written(), str::to_owned),
                self.node(depth + 1)?.unwrap_or(Node::EMPTY),
            );
            if name == "<<" {
                entries.extend(node.entries().iter().filter(|it| !keys.contains(&it.key)).cloned());
            } else if keys.insert(name.clone()) {
                entries.push(Entry { key: name, at: key.span.start, file: 0, node });
            } else {
                return Err((
                    key.span.start,
                    sentence!("its front matter has the key {} twice", name),
                ));
            }
        }
        Ok(as_in_javascript(entries, &mut Vec::new()))
    }
}

fn plain_scalar(text: &str) -> NodeValue {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => NodeValue::Null,
        "true" | "True" | "TRUE" => NodeValue::Bool(true),
        "false" | "False" | "FALSE" => NodeValue::Bool(false),
        // YAML reads a date as a value that is not text.
        _ if text.len() == 10
            && text.split('-').map(str::len).eq([4, 2, 2])
            && text.bytes().all(|it| it == b'-' || it.is_ascii_digit()) =>
        {
            NodeValue::List(Vec::new())
        }
        _ => text
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite())
            .map_or_else(|| NodeValue::Text(text.to_owned()), NodeValue::Number),
    }
}
