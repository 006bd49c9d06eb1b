//! Reads settings files as the client does, and edits them as text so that their layout survives.

mod apply;
mod edit;
mod hooks;
mod identify;
mod keys;
pub(crate) mod layers;
mod merge;
mod repair;
mod syntax;

use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;

use super::{Defect, Dropped, Origin, Rule};
use crate::base::encoding::Encoding;
use crate::base::{Layer, OrderBy, Position, Problem, Verdict};

use crate::base::json::edit::with_blank_for_bom;
pub use apply::apply;
pub use edit::add_rule;
pub(crate) use identify::resemblance;
pub use identify::{download_name, file_id, file_name, layer_of_file_name};
pub(crate) use keys::top_level_keys;
pub use merge::merge;
pub use repair::{Repair, RepairStep, repair};
pub(crate) use syntax::parse_loosely;

/// Decodes a file as the client does: as UTF-8, unless it has a little-endian UTF-16 byte-order
/// mark.
pub fn decode(bytes: &[u8]) -> String {
    match Encoding::of(bytes) {
        (Encoding::Utf16Be, _) => Encoding::Utf8.decode_lossy(bytes).into_owned(),
        (encoding, bytes) => encoding.decode_lossy(bytes).into_owned(),
    }
}

/// Like [`decode`], but fails rather than lose a character. Use it for text that may be saved
/// again.
pub(super) fn decode_whole(bytes: &[u8]) -> Result<String, Problem> {
    let text = crate::base::text::decode(bytes)?;
    if Encoding::of(bytes).0 == Encoding::Utf16Be && !text.is_ascii() {
        return Err(Problem::new(
            "the file is encoded as big-endian UTF-16, which Claude Code cannot read",
        )
        .help("save the file as UTF-8"));
    }
    Ok(decode(bytes))
}

/// One parsed settings file.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub status: FileStatus,
    /// The keys with a bad value. In a managed file the client ignores only those keys. In any
    /// other layer, one bad key makes the client ignore the whole file.
    pub bad_keys: Vec<Flaw>,
    /// The list entries in the order written, even if the file is ignored. They have no ids yet.
    pub rules: Vec<Rule>,
    /// The values that the client uses. This is `null` if the file is ignored.
    json: Value,
}

/// Whether the client uses a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileStatus {
    Read,
    /// The client silently behaves as if the file did not exist.
    Ignored(Flaw),
    RefusesToStart(Flaw),
}

impl FileStatus {
    pub fn problem(&self) -> Option<&Flaw> {
        match self {
            Self::Read => None,
            Self::Ignored(problem) | Self::RefusesToStart(problem) => Some(problem),
        }
    }
}

/// A fault and its position in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    /// The line, counting from 1.
    pub line: usize,
    /// The column in characters, counting from 1.
    pub column: usize,
    pub span: Range<usize>,
    pub fault: FileFault,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileFault {
    Comment,
    TrailingComma,
    SingleQuotes,
    /// UTF-16 that is big-endian or has no byte-order mark.
    Encoding,
    /// Any other invalid JSON, in the parser's words.
    Syntax(String),
    NotAnObject,
    /// This key holds hooks, in a place where the client does not look for any.
    MisplacedHook(String),
    /// A key has the wrong kind of value. `key` is a dotted path, and `expected` is a phrase like
    /// "a list".
    BadValue {
        key: String,
        expected: String,
    },
}

impl Flaw {
    fn new(text: &str, span: Range<usize>, fault: FileFault) -> Self {
        let unmarked = text.trim_start_matches('\u{feff}');
        let offset = span.start.saturating_sub(text.len() - unmarked.len());
        let Position { line, column } = crate::base::text::position(unmarked, offset);
        Self { line, column, span, fault }
    }
}

