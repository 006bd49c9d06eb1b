//! The comparisons that a constraint can make.

use std::mem::discriminant;

use serde_json::{Number, Value};

use super::folder::Folder;
use super::host::Host;
use super::one_of::{OneOf, compare};
use super::{Unreadable, number};
use crate::base::pattern::Pattern;
use crate::base::{Budget, Problem, text};

#[derive(Clone, Debug, PartialEq)]
pub enum Operator {
    Equals(Value),
    In(OneOf),
    Prefix(String),
    Matches(Pattern),
    Max(Number),
    Min(Number),
    Within(Folder),
    Host(Host),
}

impl Operator {
    pub const NAMES: [&str; 8] =
        ["equals", "in", "prefix", "matches", "max", "min", "within", "host"];

    /// Fails for an unknown name, an operand of the wrong type, an empty `in` list, or an invalid
    /// pattern, folder or host.
    pub fn new(name: &str, operand: &Value) -> Result<Self, Problem> {
        let needs = |what: &str| {
            let found = text::shorten(&operand.to_string(), 60).into_owned();
            Problem::new(format!("`{name}` needs {what}, not {found}"))
        };
        let text = || operand.as_str().ok_or_else(|| needs("text"));
        let number = || operand.as_number().cloned().ok_or_else(|| needs("a number"));
        Ok(match (name, operand) {
            ("equals", value) if is_scalar(value) => Self::Equals(value.clone()),
            ("equals", _) => return Err(needs("text, a number, true or false")),
            ("in", Value::Array(items)) if is_uniform(items) => Self::In(OneOf::new(items)),
            ("in", _) => {
                return Err(needs(
                    "a list of one or more values of the same type (text, numbers or booleans)",
                ));
            }
            ("prefix", _) => Self::Prefix(text()?.to_owned()),
            ("matches", _) => Self::Matches(text()?.parse()?),
            ("max", _) => Self::Max(number()?),
            ("min", _) => Self::Min(number()?),
            ("within", _) => Self::Within(text()?.parse()?),
            ("host", _) => Self::Host(text()?.parse()?),
            _ => {
                return Err(Problem::new(format!("there is no operator `{name}`"))
                    .help(format!("use one of {}", Self::NAMES.join(", "))));
            }
        })
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Equals(_) => "equals",
            Self::In(_) => "in",
            Self::Prefix(_) => "prefix",
            Self::Matches(_) => "matches",
            Self::Max(_) => "max",
            Self::Min(_) => "min",
            Self::Within(_) => "within",
            Self::Host(_) => "host",
        }
    }

    /// The operand as it was written.
    pub fn operand(&self) -> Value {
        match self {
            Self::Equals(value) => value.clone(),
            Self::In(values) => values.to_vec().into(),
            Self::Prefix(text) => text.as_str().into(),
            Self::Matches(pattern) => pattern.as_str().into(),
            Self::Max(number) | Self::Min(number) => number.clone().into(),
            Self::Within(folder) => folder.as_str().into(),
            Self::Host(host) => host.as_str().into(),
        }
    }

    /// The operand, with `${project}` or `${home}` replaced.
    pub(crate) fn expanded_operand(&self) -> Value {
        if let Self::Within(folder) = self { folder.path().into() } else { self.operand() }
    }

    pub fn test(&self, value: &Value) -> Result<bool, Unreadable> {
        self.test_within(value, &mut Budget::default())
    }

    #[inline(always)]
    pub(super) fn test_within(
        &self,
        value: &Value,
        budget: &mut Budget,
    ) -> Result<bool, Unreadable> {
        budget.spend(self.steps(value.as_str().map_or(0, str::len)))?;
        let text = || value.as_str().ok_or(Unreadable::WrongType { expected: "text" });
        match self {
            _ if value.is_null() => Err(Unreadable::Null),
            Self::Equals(operand) => Ok(compare(value, operand)?.is_eq()),
            Self::In(operands) => operands.has(value),
            Self::Prefix(prefix) => Ok(text()?.starts_with(prefix)),
            Self::Matches(pattern) => Ok(pattern.is_match(text()?, budget)?),
            Self::Max(limit) => Ok(number::compare(&number::read(value)?, limit).is_le()),
            Self::Min(limit) => Ok(number::compare(&number::read(value)?, limit).is_ge()),
            Self::Within(folder) => folder.contains(text()?),
            Self::Host(host) => host.covers_url(text()?),
        }
    }

    /// The cost in steps of testing a value with this many bytes of text. A pattern charges for its
    /// own matching as well.
    #[inline(always)]
    fn steps(&self, bytes: usize) -> usize {
        // Comparing text is cheap: it reads many bytes at once, and stops at the first difference.
        let comparison = bytes.min(4096) / 64;
        match self {
            Self::Equals(_) | Self::Prefix(_) => comparison,
            Self::In(operands) => (10 + comparison) * (operands.len().ilog2() as usize + 1),
            Self::Matches(_) => 20,
            Self::Max(_) | Self::Min(_) => bytes,
            Self::Within(_) | Self::Host(_) => 200 + bytes * 10,
        }
    }
}

fn is_scalar(value: &Value) -> bool {
    value.is_string() || value.is_number() || value.is_boolean()
}

fn is_uniform(items: &[Value]) -> bool {
    items.first().is_some_and(|first| {
        is_scalar(first) && items.iter().all(|item| discriminant(item) == discriminant(first))
    })
}
