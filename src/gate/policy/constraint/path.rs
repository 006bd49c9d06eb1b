//! Paths to arguments, such as `options.force`, `paths[]` and `files[].path`.

use std::num::NonZeroU128;
use std::str::FromStr;

use serde_json::{Map, Value};

use super::Unreadable;
use crate::base::{Budget, Problem, limits, text};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PathStep {
    Key(String),
    /// Every item of a list.
    Each,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArgPath {
    steps: Vec<PathStep>,
    written: String,
    /// The bytes of a path that is one short key, as a number that is quick to compare.
    short_key: Option<NonZeroU128>,
}

/// A value that a path leads to, or why it leads to none.
type Found<'a> = Result<&'a Value, Unreadable>;
type Sink<'s, 'a> = &'s mut dyn FnMut(Found<'a>, &mut Budget);

const STEPS_FOR_A_VALUE: usize = 10;
const STEPS_TO_FOLD_A_BYTE: usize = 20;

/// A call's arguments, which remember the keys that were looked up, since most rules test the same few.
pub(crate) struct Arguments<'a> {
    pub(super) input: &'a Value,
    known: [Option<(NonZeroU128, Found<'a>)>; 4],
}

impl<'a> Arguments<'a> {
    pub(crate) fn new(input: &'a Value) -> Self {
        Self { input, known: [None; 4] }
    }

    /// Like [`ArgPath::visit`], for the usual path of one key. Returns `None` for any other.
    #[inline(always)]
    pub(super) fn only_value(&mut self, path: &ArgPath, budget: &mut Budget) -> Option<Found<'a>> {
        let (key, object) = (path.short_key?, self.input.as_object()?);
        let slot = self.known.iter_mut().find(|it| it.is_none_or(|(known, _)| known == key))?;
        if let Err(overspent) = budget.spend(2 * STEPS_FOR_A_VALUE) {
            return Some(Err(overspent.into()));
        }
        Some(slot.get_or_insert_with(|| (key, look_up(object, &path.written, budget))).1)
    }
}

impl ArgPath {
    pub fn as_str(&self) -> &str {
        &self.written
    }

    pub fn steps(&self) -> &[PathStep] {
        &self.steps
    }

    pub(crate) fn has_list(&self) -> bool {
        self.steps.contains(&PathStep::Each)
    }

    /// Calls `found` with each value that the path selects, and with an error wherever the path
    /// cannot be followed. There is always at least one call.
    pub(super) fn visit<'a>(&self, input: &'a Value, budget: &mut Budget, found: Sink<'_, 'a>) {
        walk(&self.steps, input, budget, found);
    }

    /// What the path selects, with `None` wherever it cannot be followed.
    pub(crate) fn select<'a>(&self, input: &'a Value) -> Vec<Option<&'a Value>> {
        let mut all = Vec::new();
        self.visit(input, &mut Budget::default(), &mut |found, _| all.push(found.ok()));
        all
    }

    /// Calls `change` on each text that the path selects.
    pub(crate) fn rewrite(&self, input: &mut Value, change: &mut dyn FnMut(&mut String)) {
        rewrite(&self.steps, input, change);
    }
}

fn rewrite(steps: &[PathStep], value: &mut Value, change: &mut dyn FnMut(&mut String)) {
    match (steps.split_first(), value) {
        (None, Value::String(text)) => change(text),
        (Some((PathStep::Key(key), rest)), Value::Object(object)) => {
            object.get_mut(key).into_iter().for_each(|inner| rewrite(rest, inner, change));
        }
        (Some((PathStep::Each, rest)), Value::Array(items)) => {
            items.iter_mut().for_each(|item| rewrite(rest, item, change));
        }
        _ => {}
    }
}

