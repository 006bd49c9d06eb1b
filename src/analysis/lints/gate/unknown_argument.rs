use super::context::{LintContext, LintedRule};
use crate::base::text::near_miss;
use crate::base::{Verdict, sentence};
use crate::findings::{Finding, Lint, Severity, some_of};
use crate::gate::catalog::Entry;
use crate::gate::policy::Constraint;

pub(super) static LINT: Lint = Lint {
    code: "unknown-argument",
    title: "Constraints on an argument that the tool does not have",
    finds: "A constraint whose `arg` is not in the schema of the rule's tools.",
    why: "Normal calls never include this argument, so an allow rule never matches them and a deny rule refuses them all. A caller can also add the argument to choose the verdict, while the server reads the real argument.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_funds", "constraints": [{"arg": "ammount", "max": 100, "not": true}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_funds", "constraints": [{"arg": "amount", "max": 100, "not": true}]}]"#,
};

/// Reports each constraint on an argument that none of the rule's tools has.
pub(super) fn check<'w>(cx: &LintContext<'w>, linted: &LintedRule<'w>) -> Vec<Finding> {
    let rule = linted.rule;
    let each = rule.constraints.iter().enumerate().filter_map(|(at, constraint)| {
        let arg = constraint.arg.as_str();
        let is_unknown = linted.tools.iter().all(|tool| cx.lacks(tool, arg));
        let tool = linted.tools.first().filter(|_| is_unknown)?;
        let mut message = match linted.tools.len() {
            1 => sentence!(
                "checks the argument {}, but {} has no such argument.",
                arg,
                tool.tool.name
            ),
            _ => sentence!(
                "checks the argument {}, but none of the rule's tools has such an argument.",
                arg
            ),
        };
        let known = || {
            linted.tools.iter().flat_map(|tool| cx.fields(tool)).map(|field| field.name.as_str())
        };
        cx.prover.work.charge(50 * linted.tools.len());
        let nested =
            || known().find(|name| name.strip_suffix(arg).is_some_and(|it| it.ends_with('.')));
        let fix = near_miss(arg, known()).or_else(nested).and_then(|near| {
            message = sentence!("{} Did you mean {}?", message, near);
            let corrected = Constraint { arg: near.parse().ok()?, ..constraint.clone() };
            Some(
                linted
                    .repair_constraint(at, corrected, sentence!("Change the argument to {}", near))
                    .needing_decision(),
            )
        });
        let finding = linted.finding(&LINT, Severity::Warning, arg, message);
        Some(finding.with_example(cx.sample_example(rule, tool)).with_fix(fix))
    });
    each.collect()
}

/// Reports a deny or an ask that covers several tools, some of which have none of its arguments.
/// The rule fails closed, so it matches every call to those tools.
pub(super) fn check_each_tool<'w>(
    cx: &LintContext<'w>,
    linted: &LintedRule<'w>,
) -> Option<Finding> {
    let rule = linted.rule;
    let [first, ..] = rule.constraints.as_slice() else { return None };
    let lacks_all =
        |tool: &&Entry| rule.constraints.iter().all(|it| cx.lacks(tool, it.arg.as_str()));
    cx.prover.work.charge(linted.tools.len());
    let caught: Vec<&Entry> = linted.tools.iter().copied().filter(lacks_all).collect();
    let tool = caught.first().filter(|_| rule.effect != Verdict::Allow)?;
    let verb = if rule.effect == Verdict::Deny { "refuses" } else { "asks about" };
    let names: Vec<&str> = caught.iter().map(|tool| tool.call_name()).collect();
    let lack = if names.len() == 1 { "that tool has" } else { "those tools have" };
    let message = sentence!(
        "{verb} every call to {} that no earlier rule decides, because {lack} no argument {}.",
        some_of(&names, 4),
        first.arg.as_str()
    );
    let finding = linted.finding(&LINT, Severity::Note, "", message);
    Some(finding.with_example(cx.sample_example(rule, tool)))
}
