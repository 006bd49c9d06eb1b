use super::audit::{Audit, split_name};
use super::dead::DeadRule;
use super::malformed_rule;
use crate::base::sentence;
use crate::clients::claude_code::{Matcher, Rule, is_built_in, lists};
use crate::commands::is_known_program;
use crate::findings::Lint;

pub(super) static LINT: Lint = Lint {
    code: "letter-case",
    title: "Names in the wrong letter case",
    finds: "A tool, server, subagent or program whose name differs from the real one only in letter case.",
    why: "Names are case-sensitive, so a rule such as `bash(…)` matches no tool.",
    bad: r#"{"permissions": {"deny": ["read(.env)"]}}"#,
    good: r#"{"permissions": {"deny": ["Read(.env)"]}}"#,
};

const BUILT_IN_AGENTS: [&str; 3] = ["Explore", "Plan", "general-purpose"];

pub(super) fn diagnose(audit: &Audit, rule: &Rule) -> Option<DeadRule> {
    let (written, right) =
        tool(audit, split_name(&rule.text).0).or_else(|| specifier(audit, rule))?;
    let (name, rest) = split_name(&rule.text);
    let text = match name.starts_with(written) {
        true => rule.text.replacen(written, &right, 1),
        false => format!("{name}{}", rest.replacen(written, &right, 1)),
    };
    let why = sentence!("names are case-sensitive and the correct name is {}", right);
    Some(DeadRule::new(why, malformed_rule::meant(&text, rule)))
}

/// Returns the pair of `written` and the known name that differs from it only in case, such as
/// `("bash", "Bash")`. Returns `None` if `written` is itself a known name.
fn respelt<'a, 'k>(
    written: &'a str,
    known: impl Iterator<Item = &'k str>,
) -> Option<(&'a str, String)> {
    let alike: Vec<&str> = known.filter(|name| name.eq_ignore_ascii_case(written)).collect();
    alike.first().filter(|_| !alike.contains(&written)).map(|name| (written, (*name).to_owned()))
}

fn tool<'a>(audit: &Audit, name: &'a str) -> Option<(&'a str, String)> {
    if is_built_in(name) {
        return None;
    }
    let built_in = lists::OFFERED_TOOLS
        .keys()
        .chain(lists::OTHER_TOOLS.keys())
        .chain(lists::RENAMED_TOOLS.keys());
    let tools = || audit.mcp_tools().iter();
    let server = name.get(..name.match_indices("__").nth(1).map_or(name.len(), |(at, _)| at))?;
    respelt(name, built_in)
        .or_else(|| respelt(name, tools().map(|tool| tool.name.as_str())))
        .or_else(|| respelt(server, tools().map(|tool| tool.server.as_str())))
        .or_else(|| respelt(name.get(.."mcp__".len())?, ["mcp__"].into_iter()))
}

fn specifier<'a>(audit: &Audit, rule: &'a Rule) -> Option<(&'a str, String)> {
    let (name, rest) = split_name(&rule.text);
    match (name, rule.matcher()) {
        ("Bash", Some(Matcher::Command(pattern))) => {
            let (written, lower) = (pattern.program()?, pattern.program()?.to_lowercase());
            (written != lower && is_known_program(&lower)).then_some((written, lower))
        }
        ("Agent" | "Task", Some(Matcher::Name(agent))) => {
            respelt(agent, audit.config.agents.iter().map(String::as_str).chain(BUILT_IN_AGENTS))
        }
        ("Skill", Some(Matcher::Name(skill))) => {
            respelt(skill, audit.config.skills.keys().map(String::as_str))
        }
        ("WebFetch", None) => respelt(rest.get(1.."(domain:".len())?, ["domain:"].into_iter()),
        _ => None,
    }
}