impl Settings {
    pub fn read(layer: Layer, text: &str) -> Self {
        let source = with_blank_for_bom(text);
        let root = syntax::parse_loosely(&source);
        let mut json = Value::Null;
        let mut bad_keys = Vec::new();
        let status = match (syntax::first_fault(text), &root) {
            (Some(problem), _) if layer == Layer::Managed => FileStatus::RefusesToStart(problem),
            (Some(problem), _) => FileStatus::Ignored(problem),
            (None, None) => FileStatus::Read,
            (None, Some(root)) => {
                let bad = keys::bad_values(root);
                json = syntax::to_json(root, &bad);
                bad_keys = bad
                    .iter()
                    .map(|bad| Flaw::new(text, span_of(&bad.property.value), bad.fault()))
                    .collect();
                bad_keys.extend(hooks::misplaced(root).map(|hook| {
                    let fault = FileFault::MisplacedHook(hook.name.as_str().to_owned());
                    Flaw::new(text, span_of(&hook.name), fault)
                }));
                bad_keys
                    .first()
                    .filter(|_| layer != Layer::Managed)
                    .cloned()
                    .map_or(FileStatus::Read, FileStatus::Ignored)
            }
        };
        let mut rules = root.map_or_else(Vec::new, |root| entries(layer, text, &root));
        let is_unreadable = |list: Verdict| {
            let is_its = |key: &str| key.strip_prefix("permissions.") == Some(list.as_str());
            let mut listed = rules.iter().filter(|rule| rule.list == list).peekable();
            bad_keys
                .iter()
                .any(|flaw| matches!(&flaw.fault, FileFault::BadValue { key, .. } if is_its(key)))
                || (listed.peek().is_some() && listed.all(Rule::is_invalid))
        };
        let restrictions_broken = layer == Layer::Managed
            && (is_unreadable(Verdict::Deny) || is_unreadable(Verdict::Ask));
        if restrictions_broken {
            withhold_grants(&mut json);
        }
        for rule in &mut rules {
            if status != FileStatus::Read {
                rule.dropped = Some(Dropped::FileIgnored);
            } else if restrictions_broken && rule.list == Verdict::Allow {
                rule.dropped = Some(Dropped::BrokenRestrictions);
            }
        }
        Self {
            json: if status == FileStatus::Read { json } else { Value::Null },
            status,
            bad_keys,
            rules,
        }
    }

    /// Returns the value that the client uses at a JSON pointer, such as
    /// `/permissions/defaultMode`.
    pub fn get(&self, pointer: &str) -> Option<&Value> {
        self.json.pointer(pointer)
    }

    pub(super) fn is_on(&self, pointer: &str) -> bool {
        self.get(pointer).and_then(Value::as_bool) == Some(true)
    }
}

/// Removes the settings that grant access from a managed file whose deny or ask list is broken.
fn withhold_grants(json: &mut Value) {
    let Some(Value::Object(permissions)) = json.get_mut("permissions") else { return };
    permissions.remove("additionalDirectories");
    if let Some(Value::String(mode)) = permissions.get_mut("defaultMode")
        && matches!(mode.as_str(), "acceptEdits" | "auto" | "bypassPermissions")
    {
        *mode = "default".to_owned();
    }
}

pub(super) fn span_of(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn entries(layer: Layer, text: &str, root: &ast::Object<'_>) -> Vec<Rule> {
    let source = Origin::File(layer);
    let mut rules = Vec::new();
    for list in Verdict::ALL {
        for entry in syntax::list(root, list).into_iter().flat_map(|array| &array.elements) {
            let span = span_of(entry);
            let rule = match entry.as_string_lit() {
                Some(string) => Rule::new(&string.value, list, source),
                None => {
                    let json = text.get(span.clone()).unwrap_or("");
                    Rule { form: Err(Defect::NotText), ..Rule::new(json, list, source) }
                }
            };
            rules.push(Rule { span, ..rule });
        }
    }
    rules.order_by(|rule| rule.span.start);
    let (mut line, mut counted) = (1, 0);
    for rule in &mut rules {
        line +=
            text.get(counted..rule.span.start).map_or(0, |between| between.matches('\n').count());
        (rule.line, counted) = (line, rule.span.start);
    }
    rules
}
