use super::context::{LintContext, LintedRule, constraint};
use crate::analysis::languages::named_values;
use crate::base::sentence;
use crate::findings::{Example, Finding, Lint};
use crate::gate::policy::Constraint;
use crate::gate::policy::constraint::Operator;
use crate::gate::proof::{Query, RuleCondition};

pub(super) static LINT: Lint = Lint {
    code: "literal-wildcard",
    title: "Wildcards that are read as ordinary characters",
    finds: "A `*` that is used as a wildcard in `within`, `prefix`, `equals` or `in`, which do not support wildcards.",
    why: "`*` is a wildcard only in a rule's `tool` and `server`, and in a `host` constraint. In `within`, `prefix`, `equals` and `in`, it matches only the character `*`, so the rule misses the calls that it was written for.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs/keys/**"}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs/keys"}]}]"#,
};

pub(super) async fn check<'w>(cx: &LintContext<'w>, linted: &LintedRule<'w>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (at, own) in linted.rule.constraints.iter().enumerate() {
        let texts = texts(&own.operator);
        let Some(glob) = texts.iter().find(|text| is_glob(text)) else { continue };
        let fix = meant(&own.operator, &texts).and_then(|(operator, operand)| {
            let description =
                sentence!("Change the constraint to {}", format!("{operator} {operand}"));
            let better = constraint(&own.arg, operator, &operand, own.not)?;
            Some(linted.repair_constraint(at, better, description))
        });
        let arg = own.arg.as_str();
        let message = sentence!(
            "compares {} with {}, but {} is an ordinary character there, not a wildcard.",
            arg,
            glob,
            "*"
        );
        let finding = linted.finding(&LINT, linted.severity_if_dead(), arg, message);
        findings.push(finding.with_example(missed(cx, linted, own, glob).await).with_fix(fix));
    }
    findings
}

/// The strings that the operator compares literally. `matches` and `host` have none.
fn texts(operator: &Operator) -> Vec<String> {
    let values = match operator {
        Operator::Matches(_) | Operator::Host(_) => Vec::new(),
        _ => named_values(operator),
    };
    values.iter().filter_map(|value| Some(value.as_str()?.to_owned())).collect()
}

/// Whether the text looks like a glob. A lone `*`, as in `SELECT *`, may be meant literally.
fn is_glob(text: &str) -> bool {
    !text.contains(' ') && ["/*", "-*", "_*", "*.", "*@"].iter().any(|glob| text.contains(glob))
}

/// The operator and operand that match what the globs were meant to match.
fn meant(operator: &Operator, texts: &[String]) -> Option<(&'static str, String)> {
    if let Operator::Within(_) | Operator::Prefix(_) = operator {
        let start = texts.first()?.trim_end_matches('*');
        let is_folder = matches!(operator, Operator::Within(_));
        let start = if is_folder { start.strip_suffix('/')? } else { start };
        return (!start.contains('*')).then(|| (operator.name(), start.to_owned()));
    }
    let pattern =
        |text: &String| text.split('*').map(regex_syntax::escape).collect::<Vec<_>>().join(".*");
    Some(("matches", format!("^(?:{})$", texts.iter().map(pattern).collect::<Vec<_>>().join("|"))))
}

/// An example call that the glob was meant to match.
async fn missed<'w>(
    cx: &LintContext<'w>,
    linted: &LintedRule<'w>,
    own: &Constraint,
    glob: &str,
) -> Option<Example> {
    let described =
        [constraint(&own.arg, "equals", &glob.replace("**", "*").replace('*', "example"), false)?];
    let tool = linted.tools.iter().find(|tool| cx.field(tool, own.arg.as_str()).is_some())?;
    let query = Query::given(RuleCondition::some_value_holds(&described));
    cx.example(linted.rule, tool, cx.prover.example(tool, query.alone()).await.found()?)
}
