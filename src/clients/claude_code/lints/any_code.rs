use std::sync::Arc;

use super::audit::{Audit, about, at_line, fix, removal, some_of};
use super::key_spans;
use crate::base::{Call, Layer, Sentence, Verdict, sentence};
use crate::clients::claude_code::example::{self, MOST_RULE_EXAMPLES, runner};

use crate::clients::claude_code::{FileAccess, Form, Matcher, Mode, Rule};
use crate::findings::{Example, Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "any-code",
    title: "Rules that run any code",
    finds: "An allow rule for an interpreter, shell or runner with any arguments, or for the whole shell. It is a warning beside deny or ask rules, and a note without them.",
    why: "Rules see the command line, not what a program does with it. Whatever you deny can be written as a line of Python.",
    bad: r#"{"permissions": {"allow": ["Bash(python3 *)"], "deny": ["Read(.env)"]}}"#,
    good: r#"{"permissions": {"allow": ["Bash(python3 -m pytest *)"], "deny": ["Read(.env)"]}}"#,
};

/// The command that examples use when no deny or ask rule suggests one.
const UNGUARDED: &str = "curl https://example.com";

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let form = rule.active().filter(|form| {
        rule.list == Verdict::Allow && matches!(form.tool.as_str(), "Bash" | "PowerShell")
    })?;
    let command = guarded_command(audit).unwrap_or(UNGUARDED);
    let example = match &form.matcher {
        Matcher::Command(pattern) => {
            first_to_run(audit, &form.tool, runner::matching(pattern, command))?
        }
        _ => first_to_run(audit, &form.tool, runner::lines(command).collect())?,
    };
    let (severity, message) = consequence(audit, sentence!("{}", rule.text));
    // The fix also removes the other rules in the same file that allow this line. Otherwise the
    // line would still run.
    let others = audit
        .allow_rules_matching(&example.call)
        .into_iter()
        .filter(|other| other.id != rule.id && other.source == rule.source);
    let others: Vec<Arc<Rule>> = others.filter(|_| form.matcher != Matcher::Tool).collect();
    let with_others = || {
        let names: Vec<String> = others.iter().map(|other| other.text.clone()).collect();
        let edits = others
            .iter()
            .map(Arc::as_ref)
            .chain([rule])
            .map(|rule| rule.to_ref().replaced_by(Vec::new()))
            .collect::<Option<_>>()?;
        Some(fix(sentence!("Remove the rule, and {}", some_of(&names)), edits))
    };
    let fix = if others.is_empty() { removal(rule, false) } else { with_others() };
    Some(about(&LINT, severity, rule, message).with_example(example).with_fix(fix))
}

/// Reports `bypassPermissions`, which allows every interpreter at once.
pub(super) fn check_mode(audit: &Audit, layer: Layer, text: &str) -> Vec<Finding> {
    let finding = || {
        let root = key_spans::read(text);
        let key = key_spans::find(&root, "permissions.defaultMode")
            .filter(|_| !matches!(layer, Layer::Project | Layer::Local))?;
        text.get(key.value.clone())
            .filter(|value| value.contains(Mode::BypassPermissions.as_str()))?;
        let lines = runner::lines(guarded_command(audit).unwrap_or(UNGUARDED));
        let example = first_to_run(audit, "Bash", lines.collect())?;
        let (severity, message) = consequence(audit, sentence!("The mode {}", "bypassPermissions"));
        let finding =
            Finding::new(&LINT, severity, at_line(layer, key.line(text)), "defaultMode", message);
        Some(finding.with_example(example).with_fix(key.removal(layer, text)?))
    };
    (audit.mode() == Mode::BypassPermissions).then(finding).flatten().into_iter().collect()
}

fn first_to_run(audit: &Audit, tool: &str, lines: Vec<String>) -> Option<Example> {
    lines
        .iter()
        .map(|line| audit.example(Call::about(tool, line)))
        .find(|it| it.verdict == Verdict::Allow)
}

fn consequence(audit: &Audit, cause: Sentence) -> (Severity, Sentence) {
    let restricts = |rule: &Arc<Rule>| {
        rule.list != Verdict::Allow && rule.active().is_some_and(is_within_reach)
    };
    match guarded_command(audit) {
        Some(command) => (
            Severity::Warning,
            cause.and(sentence!(" runs any code unasked, so {} gets past your rules.", command)),
        ),
        None if audit.rules().iter().any(restricts) => (
            Severity::Warning,
            cause.then(" runs any code unasked, which your other rules cannot see into."),
        ),
        None => (Severity::Note, cause.then(" runs any code unasked.")),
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
        (runner::can_carry(&command) && audit.already_achieves(rule.list, &call)).then_some(command)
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
