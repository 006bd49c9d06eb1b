use super::audit::{Audit, at_line};
use crate::base::text::count;
use crate::base::{Layer, Sentence, Verdict, sentence};
use crate::clients::claude_code::Dropped;
use crate::clients::claude_code::example;
use crate::clients::claude_code::settings::file_name;
use crate::findings::{Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "dropped-rules",
    title: "Rules that another setting switches off",
    finds: "Rules that are not loaded, because the managed file sets `allowManagedPermissionRulesOnly` or the project is not trusted.",
    why: "The managed lock drops the deny and ask rules of every other file too. Only its administrator can move them there.",
    bad: r#"{"settings": {"managed": {"allowManagedPermissionRulesOnly": true}, "project": {"permissions": {"deny": ["Read(.env)"]}}}}"#,
    good: r#"{"settings": {"managed": {"allowManagedPermissionRulesOnly": true, "permissions": {"deny": ["Read(.env)"]}}}}"#,
};

pub(super) fn check(audit: &Audit, layer: Layer, _: &str) -> Vec<Finding> {
    let own = audit.rules().iter().filter(|rule| rule.layer() == Some(layer));
    let lost: Vec<_> = own
        .filter(|rule| matches!(rule.dropped, Some(Dropped::ManagedRulesOnly | Dropped::Untrusted)))
        .collect();
    let missed = lost.iter().find_map(|rule| {
        Some((
            rule,
            example::of_rule(audit, rule)
                .filter(|call| !audit.already_achieves(rule.list, call))?,
        ))
    });
    let Some((rule, call)) = missed else { return Vec::new() };
    let (cause, severity) = match (rule.dropped, rule.list) {
        (Some(Dropped::Untrusted), _) => ("workspace trust was not accepted", Severity::Note),
        (_, Verdict::Allow) => ("only managed rules count", Severity::Warning),
        _ => ("only managed rules count", Severity::Error),
    };
    let message = sentence!(
        "Claude Code skips {} of {}, such as {}: {cause}.",
        Sentence::prose(&count(lost.len(), "rule")),
        file_name(layer),
        rule.text
    );
    let place = at_line(layer, rule.line);
    vec![
        Finding::new(&LINT, severity, place, layer.as_str(), message)
            .with_example(audit.example(call)),
    ]
}
