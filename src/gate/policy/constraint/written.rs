//! The JSON form of a constraint.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{Constraint, Operator};
use crate::base::Problem;
use crate::base::secrets::Known;

/// A test of one argument. It has `arg`, exactly one operator, and optionally `not`.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct WrittenConstraint {
    /// The argument to check, such as `amount` or `options.force`. Write `[]` to check the items of
    /// a list, as in `paths[]` or `files[].path`.
    arg: String,
    /// True if the argument equals this text, number or boolean.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    equals: Option<Value>,
    /// True if the argument equals one of the values in this list. The values must all have the
    /// same type.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    r#in: Option<Value>,
    /// True if the argument starts with this text.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    prefix: Option<Value>,
    /// True if this regular expression matches any part of the argument. Use `^` and `$` to match
    /// the whole argument.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    matches: Option<Value>,
    /// True if the argument is less than or equal to this number.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    max: Option<Value>,
    /// True if the argument is greater than or equal to this number.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    min: Option<Value>,
    /// True if the argument is the path of this folder, or of anything inside it.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    within: Option<Value>,
    /// True if the argument is a URL with this host. `*.example.com` matches every subdomain of
    /// `example.com`, but not `example.com` itself.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    host: Option<Value>,
    /// Reverses the result, so that true becomes false and false becomes true. It has no effect
    /// when the constraint cannot be evaluated.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    not: bool,
}

/// Deserializes `null` as `Some`, so that a null operand is refused and not treated as absent.
fn present<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(reader).map(Some)
}

impl WrittenConstraint {
    /// Each operator's name with its operand field, in the order of [`Operator::NAMES`].
    fn operands(&mut self) -> impl Iterator<Item = (&'static str, &mut Option<Value>)> {
        let Self { equals, r#in, prefix, matches, max, min, within, host, .. } = self;
        Operator::NAMES.into_iter().zip([equals, r#in, prefix, matches, max, min, within, host])
    }
}

impl TryFrom<WrittenConstraint> for Constraint {
    type Error = Problem;

    fn try_from(mut written: WrittenConstraint) -> Result<Self, Problem> {
        let given: Vec<_> = written
            .operands()
            .filter_map(|(name, operand)| Some((name, operand.take()?)))
            .collect();
        let operator = match given.as_slice() {
            [(name, operand)] => Operator::new(name, operand).map_err(|problem| {
                let known = Known::of(&written.arg, operand);
                let help = problem.help.as_deref().map(|help| known.hide(help));
                Problem { message: known.hide(&problem.message), help, ..problem }
            })?,
            [] => {
                return Err(Problem::new("the constraint has no operator")
                    .help(format!("add one of {}", Operator::NAMES.join(", "))));
            }
            [(first, _), (second, _), ..] => {
                return Err(Problem::new(format!(
                    "the constraint has both `{first}` and `{second}`"
                ))
                .help("give each operator its own constraint"));
            }
        };
        Ok(Self { arg: written.arg.parse()?, operator, not: written.not })
    }
}

impl From<Constraint> for WrittenConstraint {
    fn from(constraint: Constraint) -> Self {
        let Constraint { arg, operator, not } = constraint;
        let mut written = Self { arg: arg.as_str().to_owned(), not, ..Self::default() };
        if let Some((_, operand)) = written.operands().find(|(name, _)| *name == operator.name()) {
            *operand = Some(operator.operand());
        }
        written
    }
}
