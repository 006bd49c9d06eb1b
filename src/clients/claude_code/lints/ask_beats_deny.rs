use super::audit::{Audit, about, withdrawal};
use crate::base::{Call, Verdict, sentence};
use crate::clients::claude_code::decide::precedence::ask_beating_deny;
use crate::clients::claude_code::{CommandPattern, Form, Matcher, Rule};
use crate::findings::{Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "ask-beats-deny",
    title: "Ask rules that override a deny rule",
    finds: "An ask rule for one exact command that a deny rule with a wildcard also matches.",
    why: "For Bash, Claude Code checks rules for exact commands before rules with wildcards, so the command prompts instead of being refused. This differs from its documentation.",
    bad: r#"{"permissions": {"ask": ["Bash(shutdown now)"], "deny": ["Bash(shutdown *)"]}}"#,
    good: r#"{"permissions": {"deny": ["Bash(shutdown *)"]}}"#,
};

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let line = ask_beating_deny(rule.bash_pattern().filter(|_| rule.list == Verdict::Ask)?)?;
    let exact =
        Form { matcher: Matcher::Command(CommandPattern::exactly(line)), ..rule.active()?.clone() };
    let deny = *audit.coverage().including(Verdict::Deny, &exact, rule).first()?;
    let example = Some(audit.example(Call::bash(line))).filter(|it| it.verdict == Verdict::Ask)?;
    let message = sentence!(
        "{} overrides the deny rule {}, so {} prompts instead of being refused.",
        rule.text,
        deny.text,
        line
    );
    let finding = about(&LINT, Severity::Warning, rule, message);
    Some(finding.with_example(example).with_fix(withdrawal(rule)))
}
