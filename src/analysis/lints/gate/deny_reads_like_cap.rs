use super::context::{LintContext, LintedRule};
use crate::base::{Verdict, sentence};
use crate::findings::{Finding, Lint, Severity};
use crate::gate::policy::Constraint;
use crate::gate::policy::constraint::Operator;

pub(super) static LINT: Lint = Lint {
    code: "deny-reads-like-cap",
    title: "Deny rules that look like an upper limit",
    finds: "A deny rule that has a positive `max` and no lower limit on the same argument.",
    why: "A rule applies to the calls that meet its constraints. So a deny rule with `max` refuses the small values, and does not refuse the large ones. To set an upper limit, add `not` to the constraint.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_funds", "constraints": [{"arg": "amount", "max": 100}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_funds", "constraints": [{"arg": "amount", "max": 100, "not": true}]}]"#,
};

pub(super) async fn check<'w>(cx: &LintContext<'w>, linted: &LintedRule<'w>) -> Vec<Finding> {
    let (rule, mut findings) = (linted.rule, Vec::new());
    for (at, constraint) in rule.constraints.iter().enumerate() {
        let Operator::Max(limit) = &constraint.operator else { continue };
        let is_alone = rule.constraints.iter().filter(|it| it.arg == constraint.arg).count() == 1;
        // A `max` of zero or less is no cap: such a deny is meant for values that are not positive.
        let is_positive = limit.as_f64() > Some(0.0);
        if rule.effect != Verdict::Deny || constraint.not || !is_alone || !is_positive {
            continue;
        }
        let (arg, limit) = (constraint.arg.as_str(), limit.to_string());
        let cap = Constraint { not: true, ..constraint.clone() };
        let example =
            cx.find_bypass(linted, at, std::slice::from_ref(&cap)).await.found().flatten();
        let message = sentence!(
            "refuses calls in which {} is at most {}, but not calls in which it is higher.",
            arg,
            limit
        );
        let description =
            sentence!("Change the rule to refuse calls in which {} is above {}", arg, limit);
        let fix = linted.repair_constraint(at, cap, description).needing_decision();
        let finding = linted.finding(&LINT, Severity::Warning, arg, message);
        findings.push(finding.with_example(example).with_fix(fix));
    }
    findings
}
