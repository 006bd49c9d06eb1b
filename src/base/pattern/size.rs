//! Estimates the time and memory that patterns take, so that costly ones can be refused.

use regex_syntax::hir::{Class, Hir, HirKind, Repetition};
use serde_json::Value;

use super::{SchemaPattern, parse_regular};
use crate::base::{Problem, limits};

/// The fixed cost of parsing a pattern, however short.
const ANY_PATTERN: usize = 32;
/// The cost of a Unicode property class, such as `\p{L}`.
const PROPERTY: usize = 200;
/// The cost of a large class when case is ignored, which makes the parser visit each character.
const FOLDED_WIDE_CLASS: usize = 2_500;

/// Estimates the cost of parsing a pattern, from its text alone.
pub(super) fn before_parsing(written: &str) -> usize {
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

/// The number of literal bytes, character ranges and operators, once repeats are expanded.
pub(super) fn expanded(hir: &Hir) -> usize {
    measure(hir, |repeat| repeat.max.unwrap_or(repeat.min).max(1) as usize)
}

/// Like [`expanded`], but counts each repeat once, as the backtracking matcher stores it.
pub(super) fn counted(hir: &Hir) -> usize {
    measure(hir, |_| 1)
}

fn measure(hir: &Hir, copies: fn(&Repetition) -> usize) -> usize {
    let parts = hir.kind().subs().iter().map(|part| measure(part, copies));
    let inner = parts.fold(0, usize::saturating_add);
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => class.ranges().len().max(1),
        HirKind::Repetition(repeat) => inner.saturating_mul(copies(repeat)).saturating_add(1),
        _ => inner.saturating_add(1),
    }
}

/// A pattern's share of [`limits::REGEX_TOTAL_SIZE`], given its size once parsed.
pub(crate) fn size_of(written: &str, parsed: usize) -> usize {
    before_parsing(written).saturating_add(parsed.max(written.len())).min(limits::REGEX_SIZE)
}

/// Fails if the patterns in a document's constraints and schemas are too large in total. It parses
/// them one at a time, so it can run before they are all loaded into memory.
pub(crate) fn check_total_size(document: &Value) -> Result<(), Problem> {
    let mut patterns = Vec::new();
    collect(document, &mut patterns);
    let mut total = 0;
    for (owner, written) in patterns {
        let parsed = match owner {
            Owner::Rule => parse_regular(written).map(|hir| expanded(&hir)),
            Owner::Schema => SchemaPattern::new(written).map(|pattern| pattern.size),
        };
        // An invalid pattern is reported later, by code that knows its position in the file.
        total += size_of(written, parsed.unwrap_or(0));
        if total > limits::REGEX_TOTAL_SIZE {
            let message =
                "the patterns together are over the size limit when their repeats are expanded";
            return Err(Problem::new(message)
                .help("use + or * instead of large repeat counts such as {1000}"));
        }
    }
    Ok(())
}

/// Whether the value contains any pattern that [`check_total_size`] would count.
pub fn contains_pattern(value: &Value) -> bool {
    let mut patterns = Vec::new();
    collect(value, &mut patterns);
    !patterns.is_empty()
}

enum Owner {
    Rule,
    Schema,
}

fn collect<'a>(value: &'a Value, patterns: &mut Vec<(Owner, &'a str)>) {
    for (key, inner) in value.as_object().into_iter().flatten() {
        match (key.as_str(), inner) {
            ("matches", Value::String(written)) => patterns.push((Owner::Rule, written)),
            ("pattern", Value::String(written)) => patterns.push((Owner::Schema, written)),
            ("patternProperties", Value::Object(each)) => {
                patterns.extend(each.keys().map(|written| (Owner::Schema, written.as_str())))
            }
            _ => {}
        }
        collect(inner, patterns);
    }
    value.as_array().into_iter().flatten().for_each(|item| collect(item, patterns));
}
