use super::context::{LintContext, LintedRule};
use crate::base::{Verdict, sentence};
use crate::findings::{Finding, Lint, Severity};
use crate::gate::policy::Constraint;
use crate::gate::policy::constraint::Operator;

pub(crate) static LINT: Lint = Lint {
    code: "deny-reads-like-cap",
    title: "Denies that read like a cap",
    finds: "A deny with a positive `max` and no lower bound on the same argument.",
    why: "Constraints describe the calls that a rule is about. This one refuses the small values and lets the large ones by.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_funds", "constraints": [{"arg": "amount", "max": 100}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_funds", "constraints": [{"arg": "amount", "max": 100, "not": true}]}]"#,
};

pub(crate) async fn check<'w>(gate: &LintContext<'w>, subject: &LintedRule<'w>) -> Vec<Finding> {
    let (rule, mut findings) = (subject.rule, Vec::new());
    for (at, constraint) in rule.constraints.iter().enumerate() {
        // Nobody caps at zero: that deny is meant for values that are not positive.
        let Operator::Max(limit) = &constraint.operator else { continue };
        let is_alone =
            rule.constraints.iter().filter(|other| other.arg == constraint.arg).count() == 1;
        if rule.effect != Verdict::Deny
            || constraint.not
            || !is_alone
            || limit.as_f64() <= Some(0.0)
        {
            continue;
        }
        let (arg, limit) = (constraint.arg.as_str(), limit.to_string());
        let cap = Constraint { not: true, ..constraint.clone() };
        let example = gate.gap(subject, at, std::slice::from_ref(&cap)).await.found().flatten();
        let message = sentence!("refuses {} up to {}, and nothing above it.", arg, limit);
        let fix = subject.replace_constraint(
            at,
            cap,
            sentence!("Refuse {} above {} instead", arg, limit),
        );
        findings.push(
            subject
                .finding(&LINT, Severity::Warning, arg, message)
                .with_example(example)
                .with_fix(fix),
        );
    }
    findings
}
