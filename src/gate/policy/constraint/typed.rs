//! A constraint as a person types it into a form, where every operand is text.

use serde_json::Value;

use super::{Constraint, Operator};
use crate::base::{Problem, json};
use crate::gate::catalog::schema::{Field, Kind};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypedConstraint {
    pub arg: String,
    /// One of [`Operator::NAMES`].
    pub operator: String,
    pub not: bool,
    pub operand: String,
    /// The constraint that the form was filled from. [`Self::read`] returns this constraint until
    /// the form is edited, because a form cannot show every operand exactly.
    saved: Option<Box<Constraint>>,
}

impl TypedConstraint {
    /// An unfinished constraint, with the operator that best suits the argument.
    pub fn blank(field: Option<&Field>) -> Self {
        let operator = field.map_or("equals", usual_operator).to_owned();
        let arg = field.map(|field| field.name.clone()).unwrap_or_default();
        Self { arg, operator, ..Self::default() }
    }

    /// Whether the operand has yet to be typed. A saved constraint whose operand is the empty
    /// string counts as finished.
    pub fn is_unfinished(&self) -> bool {
        self.operand.is_empty() && self.read(true).is_err()
    }

    /// Parses a typed list of texts, which has at least one item.
    pub(crate) fn read_texts(typed: &str) -> Result<Vec<Value>, Problem> {
        let missing = || {
            Problem::new("the list is empty")
                .help("type one or more values, with commas between them")
        };
        Some(list(typed, true)?).filter(|it| !it.is_empty()).ok_or_else(missing)
    }

    /// Parses the form. If `only_text` is set, the argument is always text, so `5` means "5".
    pub fn read(&self, only_text: bool) -> Result<Constraint, Problem> {
        if let Some(saved) = self.saved.as_deref().filter(|saved| Self::from(*saved) == *self) {
            return Ok(saved.clone());
        }
        let text = self.operand.as_str();
        if text.is_empty() {
            return Err(Problem::new("the constraint needs a value"));
        }
        let operand = match self.operator.as_str() {
            "equals" => scalar(text, only_text),
            "in" => list(text, only_text)?.into(),
            "max" | "min" => scalar(text, false),
            "within" | "host" => unquoted(text).unwrap_or(text.trim().to_owned()).into(),
            // Strip only the quotes, because backslashes are part of the pattern.
            "matches" => inside_quotes(text).unwrap_or(text).into(),
            _ => unquoted(text).unwrap_or(text.to_owned()).into(),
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
            (_, Value::String(text)) if text.trim() == text && inside_quotes(&text).is_none() => {
                text
            }
            (Operator::Matches(_), Value::String(text)) if !text.contains('"') => {
                format!("\"{text}\"")
            }
            (Operator::Matches(_), Value::String(text)) => format!("(?:{text})"),
            (_, other) => other.to_string(),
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

/// Parses a JSON list, or values with commas between them.
fn list(text: &str, only_text: bool) -> Result<Vec<Value>, Problem> {
    match text.trim_start().starts_with('[') {
        true => json::read(text),
        false => Ok(items(text)?.into_iter().map(|item| scalar(item, only_text)).collect()),
    }
}

/// A string value's text, if it can be shown without quotes and still parse as the same string.
fn bare(value: &Value) -> Option<&str> {
    let is_plain = |text: &&str| {
        !text.starts_with(['[', '"', '“', '\'', '‘']) && !text.contains(char::is_control)
    };
    value.as_str().filter(|text| !text.is_empty() && scalar(text, false) == *value).filter(is_plain)
}

fn scalar(text: &str, only_text: bool) -> Value {
    match serde_json::from_str(text) {
        Ok(value @ (Value::Number(_) | Value::Bool(_))) if !only_text => value,
        _ => unquoted(text).unwrap_or(text.trim().to_owned()).into(),
    }
}

/// Removes the quotes around a text, and decodes its JSON escapes if they are all valid. A Windows
/// path is not decoded, so the `\t` in `C:\temp` does not become a tab.
fn unquoted(text: &str) -> Option<String> {
    let is_path =
        inside_quotes(text).is_some_and(|it| it.get(1..3) == Some(r":\") && !it.contains(r"\\"));
    serde_json::from_str(text)
        .ok()
        .filter(|_| !is_path)
        .or_else(|| Some(inside_quotes(text)?.to_owned()))
}

fn inside_quotes(text: &str) -> Option<&str> {
    split_quoted(text.trim()).filter(|(_, rest)| rest.is_empty()).map(|(inside, _)| inside)
}

/// Splits a text that starts with a quote into the quoted part and the rest. Curly quotes count
/// too, since phones and word processors insert them.
fn split_quoted(text: &str) -> Option<(&str, &str)> {
    let pairs = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
    let (rest, close) =
        pairs.iter().find_map(|(open, close)| Some((text.strip_prefix(*open)?, *close)))?;
    let mut is_escaped = false;
    rest.split_once(|c| {
        let closes = c == close && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    })
    .or_else(|| rest.split_once(close))
}

/// Splits a list at the commas that are outside quotes. Each item keeps its quotes.
fn items(mut text: &str) -> Result<Vec<&str>, Problem> {
    let mut items = Vec::new();
    while !text.is_empty() {
        text = text.trim_start();
        let after_quotes = split_quoted(text).map(|(_, rest)| rest);
        let quoted =
            after_quotes.filter(|it| it.trim().is_empty() || it.trim_start().starts_with(','));
        if quoted.is_none() && text.starts_with(['"', '“']) {
            let cause = match after_quotes {
                Some(_) => "a comma is missing after a closing quote",
                None => "a quote is never closed",
            };
            return Err(Problem::new(cause).help(r#"write a list as `"Acme, Inc", other`"#));
        }
        let unquoted_end = || text.find(',').unwrap_or(text.len());
        let (item, rest) =
            text.split_at(quoted.map_or_else(unquoted_end, |rest| text.len() - rest.len()));
        items.extend((!item.is_empty()).then_some(item));
        text = rest.trim_start().strip_prefix(',').unwrap_or_default();
    }
    Ok(items)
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
