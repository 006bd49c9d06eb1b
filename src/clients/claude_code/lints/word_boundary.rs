use super::audit::{Audit, about, replacement};
use crate::base::{Call, sentence};
use crate::clients::claude_code::Rule;
use crate::clients::claude_code::example;
use crate::commands::LONGER_NAMES;
use crate::findings::{Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "word-boundary",
    title: "Stars that reach other programs",
    finds: "A star right after a program's name, where that name is the start of another.",
    why: "`sh*` matches `shellcheck`, and `w*` matches `wget`. A space before the star ends the word.",
    bad: r#"{"permissions": {"deny": ["Bash(sh*)"]}}"#,
    good: r#"{"permissions": {"deny": ["Bash(sh *)"]}}"#,
};

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let program = Some(rule.bash_pattern()?.stem()).filter(|stem| stem.attached)?.words;
    let other = LONGER_NAMES.get(program)?;
    let call = Call::bash(&example::fill(&format!("{other} *")));
    audit.trace_call(&call).cause.rule().filter(|deciding| deciding.id == rule.id)?;
    let message = sentence!("{} also matches other programs, such as {}.", rule.text, other);
    let fix = replacement(rule, vec![format!("Bash({program} *)")]);
    Some(
        about(&LINT, Severity::Note, rule, message).with_example(audit.example(call)).with_fix(fix),
    )
}
