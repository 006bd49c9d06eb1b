use super::audit::{Audit, DeadRule};
use crate::base::{Call, Sentence, Verdict};
use crate::clients::claude_code::example::spelling::path_rule;
use crate::clients::claude_code::example::{self, OPERATORS};
use crate::clients::claude_code::queries::matches_by_itself;
use crate::clients::claude_code::{Form, Rule};
use crate::findings::{Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "operator-in-rule",
    title: "Patterns that span a shell operator",
    finds: "A Bash wildcard with a redirection, `&&`, `;` or `&` in it, or with a pipe that it cannot match.",
    why: "Claude Code cuts a line into commands and sets redirections aside before it tries a pattern. Guard a file with `Edit(path)`, and a command by its own name.",
    bad: r#"{"permissions": {"deny": ["Bash(* > ~/.ssh/*)"]}}"#,
    good: r#"{"permissions": {"deny": ["Edit(~/.ssh/*)"]}}"#,
};

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let finding = audit.dead(&LINT, rule, diagnose(rule)?);
    // An allow rule gets only a note, because no rewritten rule could do what its author intended.
    let severity = if rule.list == Verdict::Allow { Severity::Note } else { finding.severity };
    Some(Finding { severity, ..finding })
}

pub(super) fn diagnose(rule: &Rule) -> Option<DeadRule> {
    let pattern = rule.bash_pattern().filter(|pattern| !pattern.is_exact())?;
    let specifier = rule.active()?.specifier.as_deref()?;
    let operator = example::unquoted(specifier).0.chars().find(|c| OPERATORS.contains(c))?;
    let call = Call::bash(&pattern.example());
    // A rule such as `> file` matches a redirection with no command, so it is narrow but not dead.
    if specifier.starts_with('>') || matches_by_itself(rule.list, &rule.text, &call) {
        return None;
    }
    let why = match operator {
        '<' | '>' => "redirections are set aside before a pattern is tried",
        '|' if rule.list != Verdict::Allow && !specifier.contains(" | ") => {
            "a pipe is matched with a space on each side"
        }
        '|' if rule.list != Verdict::Allow => {
            "a pattern with a pipe is not tried when each command is approved, as read-only ones are"
        }
        _ => "the line is cut into commands before a pattern is tried",
    };
    let protects = rule.list != Verdict::Allow;
    let meant = candidates(specifier)
        .into_iter()
        .find(|text| protects && matches_by_itself(rule.list, text, &call));
    Some(DeadRule { why: Sentence::prose(why), meant: Vec::from_iter(meant), call: Some(call) })
}

/// Returns rules that may match what the pattern was meant for, the closest first.
fn candidates(specifier: &str) -> Vec<String> {
    let spaced: Vec<&str> = specifier.split('|').map(str::trim).collect();
    let mut rules = vec![Form::write("Bash", &spaced.join(" | "))];
    if let Some((_, file)) = specifier.rsplit_once(['>', '<']) {
        let file =
            file.trim_start_matches(['&', ' ']).trim_end_matches(":*").trim_end_matches(" *");
        let tools =
            ["Edit", "Read"].into_iter().filter(|_| file != "*" && !file.starts_with("/dev/tcp"));
        rules.extend(tools.map(|tool| path_rule(tool, file)));
    }
    let commands = specifier
        .rsplit(OPERATORS)
        .map(str::trim)
        .filter(|part| part.starts_with(char::is_alphabetic));
    rules.extend(commands.take(4).map(|command| Form::write("Bash", command)));
    rules
}
