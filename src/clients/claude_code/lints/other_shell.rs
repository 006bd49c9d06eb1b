use super::audit::{Audit, about, fix, some_of, split_name};
use crate::base::{Call, Layer, Verdict, sentence};
use crate::clients::claude_code::settings::file_id;
use crate::clients::claude_code::{Matcher, Rule, example};
use crate::commands::{first_word, is_known_program};
use crate::findings::{FileEdit, Finding, Fix, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "other-shell",
    title: "Rules that cover only one of the two shells",
    finds: "A command that is stopped in Bash and allowed in PowerShell, or the reverse.",
    why: "A rule covers only one tool. If Claude Code has both Bash and PowerShell, it can run the same command in the other shell.",
    bad: r#"{"permissions": {"allow": ["PowerShell(git *)"], "deny": ["Bash(git push *)"]}}"#,
    good: r#"{"permissions": {"allow": ["PowerShell(git status *)"], "deny": ["Bash(git push *)", "PowerShell(git push *)"]}}"#,
};

/// Reports each direction once for a file, with a fix that adds every missing twin.
pub(super) fn check(audit: &Audit, layer: Layer, _: &str) -> Vec<Finding> {
    let finding = |(shell, other): (&str, &str)| {
        let of_tool = |rule: &Rule, tool| rule.active().is_some_and(|form| form.tool == tool);
        audit.rules().iter().find(|it| it.list == Verdict::Allow && of_tool(it, other))?;
        let own = audit.rules().iter().filter(|rule| {
            rule.list != Verdict::Allow && rule.layer() == Some(layer) && of_tool(rule, shell)
        });
        let open = Vec::from_iter(own.filter_map(|it| Some((it, way_past(audit, it, other)?))));
        let (first, call) = open.first()?;
        let twin = |rule: &Rule| format!("{other}{}", split_name(&rule.text).1);
        let twins = Vec::from_iter(open.iter().map(|(rule, _)| twin(rule)));
        let edits = open.iter().map(|(it, _)| FileEdit::add(file_id(layer), it.list, &twin(it)));
        let message = sentence!(
            "{} covers only {shell}, so {} runs without a prompt in {other}.",
            first.text,
            call.subject()
        );
        let finding = about(&LINT, Severity::Warning, first, message)
            .with_example(audit.example(call.clone()))
            .with_fix(Fix {
                may_refuse: twins.clone(),
                ..fix(sentence!("Add {}", some_of(&twins)), edits.collect())
            });
        Some(finding).filter(|it| !open.iter().any(|(rule, _)| super::reveals_secret(it, rule)))
    };
    [("Bash", "PowerShell"), ("PowerShell", "Bash")].into_iter().filter_map(finding).collect()
}

/// Returns the rule's command as a call to the `other` shell, if an allow rule lets that run.
fn way_past(audit: &Audit, rule: &Rule, other: &str) -> Option<Call> {
    matches!(rule.matcher()?, Matcher::Command(_)).then_some(())?;
    let stopped = example::of_rule(audit, rule)?;
    // PowerShell can start any program, but Bash has none of PowerShell's own commands.
    let program = first_word(stopped.subject());
    let is_in_bash = is_known_program(program) && !program.starts_with(char::is_uppercase);
    (other == "PowerShell" || is_in_bash).then_some(())?;
    let call = Call::about(other, stopped.subject());
    let trace = audit.trace_call(&call);
    let runs = trace.outcome.verdict() == Verdict::Allow && trace.rules().next().is_some();
    (runs && audit.why_idle(rule).is_none()).then_some(call)
}
