use serde_json::Value;

use super::context::{LintContext, LintedRule};
use crate::base::text::near_miss;
use crate::base::{Sentence, sentence};
use crate::findings::{Finding, Fix, Lint, Severity};
use crate::gate::catalog::schema::{Field, Kind};
use crate::gate::policy::Constraint;
use crate::gate::policy::constraint::Operator;

pub(crate) static LINT: Lint = Lint {
    code: "wrong-type",
    title: "Constraints that compare the wrong type",
    finds: "A constraint that cannot read the type that the schema gives its argument, or that names a value which the schema does not list.",
    why: "A value of another type is unevaluable: an allow never matches it, and a deny refuses every call. A list needs `[]` after its name.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "deploy_service", "constraints": [{"arg": "options.force", "equals": "true"}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "deploy_service", "constraints": [{"arg": "options.force", "equals": true}]}]"#,
};

pub(crate) fn check<'w>(gate: &LintContext<'w>, subject: &LintedRule<'w>) -> Vec<Finding> {
    let each = subject.rule.constraints.iter().enumerate().filter_map(|(at, constraint)| {
        let (arg, operator) = (constraint.arg.as_str(), &constraint.operator);
        let declared =
            || subject.tools.iter().filter_map(|tool| Some((*tool, gate.field(tool, arg)?)));
        let (tool, field) = declared().next()?;
        let with = |operand: Value| -> Option<Fix> {
            let operator = Operator::new(operator.name(), &operand).ok()?;
            let description = sentence!("Compare with {}", operand.to_string());
            Some(subject.replace_constraint(
                at,
                Constraint { operator, ..constraint.clone() },
                description,
            ))
        };
        let (message, fix) = if declared().all(|(_, field)| !can_read(operator, field)) {
            let kind = *field.kinds.first()?;
            let written = format!("{} {}", operator.name(), operator.operand());
            let message = sentence!(
                "tests {} with {}, but the schema makes it {}.",
                arg,
                written,
                Sentence::prose(words(kind))
            );
            let items = format!("{arg}[]");
            let fix = match kind {
                Kind::List => items.parse().ok().map(|arg| {
                    let description = sentence!("Test its items, as {}", items);
                    subject.replace_constraint(
                        at,
                        Constraint { arg, ..constraint.clone() },
                        description,
                    )
                }),
                _ if matches!(operator, Operator::Equals(_) | Operator::In(_)) => {
                    converted(&operator.operand(), kind).and_then(with)
                }
                _ => None,
            };
            (message, fix)
        } else if let Operator::Equals(Value::String(text)) = operator
            && declared().all(|(_, field)| {
                !field.choices.is_empty() && !field.choices.contains(&operator.operand())
            })
        {
            let choices = || field.choices.iter().filter_map(Value::as_str);
            let message = sentence!(
                "compares {} with {}, but the schema admits only {}",
                arg,
                text,
                Sentence::list(choices().take(8))
            )
            .then(if field.choices.len() > 8 { " and others." } else { "." });
            let near =
                near_miss(text, choices()).or_else(|| choices().find(|it| it.starts_with(text)));
            (message, near.and_then(|near| with(near.into())))
        } else {
            return None;
        };
        let finding = subject.finding(&LINT, Severity::Warning, arg, message);
        let mut input = gate.prover.sample(tool);
        if let Some(arguments) = input.as_object_mut().filter(|_| constraint.arg.steps().len() == 1)
        {
            arguments.insert(arg.to_owned(), field.sample.clone());
        }
        Some(finding.with_example(gate.example(subject.rule, tool, input)).with_fix(fix))
    });
    each.collect()
}

fn can_read(operator: &Operator, field: &Field) -> bool {
    let operand = match operator {
        Operator::Equals(operand) => Some(operand),
        Operator::In(operands) => operands.first(),
        _ => None,
    };
    let readable: &[Kind] = match (operator, operand) {
        (Operator::Max(_) | Operator::Min(_), _) => &[Kind::Number, Kind::Integer, Kind::Text],
        (_, Some(Value::Number(_))) => &[Kind::Number, Kind::Integer],
        (_, Some(Value::Bool(_))) => &[Kind::Boolean],
        _ => &[Kind::Text],
    };
    field.kinds.is_empty() || field.kinds.iter().any(|kind| readable.contains(kind))
}

/// `"5"` as `5`, `"true"` as `true`, and the reverse.
fn converted(operand: &Value, kind: Kind) -> Option<Value> {
    match (operand, kind) {
        (Value::Array(items), _) => items.iter().map(|item| converted(item, kind)).collect(),
        (Value::String(text), Kind::Boolean) => text.parse().ok().map(Value::Bool),
        (Value::String(text), Kind::Number | Kind::Integer) => text.parse().ok().map(Value::Number),
        (_, Kind::Text) => Some(operand.to_string().into()),
        _ => None,
    }
}

fn words(kind: Kind) -> &'static str {
    match kind {
        Kind::Number | Kind::Integer => "a number",
        Kind::Text => "text",
        Kind::Boolean => "true or false",
        Kind::Object => "an object",
        Kind::List => "a list",
    }
}
