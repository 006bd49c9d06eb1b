//! What an allow rule lets run unasked, by kind of harm. Two lints report it.

use std::sync::Arc;

use super::audit::{Audit, Planning, about, withdrawal};
use super::{any_code, harmful_command};
use crate::base::{Call, Layer, OrderBy, Sentence, Verdict, Work, sentence};
use crate::clients::claude_code::search::{Allowance, Plan};
use crate::clients::claude_code::{ClaudeCode, Rule, example};
use crate::commands::{Forbidden, Harm, Start};
use crate::findings::{Exposure, Finding, Fix, Severity};

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let rule =
        audit.rules().get(rule.id).filter(|it| it.list == Verdict::Allow && audit.loads(it))?;
    let allowances = Allowance::of_rule(rule);
    // A broader rule has a finding of its own, for all that this one admits.
    if allowances.is_empty() || audit.coverage().broader(rule).is_some() {
        return None;
    }
    let exposures = exposures(audit, &allowances, Some(rule));
    let worst = exposures.first()?.clone();
    let (lint, message) = match worst.harm {
        Harm::RunsAnyCode => {
            (&any_code::LINT, any_code::message(audit, sentence!("{}", rule.text), &worst))
        }
        _ => (&harmful_command::LINT, harmful_command::message(rule, &worst)),
    };
    let message = message.and(other_harms(&exposures)).and(inner_star(rule));
    let fix = (worst.severity == Severity::Warning && audit.planning == Planning::Everything)
        .then(|| fix(audit, rule))
        .flatten();
    let finding = about(lint, worst.severity, rule, message).with_example(worst.example);
    Some(Finding { exposures, ..finding.with_fix(fix) })
}

/// What the client runs with no allow rule: reading the project's secrets, and what the mode approves.
pub(crate) fn exposures_without_rules(client: &ClaudeCode) -> Vec<Exposure> {
    let restrictions = client.rules().iter().filter(|rule| rule.list != Verdict::Allow);
    let audit = Audit::new(client.with_only(restrictions.map(|rule| Rule::clone(rule)).collect()));
    let mut found = exposures(&audit, &Allowance::without_rules(client), None);
    found.retain(|exposure| exposure.severity == Severity::Warning);
    let example = client.example(Call::about("Read", &client.folders.resolve(".env")));
    if example.verdict == Verdict::Allow {
        found.push(Exposure {
            is_sandboxed: false,
            harm: Harm::ReadsCredentials,
            severity: Severity::Note,
            rule: None,
            example,
        });
    }
    found
}

/// One example of each harm that the allowances admit, the most serious first.
pub(super) fn exposures(
    audit: &Audit,
    allowances: &[Allowance],
    rule: Option<&Arc<Rule>>,
) -> Vec<Exposure> {
    let (harmful, work) =
        (Forbidden::in_catalog(|form| form.effect.harm().is_some()), Work::default());
    let mut found: Vec<Exposure> = Vec::new();
    let record = |found: &mut Vec<Exposure>, harm, severity, call| {
        found.retain(|earlier| earlier.harm != harm);
        let rule = rule.map(|it| it.text.clone());
        found.push(Exposure {
            harm,
            is_sandboxed: false,
            severity,
            rule,
            example: audit.example(call),
        });
    };
    for allowance in allowances {
        for (form, start) in allowance.candidates(audit, &harmful) {
            // Where a star can hold any command, listing them all would add nothing.
            if start.is_guess
                && found
                    .iter()
                    .any(|it| (it.harm, it.severity) == (Harm::RunsAnyCode, Severity::Warning))
            {
                break;
            }
            let Some(harm) = form.effect.harm() else { continue };
            let is_beaten =
                |severity| found.iter().any(|it| it.harm == harm && it.severity <= severity);
            if is_beaten(if form.is_minor { Severity::Note } else { Severity::Warning }) {
                continue;
            }
            let Some(open) = allowance.search(audit, &harmful, form, start, &work) else {
                continue;
            };
            // An author who spells a command out means it, unless it is a door to all others.
            let is_meant = (harm != Harm::RunsAnyCode || !open.form.carries_commands())
                && open.form.is_named_by(start);
            let severity =
                if open.form.is_minor || is_meant { Severity::Note } else { Severity::Warning };
            // `npx tsc` is assessed as `tsc`, and not as some package.
            let is_inner_known =
                allowance.starts.iter().skip(1).any(|it| !it.is_guess && !it.programs().is_empty());
            let is_expected = is_meant && harm == Harm::RunsAnyCode && is_inner_known;
            if !(is_expected || is_beaten(severity) || open.spelling.is_contrived) {
                record(
                    &mut found,
                    harm,
                    severity,
                    open.call(audit, allowance, any_code::carried(audit)),
                );
            }
        }
        if let Some((severity, call)) =
            allowance.starts.iter().find_map(|it| any_script(audit, allowance, it))
        {
            record(&mut found, Harm::RunsAnyCode, severity, call);
        }
    }
    found.order_by(|exposure| (exposure.severity, exposure.harm));
    found
}

/// For a rule such as `./*`, returns a call to a script that the agent could have written. A rule for
/// one folder of scripts is only a note.
fn any_script(audit: &Audit, allowance: &Allowance, start: &Start) -> Option<(Severity, Call)> {
    let rest = start.rest.text.strip_prefix('*').filter(|_| start.is_any_script())?;
    let name = if rest.starts_with('.') { "new-script" } else { "new-script.sh" };
    let call = allowance.call(&example::fill(&format!("{}{name}{rest}", start.before)));
    let severity = if start.before.ends_with("./") { Severity::Warning } else { Severity::Note };
    (audit.verdict(&call) == Verdict::Allow).then_some((severity, call))
}

fn other_harms(exposures: &[Exposure]) -> Sentence {
    let others = exposures.iter().skip(1).filter(|it| it.severity == Severity::Warning);
    match Vec::from_iter(others.map(|it| it.harm.action())).as_slice() {
        [] => Sentence::default(),
        [only] => sentence!(" It can also {only}."),
        [first @ .., last] => {
            Sentence::prose(&format!(" It can also {}, and {last}.", first.join(", ")))
        }
    }
}

fn inner_star(rule: &Rule) -> Sentence {
    let has_one = rule.bash_pattern().is_some_and(|it| {
        !it.is_exact() && it.as_prefix().is_none() && it.stem().words.contains("* ")
    });
    Sentence::prose(if has_one {
        " A star in the middle of a pattern also matches other subcommands and options."
    } else {
        ""
    })
}

/// Stops the serious harms, in this rule and in the narrower rules that it hides.
fn fix(audit: &Audit, rule: &Arc<Rule>) -> Option<Fix> {
    let layer = rule.layer()?;
    let (is_own, work) = (|other: Layer| other == layer, Work::default());
    let serious = Forbidden::in_catalog(|form| form.effect.harm().is_some() && !form.is_minor);
    let mut plan = Plan::new(audit, layer, &is_own, &work);
    let hidden = audit.covered_by(rule).iter().filter(|it| it.source == rule.source);
    for rule in [rule].into_iter().chain(hidden) {
        for allowance in Allowance::of_rule(rule) {
            // No few ask rules can stop the harms of every program.
            if allowance.starts.iter().any(|it| it.before.is_empty() && it.name().starts_with('*'))
                && !plan.changes_allow_rules()
            {
                plan.narrow(rule, &allowance, &[&serious]);
            } else {
                plan.close(&allowance, &[&serious]).then_some(())?;
            }
        }
    }
    Some(plan.fix().or_else(|| withdrawal(rule))?.needing_decision())
}
