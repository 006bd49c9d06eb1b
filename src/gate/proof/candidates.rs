//! Generates values to try against a list of tests, with the most natural examples first.

use serde_json::{Number, Value, json};

use super::outcomes::{Outcomes, ValueTest};
use crate::gate::policy::constraint::Operator;
use crate::gate::policy::constraint::folder::Folder;
use crate::gate::policy::constraint::host::Host;

/// The most operands of one kind from which to build candidate texts.
const MOST_OPERANDS: usize = 4;

pub(super) fn values<'t>(tests: &'t [ValueTest<'_>]) -> impl Iterator<Item = Value> + 't {
    let near = tests.iter().flat_map(|test| near(test.operator));
    let general = [json!("example"), json!("other"), json!(1), json!(true), json!(false)];
    let numbers = tests.iter().flat_map(|test| numbers_in(test.operator));
    let close = numbers.clone().flat_map(closest).map(Value::Number);
    let as_text = numbers.flat_map(around).map(|number| number.to_string().into());
    let tricky_paths = std::iter::once(tests).flat_map(tricky_paths).map(Value::from);
    near.chain(general).chain(close).chain(as_text).chain(tricky_paths)
}

/// Starting texts for the automaton search, chosen so that its results look natural.
pub(super) fn beginnings(tests: &[ValueTest<'_>]) -> Vec<String> {
    let wanted =
        tests.iter().filter(|test| test.wanted.intersects(Outcomes::HELD)).take(MOST_OPERANDS);
    let own = wanted.flat_map(|test| match test.operator {
        Operator::Within(folder) => vec![inside(folder, "notes"), inside(folder, "")],
        Operator::Host(host) => vec![url(host, "api")],
        Operator::Prefix(prefix) if prefix.ends_with('/') => vec![format!("{prefix}notes")],
        _ => Vec::new(),
    });
    own.chain([String::new()]).chain(tricky_paths(tests)).collect()
}

/// Values that just satisfy or just violate an operator.
fn near(operator: &Operator) -> Vec<Value> {
    let texts = |texts: &[String]| texts.iter().map(|text| text.as_str().into()).collect();
    match operator {
        Operator::Equals(Value::String(text)) => {
            texts(&[text.clone(), "other".into(), format!("{text}-2")])
        }
        Operator::Equals(Value::Bool(flag)) => vec![json!(flag), json!(!flag)],
        Operator::In(operands) if !operands.iter().any(Value::is_number) => operands.to_vec(),
        Operator::Prefix(prefix) if prefix.starts_with('/') => {
            let name = if prefix.ends_with('/') { "notes.txt" } else { "/notes.txt" };
            texts(&[format!("{prefix}{name}"), prefix.clone(), "/etc/passwd".into()])
        }
        Operator::Prefix(prefix) if prefix.contains("://") && !prefix.ends_with('/') => {
            texts(&[prefix.clone(), format!("{prefix}.elsewhere.example/")])
        }
        Operator::Prefix(prefix) => texts(&[prefix.clone(), format!("{prefix}example")]),
        Operator::Within(folder) => {
            let outside = if folder.is_absolute() { "/etc/passwd" } else { "other/notes.txt" };
            let sibling = format!("{}-old/notes.txt", folder.path().trim_end_matches('/'));
            texts(&[inside(folder, "notes.txt"), outside.into(), folder.path().into(), sibling])
        }
        Operator::Host(host) => {
            texts(&[url(host, "api"), "https://elsewhere.example/".into(), url(host, "other")])
        }
        _ => numbers_in(operator).into_iter().flat_map(around).map(Value::Number).collect(),
    }
}

pub(super) fn numbers_in(operator: &Operator) -> Vec<&Number> {
    match operator {
        Operator::Max(number) | Operator::Min(number) => vec![number],
        Operator::Equals(operand) => operand.as_number().into_iter().collect(),
        Operator::In(operands) => operands.iter().filter_map(Value::as_number).collect(),
        _ => Vec::new(),
    }
}

/// The number, and the integers next to it.
pub(super) fn around(number: &Number) -> Vec<Number> {
    let floor = number.as_i128().unwrap_or_else(|| float(number).floor() as i128);
    let integers = [floor.saturating_add(1), floor, floor.saturating_sub(1)];
    [number.clone()].into_iter().chain(integers.into_iter().filter_map(Number::from_i128)).collect()
}

/// Floats near the number: first readable ones such as `n + 0.5`, then the adjacent floats.
/// Together with the integers from [`around`], they include the closest JSON number above and below
/// it.
pub(super) fn closest(number: &Number) -> Vec<Number> {
    let at = float(number);
    let floats = [at + 0.5, at - 0.5, at + 0.01, at - 0.01, at, at.next_up(), at.next_down()];
    floats.into_iter().filter_map(Number::from_f64).collect()
}

fn float(number: &Number) -> f64 {
    number.as_f64().unwrap_or_default()
}

fn inside(folder: &Folder, name: &str) -> String {
    format!("{}/{name}", folder.path().trim_end_matches('/'))
}

fn url(host: &Host, label: &str) -> String {
    let below = if host.is_wildcard() { format!("{label}.") } else { String::new() };
    format!("https://{below}{}/", host.name())
}

/// Paths on which `prefix` and `within` disagree. Some start with a prefix and then leave it with
/// `../`. Others spell a folder in another case, or with an extra `./`.
fn tricky_paths(tests: &[ValueTest<'_>]) -> Vec<String> {
    let (mut prefixes, mut folders, mut found) = (Vec::new(), Vec::new(), Vec::new());
    for test in tests {
        match test.operator {
            Operator::Prefix(prefix) if test.wanted.intersects(Outcomes::HELD) => {
                prefixes.push(prefix)
            }
            Operator::Within(folder) => folders.push(folder),
            _ => {}
        }
    }
    let ends: Vec<String> = (folders.iter().take(MOST_OPERANDS))
        .map(|folder| folder.segments().iter().map(|name| format!("{name}/")).collect())
        .chain(["etc/".to_owned()])
        .collect();
    for prefix in prefixes.into_iter().take(MOST_OPERANDS) {
        let start = prefix.trim_end_matches('/');
        let climb = "../".repeat(start.split('/').filter(|name| !name.is_empty()).count());
        found.extend(ends.iter().map(|end| format!("{start}/{climb}{end}notes.txt")));
    }
    for folder in folders.into_iter().take(MOST_OPERANDS) {
        let root = if folder.is_absolute() { "/" } else { "" };
        for depth in (0..folder.segments().len()).rev().take(MOST_OPERANDS) {
            for respell in [recased, |name: &str| format!("./{name}")] {
                let names = folder.segments().iter().enumerate();
                let respelt =
                    names.map(|(at, name)| if at == depth { respell(name) } else { name.clone() });
                found.push(format!("{root}{}/notes.txt", respelt.collect::<Vec<_>>().join("/")));
            }
        }
    }
    found
}

fn recased(name: &str) -> String {
    Some(name.to_uppercase()).filter(|upper| upper != name).unwrap_or_else(|| name.to_lowercase())
}
