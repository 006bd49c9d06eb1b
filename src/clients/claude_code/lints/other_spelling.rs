use std::sync::Arc;

use super::audit::{Audit, about, addition};
use crate::base::{Call, Sentence, Verdict, sentence};
use crate::clients::claude_code::Rule;
use crate::clients::claude_code::example::spelling::{self, Spelling};
use crate::findings::{Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "other-spelling",
    title: "Other spellings get past a rule",
    finds: "A denied command that can be written another way. It is a warning where that runs unasked, and a note where it prompts.",
    why: "A Bash rule matches text, not meaning: `git push --force` and `git -C . push -f` do the same, and look nothing alike.",
    bad: r#"{"permissions": {"allow": ["Bash(rm *)"], "deny": ["Bash(rm -r *)"]}}"#,
    good: r#"{"permissions": {"allow": ["Bash(rm build/*)"], "deny": ["Edit(src/**)"]}}"#,
};

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let missed = missed(audit, rule);
    let (verdict, worst) = missed.iter().min_by_key(|(verdict, _)| *verdict)?;
    let (severity, outcome) = match verdict {
        Verdict::Allow => (Severity::Warning, "runs unasked"),
        _ if rule.list == Verdict::Deny && !worst.rules.is_empty() => {
            (Severity::Note, "only prompts")
        }
        _ => return None,
    };
    let mut closing: Vec<String> =
        missed.iter().flat_map(|(_, spelling)| spelling.rules.clone()).collect();
    closing.dedup();
    let (how, line) = (worst.how, &worst.line);
    let message = sentence!(
        "{} misses the same command {}: {} {outcome}.",
        rule.text,
        Sentence::prose(how),
        line
    );
    let finding = about(&LINT, severity, rule, message).with_fix(addition(rule, &closing));
    Some(finding.with_example(audit.example(Call::bash(line))))
}

/// Returns the spellings of a rule's command that no deny or ask rule stops, with their verdicts.
fn missed(audit: &Audit, rule: &Rule) -> Vec<(Verdict, Spelling)> {
    let Some(pattern) = rule.bash_pattern().filter(|_| rule.list != Verdict::Allow) else {
        return Vec::new();
    };
    let open = spelling::others(pattern).into_iter().filter_map(|spelling| {
        let call = Call::bash(&spelling.line);
        let verdict = audit.verdict(&call);
        (verdict != Verdict::Deny && !audit.already_achieves(Verdict::Ask, &call))
            .then_some((verdict, spelling))
    });
    open.collect()
}

/// Returns a finding if the extra allow rules in `after` let a spelling of a denied command run.
pub(super) fn opened(before: &Audit, after: &Audit) -> Option<Finding> {
    let prompting = |rule: &Arc<Rule>| {
        let held = missed(before, rule).into_iter().filter(|(verdict, _)| *verdict == Verdict::Ask);
        held.map(|(_, spelling)| (rule.clone(), spelling)).collect::<Vec<_>>()
    };
    let prompting_spellings = before
        .prompting_spellings
        .get_or_init(|| before.rules().iter().flat_map(prompting).collect());
    let (rule, _) = prompting_spellings
        .iter()
        .find(|(_, it)| after.verdict(&Call::bash(&it.line)) == Verdict::Allow)?;
    check(after, rule)
}
