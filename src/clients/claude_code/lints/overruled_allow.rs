use super::audit::{Audit, about, removal};
use crate::base::{Call, Layer, Verdict, sentence};
use crate::clients::claude_code::coverage::goes_with;
use crate::clients::claude_code::example;

use crate::clients::claude_code::decide::precedence::may_wrap;
use crate::clients::claude_code::settings::file_name;
use crate::clients::claude_code::{FileAccess, Form, Matcher, Rule};
use crate::findings::{Finding, Lint, Severity};

pub(crate) static LINT: Lint = Lint {
    code: "overruled-allow",
    title: "Allow rules that always lose",
    finds: "An allow rule whose every call a deny or ask rule also matches. It is a note where that rule is in a file which does not go wherever this one does, such as a personal file beside a shared one.",
    why: "Deny and ask come first, whatever the file and however narrow the allow. An allow cannot make an exception to them.",
    bad: r#"{"permissions": {"allow": ["WebFetch(domain:docs.example.com)"], "deny": ["WebFetch(domain:*.example.com)"]}}"#,
    good: r#"{"permissions": {"allow": ["WebFetch(domain:docs.example.com)"], "deny": ["WebFetch(domain:admin.example.com)"]}}"#,
};

pub(crate) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let form = rule.active().filter(|_| rule.list == Verdict::Allow)?;
    let including = audit.covers.overruling(rule);
    if including.is_none() && !loses_every_command(audit, form) {
        return None;
    }
    let call = example::of(audit, form, rule.source);
    let ruling = audit.trace_call(&call);
    let deciding = ruling.cause.rule().filter(|winner| winner.list != Verdict::Allow)?;
    let winner = including.unwrap_or(deciding);
    let open = left_open(audit, form, &call);
    let effect = match &open {
        Some(open) => format!("gets its way only through {}: elsewhere", open.tool),
        None => "allows nothing:".to_owned(),
    };
    let when = if open.is_some() { "" } else { "always " };
    let message = sentence!(
        "{} {effect} the {} rule {} {when}comes first",
        rule.text,
        winner.list,
        winner.text
    );
    let safe = including.is_some_and(|broad| audit.covers.adds_nothing(rule, broad));
    let finding = match winner.layer().filter(|_| !goes_with(winner, rule)) {
        // The rule still works for other people, or in other projects, so it has to stay.
        Some(layer) => {
            let severity = if layer == Layer::Managed { Severity::Warning } else { Severity::Note };
            about(
                &LINT,
                severity,
                rule,
                message.and(sentence!(" where {} applies.", file_name(layer))),
            )
        }
        None => about(&LINT, Severity::Warning, rule, message.then("."))
            .with_fix(removal(rule, safe && goes_with(winner, rule))),
    };
    Some(finding.with_example(audit.example(open.unwrap_or(call))))
}

/// The same deed by another tool, if that still runs. A shell line's files meet no ask rule, and
/// what it writes meets no `Read` deny.
fn left_open(audit: &Audit, form: &Form, usual: &Call) -> Option<Call> {
    let subject = usual.subject();
    let other = match &form.matcher {
        Matcher::Path(FileAccess::Read, _) => Call::bash(&format!("cat '{subject}'")),
        Matcher::Path(FileAccess::Edit, _) => Call::bash(&format!("echo new > '{subject}'")),
        Matcher::Command(_) if form.tool == "Bash" => Call::about("Monitor", subject),
        _ => return None,
    };
    (audit.verdict(&other) == Verdict::Allow).then_some(other)
}

/// Deny and ask rules see through `sudo`, assignments and a program's folder, so they can beat a
/// rule that looks nothing like them.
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
            && pattern.representatives("qzjx").iter().all(loses))
}
