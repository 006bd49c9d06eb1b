//! Rules and constraints in plain words.

use serde_json::Value;

use crate::base::{Sentence, Verdict, json, secrets, sentence};
use crate::gate::policy::constraint::{Operator, Reading, Unreadable};
use crate::gate::policy::{Constraint, Rule};

const LISTED_OPERANDS: usize = 8;

/// Describes the calls that a rule covers, such as "`pay` when `amount` is above `100`".
pub fn subject(rule: &Rule) -> Sentence {
    let mut text =
        if rule.tool.is_only("*") { sentence!("every tool") } else { rule.tool.describe() };
    if let Some(server) = &rule.server {
        text = text.and(sentence!(" on {}", server));
    }
    if let Some(agent) = &rule.agent {
        text = text.and(sentence!(" for {}", agent));
    }
    if rule.constraints.is_empty() {
        return text;
    }
    let conditions = rule.constraints.iter().map(|constraint| condition(constraint, rule.effect));
    sentence!("{} when {}", text, Sentence::join(conditions, " and "))
}

/// Describes a constraint, such as "`amount` is above `100`".
pub fn condition(constraint: &Constraint, effect: Verdict) -> Sentence {
    argument(constraint, effect == Verdict::Allow).and(predicate(constraint, constraint.not))
}

/// Describes the calls that avoid a deny or ask rule by violating this constraint.
pub fn opposite(constraint: &Constraint) -> Sentence {
    argument(constraint, true).and(predicate(constraint, !constraint.not))
}

/// Describes a constraint's result, such as "`amount` is `500`, which is above `100`".
pub fn finding(constraint: &Constraint, reading: Reading<'_>) -> Sentence {
    let name = constraint.arg.as_str();
    let Some(value) = reading.value.filter(|value| !value.is_null()) else {
        return sentence!("{} {}", name, cause(reading.result.err().unwrap_or(Unreadable::Absent)));
    };
    let verb = if constraint.arg.has_list() { "has" } else { "is" };
    let seen = sentence!("{} {verb} {}", name, shown_value(constraint, value));
    match reading.result {
        Ok(true) if matches!(constraint.operator, Operator::Equals(_)) && !constraint.not => seen,
        Ok(held) => seen.then(", which").and(predicate(constraint, constraint.not == held)),
        Err(unreadable) => sentence!("{}, which {}", seen, cause(unreadable)),
    }
}

/// The value as JSON, masked where its argument is named like a credential.
fn shown_value(constraint: &Constraint, value: &Value) -> String {
    json::compact(&secrets::mask_json(constraint.arg.as_str(), value))
}

fn argument(constraint: &Constraint, every: bool) -> Sentence {
    let quantifier = match (constraint.arg.has_list(), every) {
        (false, _) => "",
        (true, true) => "every ",
        (true, false) => "any ",
    };
    sentence!("{quantifier}{}", constraint.arg.as_str())
}

/// The words for an operator by its name, as in "is at most".
pub fn operator_words(name: &str, negated: bool) -> &'static str {
    let (plain, not) = match name {
        "equals" => ("is", "is not"),
        "in" => ("is one of", "is none of"),
        "prefix" => ("starts with", "does not start with"),
        "matches" => ("matches", "does not match"),
        "max" => ("is at most", "is above"),
        "min" => ("is at least", "is below"),
        "within" => ("is within", "is outside"),
        _ => ("is on the host", "is not on the host"),
    };
    if negated { not } else { plain }
}

fn predicate(constraint: &Constraint, negated: bool) -> Sentence {
    let operator = &constraint.operator;
    let shown = |value: &Value| sentence!("{}", shown_value(constraint, value));
    let operand = match (operator, operator.operand()) {
        (_, Value::Array(items)) => Sentence::some_of(items.iter().map(shown), LISTED_OPERANDS),
        // Quotes distinguish the text "1" from the number 1, which matters only for equality.
        (Operator::Equals(value), _) => shown(value),
        // Without quotes, nobody would see a space at either end.
        (_, Value::String(text)) if text.trim() != text => shown(&text.into()),
        (_, Value::String(text)) => {
            sentence!("{}", secrets::mask_named(constraint.arg.as_str(), &text))
        }
        (_, number) => sentence!("{}", number.to_string()),
    };
    let words = operator_words(operator.name(), negated);
    sentence!(" {words} {}", operand)
}

/// Why a value is unevaluable, as a phrase that completes "the value ...".
pub fn cause(unreadable: Unreadable) -> Sentence {
    let words = match unreadable {
        Unreadable::WrongType { expected } => return sentence!("is not {expected}"),
        Unreadable::Absent => "is missing",
        Unreadable::Null => "is null",
        Unreadable::TwinKey => {
            "appears in the call with different letter case, and a server might read that spelling"
        }
        Unreadable::NotAnObject => {
            "cannot be looked up, because the value that should contain it is not an object"
        }
        Unreadable::NotAList => {
            "cannot be looked up, because the call has something other than a list there"
        }
        Unreadable::EmptyList => "is an empty list",
        Unreadable::NotANumber => "cannot be read as a number",
        Unreadable::EmptyPath => "is an empty path",
        Unreadable::AbsolutePath => {
            "is an absolute path and cannot be compared with a relative folder"
        }
        Unreadable::RelativePath => {
            "is a relative path and cannot be compared with an absolute folder"
        }
        Unreadable::ClimbsOut => "uses \"..\" to go above the folder that it starts in",
        Unreadable::DriveOrScheme => {
            "starts like a drive letter or a URL, so it cannot be compared with a folder"
        }
        Unreadable::HomePath => "starts with ~, and only the server knows which folder that means",
        Unreadable::DisguisedPath => {
            "contains a backslash, a NUL character, or a percent-encoded dot or slash, so servers may read it in different ways"
        }
        Unreadable::CaseOrComposition => {
            "is inside the folder only if the server ignores differences in letter case or in how accents are encoded"
        }
        Unreadable::NotAWebUrl => "is not an http or https URL",
        Unreadable::DisguisedUrl => {
            "contains an @, a backslash, a space or a control character that can hide the real host"
        }
        Unreadable::Ipv6Host => {
            "has an IPv6 address as its host, so it cannot be compared with a host name"
        }
        Unreadable::TooMuchWork => "takes too much work to check",
    };
    Sentence::prose(words)
}
