use super::audit::{Audit, split_name};
use super::dead::DeadRule;
use crate::base::sentence;
use crate::clients::claude_code::{Defect, Rule};
use crate::findings::Lint;

pub(super) static LINT: Lint = Lint {
    code: "write-path",
    title: "Path rules that use the wrong tool name",
    finds: "A rule that gives a path to `Write`, `MultiEdit`, `NotebookEdit`, `Glob` or `Grep`.",
    why: "Claude Code checks paths only against `Edit(path)` and `Read(path)` rules. `Edit` covers every tool that writes files, and `Read` covers every tool that reads them.",
    bad: r#"{"permissions": {"deny": ["Write(migrations/**)"]}}"#,
    good: r#"{"permissions": {"deny": ["Edit(migrations/**)"]}}"#,
};

pub(super) fn diagnose(_: &Audit, rule: &Rule) -> Option<DeadRule> {
    let meant = meant(&rule.text).filter(|_| rule.form == Err(Defect::PathOnOtherTool))?;
    let (right, wrong) = (split_name(&meant).0, split_name(&rule.text).0);
    let why = sentence!("Claude Code checks paths against {} rules, not {} rules", right, wrong);
    Some(DeadRule::new(why, [meant]))
}

pub(super) fn meant(text: &str) -> Option<String> {
    match split_name(text) {
        ("Write" | "MultiEdit" | "NotebookEdit", path) => Some(format!("Edit{path}")),
        ("Glob" | "Grep", path) => Some(format!("Read{path}")),
        _ => None,
    }
}
