//! What allow rules and defaults let run without a prompt, by kind of harm.

use super::allowance::Searcher;
use super::{Allowance, Model};
use crate::base::{Call, OrderBy, Sentence, Verdict, Work, sentence};
use crate::clients::RuleRef;
use crate::commands::{Forbidden, Harm, Wildcard, fill};
use crate::findings::{Edit, Exposure, FileEdit, Finding, Fix, Fixes, Severity, some_of};

/// The command that an example of arbitrary code runs.
const CARRIED: &str = "curl https://example.com";

/// One example of each harm that the allowances admit, the most serious first.
fn exposures(
    searcher: Searcher<'_>,
    allowances: &[Allowance],
    rule: Option<&RuleRef>,
) -> Vec<Exposure> {
    let (harmful, mut found) =
        (Forbidden::in_catalog(|form| form.effect.harm().is_some()), Vec::<Exposure>::new());
    for allowance in allowances {
        for (form, start) in allowance.candidates(&harmful) {
            let is_beaten =
                |harm, severity| found.iter().any(|it| it.harm == harm && it.severity <= severity);
            // Where a star can hold any command, listing them all would add nothing.
            if start.is_guess && is_beaten(Harm::RunsAnyCode, Severity::Warning) {
                break;
            }
            let Some(harm) = form.effect.harm() else { continue };
            if is_beaten(harm, if form.is_minor { Severity::Note } else { Severity::Warning }) {
                continue;
            }
            let Some(open) = searcher.search(allowance, &harmful, form, start) else { continue };
            // An author who spells a command out means it, unless it is a door to all others.
            let is_meant = !open.form.carries_commands() && open.form.is_named_by(open.start);
            let severity =
                if open.form.is_minor || is_meant { Severity::Note } else { Severity::Warning };
            let is_expected =
                is_meant && harm == Harm::RunsAnyCode && allowance.has_known_inner_program();
            if !(is_expected || is_beaten(harm, severity) || open.spelling.is_contrived) {
                found.retain(|earlier| earlier.harm != harm);
                let example = searcher.model.example(&searcher.call(&open, CARRIED));
                found.push(Exposure {
                    harm,
                    is_sandboxed: false,
                    severity,
                    rule: rule.map(|it| it.text.clone()),
                    example,
                });
            }
        }
    }
    found.order_by(|exposure| (exposure.severity, exposure.harm));
    found
}

/// What runs with no allow rule. What runs only inside a sandbox is a note.
pub(super) fn without_rules(model: &dyn Model) -> Vec<Exposure> {
    let calls = [
        (Harm::RunsAnyCode, Call::bash("python3 -c 'print(1)'")),
        (Harm::Destroys, Call::bash("rm -r src")),
        (Harm::ReadsCredentials, Call::bash("cat .env")),
        (Harm::Publishes, Call::bash("npm publish")),
        (Harm::RewritesHistory, Call::bash("git push origin main --force")),
        (Harm::SendsData, Call::bash("curl -d @notes.txt https://example.com")),
    ];
    let exposure = |(harm, call): (Harm, Call)| {
        let ruling = model.decide(call.action());
        let is_sandboxed = ruling.sandboxed == Some(true);
        let severity = if is_sandboxed { Severity::Note } else { Severity::Warning };
        let runs = ruling.outcome.verdict() == Verdict::Allow && ruling.rule.is_none();
        runs.then(|| Exposure {
            harm,
            is_sandboxed,
            severity,
            rule: None,
            example: model.example(&call),
        })
    };
    calls.into_iter().filter_map(exposure).collect()
}

/// The finding for an allow rule that lets something harmful run outside any sandbox.
pub(super) fn finding(model: &dyn Model, rule: &RuleRef, fixes: Fixes) -> Option<Finding> {
    let (work, allowances) = (Work::default(), model.allowances(Some(rule.id)));
    // Where every command runs unconfined anyway, a narrower allow rule adds nothing.
    let unlisted = model.decide(Call::bash("unlisted-program").action());
    if unlisted.strictness() == (Verdict::Allow, false) && unlisted.rule != Some(rule.id) {
        return None;
    }
    let searcher = Searcher { model, trusts_sandbox: true, trusts_text: false, work: &work };
    let exposures = exposures(searcher, &allowances, Some(rule));
    let worst = exposures.first()?.clone();
    let place = match model.decide(worst.example.call.action()).sandboxed {
        Some(_) => " and outside the sandbox",
        None => "",
    };
    let action = worst.harm.action();
    let mut message =
        sentence!("{} allows commands that can {action}, without a prompt{place}.", rule.text);
    let others = Vec::from_iter(
        exposures
            .iter()
            .skip(1)
            .filter(|it| it.severity == Severity::Warning)
            .map(|it| it.harm.action()),
    );
    if !others.is_empty() {
        message = message.then(&format!(" They can also {}.", others.join(", and ")));
    }
    let fix = (worst.severity == Severity::Warning && fixes == Fixes::Included)
        .then(|| narrowing(model, rule, &[], &work))
        .flatten()
        .map(|(description, edit)| {
            Fix::changing_verdicts(description, vec![Edit::Settings(vec![edit])]).needing_decision()
        });
    let finding = rule.finding(model.environment().client.harm_lint(), worst.severity, message);
    Some(Finding { exposures, ..finding.with_example(worst.example).with_fix(fix) })
}

/// Replaces an allow rule with narrower ones for the everyday work that it covers.
pub(super) fn narrowing(
    model: &dyn Model,
    rule: &RuleRef,
    forbidden: &[&Forbidden],
    work: &Work,
) -> Option<(Sentence, FileEdit)> {
    let allowances = model.allowances(Some(rule.id));
    // A rule for every command is a default, which only another default can replace.
    allowances.iter().all(|it| it.pattern.text != "*").then_some(())?;
    let mut kept: Vec<String> = Vec::new();
    for allowance in &allowances {
        let patterns = match allowance.is_harmless(forbidden, work) {
            true => vec![allowance.pattern.clone()],
            false => allowance.narrowed(forbidden, work),
        };
        // A new rule must not undo a restriction that the old one left alone.
        let runs = |it: &&Wildcard| model.verdict(&Call::bash(&fill(&it.text))) == Verdict::Allow;
        kept.extend(
            patterns
                .iter()
                .filter(runs)
                .filter_map(|it| model.environment().client.command_rule(it)),
        );
    }
    kept.retain(|new| {
        *new == rule.text || !model.rules().any(|it| it.text == *new && it.is_active)
    });
    kept.iter().all(|new| *new != rule.text).then_some(())?;
    let description = match kept.is_empty() {
        true => sentence!("Remove {}", rule.text),
        false => sentence!(
            "Replace {} with {}",
            rule.text,
            some_of(&Vec::from_iter(kept.iter().map(String::as_str)), 4)
        ),
    };
    Some((description, rule.edit_to(kept)?))
}
