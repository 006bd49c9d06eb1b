//! Spells out the texts that a pattern's author wrote into it.

use regex_syntax::hir::{Class, Hir, HirKind};

const MOST_SAMPLES: usize = 8;
/// The characters that stand for a class, the most natural first.
const PREFERRED: &str = "a1A ";

/// The shortest text of each alternative. Assertions are ignored, so a text may not match.
pub(super) fn of(hir: &Hir) -> Vec<String> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![String::new()],
        HirKind::Literal(literal) => vec![String::from_utf8_lossy(&literal.0).into_owned()],
        HirKind::Class(Class::Unicode(class)) => {
            let has =
                |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
            let first = || class.iter().next().map(|range| range.start());
            Vec::from_iter(PREFERRED.chars().find(has).or_else(first).map(String::from))
        }
        HirKind::Class(Class::Bytes(_)) => Vec::new(),
        HirKind::Repetition(repeat) if repeat.min == 0 => vec![String::new()],
        HirKind::Repetition(repeat) => {
            of(&repeat.sub).iter().map(|text| text.repeat(repeat.min as usize)).collect()
        }
        HirKind::Capture(group) => of(&group.sub),
        HirKind::Alternation(branches) => branches.iter().flat_map(of).take(MOST_SAMPLES).collect(),
        HirKind::Concat(parts) => parts.iter().fold(vec![String::new()], |starts, part| {
            let ends = of(part);
            let joined =
                starts.iter().flat_map(|start| ends.iter().map(move |end| start.clone() + end));
            joined.take(MOST_SAMPLES).collect()
        }),
    }
}
