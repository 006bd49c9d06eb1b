use std::sync::Arc;

use super::audit::{Audit, at_line};
use super::{admitted, key_spans};
use crate::base::{Layer, Sentence, Verdict, sentence};
use crate::clients::claude_code::example::{self, MOST_RULE_EXAMPLES};
use crate::clients::claude_code::search::Allowance;
use crate::clients::claude_code::{FileAccess, Form, Matcher, Mode, Rule};
use crate::commands::is_plain;
use crate::findings::{Exposure, Finding, Lint, Severity};

/// `admitted::check` reports this lint for rules.
pub(super) static LINT: Lint = Lint {
    code: "any-code",
    title: "Rules that allow any code to run",
    finds: "An allow rule for an interpreter, a shell, a command runner or every shell command. The finding is only a note if running code needs an obscure option, or if the rule is written for a specific command that installs code.",
    why: "Rules check the command line, not what the program then does. Anything that you deny can still be done with a line of Python.",
    bad: r#"{"permissions": {"allow": ["Bash(python3 *)"], "deny": ["Read(.env)"]}}"#,
    good: r#"{"permissions": {"allow": ["Bash(python3 manage.py test)"], "deny": ["Read(.env)"]}}"#,
};

/// The command that examples use when no deny or ask rule suggests one.
const UNGUARDED: &str = "curl https://example.com";

/// Reports `bypassPermissions`, which allows every interpreter at once.
pub(super) fn check_mode(audit: &Audit, layer: Layer, text: &str) -> Vec<Finding> {
    let finding = || {
        let root = key_spans::read(text);
        let key = key_spans::find(&root, "permissions.defaultMode")
            .filter(|_| !matches!(layer, Layer::Project | Layer::Local))?;
        text.get(key.value.clone())
            .filter(|value| value.contains(Mode::BypassPermissions.as_str()))?;
        let worst =
            admitted::exposures(audit, &[Allowance::of_mode(audit)?], None).into_iter().next()?;
        let message = message(audit, sentence!("The mode {}", "bypassPermissions"), &worst);
        let place = at_line(layer, key.line(text));
        let finding = Finding::new(&LINT, worst.severity, place, "defaultMode", message);
        Some(
            finding
                .with_example(worst.example)
                .with_fix(key.removal(layer, text)?.needing_decision()),
        )
    };
    (audit.mode() == Mode::BypassPermissions).then(finding).flatten().into_iter().collect()
}

/// The command that an example of arbitrary code runs.
pub(super) fn carried(audit: &Audit) -> &str {
    guarded_command(audit).unwrap_or(UNGUARDED)
}

pub(super) fn message(audit: &Audit, cause: Sentence, worst: &Exposure) -> Sentence {
    let restricts = |rule: &Arc<Rule>| {
        rule.list != Verdict::Allow && rule.active().is_some_and(is_within_reach)
    };
    let line = worst.example.call.subject();
    match guarded_command(audit).filter(|command| line.contains(command)) {
        _ if worst.severity == Severity::Note => {
            cause.and(sentence!(" can be used to run other code without a prompt, for example with {}.", line))
        }
        Some(command) => {
            cause.and(sentence!(" lets any code run without a prompt, so that code can run {} even though your rules restrict it.", command))
        }
        None if audit.rules().iter().any(restricts) => {
            cause.then(" lets any code run without a prompt. Your other rules cannot check what that code does.")
        }
        None => cause.then(" lets any code run without a prompt."),
    }
}

/// Returns true if the rule is about something that a program can do: a command, a file or a host.
fn is_within_reach(form: &Form) -> bool {
    matches!(form.matcher, Matcher::Command(_) | Matcher::Path(..) | Matcher::Domain(_))
}

/// Returns a command that does what a deny or ask rule guards against, for use in examples.
fn guarded_command(audit: &Audit) -> Option<&str> {
    let against = |rule: &Rule| {
        let form = rule.active().filter(|_| rule.list != Verdict::Allow)?;
        audit.why_idle(rule).is_none().then_some(())?;
        let call = example::of(audit, form, rule.source);
        let subject = call.subject();
        let command = match (&form.matcher, call.tool.as_str()) {
            (_, "Bash") => subject.to_owned(),
            (Matcher::Path(FileAccess::Read, _), _) => format!("cat {subject}"),
            (_, "Edit" | "Write") => format!("touch {subject}"),
            (_, "WebFetch") => format!("curl {subject}"),
            _ => return None,
        };
        (is_plain(&command) && audit.already_achieves(rule.list, &call)).then_some(command)
    };
    // People try examples out, so show the least harmful command.
    let mildness = |command: &String| {
        ["git push", "curl", "cat", "git", "npm"]
            .iter()
            .position(|start| command.starts_with(start))
            .unwrap_or(usize::MAX)
    };
    let find = || {
        audit
            .rules()
            .iter()
            .take(MOST_RULE_EXAMPLES)
            .filter_map(|rule| against(rule))
            .min_by_key(mildness)
    };
    audit.guarded_command.get_or_init(find).as_deref()
}
