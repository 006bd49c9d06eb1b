use super::audit::{Audit, about, removal};
use crate::base::{Verdict, json, secrets, sentence};
use crate::clients::claude_code::Rule;
use crate::clients::claude_code::example;
use crate::findings::{Finding, Lint, Purpose, Severity};

pub(super) static LINT: Lint = Lint {
    code: "secret-in-rule",
    title: "Secrets saved in rules",
    finds: "A rule that contains a password, key or token.",
    why: "Choosing “Don't ask again” saves the whole command, including any secret in it. The file may then be committed, shared or read by the model. Remove the secret from the rule, and replace the secret with a new one.",
    bad: r#"{"permissions": {"allow": ["Bash(PGPASSWORD=hunter22 createdb:*)"]}}"#,
    good: r#"{"permissions": {"allow": ["Bash(createdb:*)"]}}"#,
};

/// Placeholder values. They are masked like secrets, but are not reported.
const STAND_INS: [&str; 9] =
    ["test", "dummy", "example", "changeme", "placeholder", "xxxx", "none", "true", "false"];

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    secrets_of(rule)
        .map(str::to_lowercase)
        .find(|value| !STAND_INS.contains(&value.as_str()) && !value.starts_with("your"))?;
    let message = sentence!(
        "{} contains a secret. Anyone who has seen this file may know the secret, so remove it from the rule and replace it with a new one.",
        rule.text
    );
    // Once its secret is masked, the call may no longer match the rule.
    let example = example::of_rule(audit, rule)
        .map(|call| audit.example(call))
        .filter(|shown| audit.trace_call(&shown.call).rules().any(|it| it.id == rule.id));
    let finding = about(&LINT, Severity::Warning, rule, message);
    let is_dead = rule.active().is_none();
    let fix = removal(rule, is_dead).map(|fix| match rule.list {
        Verdict::Allow => fix.needing_decision_if(!is_dead),
        _ if is_dead => fix.with_purpose(Purpose::Repair).needing_decision(),
        _ => fix.with_purpose(Purpose::Permit),
    });
    Some(finding.with_example(example).with_fix(fix))
}

/// Returns true if a finding would reveal the rule's secret. Secrets are recognised by the words
/// around them, so one can escape masking when a finding quotes only part of the rule.
pub(super) fn reveals_secret(finding: &Finding, rule: &Rule) -> bool {
    secrets_of(rule).any(|secret| {
        !secrets::mask(&rule.text).contains(secret) && json::compact(finding).contains(secret)
    })
}

fn secrets_of(rule: &Rule) -> impl Iterator<Item = &str> {
    secrets::find(&rule.text).into_iter().filter_map(|range| rule.text.get(range))
}
