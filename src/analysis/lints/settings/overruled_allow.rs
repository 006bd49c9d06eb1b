use super::audit::{Audit, about, removal};
use crate::analysis::settings::example;
use crate::analysis::settings::inclusion::stand_ins;
use crate::analysis::settings::runner::may_wrap;
use crate::analysis::{Finding, Lint, Severity};
use crate::claude_code::{CommandPattern, Form, Matcher, Rule};
use crate::sentence::sentence;
use crate::verdict::Verdict;

pub static LINT: Lint = Lint {
    code: "overruled-allow",
    title: "Allow rules that always lose",
    finds: "An allow rule whose every call a deny or ask rule also matches.",
    why: "Deny and ask come first, whatever the file and however narrow the allow. An allow cannot make an exception to them.",
    bad: r#"{"permissions": {"allow": ["WebFetch(domain:docs.example.com)"], "deny": ["WebFetch(domain:*.example.com)"]}}"#,
    good: r#"{"permissions": {"allow": ["WebFetch(domain:docs.example.com)"], "deny": ["WebFetch(domain:admin.example.com)"]}}"#,
};

pub fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let form = rule.active().filter(|_| rule.list == Verdict::Allow)?;
    let including = audit.covers.overruling(rule);
    if including.is_none() && !loses_every_command(audit, form) {
        return None;
    }
    let call = example::of(&audit.client, form, rule.source);
    let ruling = audit.decide(&call);
    let deciding = ruling.cause.rule().filter(|winner| winner.list != Verdict::Allow)?;
    let winner = including.unwrap_or(deciding);
    let template =
        format!("{{}} allows nothing: the {} rule {{}} always comes first.", winner.list);
    let safe = including.is_some_and(|broad| audit.covers.adds_nothing(rule, broad));
    Some(
        about(&LINT, Severity::Warning, rule, sentence(&template, &[&rule.text, &winner.text]))
            .with_example(audit.example(call))
            .with_fix(removal(rule, safe)),
    )
}

/// Deny and ask rules see through `sudo`, assignments and a program's folder, so they can beat a
/// rule that looks nothing like them.
fn loses_every_command(audit: &Audit, form: &Form) -> bool {
    let Matcher::Command(pattern) = &form.matcher else { return false };
    let loses = |line: &String| {
        audit.decide(&example::call(&form.tool, line)).cause.rule().is_some_and(|winner| {
            winner.list != Verdict::Allow && matches!(winner.matcher(), Some(Matcher::Command(_)))
        })
    };
    matches!(pattern, CommandPattern::Exact(_))
        || (pattern.program().is_some()
            && may_wrap(pattern)
            && stand_ins(pattern, "qzjx").iter().all(loses))
}
