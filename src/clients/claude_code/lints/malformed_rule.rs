use super::audit::{Audit, about, removal, split_name};
use super::dead::DeadRule;
use crate::base::{Verdict, main_field, sentence};
use crate::clients::claude_code::{Defect, Form, Rule, explain, is_built_in, lists};
use crate::commands::{first_word, is_known_program};
use crate::findings::{Finding, Fix, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "malformed-rule",
    title: "Malformed rules",
    finds: "An entry that is not written as `Tool` or `Tool(pattern)`, or that has a pattern which its tool does not support.",
    why: "Claude Code skips the entry and loads the rest of the file, so the mistake is easy to miss.",
    bad: r#"{"permissions": {"deny": ["Bash(npm publish)*"]}}"#,
    good: r#"{"permissions": {"deny": ["Bash(npm publish*)"]}}"#,
};

pub(super) fn diagnose(_: &Audit, rule: &Rule) -> Option<DeadRule> {
    if let Some(rules) = several(&rule.text) {
        return Some(DeadRule::new(sentence!("it contains several rules in one string"), rules));
    }
    let defect = *rule.form.as_ref().err().filter(|_| !is_comment(&rule.text))?;
    let meant = meant(&rule.text, rule).filter(|_| defect != Defect::NotText);
    let otherwise = as_whole_words(&rule.text).unwrap_or_default();
    // `git restore .*` would also refuse `git restore ./a.ts`.
    let last_word = rule.text.trim().strip_suffix(")*").and_then(|it| it.rsplit(' ').next());
    if last_word.is_some_and(|it| matches!(it, "." | "./" | "..")) && !otherwise.is_empty() {
        return Some(DeadRule::new(explain::defect(defect), otherwise));
    }
    Some(DeadRule { otherwise, ..DeadRule::new(explain::defect(defect), meant) })
}

pub(super) fn check_comment(_: &Audit, rule: &Rule) -> Option<Finding> {
    (rule.form.is_err() && is_comment(&rule.text)).then_some(())?;
    let message = sentence!("{} is a comment, not a rule. Claude Code skips it.", rule.text);
    let fix = removal(rule, true).map(Fix::needing_decision);
    Some(about(&LINT, Severity::Note, rule, message).with_fix(fix))
}

/// Reads the star of `Bash(rm -rf /)*` as more arguments, and not as the rest of the last word.
fn as_whole_words(text: &str) -> Option<Vec<String>> {
    let (tool, command) = text.trim().strip_suffix(")*")?.split_once('(')?;
    (matches!(tool, "Bash" | "PowerShell") && !command.ends_with('*')).then_some(())?;
    // With a star of its own, the pattern needs text after its last space.
    let alone = command.contains('*').then(|| format!("{tool}({command})"));
    Some(alone.into_iter().chain([format!("{tool}({command} *)")]).collect())
}

pub(super) fn is_comment(text: &str) -> bool {
    let text = text.trim();
    let marked = ["// ", "#", "/*", "--", "==", "__"].iter().any(|mark| text.starts_with(mark));
    marked || text.is_empty() || text == "//" || (text.starts_with("//") && text.contains('('))
}

/// Splits an entry such as `Bash(a), Bash(b)`, which the client reads as the command `a), Bash(b`.
fn several(text: &str) -> Option<Vec<String>> {
    let parts: Vec<&str> =
        text.split_inclusive("),").map(|part| part.trim().trim_end_matches(',')).collect();
    (parts.len() > 1 && parts.iter().all(|part| is_built_in(split_name(part).0)))
        .then(|| parts.into_iter().map(str::to_owned).collect())
}

/// Returns the well-formed rule that `text` most likely means, in the list and file of `rule`.
pub(super) fn meant(text: &str, rule: &Rule) -> Option<String> {
    let mut text = text.trim().to_owned();
    // Each round mends one defect. Give up on text that has more than three.
    for _ in 0..4 {
        match Form::parse(&text, rule.list, rule.source) {
            Ok(_) => return Some(text),
            Err(defect) => text = mend(&text, defect, rule.list)?,
        }
    }
    None
}

fn mend(text: &str, defect: Defect, list: Verdict) -> Option<String> {
    let (name, rest) = split_name(text);
    let inner = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or("");
    Some(match defect {
        Defect::Unbalanced if rest.is_empty() => text.trim_end_matches(')').to_owned(),
        Defect::Unbalanced => format!("{text})"),
        Defect::TextAfterParenthesis => match text.rsplit_once(')')? {
            (start, after) if after.contains('*') && !start.ends_with('*') => {
                format!("{start}{})", after.trim_end())
            }
            (start, _) => format!("{start})"),
        },
        Defect::BadToolName => with_tool_name(text)?,
        Defect::EmptySpecifier if list != Verdict::Allow || main_field(name).is_none() => {
            name.to_owned()
        }
        Defect::PrefixOnPath => {
            format!("{name}({}*)", inner.strip_suffix(":*")?.trim_end_matches('*'))
        }
        Defect::PathOnOtherTool => super::write_path::meant(text)?,
        Defect::NotADomain => {
            let address = inner.replacen('=', ":", 1);
            let address = address
                .rsplit("://")
                .next()?
                .trim_start_matches("domain:")
                .trim_start_matches("url:");
            format!("{name}(domain:{})", address.split(['/', ':']).next()?.trim())
        }
        Defect::NameInAsk if name == "Skill" => format!("Skill(skill:{inner})"),
        Defect::NameInAsk => format!("Agent(subagent_type:{inner})"),
        Defect::UnusedSpecifier if inner.chars().all(|c| "*:".contains(c)) => name.to_owned(),
        Defect::UnusedSpecifier if list != Verdict::Allow && inner.contains('=') => {
            format!("{name}({})", inner.replacen('=', ":", 1).replace(['"', '\''], ""))
        }
        Defect::UnusedSpecifier if name.matches("__").count() == 1 => format!("{name}__{inner}"),
        // The bare name covers more than what was written, which is safe only in deny and ask.
        Defect::UnusedSpecifier | Defect::GlobWithSpecifier if list != Verdict::Allow => {
            name.to_owned()
        }
        _ => return None,
    })
}

fn with_tool_name(text: &str) -> Option<String> {
    let (name, rest) =
        text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()));
    let mut tools = lists::OFFERED_TOOLS.keys().chain(lists::OTHER_TOOLS.keys());
    let is_command = is_known_program(first_word(text).trim_end_matches(":*"))
        && !rest.trim_start().starts_with(['(', ':']);
    Some(match tools.find(|tool| tool.eq_ignore_ascii_case(name)) {
        _ if is_command && text.ends_with('*') => format!("Bash({text})"),
        _ if is_command => format!("Bash({text} *)"),
        Some(tool) => match rest.trim_start_matches([' ', ':']) {
            rest if rest.starts_with('(') || rest.is_empty() => format!("{tool}{rest}"),
            rest => format!("{tool}({})", rest.trim_matches(['[', ']', '{', '}'])),
        },
        None if text.starts_with("mcp:") => text.replace(':', "__"),
        None if text.starts_with("mcp_") => format!("mcp__{}", text.trim_start_matches("mcp_")),
        None if text.contains(['/', '.']) && !text.contains([' ', '(']) => format!("Read({text})"),
        None if text.ends_with(":*") || text.ends_with(" *") => format!("Bash({text})"),
        None => return None,
    })
}
