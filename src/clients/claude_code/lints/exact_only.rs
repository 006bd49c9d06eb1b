use super::audit::{Audit, about, removal};
use crate::base::{Call, Verdict, sentence};

use crate::clients::claude_code::{Cause, Obstacle, Rule, lists};
use crate::findings::{Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "exact-only",
    title: "Commands that no wildcard can allow",
    finds: "An allow rule with a wildcard for `source`, `eval`, `exec`, `watch` or a similar command.",
    why: "These commands run other commands, so Claude Code allows them only if a rule matches the whole line exactly, without a wildcard.",
    bad: r#"{"permissions": {"allow": ["Bash(source *)"]}}"#,
    good: r#"{"permissions": {"allow": ["Bash(source .venv/bin/activate)"]}}"#,
};

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let pattern = rule.bash_pattern().filter(|it| rule.list == Verdict::Allow && !it.is_exact())?;
    let program = pattern.program().filter(|program| lists::EXACT_RULE_ONLY.has(program))?;
    let line = pattern.example();
    let call = Call::bash(&if line == program { format!("{line} ./setup.sh") } else { line });
    (audit.trace_call(&call).cause == Cause::Obstacle(Obstacle::NeedsExactRule)).then_some(())?;
    let message = sentence!(
        "{} does not prevent the prompt, because {} can be allowed only by a rule for the exact command line.",
        rule.text,
        program
    );
    let finding = about(&LINT, Severity::Note, rule, message);
    Some(finding.with_example(audit.example(call)).with_fix(removal(rule, false)))
}
