use super::audit::{Audit, about, pruning};
use crate::base::{Call, Layer, Verdict, sentence};
use crate::clients::claude_code::coverage::is_loaded_wherever;
use crate::clients::claude_code::example;

use crate::clients::claude_code::decide::precedence::may_wrap;
use crate::clients::claude_code::settings::file_name;
use crate::clients::claude_code::{FileAccess, Form, Matcher, Rule};
use crate::findings::{Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "overruled-allow",
    title: "Allow rules that a deny or ask rule overrides",
    finds: "An allow rule that matches only calls which a deny or ask rule also matches. The finding is only a note if the other rule does not apply everywhere that the allow rule does, such as a personal rule that overrides a shared one.",
    why: "Deny and ask rules take priority over allow rules, whichever file they are in. Even a very specific allow rule cannot make an exception to them.",
    bad: r#"{"permissions": {"allow": ["WebFetch(domain:docs.example.com)"], "deny": ["WebFetch(domain:*.example.com)"]}}"#,
    good: r#"{"permissions": {"allow": ["WebFetch(domain:docs.example.com)"], "deny": ["WebFetch(domain:admin.example.com)"]}}"#,
};

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let form = rule.active().filter(|_| rule.list == Verdict::Allow)?;
    let including = audit.coverage().overruling(rule);
    if including.is_none() && !loses_every_command(audit, form) {
        return None;
    }
    let call = example::of(audit, form, rule.source);
    let trace = audit.trace_call(&call);
    let deciding = trace.cause.rule().filter(|winner| winner.list != Verdict::Allow)?;
    let winner = including.unwrap_or(deciding);
    let open = allowed_through_other_tool(audit, form, &call);
    let effect = match &open {
        Some(open) => format!("has an effect only through {}. For other tools,", open.tool),
        None => "allows nothing, because".to_owned(),
    };
    let when = if open.is_some() { "" } else { "always " };
    let message = sentence!(
        "{} {effect} the {} rule {} {when}overrides it",
        rule.text,
        winner.list,
        winner.text
    );
    let safe = including.is_some_and(|broad| audit.coverage().adds_nothing(rule, broad));
    let finding = match winner.layer().filter(|_| !is_loaded_wherever(winner, rule)) {
        // The rule still works for other people or in other projects, so offer no removal.
        Some(layer) => {
            let severity = if layer == Layer::Managed { Severity::Warning } else { Severity::Note };
            let message = sentence!("{} where {} applies.", message, file_name(layer));
            about(&LINT, severity, rule, message)
        }
        None => about(&LINT, Severity::Warning, rule, message.then("."))
            .with_fix(pruning(rule, safe && is_loaded_wherever(winner, rule))),
    };
    Some(finding.with_example(audit.example(open.unwrap_or(call))))
}

/// Returns an allowed call that does the same as `usual` through another tool, such as `cat` in
/// Bash instead of Read. Such calls exist because ask rules on paths do not apply to the files in a
/// shell line, and Read deny rules do not apply to the files that a shell line writes.
fn allowed_through_other_tool(audit: &Audit, form: &Form, usual: &Call) -> Option<Call> {
    let subject = usual.subject();
    let other = match &form.matcher {
        Matcher::Path(FileAccess::Read, _) => Call::bash(&format!("cat '{subject}'")),
        Matcher::Path(FileAccess::Edit, _) => Call::bash(&format!("echo new > '{subject}'")),
        Matcher::Command(_) if form.tool == "Bash" => Call::about("Monitor", subject),
        _ => return None,
    };
    (audit.verdict(&other) == Verdict::Allow).then_some(other)
}

/// Returns true if deny or ask rules may override every command that the allow rule matches, even
/// though no such rule's pattern includes the allow pattern. For example, `Bash(rm *)` in deny
/// overrides `Bash(sudo rm *)`, because deny and ask rules see through wrappers, assignments and a
/// program's folder. An exact rule always gives true, and the caller then tries its one command.
fn loses_every_command(audit: &Audit, form: &Form) -> bool {
    let Matcher::Command(pattern) = &form.matcher else { return false };
    let loses = |line: &String| {
        audit.trace_call(&Call::about(&form.tool, line)).cause.rule().is_some_and(|winner| {
            winner.list != Verdict::Allow && matches!(winner.matcher(), Some(Matcher::Command(_)))
        })
    };
    pattern.is_exact()
        || (pattern.program().is_some()
            && may_wrap(pattern)
            // `qzjx` fills each star with a word that no real rule is likely to name.
            && pattern.representatives("qzjx").iter().all(loses))
}
