//! A constraint as a person types it into a form, where every operand is text.

use serde_json::Value;

use super::{Constraint, Operator};
use crate::catalog::schema::{Field, Kind};
use crate::json;
use crate::problem::Problem;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypedConstraint {
    pub arg: String,
    /// One of [`Operator::NAMES`].
    pub operator: String,
    pub not: bool,
    pub operand: String,
    /// What the row was made from. It stands until the row is changed, since a form cannot show
    /// every operand exactly.
    saved: Option<Box<Constraint>>,
}

impl TypedConstraint {
    /// An unfinished constraint, with the operator that best suits the argument.
    pub fn blank(field: Option<&Field>) -> Self {
        let operator = field.map_or("equals", usual_operator).to_owned();
        let arg = field.map(|field| field.name.clone()).unwrap_or_default();
        Self { arg, operator, ..Self::default() }
    }

    /// Whether it still waits for a value. A saved empty text is one.
    pub fn is_unfinished(&self) -> bool {
        self.operand.is_empty() && self.read(true).is_err()
    }

    /// `only_text` says that the argument is never a number, so that `5` means the text "5".
    pub fn read(&self, only_text: bool) -> Result<Constraint, Problem> {
        if let Some(saved) = self.saved.as_deref().filter(|saved| Self::from(*saved) == *self) {
            return Ok(saved.clone());
        }
        let text = self.operand.as_str();
        if text.is_empty() {
            return Err(Problem::new("a condition needs a value"));
        }
        let operand = match self.operator.as_str() {
            "equals" => scalar(text, only_text),
            "in" if text.trim_start().starts_with('[') => json::parse(text)?,
            "in" => {
                let items = text.split(',').filter(|item| !item.trim().is_empty());
                items.map(|item| scalar(item, only_text)).collect()
            }
            "max" | "min" => scalar(text, false),
            "within" | "host" => text.trim().into(),
            _ => text.into(),
        };
        let operator = Operator::new(&self.operator, &operand)?;
        Ok(Constraint { arg: self.arg.trim().parse()?, operator, not: self.not })
    }
}

impl From<&Constraint> for TypedConstraint {
    fn from(constraint: &Constraint) -> Self {
        let operand = match (&constraint.operator, constraint.operator.operand()) {
            (Operator::Equals(value), _) => bare(value).map_or(value.to_string(), str::to_owned),
            (Operator::In(values), list) => {
                let items = values.iter().map(|v| bare(v).filter(|text| !text.contains(',')));
                items.collect::<Option<Vec<_>>>().map_or(list.to_string(), |all| all.join(", "))
            }
            (_, Value::String(text)) => text,
            (_, number) => number.to_string(),
        };
        Self {
            arg: constraint.arg.as_str().to_owned(),
            operator: constraint.operator.name().to_owned(),
            not: constraint.not,
            operand,
            saved: Some(Box::new(constraint.clone())),
        }
    }
}

/// The text, where it needs no quotes to be read back as text.
fn bare(value: &Value) -> Option<&str> {
    let is_plain = |text: &&str| !text.starts_with('[') && !text.contains(char::is_control);
    value.as_str().filter(|text| !text.is_empty() && scalar(text, false) == *value).filter(is_plain)
}

fn scalar(text: &str, only_text: bool) -> Value {
    match serde_json::from_str(text) {
        Ok(quoted @ Value::String(_)) => quoted,
        Ok(value @ (Value::Number(_) | Value::Bool(_))) if !only_text => value,
        _ => text.trim().into(),
    }
}

/// The operator that a rule on such an argument most often needs.
pub fn usual_operator(field: &Field) -> &'static str {
    match field.sample.as_str() {
        _ if matches!(field.kinds.first(), Some(Kind::Number | Kind::Integer)) => "max",
        Some(text) if text.starts_with('/') => "within",
        Some(text) if text.starts_with("http") => "host",
        _ => "equals",
    }
}
