use super::audit::{Audit, split_name};
use super::dead::DeadRule;
use crate::base::sentence;
use crate::clients::claude_code::{Defect, Rule};
use crate::findings::Lint;

pub(super) static LINT: Lint = Lint {
    code: "server-name",
    title: "MCP names with unsupported punctuation",
    finds: "An MCP rule with a dot, space, colon or other punctuation in its name.",
    why: "Claude Code replaces these characters with `_` in tool names, but not in rules, so the rule never matches.",
    bad: r#"{"permissions": {"deny": ["mcp__acme.billing__refund"]}}"#,
    good: r#"{"permissions": {"deny": ["mcp__acme_billing__refund"]}}"#,
};

pub(super) fn diagnose(_: &Audit, rule: &Rule) -> Option<DeadRule> {
    rule.form.as_ref().err().filter(|defect| **defect == Defect::UnnormalisedName)?;
    let (name, specifier) = split_name(&rule.text);
    let is_kept = |c: char| c.is_ascii_alphanumeric() || "_-*".contains(c);
    let odd = name.chars().find(|&c| !is_kept(c))?.to_string().replace(' ', "space");
    let name = name.trim();
    // The author probably meant a `:` or `/` here as the `__` separator.
    let name = match name
        .strip_suffix(":*")
        .or_else(|| name.strip_suffix(".*").filter(|rest| rest.ends_with('_')))
    {
        Some(start) if start.matches("__").count() == 1 => format!("{start}__*"),
        Some(start) => format!("{start}*"),
        None if name.matches("__").count() == 1 => name.replacen(['/', ':'], "__", 1),
        None => name.to_owned(),
    };
    let normal = |c: char| if is_kept(c) { c.to_string() } else { "_".repeat(c.len_utf16()) };
    let meant = name.chars().map(normal).collect::<String>() + specifier;
    let why = sentence!(
        "Claude Code uses {} in place of {} in tool names, but does not convert it in rules",
        "_",
        odd
    );
    Some(DeadRule::new(why, super::malformed_rule::meant(&meant, rule)))
}
