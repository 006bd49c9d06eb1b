//! What patterns cost to parse and to hold, one by one and all together.

use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::Value;

use crate::limits;
use crate::problem::Problem;

const ANY_PATTERN: usize = 32;
const PROPERTY: usize = 200;
const FOLDED_WIDE_CLASS: usize = 2_500;

/// What the parser's work will come to. Ignoring case, it visits each character of a class.
pub fn before_parsing(written: &str) -> usize {
    let count = |parts: &[&str]| parts.iter().map(|part| written.matches(part).count()).sum();
    let properties: usize = count(&[r"\p", r"\P"]);
    let mut flags = written.split("(?").skip(1);
    if !flags.any(|flags| flags.trim_start_matches(['m', 's']).starts_with('i')) {
        return ANY_PATTERN + properties * PROPERTY;
    }
    let to_far_end = written.split('-').skip(1).filter(|end| end.starts_with(|c| c > '\u{fff}'));
    let wide = count(&[r"\S", r"\W", r"\D", r"-\u", r"-\U", r"-\x{"]) + to_far_end.count();
    (properties + wide).saturating_mul(FOLDED_WIDE_CLASS).saturating_add(ANY_PATTERN)
}

/// In characters, character ranges and operators, once repeats are written out.
pub fn expanded(hir: &Hir) -> usize {
    let inner = hir.kind().subs().iter().map(expanded).fold(0, usize::saturating_add);
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => class.ranges().len().max(1),
        HirKind::Repetition(repeat) => {
            let copies = repeat.max.unwrap_or(repeat.min).max(1) as usize;
            inner.saturating_mul(copies).saturating_add(1)
        }
        _ => inner.saturating_add(1),
    }
}

/// Each pattern in a document's constraints and schemas, with its size. Fails once they are too
/// much together, so that they are refused before any is kept.
pub fn sizes(document: &Value) -> Result<Vec<(&str, usize)>, Problem> {
    let mut patterns = Vec::new();
    collect(document, &mut patterns);
    let mut total = 0;
    let measure = |written| {
        // One that is bad by itself is left to whatever uses it, which knows its place.
        let parsed = super::conditions(written).map_or(0, |(_, size)| size);
        let size = before_parsing(written)
            .saturating_add(parsed.max(written.len()))
            .min(limits::REGEX_SIZE);
        total += size;
        (total <= limits::REGEX_TOTAL_SIZE).then_some((written, size))
    };
    patterns.into_iter().map(measure).collect::<Option<_>>().ok_or_else(|| {
        Problem::new("the patterns are together past the size limit, once repeats are written out")
            .help("use + or * in place of large counts")
    })
}

/// Whether [`sizes`] would find anything in the value.
pub fn is_in(value: &Value) -> bool {
    let mut patterns = Vec::new();
    collect(value, &mut patterns);
    !patterns.is_empty()
}

fn collect<'a>(value: &'a Value, patterns: &mut Vec<&'a str>) {
    for (key, inner) in value.as_object().into_iter().flatten() {
        match (key.as_str(), inner) {
            ("matches" | "pattern", Value::String(written)) => patterns.push(written),
            ("patternProperties", Value::Object(each)) => {
                patterns.extend(each.keys().map(String::as_str))
            }
            _ => {}
        }
        collect(inner, patterns);
    }
    value.as_array().into_iter().flatten().for_each(|item| collect(item, patterns));
}
