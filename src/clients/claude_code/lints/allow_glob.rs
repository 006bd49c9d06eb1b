use super::audit::Audit;
use super::dead::DeadRule;
use crate::base::{Call, glob, sentence};
use crate::clients::claude_code::example;
use crate::clients::claude_code::{Defect, Rule};
use crate::findings::Lint;

pub(super) static LINT: Lint = Lint {
    code: "allow-glob",
    title: "Allow rules with an unsupported wildcard",
    finds: "An allow rule that has a star in its tool name, anywhere except after `mcp__server__`.",
    why: "These wildcards work in deny and ask rules. Claude Code skips an allow rule that has one, so the tools still prompt.",
    bad: r#"{"permissions": {"allow": ["Web*"]}}"#,
    good: r#"{"permissions": {"allow": ["WebFetch", "WebSearch"]}}"#,
};

pub(super) fn diagnose(audit: &Audit, rule: &Rule) -> Option<DeadRule> {
    rule.form.as_ref().err().filter(|defect| **defect == Defect::AllowGlob)?;
    // Do not expand a lone `*`: the fix would allow every tool, including the shell.
    let tools = audit.tools().into_iter().map(|offer| offer.tool);
    let meant: Vec<String> =
        tools.filter(|tool| rule.text != "*" && glob::matches(&rule.text, tool)).collect();
    let mut calls = meant.iter().map(|tool| example::of_tool(audit, tool));
    let call = calls.find(|call| !audit.already_achieves(rule.list, call)).or_else(|| {
        match rule.text.as_str() {
            "*" => Some(Call::bash("npm test")),
            glob => Some(example::of_tool(audit, glob)),
        }
    });
    let why =
        sentence!("the tool name in an allow rule can have a star only after {}", "mcp__server__");
    Some(DeadRule { call, ..DeadRule::new(why, meant) })
}
