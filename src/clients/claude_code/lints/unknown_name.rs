use super::audit::{Audit, about, removal, split_name, withdrawal};
use super::dead::DeadRule;
use super::malformed_rule;
use crate::base::{Table, Verdict, glob, sentence, text};
use crate::clients::claude_code::example;
use crate::clients::claude_code::rules::rule::tool_glob;
use crate::clients::claude_code::{Defect, Rule, VERSION, is_built_in, lists};
use crate::findings::{Finding, Lint, Purpose, Severity};

pub(super) static LINT: Lint = Lint {
    code: "unknown-name",
    title: "Unknown tool names",
    finds: "A rule for a tool that no longer exists, is misspelt, or is not in its server's imported catalog.",
    why: "No tool has this name, so the rule has no effect on the tool that you meant.",
    bad: r#"{"permissions": {"deny": ["WebFecth"]}}"#,
    good: r#"{"permissions": {"deny": ["WebFetch"]}}"#,
};

static RETIRED: Table =
    Table::new("LS => Read\nMultiEdit => Edit\nNotebookRead => Read\nTodoRead => TaskList");
static NICKNAMES: Table = Table::new(
    "Shell => Bash\nTerminal => Bash\nRun => Bash\nExec => Bash\nExecute => Bash\nFetch => WebFetch\n\
     Search => Grep\nView => Read\nReadFile => Read\nUpdate => Edit\nWriteFile => Edit\nSlashCommand => Skill",
);

/// Reports a rule about a retired tool, unless it still seems to guard something.
pub(super) fn check_retired(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let (name, specifier) = unknown_tool(rule)?;
    let allows = rule.list == Verdict::Allow;
    let successor =
        RETIRED.get(name).filter(|_| allows || (specifier.is_empty() && name != "MultiEdit"))?;
    let message = sentence!("{} is for a tool that Claude Code no longer has.", rule.text);
    let example = audit.example(example::of_tool(audit, successor));
    let fix = match allows {
        true => removal(rule, true),
        false => withdrawal(rule).map(|fix| fix.with_purpose(Purpose::Repair)),
    };
    Some(about(&LINT, Severity::Note, rule, message).with_example(example).with_fix(fix))
}

pub(super) fn diagnose(audit: &Audit, rule: &Rule) -> Option<DeadRule> {
    let (name, specifier) = unknown_tool(rule)?;
    if name.starts_with("mcp__") || rule.form == Err(Defect::BadToolName) {
        return in_catalog(audit, rule, name, specifier);
    }
    let tool = RETIRED
        .get(name)
        .or(NICKNAMES.get(name))
        .or_else(|| one_edit_away(name, lists::OFFERED_TOOLS.keys()));
    (tool.is_some() || (rule.form.is_err() && restricts_plain_name(rule, name))).then_some(())?;
    let meant = tool.and_then(|tool| malformed_rule::meant(&format!("{tool}{specifier}"), rule));
    Some(DeadRule::new(sentence!("Claude Code has no tool named {}", name), meant))
}

/// Other versions and sessions have other tools, so a name that resembles none is only a note.
pub(super) fn check(_: &Audit, rule: &Rule) -> Option<Finding> {
    unknown_tool(rule).filter(|(name, _)| rule.form.is_ok() && restricts_plain_name(rule, name))?;
    let message = sentence!(
        "{} is not for any known tool of Claude Code {VERSION}. Check the spelling of the name.",
        rule.text
    );
    Some(about(&LINT, Severity::Note, rule, message))
}

/// Returns the name and the rest of a rule that is not about a built-in tool.
fn unknown_tool(rule: &Rule) -> Option<(&str, &str)> {
    Some(split_name(&rule.text))
        .filter(|(name, _)| !is_built_in(name) && rule.form != Err(Defect::PathOnOtherTool))
}

fn restricts_plain_name(rule: &Rule, name: &str) -> bool {
    rule.list != Verdict::Allow && !name.is_empty() && name.chars().all(char::is_alphabetic)
}

/// Returns a known name that is one edit away. The limit is strict because an unknown name may be a
/// real tool or server.
fn one_edit_away<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    text::near_miss(name, known)
        .filter(|known| !name.contains('*') && strsim::osa_distance(name, known) == 1)
}

fn in_catalog(audit: &Audit, rule: &Rule, name: &str, specifier: &str) -> Option<DeadRule> {
    let tools = || audit.mcp_tools().iter();
    let pattern = tool_glob(name);
    let is_known = tools().any(|tool| tool.server == name || glob::matches(&pattern, &tool.name));
    if is_known || matches!(rule.form, Err(defect) if defect != Defect::BadToolName) {
        return None;
    }
    let dead = |why, meant: Option<&str>| {
        DeadRule::new(why, meant.map(|name| format!("{name}{specifier}")))
    };
    if let Some(server) =
        tools().map(|tool| &tool.server).find(|server| name.starts_with(&format!("{server}__")))
    {
        let own = || tools().filter(|tool| tool.server == *server).map(|tool| tool.name.as_str());
        let short = |full: &'_ str| full.len() - server.len();
        let nearest =
            own().min_by_key(|tool| strsim::osa_distance(&text::shorten(name, 256), tool))?;
        // Allow one edit for every four characters after the server's name.
        let meant = text::near_miss(name, [nearest])
            .filter(|tool| strsim::osa_distance(name, tool) * 4 <= short(name));
        let why = sentence!(
            "the imported catalog of {} has no such tool",
            server.trim_start_matches("mcp__")
        );
        let call = Some(example::of_tool(audit, nearest));
        let is_guess = strsim::osa_distance(&text::shorten(name, 256), nearest) > 1;
        return Some(DeadRule { call, is_guess, ..dead(why, meant) });
    }
    if let Some(tool) =
        tools().find(|tool| tool.name.strip_prefix(&tool.server) == Some(&format!("__{name}")))
    {
        return Some(dead(
            sentence!("Claude Code's name for that tool is {}", tool.name),
            Some(&tool.name),
        ));
    }
    let server = name.get(..name.match_indices("__").nth(1).map_or(name.len(), |(at, _)| at))?;
    let meant = one_edit_away(name, tools().map(|tool| tool.name.as_str()))
        .map(str::to_owned)
        .or_else(|| {
            Some(name.replacen(
                server,
                one_edit_away(server, tools().map(|tool| tool.server.as_str()))?,
                1,
            ))
        })?;
    Some(dead(
        sentence!("the imported catalog has no such name (the closest is {})", meant),
        Some(&meant),
    ))
}
