use super::audit::{Audit, about, removal};
use crate::base::{Call, Verdict, sentence};

use crate::clients::claude_code::{Cause, Obstacle, Rule, lists};
use crate::findings::{Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "exact-only",
    title: "Commands that no pattern can allow",
    finds: "An allow pattern for `source`, `eval`, `exec`, `watch` or the like.",
    why: "These run other commands, so Claude Code approves them only by a rule for the exact line.",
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
        "{} still prompts: only a rule for the exact line approves {}.",
        rule.text,
        program
    );
    let finding = about(&LINT, Severity::Note, rule, message);
    Some(finding.with_example(audit.example(call)).with_fix(removal(rule, false)))
}
