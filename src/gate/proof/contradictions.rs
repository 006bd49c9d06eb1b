//! Detects tests on one argument that no string can pass together. Each check looks at one kind of
//! operator, and covers cases that the search in [`super::text`] can only approximate.

use serde_json::Value;

use super::candidates::{around, closest, numbers_in};
use super::outcomes::{Outcomes, ValueTest};
use super::value::all_pass;
use crate::base::Work;
use crate::gate::policy::constraint::Operator;
use crate::gate::policy::constraint::folder::{Folder, loosely_equal};

/// Returns `true` if it is proved that no string passes all the tests. `false` means unknown.
pub(super) fn rule_out_text(tests: &[ValueTest<'_>], work: &Work) -> bool {
    let of_kind = |names: &[&str]| -> Vec<ValueTest<'_>> {
        tests.iter().filter(|test| names.contains(&test.operator.name())).copied().collect()
    };
    let needs_readable =
        |tests: &[ValueTest<'_>]| !tests.iter().all(ValueTest::accepts_unevaluable);
    let (limits, hosts, folders) =
        (of_kind(&["max", "min"]), of_kind(&["host"]), of_kind(&["within"]));
    tests.iter().any(|test| no_operand_passes(test, tests, work))
        || (needs_readable(&limits) && no_number_passes(&limits, work))
        || (needs_readable(&hosts) && no_host_passes(&hosts, work))
        || (needs_readable(&folders) && no_path_passes(&folders, work))
}

/// Whether an `equals` or `in` test proves that no string passes. If the test must hold, only its
/// operands can pass, so each operand is tried against all the tests. If the operands are not
/// strings, the test is unevaluable for every string.
fn no_operand_passes(test: &ValueTest<'_>, tests: &[ValueTest<'_>], work: &Work) -> bool {
    let operands = match test.operator {
        Operator::Equals(operand) => std::slice::from_ref(operand),
        Operator::In(operands) => operands,
        _ => return false,
    };
    if !operands.iter().any(Value::is_string) {
        return !test.accepts_unevaluable();
    }
    !test.wanted.intersects(Outcomes::VIOLATED)
        && !operands.iter().any(|it| all_pass(tests, it, work))
}

/// Checks `max` and `min` tests. They read numeric text as a number, so it is enough to try the
/// numbers at and next to each limit.
fn no_number_passes(tests: &[ValueTest<'_>], work: &Work) -> bool {
    let limits = tests.iter().flat_map(|test| numbers_in(test.operator));
    let mut numbers = limits.flat_map(|limit| [around(limit), closest(limit)].concat());
    !numbers.any(|number| all_pass(tests, &number.into(), work))
}

/// Checks `host` tests. Every host behaves like a listed name, a new subdomain of a listed name, or
/// an unrelated name, so it is enough to try those.
fn no_host_passes(tests: &[ValueTest<'_>], work: &Work) -> bool {
    let names = tests.iter().filter_map(|test| match test.operator {
        Operator::Host(host) => Some(host.name()),
        _ => None,
    });
    let mut new = "new".to_owned();
    while names.clone().any(|name| name.contains(&new)) {
        new.push('w');
    }
    let hosts = names.flat_map(|name| [name.to_owned(), format!("{new}.{name}")]);
    let mut urls = hosts.chain([new.clone()]).map(|host| format!("https://{host}/"));
    !urls.any(|url| all_pass(tests, &url.into(), work))
}

/// Checks `within` tests.
///
/// For a given path, `within` holds if the folder is an exact prefix, is unevaluable if the folder
/// is a prefix only when case is ignored, and is otherwise violated. It is therefore enough to try
/// one path: the deepest folder whose test must not be violated. That path is tried in several
/// spellings, each of which begins with the exact spelling of one tested folder.
fn no_path_passes(tests: &[ValueTest<'_>], work: &Work) -> bool {
    let folders = tests.iter().filter_map(|test| match test.operator {
        Operator::Within(folder) => Some((folder, test.wanted)),
        _ => None,
    });
    [true, false].into_iter().all(|is_absolute| {
        let (same, other): (Vec<(&Folder, Outcomes)>, Vec<_>) =
            folders.clone().partition(|(folder, _)| folder.is_absolute() == is_absolute);
        if other.iter().any(|(_, wanted)| !wanted.intersects(Outcomes::UNEVALUABLE)) {
            return true;
        }
        let needed = same.iter().filter(|(_, wanted)| !wanted.intersects(Outcomes::VIOLATED));
        let deepest = needed.map(|(folder, _)| folder.segments()).max_by_key(|names| names.len());
        let loose = deepest.unwrap_or_default();
        let spellings = same.iter().map(|(folder, _)| folder.segments()).chain([&[][..]]);
        let mut spellings = spellings.filter(|exact| starts_loosely(loose, exact));
        !spellings.any(|exact| {
            work.charge(same.len());
            same.iter().all(|(folder, wanted)| wanted.intersects(outcome(folder, exact, loose)))
        })
    })
}

/// The outcome of `within` for a path that equals `loose` when case is ignored. The path's first
/// segments are spelt exactly as `exact`. Each later segment is assumed to differ in case from the
/// folder's, unless it has only one spelling, as `2024` does.
fn outcome(folder: &Folder, exact: &[String], loose: &[String]) -> Outcomes {
    let has_one_spelling =
        |name: &String| name.chars().all(|c| matches!(c, '0'..='9' | '-' | '_' | '.'));
    let names = folder.segments();
    if !starts_loosely(loose, names) {
        Outcomes::VIOLATED
    } else if exact.starts_with(names)
        || (names.starts_with(exact) && names.iter().skip(exact.len()).all(has_one_spelling))
    {
        Outcomes::HELD
    } else {
        Outcomes::UNEVALUABLE
    }
}

/// Whether `path` begins with `start`, ignoring letter case and Unicode composition.
fn starts_loosely(path: &[String], start: &[String]) -> bool {
    start.len() <= path.len() && path.iter().zip(start).all(|(a, b)| loosely_equal(a, b))
}
