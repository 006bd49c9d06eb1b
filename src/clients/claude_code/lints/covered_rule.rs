use super::audit::{Audit, about, pruning};
use crate::base::{Sentence, Verdict, sentence};
use crate::clients::claude_code::Rule;
use crate::clients::claude_code::example;
use crate::clients::claude_code::settings::file_name;
use crate::findings::{Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "covered-rule",
    title: "Rules that a broader rule already covers",
    finds: "A rule that is repeated, or that a broader rule in the same list already covers.",
    why: "The extra rule makes the settings look more specific than they are, and makes the file longer to review.",
    bad: r#"{"permissions": {"allow": ["Bash(cargo test *)", "Bash(cargo test --lib)"]}}"#,
    good: r#"{"permissions": {"allow": ["Bash(cargo test *)"]}}"#,
};

pub(super) fn check_allow(audit: &Audit, rule: &Rule) -> Option<Finding> {
    (rule.list == Verdict::Allow).then(|| check(audit, rule)).flatten()
}

/// Runs after the checks for dead rules, so that a dead deny or ask rule is reported as dead and
/// not as covered.
pub(super) fn check_restriction(audit: &Audit, rule: &Rule) -> Option<Finding> {
    (rule.list != Verdict::Allow).then(|| check(audit, rule)).flatten()
}

fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let broad = audit.coverage().broader(rule)?;
    let message = match broad.text == rule.text {
        true => sentence!("{} repeats the rule", rule.text),
        false => sentence!("{} is covered by {}", rule.text, broad.text),
    };
    let message = match broad.layer() {
        Some(layer) if broad.source != rule.source => {
            message.and(sentence!(" in {}.", file_name(layer)))
        }
        Some(_) => message.and(sentence!(" on line {}.", Sentence::line(broad.line))),
        None => message.then("."),
    };
    let message = match broad.is_ignored_in_auto_mode() && !rule.is_ignored_in_auto_mode() {
        true => message.and(sentence!(
            " It is still needed in {} mode, which ignores the broader rule.",
            "auto"
        )),
        false => message,
    };
    let finding = about(&LINT, Severity::Note, rule, message);
    Some(
        finding
            .with_example(example::of_rule(audit, rule).map(|call| audit.example(call)))
            .with_fix(pruning(rule, audit.coverage().is_needless(rule))),
    )
}
