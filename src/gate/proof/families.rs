//! Arguments that no text passes some tests, each from the tests of one kind alone.

use serde_json::Value;

use super::candidates::{around, closest, numbers_in};
use super::value::all_pass;
use super::wanted::{Outcomes, Test};
use crate::base::Work;
use crate::gate::policy::constraint::Operator;
use crate::gate::policy::constraint::folder::{Folder, loosely_equal};

/// `true` is a proof. `false` says nothing.
pub(crate) fn rule_out_text(tests: &[Test<'_>], work: &Work) -> bool {
    let of_kind = |names: &[&str]| -> Vec<Test<'_>> {
        tests.iter().filter(|test| names.contains(&test.operator.name())).copied().collect()
    };
    let is_demanding = |tests: &[Test<'_>]| !tests.iter().all(Test::takes_unreadable);
    let (limits, hosts, folders) =
        (of_kind(&["max", "min"]), of_kind(&["host"]), of_kind(&["within"]));
    tests.iter().any(|test| no_operand_passes(test, tests, work))
        || (is_demanding(&limits) && no_number_passes(&limits, work))
        || (is_demanding(&hosts) && no_host_passes(&hosts, work))
        || (is_demanding(&folders) && no_path_passes(&folders, work))
}

/// Where the text must be one of the operands, they can all be tried.
fn no_operand_passes(test: &Test<'_>, tests: &[Test<'_>], work: &Work) -> bool {
    let operands = match test.operator {
        Operator::Equals(operand) => std::slice::from_ref(operand),
        Operator::In(operands) => operands,
        _ => return false,
    };
    if !operands.iter().any(Value::is_string) {
        return !test.takes_unreadable();
    }
    !test.wanted.meets(Outcomes::VIOLATED) && !operands.iter().any(|it| all_pass(tests, it, work))
}

/// To `max` and `min`, text that can be read is a number like any other.
fn no_number_passes(tests: &[Test<'_>], work: &Work) -> bool {
    let limits = tests.iter().flat_map(|test| numbers_in(test.operator));
    let mut numbers = limits.flat_map(|limit| [around(limit), closest(limit)].concat());
    !numbers.any(|number| all_pass(tests, &number.into(), work))
}

/// Any host fares as one of these does: a name, a new name below one, or a name below none.
fn no_host_passes(tests: &[Test<'_>], work: &Work) -> bool {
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

/// A path is inside the folders that start it exactly, unevaluable for those that start it only
/// when case is ignored, and outside the rest. It need go no deeper than the deepest folder that it
/// may not be outside, and is spelt like one of the folders above that for part of the way.
fn no_path_passes(tests: &[Test<'_>], work: &Work) -> bool {
    let folders = tests.iter().filter_map(|test| match test.operator {
        Operator::Within(folder) => Some((folder, test.wanted)),
        _ => None,
    });
    [true, false].into_iter().all(|is_absolute| {
        let (same, other): (Vec<(&Folder, Outcomes)>, Vec<_>) =
            folders.clone().partition(|(folder, _)| folder.is_absolute() == is_absolute);
        if other.iter().any(|(_, wanted)| !wanted.meets(Outcomes::UNEVALUABLE)) {
            return true;
        }
        let needed = same.iter().filter(|(_, wanted)| !wanted.meets(Outcomes::VIOLATED));
        let deepest = needed.map(|(folder, _)| folder.segments()).max_by_key(|names| names.len());
        let loose = deepest.unwrap_or_default();
        let spellings = same.iter().map(|(folder, _)| folder.segments()).chain([&[][..]]);
        let mut spellings = spellings.filter(|exact| starts_loosely(loose, exact));
        !spellings.any(|exact| {
            work.charge(same.len());
            same.iter().all(|(folder, wanted)| wanted.meets(outcome(folder, exact, loose)))
        })
    })
}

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

fn starts_loosely(path: &[String], start: &[String]) -> bool {
    start.len() <= path.len() && path.iter().zip(start).all(|(a, b)| loosely_equal(a, b))
}
