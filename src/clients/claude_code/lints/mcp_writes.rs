use super::audit::{Audit, about, replacement, some_of, withdrawal};
use crate::base::{Call, Sentence, Verdict, glob, sentence, text};

use crate::clients::claude_code::rules::rule::tool_glob;
use crate::clients::claude_code::{Matcher, Rule};
use crate::findings::{Finding, Fix, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "mcp-writes",
    title: "MCP rules that allow tools to make changes",
    finds: "An allow rule for a whole server, or with a wildcard, that matches tools which can make changes. The finding is only a note until you import the server's catalog.",
    why: "The rule also allows every matching tool that the server adds later. Toolgate treats a tool as read-only if its annotations say so or, when it has none, if its name suggests so. Neither is a guarantee.",
    bad: r#"{"permissions": {"allow": ["mcp__tracker"]}}"#,
    good: r#"{"permissions": {"allow": ["mcp__tracker__get_issue"]}}"#,
};

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let form = rule
        .active()
        .filter(|form| rule.list == Verdict::Allow && form.matcher == Matcher::Tool)?;
    let pattern = Some(tool_glob(&form.tool))
        .filter(|name| name.starts_with("mcp__") && name.contains('*'))?;
    let runs = |name: &str| audit.verdict(&Call::about(name, "")) == Verdict::Allow;
    let known: Vec<_> =
        audit.mcp_tools().iter().filter(|tool| glob::matches(&pattern, &tool.name)).collect();
    if known.is_empty() {
        let name = pattern
            .strip_suffix("__*")
            .map(|server| format!("{server}__delete_item"))
            .filter(|name| runs(name))?;
        let message = sentence!(
            "{} allows every tool of the server, including any that make changes. Import the server's catalog to see which tools it has.",
            rule.text
        );
        let example = audit.example(Call::about(&name, ""));
        return Some(
            about(&LINT, Severity::Note, rule, message)
                .with_example(example)
                .with_fix(withdrawal(rule)),
        );
    }
    let (changing, reading): (Vec<_>, Vec<_>) = known
        .into_iter()
        .filter(|tool| runs(&tool.name))
        .partition(|tool| !tool.seems_to_only_read);
    let example = audit.example(Call::about(&changing.first()?.name, ""));
    let names: Vec<String> = changing.iter().map(|tool| tool.own_name.clone()).collect();
    let message = sentence!(
        "{} allows {} that can make changes: {}.",
        rule.text,
        Sentence::prose(&text::count(names.len(), "tool")),
        some_of(&names)
    );
    let kept: Vec<String> = reading.iter().map(|tool| tool.name.clone()).collect();
    let fix = if kept.is_empty() {
        withdrawal(rule)
    } else {
        replacement(rule, kept).map(Fix::needing_decision)
    };
    Some(about(&LINT, Severity::Warning, rule, message).with_example(example).with_fix(fix))
}
