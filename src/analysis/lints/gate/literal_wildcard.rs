use serde_json::Value;

use super::context::{LintContext, LintedRule, constraint};
use crate::base::sentence;
use crate::findings::{Example, Finding, Lint};
use crate::gate::policy::Constraint;
use crate::gate::policy::constraint::Operator;
use crate::gate::proof::{Condition, Goal};

pub(crate) static LINT: Lint = Lint {
    code: "literal-wildcard",
    title: "Wildcards that are only characters",
    finds: "A `*` written as a glob in `within`, `prefix`, `equals` or `in`.",
    why: "Only a rule's `tool` and `server`, and a `host`, take a wildcard. Anywhere else `*` matches a `*`, so the rule misses the calls that it was written for.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs/keys/**"}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs/keys"}]}]"#,
};

pub(crate) async fn check<'w>(gate: &LintContext<'w>, subject: &LintedRule<'w>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (at, own) in subject.rule.constraints.iter().enumerate() {
        let texts = texts(&own.operator);
        let Some(glob) = texts.iter().find(|text| is_glob(text)) else { continue };
        let fix = meant(&own.operator, &texts).and_then(|(operator, operand)| {
            let description = sentence!("Use {}", format!("{operator} {operand}"));
            let better = constraint(&own.arg, operator, &operand, own.not)?;
            Some(subject.replace_constraint(at, better, description))
        });
        let arg = own.arg.as_str();
        let message = sentence!("compares {} with {}, where {} is no wildcard.", arg, glob, "*");
        let finding = subject.finding(&LINT, subject.severity_if_dead(), arg, message);
        findings.push(finding.with_example(missed(gate, subject, own, glob).await).with_fix(fix));
    }
    findings
}

fn texts(operator: &Operator) -> Vec<String> {
    let values = match (operator, operator.operand()) {
        (Operator::Matches(_) | Operator::Host(_), _) => Vec::new(),
        (_, Value::Array(items)) => items,
        (_, one) => vec![one],
    };
    values.iter().filter_map(|value| Some(value.as_str()?.to_owned())).collect()
}

/// A lone `*`, or that of `SELECT *`, may well be the very text that is meant.
fn is_glob(text: &str) -> bool {
    !text.contains(' ') && ["/*", "-*", "_*", "*.", "*@"].iter().any(|glob| text.contains(glob))
}

/// The operator and operand that say what the globs were to say.
fn meant(operator: &Operator, texts: &[String]) -> Option<(&'static str, String)> {
    if let Operator::Within(_) | Operator::Prefix(_) = operator {
        let start = texts.first()?.trim_end_matches('*');
        let start = if operator.name() == "within" { start.strip_suffix('/')? } else { start };
        return (!start.contains('*')).then(|| (operator.name(), start.to_owned()));
    }
    let pattern =
        |text: &String| text.split('*').map(regex_syntax::escape).collect::<Vec<_>>().join(".*");
    Some(("matches", format!("^(?:{})$", texts.iter().map(pattern).collect::<Vec<_>>().join("|"))))
}

/// A call that the glob describes.
async fn missed<'w>(
    gate: &LintContext<'w>,
    subject: &LintedRule<'w>,
    own: &Constraint,
    glob: &str,
) -> Option<Example> {
    let described =
        [constraint(&own.arg, "equals", &glob.replace("**", "*").replace('*', "example"), false)?];
    let tool = subject.tools.iter().find(|tool| gate.field(tool, own.arg.as_str()).is_some())?;
    let goal = Goal::given(Condition::some_value_holds(&described));
    gate.example(subject.rule, tool, gate.prover.example(tool, goal.alone()).await.found()?)
}
