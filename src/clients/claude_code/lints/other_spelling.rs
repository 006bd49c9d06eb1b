use super::audit::{Audit, Planning, about, addition};
use super::operator_in_rule::covers_streams;
use crate::base::{Call, Layer, Verdict, Work, secrets, sentence};
use crate::clients::claude_code::example::spelling;
use crate::clients::claude_code::search::{Allowance, Plan};
use crate::clients::claude_code::{CommandPattern, Form, Rule};
use crate::commands::{Forbidden, Harm, harms};
use crate::findings::{Finding, Fix, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "other-spelling",
    title: "Rules that miss other spellings of a command",
    finds: "A denied command that can be written in a way that the rule does not match. The finding is a warning if any spelling runs without a prompt, and a note if a common spelling only prompts.",
    why: "A Bash rule matches the text of a command, not its meaning. For example, `git push --force` and `git -C . push -f` do the same thing, but their text is different.",
    bad: r#"{"permissions": {"allow": ["Bash(git commit *)"], "deny": ["Bash(git commit --no-verify *)"]}}"#,
    good: r#"{"permissions": {"allow": ["Bash(git commit)"], "ask": ["Bash(git commit --no-verify *)"]}}"#,
};

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let pattern = rule.bash_pattern().filter(|_| rule.list != Verdict::Allow)?;
    let (line, fix) =
        in_another_line(audit, rule, pattern).or_else(|| respelt(audit, rule, pattern))?;
    let example = audit.example(Call::bash(&line));
    let (severity, outcome) = match example.verdict {
        Verdict::Allow => (Severity::Warning, "runs without a prompt"),
        _ => (Severity::Note, "only prompts"),
    };
    let message =
        sentence!("{} misses another way to do the same thing: {} {outcome}.", rule.text, line);
    Some(about(&LINT, severity, rule, message).with_example(example).with_fix(fix))
}

/// Whether a spelling is worth reporting: it runs, or a deny rule's command gets only the default
/// prompt.
fn gets_past(audit: &Audit, rule: &Rule, line: &str) -> bool {
    let call = Call::bash(line);
    match audit.verdict(&call) {
        Verdict::Allow => true,
        Verdict::Ask => rule.list == Verdict::Deny && !audit.already_achieves(Verdict::Ask, &call),
        Verdict::Deny => false,
    }
}

/// Finds a line that does the same with another program, or with other commands around it.
fn in_another_line(
    audit: &Audit,
    rule: &Rule,
    pattern: &CommandPattern,
) -> Option<(String, Option<Fix>)> {
    // No path rule can stand in for `> /dev/*`, which has a finding of its own.
    pattern.redirection_target().is_none_or(|file| !covers_streams(file)).then_some(())?;
    let others =
        spelling::others(pattern).into_iter().filter(|it| gets_past(audit, rule, &it.line));
    let worst = others.min_by_key(|it| audit.verdict(&Call::bash(&it.line)))?;
    let fix = addition(rule, &worst.rules).map(|fix| fix.needing_decision_if(worst.is_broader));
    Some((worst.line, fix))
}

/// Searches every spelling of the rule's own command.
fn respelt(audit: &Audit, rule: &Rule, pattern: &CommandPattern) -> Option<(String, Option<Fix>)> {
    // An interpreter with no arguments is a command of its own. A secret is recognised by the words around
    // it, so another spelling could reveal it.
    let is_bare_shell =
        pattern.is_exact() && harms(&pattern.wildcard()).contains(&Harm::RunsAnyCode);
    let commands = Some(pattern.commands())
        .filter(|_| !is_bare_shell && secrets::find(&rule.text).is_empty())?;
    let plain = commands.iter().flat_map(|command| &command.plain);
    let plain = Vec::from_iter(plain.filter(|it| gets_past(audit, rule, &it.line)));
    let (forbidden, work) =
        (Forbidden::forms(commands.iter().map(|it| it.form.clone()).collect()), Work::default());
    let allowances = audit.allowances_for(&Vec::from_iter(commands.iter().map(|it| &*it.form)));
    let mut openings = allowances.iter().flat_map(|it| it.openings(audit, &forbidden, &work));
    let runs = |line: &&String| audit.verdict(&Call::bash(line)) == Verdict::Allow;
    let usual = plain.iter().map(|it| &it.line).find(runs).cloned();
    let line = usual.or_else(|| Some(openings.find(|it| !it.spelling.is_contrived)?.spelling.line));
    let line = line.or_else(|| Some(plain.first()?.line.clone()))?;
    let fix = || {
        let layer = rule.layer().filter(|_| audit.planning > Planning::Nothing)?;
        let is_own = |other: Layer| other == layer;
        let mut plan = Plan::new(audit, layer, &is_own, &work);
        let rules = plain.iter().flat_map(|it| &it.patterns).map(|it| Form::write("Bash", it));
        let may_refuse = Vec::from_iter(rules);
        may_refuse
            .iter()
            .filter(|it| **it != rule.text)
            .for_each(|text| plan.restrict(rule.list, text));
        let hidden =
            allowances.iter().filter_map(|it| it.rule.as_ref()).flat_map(|it| audit.covered_by(it));
        let hidden = Vec::from_iter(hidden.flat_map(Allowance::of_rule));
        let is_closed = allowances.iter().all(|it| plan.close(it, &[&forbidden]));
        let takes_away = plan.changes_allow_rules();
        let is_closed =
            is_closed && (!takes_away || hidden.iter().all(|it| plan.close(it, &[&forbidden])));
        Some(Fix {
            may_refuse,
            ..plan.fix().filter(|_| is_closed)?.needing_decision_if(takes_away)
        })
    };
    Some((line, fix()))
}
