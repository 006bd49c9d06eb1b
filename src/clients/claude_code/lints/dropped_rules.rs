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
    why: "With `allowManagedPermissionRulesOnly`, Claude Code ignores the rules in every other file, including deny and ask rules. Ask your administrator to move the rules that you need into the managed file.",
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
        (Some(Dropped::Untrusted), _) => ("the project is not trusted", Severity::Note),
        (_, Verdict::Allow) => ("the managed file permits only its own rules", Severity::Warning),
        _ => ("the managed file permits only its own rules", Severity::Error),
    };
    let message = sentence!(
        "Claude Code skips {} in {}, such as {}, because {cause}.",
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
