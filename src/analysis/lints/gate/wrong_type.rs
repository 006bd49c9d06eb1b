use serde_json::Value;

use super::context::{LintContext, LintedRule};
use crate::base::text::near_miss;
use crate::base::{Sentence, sentence};
use crate::findings::{Finding, Fix, Lint, Severity};
use crate::gate::catalog::schema::{Field, Kind};
use crate::gate::policy::Constraint;
use crate::gate::policy::constraint::Operator;

pub(super) static LINT: Lint = Lint {
    code: "wrong-type",
    title: "Constraints that compare the wrong type",
    finds: "A constraint that expects a different type from the one in the tool's schema, or that compares with a value which the schema does not allow.",
    why: "A constraint cannot be evaluated on a value of the wrong type. An allow rule then never matches, and a deny rule refuses every call. To check the items of a list, write `[]` after the argument's name.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "deploy_service", "constraints": [{"arg": "options.force", "equals": "true"}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "deploy_service", "constraints": [{"arg": "options.force", "equals": true}]}]"#,
};

pub(super) fn check<'w>(cx: &LintContext<'w>, linted: &LintedRule<'w>) -> Vec<Finding> {
    let each = linted.rule.constraints.iter().enumerate().filter_map(|(at, constraint)| {
        let (arg, operator) = (constraint.arg.as_str(), &constraint.operator);
        let declared =
            || linted.tools.iter().filter_map(|tool| Some((*tool, cx.field(tool, arg)?)));
        let (tool, field) = declared().next()?;
        let with = |operand: Value| -> Option<Fix> {
            let operator = Operator::new(operator.name(), &operand).ok()?;
            let description = sentence!("Change the constraint's value to {}", operand.to_string());
            let corrected = Constraint { operator, ..constraint.clone() };
            Some(linted.repair_constraint(at, corrected, description))
        };
        let (message, fix) = if declared().all(|(_, field)| !can_read(operator, field)) {
            let kind = *field.kinds.first()?;
            let written = format!("{} {}", operator.name(), operator.operand());
            let actual = describe(kind);
            let message = sentence!(
                "checks {} with {}, but the tool's schema says that this argument is {actual}.",
                arg,
                written
            );
            let items = format!("{arg}[]");
            let fix = match kind {
                Kind::List => items.parse().ok().map(|arg| {
                    let description = sentence!(
                        "Check the items of the list by changing the argument to {}",
                        items
                    );
                    let corrected = Constraint { arg, ..constraint.clone() };
                    linted.repair_constraint(at, corrected, description)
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
            let listed = Sentence::list(choices().take(8));
            let more = if field.choices.len() > 8 { " and others" } else { "" };
            let message = sentence!(
                "compares {} with {}, but the tool's schema allows only {}{more}.",
                arg,
                text,
                listed
            );
            let near =
                near_miss(text, choices()).or_else(|| choices().find(|it| it.starts_with(text)));
            (message, near.and_then(|near| with(near.into())).map(Fix::needing_decision))
        } else {
            return None;
        };
        let finding = linted.finding(&LINT, Severity::Warning, arg, message);
        let mut input = cx.prover.sample(tool);
        if let Some(arguments) = input.as_object_mut().filter(|_| constraint.arg.steps().len() == 1)
        {
            arguments.insert(arg.to_owned(), field.sample.clone());
        }
        Some(finding.with_example(cx.example(linted.rule, tool, input)).with_fix(fix))
    });
    each.collect()
}

/// Whether the operator can compare some type that the schema allows for the field.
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

/// Converts an operand to the given type: `"5"` to `5`, `"true"` to `true`, or the reverse.
fn converted(operand: &Value, kind: Kind) -> Option<Value> {
    match (operand, kind) {
        (Value::Array(items), _) => items.iter().map(|item| converted(item, kind)).collect(),
        (Value::String(text), Kind::Boolean) => text.parse().ok().map(Value::Bool),
        (Value::String(text), Kind::Number | Kind::Integer) => text.parse().ok().map(Value::Number),
        (_, Kind::Text) => Some(operand.to_string().into()),
        _ => None,
    }
}

fn describe(kind: Kind) -> &'static str {
    match kind {
        Kind::Number | Kind::Integer => "a number",
        Kind::Text => "text",
        Kind::Boolean => "true or false",
        Kind::Object => "an object",
        Kind::List => "a list",
    }
}
