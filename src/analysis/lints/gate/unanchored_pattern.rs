use regex_syntax::hir::Look;

use super::context::{LintContext, LintedRule, constraint};
use crate::analysis::languages;
use crate::base::pattern::Pattern;
use crate::base::sentence;
use crate::findings::{Finding, Fix, Lint, Severity};
use crate::gate::policy::constraint::Operator;
use crate::gate::proof::Answer;

pub(super) static LINT: Lint = Lint {
    code: "unanchored-pattern",
    title: "Patterns that accept more text than they seem to",
    finds: "A `matches` pattern that has no `^` at its start or no `$` at its end, and that describes the calls to let through (in an allow rule, or with `not` in a deny or ask rule). One missing anchor is not reported if the pattern stops at a separator there, as in `^docs/`.",
    why: "Without `^` and `$`, a pattern can match anywhere in the text, so a caller can add anything before or after the part that matches.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "allow", "tool": "send_email", "constraints": [{"arg": "to", "matches": "@acme\\.example"}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "allow", "tool": "send_email", "constraints": [{"arg": "to", "matches": "^[\\w.]+@acme\\.example$"}]}]"#,
};

pub(super) async fn check<'w>(cx: &LintContext<'w>, linted: &LintedRule<'w>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (at, own) in linted.rule.constraints.iter().enumerate() {
        let Operator::Matches(pattern) = &own.operator else { continue };
        let (open_start, open_end) = open_ends(pattern);
        // Skip a pattern that stops calls (negated in an allow, or plain in a deny). Such a pattern
        // is meant to match anywhere.
        if !linted.rule.admits(own) || !(open_start || open_end) {
            continue;
        }
        let written = pattern.as_str();
        let body =
            if written.contains('|') { format!("(?:{written})") } else { written.to_owned() };
        let (start, end) = (if open_start { "^" } else { "" }, if open_end { "$" } else { "" });
        let anchored = format!("{start}{body}{end}");
        let Some(outside) = constraint(&own.arg, "matches", &anchored, true) else { continue };
        // Try for an example that makes the problem obvious, before settling for any example.
        let obvious = match (open_end, written.contains(r"\.")) {
            (true, true) => r"\.elsewhere\.example$",
            (true, false) => "-and-more$",
            (false, _) => "^other-",
        };
        let mut wanted = vec![outside.clone()];
        wanted.extend(constraint(&own.arg, "matches", obvious, false));
        let example = match cx.find_bypass(linted, at, &wanted).await {
            Answer::Found(example) => example,
            _ => match cx.find_bypass(linted, at, std::slice::from_ref(&outside)).await {
                Answer::Impossible => continue,
                answer => answer.found().flatten(),
            },
        };
        let side = match (open_start, open_end) {
            (true, true) => "before or after",
            (true, false) => "before",
            _ => "after",
        };
        let message = sentence!(
            "accepts any extra text in {} {side} the part that matches {}.",
            own.arg.as_str(),
            written
        );
        let replacing = |pattern: &str, description| {
            let better = constraint(&own.arg, "matches", pattern, own.not)?;
            Some(linted.replace_constraint(at, better, description))
        };
        // Nothing is meant to follow a domain or an extension, but any other open end may be meant.
        let is_evident = !open_start && written.contains(r"\.");
        let anchoring =
            replacing(&anchored, sentence!("Anchor the pattern by changing it to {}", anchored));
        let anchoring = anchoring.map(|fix| if is_evident { fix } else { fix.needing_decision() });
        let statements = languages::of(own).and_then(|it| it.statements.as_ref());
        let limiting = statements.filter(|_| open_end).and_then(|it| {
            let (single, noun) = (format!("{start}{body}{}", it.rest), it.noun);
            let description = sentence!(
                "Accept only a single plain {noun}, by changing the pattern to {}",
                single
            );
            Some(replacing(&single, description)?.needing_decision())
        });
        let fix = Fix::first_of(anchoring.into_iter().chain(limiting));
        let finding = linted.finding(&LINT, Severity::Warning, own.arg.as_str(), message);
        findings.push(finding.with_example(example).with_fix(fix));
    }
    findings
}

/// Whether the pattern's start and its end are unanchored in a way that looks unintended.
fn open_ends(pattern: &Pattern) -> (bool, bool) {
    let (written, properties) = (pattern.as_str(), pattern.hir().properties());
    let has_start = properties.look_set_prefix().contains(Look::Start);
    let has_end = properties.look_set_suffix().contains(Look::End);
    let start_is_meant = ["@", r"\.", ".*", ".+"].iter().any(|start| written.starts_with(start));
    let end_is_meant = written.ends_with(['/', ' ', '-', '_', ':'])
        || written.ends_with(".*")
        || written.ends_with(".+");
    match (!has_start && !start_is_meant, !has_end && !end_is_meant) {
        // Only one open end is excused: `@acme/` has no anchor, so report its end.
        (false, false) if !has_start && !has_end && !written.starts_with('.') => (false, true),
        open => open,
    }
}
