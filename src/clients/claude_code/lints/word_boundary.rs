use super::audit::{Audit, about, replacement};
use crate::base::{Call, Verdict, sentence};
use crate::clients::claude_code::Rule;
use crate::clients::claude_code::example;
use crate::commands::LONGER_NAMES;
use crate::findings::{Finding, Lint, Purpose, Severity};

pub(super) static LINT: Lint = Lint {
    code: "word-boundary",
    title: "Stars that also match other programs",
    finds: "A star directly after a program's name, when another program's name starts with the same letters.",
    why: "`sh*` also matches `shellcheck`, and `w*` also matches `wget`. Put a space before the star to match only the whole name.",
    bad: r#"{"permissions": {"deny": ["Bash(sh*)"]}}"#,
    good: r#"{"permissions": {"deny": ["Bash(sh *)"]}}"#,
};

/// Returns the program that a rule's star is attached to, and a longer name that it matches too.
fn names(rule: &Rule) -> Option<(&str, &'static str)> {
    let program = Some(rule.bash_pattern()?.stem()).filter(|stem| stem.attached)?.words;
    Some((program, LONGER_NAMES.get(program)?))
}

/// Returns the rule with a space before its star, if it matches another program without one.
pub(super) fn meant(rule: &Rule) -> Option<String> {
    Some(format!("Bash({} *)", names(rule)?.0))
}

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let (_, other) = names(rule)?;
    let call = Call::bash(&example::fill(&format!("{other} *")));
    audit.trace_call(&call).cause.rule().filter(|deciding| deciding.id == rule.id)?;
    let message = sentence!("{} also matches other programs, such as {}.", rule.text, other);
    let fix = replacement(rule, vec![meant(rule)?]).map(|fix| match rule.list {
        Verdict::Allow => fix.needing_decision(),
        _ => fix.with_purpose(Purpose::Permit),
    });
    Some(
        about(&LINT, Severity::Note, rule, message).with_example(audit.example(call)).with_fix(fix),
    )
}
