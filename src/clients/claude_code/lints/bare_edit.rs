use super::audit::{Audit, about, addition};
use crate::base::{Call, Verdict, sentence};
use crate::clients::claude_code::example;
use crate::clients::claude_code::{Matcher, Rule};
use crate::findings::{Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "bare-edit",
    title: "Rules that stop one tool but miss a similar one",
    finds: "A deny or ask rule that covers `Edit` but not `Write`, `Write` but not `Edit`, or `Read` but not `cat`.",
    why: "A rule that is only a tool's name covers only that tool. A path rule such as `Edit(//**)` covers every tool that changes the file.",
    bad: r#"{"permissions": {"deny": ["Edit"]}}"#,
    good: r#"{"permissions": {"deny": ["Edit", "Write", "NotebookEdit"]}}"#,
};

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let form = rule
        .active()
        .filter(|form| rule.list != Verdict::Allow && form.matcher == Matcher::Tool)?;
    let of = |tool| example::of_tool(audit, tool);
    let (call, twin, closing): (_, _, &[&str]) = match form.tool.as_str() {
        "Edit" => (of("Write"), "Write", &["Write", "NotebookEdit"]),
        "Write" => (of("Edit"), "Edit", &["Edit", "NotebookEdit"]),
        "Read" if rule.list == Verdict::Deny => {
            (Call::bash("cat notes.txt"), "cat", &["Read(//**)"])
        }
        _ => return None,
    };
    let example = Some(audit.example(call)).filter(|example| example.verdict < rule.list)?;
    let outcome =
        if example.verdict == Verdict::Allow { "runs without a prompt" } else { "only prompts" };
    let message = sentence!(
        "{} covers only that one tool, so {} on the same file {outcome}.",
        rule.text,
        twin
    );
    let closing: Vec<String> = closing.iter().map(|&rule| rule.to_owned()).collect();
    let finding = about(&LINT, Severity::Warning, rule, message);
    // An author may mean to stop only new files, and `Read(//**)` stops the shell's readers too.
    let fix = addition(rule, &closing).map(|fix| fix.needing_decision_if(form.tool != "Edit"));
    Some(finding.with_example(example).with_fix(fix))
}