fn walk<'a>(steps: &[PathStep], value: &'a Value, budget: &mut Budget, found: Sink<'_, 'a>) {
    let end = match (steps.split_first(), value) {
        _ if budget.spend(STEPS_FOR_A_VALUE).is_err() => Err(Unreadable::TooMuchWork),
        (None, value) => Ok(value),
        (Some((PathStep::Key(key), rest)), Value::Object(object)) => {
            match look_up(object, key, budget) {
                Ok(inner) => return walk(rest, inner, budget, found),
                dead_end => dead_end,
            }
        }
        (Some((PathStep::Key(_), _)), _) => Err(Unreadable::NotAnObject),
        (Some((PathStep::Each, _)), Value::Array(items)) if items.is_empty() => {
            Err(Unreadable::EmptyList)
        }
        (Some((PathStep::Each, rest)), Value::Array(items)) => {
            return items.iter().for_each(|item| walk(rest, item, budget, found));
        }
        (Some((PathStep::Each, _)), _) => Err(Unreadable::NotAList),
    };
    found(end, budget);
}

/// Looks up a key, and fails if another key differs from it only in case. Some servers ignore case,
/// and could read that other key instead of the one that was checked.
fn look_up<'a>(object: &'a Map<String, Value>, key: &str, budget: &mut Budget) -> Found<'a> {
    let mut found = Err(Unreadable::Absent);
    budget.spend(key.len() / 8)?;
    let key_is_ascii = key.is_ascii();
    for (name, value) in object {
        budget.spend(4 + name.len() / 8)?;
        if name == key {
            found = Ok(value);
        } else if key_is_ascii && name.is_ascii() {
            if name.eq_ignore_ascii_case(key) {
                return Err(Unreadable::TwinKey);
            }
        } else {
            budget.spend(name.len().min(key.len()) * STEPS_TO_FOLD_A_BYTE)?;
            if text::fold_case(name).eq(text::fold_case(key)) {
                return Err(Unreadable::TwinKey);
            }
        }
    }
    found
}

impl FromStr for ArgPath {
    type Err = Problem;

    fn from_str(written: &str) -> Result<Self, Problem> {
        let bad = |cause: &str| {
            Problem::new(format!("the argument `{}` {cause}", text::shorten(written, 60))).help(
                r"write a path such as options.force or files[].path, and put a backslash before any . [ or \ that is part of a name",
            )
        };
        if written.is_empty() {
            return Err(Problem::new("the constraint has no argument")
                .help("give the name of the argument to check"));
        }
        let mut steps = vec![PathStep::Key(String::new())];
        let mut chars = written.chars();
        while let Some(c) = chars.next() {
            match (c, steps.last_mut()) {
                ('.', _) => steps.push(PathStep::Key(String::new())),
                ('[', _) if chars.next() == Some(']') => steps.push(PathStep::Each),
                ('[', _) => return Err(bad("has a `[` that is not followed by `]`")),
                ('\\', Some(PathStep::Key(key))) => match chars.next() {
                    Some(escaped @ ('.' | '[' | '\\')) => key.push(escaped),
                    _ => {
                        return Err(bad(
                            "has a backslash that is not followed by `.`, `[` or another backslash",
                        ));
                    }
                },
                (c, Some(PathStep::Key(key))) => key.push(c),
                _ => return Err(bad("needs a `.` after `[]`")),
            }
            if steps.len() > limits::JSON_DEPTH {
                return Err(bad(&format!("is over the limit of {} levels", limits::JSON_DEPTH)));
            }
        }
        if steps.contains(&PathStep::Key(String::new())) {
            return Err(bad("has an empty name in its path"));
        }
        let is_one_key = matches!(steps.as_slice(), [PathStep::Key(key)] if key == written);
        // The leading 1 keeps keys of different lengths apart.
        let packed = || written.bytes().fold(1, |all, byte| all << 8 | u128::from(byte));
        let short_key = (is_one_key && written.len() < 16).then(packed).and_then(NonZeroU128::new);
        Ok(Self { steps, written: written.to_owned(), short_key })
    }
}
