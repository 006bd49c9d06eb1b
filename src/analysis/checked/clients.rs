//! The check that every edit of a client's settings passes before it is offered or written.

use crate::analysis::CLIENT_RULE_WORK;
use crate::base::{Call, Sentence, Verdict, Work, sentence};
use crate::clients::{Client, Comparison, FixTrials, Observed, Session, Trial};
use crate::findings::{Edit, FileChange, FileEdit, Finding, Fix, Purpose, Severity};

/// How often a fix may take on the fixes of the findings that it would cause.
const MOST_EXTENSIONS: usize = 3;

/// Leaves each finding with the first of its alternative fixes that passes the check.
pub(crate) async fn check_fixes(client: &dyn Client, findings: &mut [Finding], work: &Work) {
    let trials = client.fix_trials();
    // The removals that change no verdict also change none together, so one trial does for all.
    let is_safe = |finding: &Finding| finding.fix.as_ref().is_some_and(|fix| fix.safe);
    let safe = Vec::from_iter(findings.iter().filter(|it| is_safe(it)).cloned());
    let are_all_safe =
        safe.is_empty() || check(&*trials, Fix::all(&safe), None, work).await.is_some();
    for finding in findings.iter_mut().filter(|it| !(are_all_safe && is_safe(it))) {
        if let Some(fix) = finding.fix.take() {
            finding.fix = first_passing(&*trials, fix, Some(finding), work).await;
        }
    }
}

/// Returns the fix, or else the first of its alternatives, that passes [`check`].
pub(crate) async fn first_passing(
    trials: &dyn FixTrials,
    fix: Fix,
    target: Option<&Finding>,
    work: &Work,
) -> Option<Fix> {
    let mut next = Some(fix);
    while let Some(mut fix) = next {
        next = fix.otherwise.take().map(|other| *other);
        if let Some(passing) = check(trials, fix, target, work).await {
            return Some(passing);
        }
    }
    None
}

/// Applies the fix to a copy, and returns it if `target` is gone, no new finding appears, nothing is
/// more permissive unless that is its purpose, and no ordinary use is refused.
///
/// A fix that would cause findings takes on their fixes, such as removing a rule that it covers. A
/// fix with no `target` is checked against the whole of the settings.
pub(crate) async fn check(
    trials: &dyn FixTrials,
    mut fix: Fix,
    target: Option<&Finding>,
    work: &Work,
) -> Option<Fix> {
    let mut fallback = None;
    for _ in 0..=MOST_EXTENSIONS {
        let Some(mut trial) = trials.trial(&fix, target.is_none()) else { break };
        work.pause(5 * CLIENT_RULE_WORK).await;
        if changes_too_much(&trial, &fix, work).await {
            break;
        }
        let Some(sparing) = sparing_ordinary_uses(&trial, fix) else { break };
        fix = if target.is_some() { naming_overruled_allows(&trial, sparing) } else { sparing };
        let (mut caused, mut remains) = (Vec::new(), false);
        for Observed { finding, is_new } in trial.findings.by_ref().flatten() {
            let is_target = |it: &Finding| {
                (&it.key, it.file(), it.severity)
                    == (&finding.key, finding.file(), finding.severity)
            };
            remains |= target.is_some_and(is_target) && !removes(&fix, target);
            caused.extend((is_new && !is_elsewhere(&finding, &fix)).then_some(finding));
            work.pause(5 * CLIENT_RULE_WORK).await;
        }
        if remains {
            break;
        }
        if caused.is_empty() || fix.purpose == Purpose::Load {
            return Some(fix);
        }
        // A deny that works is better than a dead one, even if it then shows what it still misses.
        let repairs_error = fix.purpose == Purpose::Repair
            && target.is_none_or(|it| it.severity == Severity::Error);
        if repairs_error && caused.iter().all(|finding| finding.severity != Severity::Error) {
            fallback = fallback.or(Some(fix.clone()));
        }
        let Some(longer) = extended(fix, &caused) else { break };
        fix = longer;
    }
    fallback
}

/// Whether the fix replaces the very rule that the finding is about. A finding with the same key is
/// then about a repeat of that rule.
fn removes(fix: &Fix, target: Option<&Finding>) -> bool {
    fix.settings_edits().iter().any(|edit| {
        matches!(&edit.change, FileChange::Replace { old, .. } if target.is_some_and(|it| it.key.ends_with(old)))
    })
}

/// Whether this is only a note about a file that the fix leaves alone.
fn is_elsewhere(finding: &Finding, fix: &Fix) -> bool {
    finding.severity == Severity::Note
        && fix.settings_edits().iter().all(|edit| Some(&edit.file) != finding.file())
}

async fn changes_too_much(trial: &Trial, fix: &Fix, work: &Work) -> bool {
    let (before, after) = (&*trial.before, &*trial.after);
    if fix.purpose >= Purpose::Permit {
        return false;
    }
    let Comparison::Search(differences) = before.compare(after) else { return false };
    // Whether a line that runs anyway may also run in the background grants nothing new.
    let ran_in_foreground = |call: &Call| {
        let line = call.subject().strip_suffix(" &");
        line.is_some_and(|line| before.verdict_on(&Call::about(&call.tool, line)) == Verdict::Allow)
    };
    for difference in differences {
        let is_wrong = |call: &Call| {
            let (old, new) =
                (before.ruling_on(call).strictness(), after.ruling_on(call).strictness());
            if fix.safe { old != new } else { new < old && !ran_in_foreground(call) }
        };
        let tried = if difference.may_widen { usize::MAX } else { usize::from(fix.safe) };
        if tried > 0 && difference.evidence.samples().iter().take(tried).any(is_wrong) {
            return true;
        }
        if difference.may_widen && difference.evidence.search(work).calls.iter().any(is_wrong) {
            return true;
        }
        work.pause(CLIENT_RULE_WORK).await;
    }
    false
}

/// Returns `None` if the fix refuses everyday work that its user did not ask to refuse. If the user
/// did ask, but may not have seen that, the fix says so and needs a decision.
fn sparing_ordinary_uses(trial: &Trial, mut fix: Fix) -> Option<Fix> {
    let mut surprise = None;
    for ordinary in trial.ordinary.iter().filter(|_| fix.purpose != Purpose::Load) {
        let ruling = trial.after.decide(ordinary.call.action(), Session::default());
        if ruling.outcome.verdict() != Verdict::Deny
            || trial.before.verdict_on(&ordinary.call) == Verdict::Deny
        {
            continue;
        }
        let rule = ruling.rule.and_then(|id| trial.after.rule(id));
        // A mode that turns prompts into refusals does so to every ask rule.
        if rule.as_ref().is_none_or(|rule| rule.list != Verdict::Deny) {
            continue;
        }
        let is_intended = rule.is_some_and(|rule| fix.may_refuse.contains(&rule.text));
        (is_intended || ordinary.is_named).then_some(())?;
        surprise =
            surprise.or((ordinary.is_harmless || !ordinary.is_named).then_some(&ordinary.call));
    }
    if let Some(call) = surprise.filter(|_| !fix.needs_decision) {
        fix.description =
            sentence!("{}. This change also refuses {}", fix.description, call.subject());
        fix.needs_decision = true;
    }
    Some(fix)
}

/// A new restriction needs a decision if it takes away what an allow rule spells out.
fn naming_overruled_allows(trial: &Trial, mut fix: Fix) -> Fix {
    if fix.purpose != Purpose::Restrict || fix.needs_decision {
        return fix;
    }
    let lost = trial.permitted.iter().filter(|(_, call)| {
        trial.after.verdict_on(call) != Verdict::Allow
            && trial.before.verdict_on(call) == Verdict::Allow
    });
    fix.overrules = lost.map(|(rule, _)| rule.clone()).collect();
    if let Some(rule) = fix.overrules.first() {
        fix.description =
            sentence!("{}. This change overrides the allow rule {}", fix.description, rule);
        fix.needs_decision = true;
    }
    fix
}

/// The fix together with the fixes of the findings that it causes. Returns `None` unless each of
/// those only adds restrictions, or removes a rule that has become needless.
fn extended(mut fix: Fix, caused: &[Finding]) -> Option<Fix> {
    let (mut edits, mut removed, mut added) = (fix.settings_edits(), Vec::new(), Vec::new());
    for finding in caused {
        let more = finding.fix.as_ref().filter(|more| more.purpose < Purpose::Permit)?;
        fix.may_refuse.extend(more.may_refuse.iter().cloned());
        for edit in more.settings_edits() {
            match &edit.change {
                FileChange::Add { rule, .. } if !more.needs_decision => added.push(rule.clone()),
                // The needless rule is one that the fix itself adds, so it is left out.
                FileChange::Replace { old, new, span }
                    if span.is_empty()
                        && new.is_empty()
                        && fix.purpose < Purpose::Permit
                        && leave_out(&mut edits, old) =>
                {
                    continue;
                }
                FileChange::Replace { old, new, span }
                    if new.is_empty() && finding.exposures.is_empty() && !span.is_empty() =>
                {
                    removed.push(old.clone())
                }
                _ => return None,
            }
            if !edits.contains(&edit) {
                edits.push(edit);
            }
        }
    }
    let named = |rules: &[String]| Sentence::some_of(rules.iter().map(|it| sentence!("{}", it)), 3);
    if !added.is_empty() {
        fix.description = sentence!(
            "{}. To cover other spellings of the command, also add {}",
            fix.description,
            named(&added)
        );
    }
    if !removed.is_empty() {
        fix.description = sentence!(
            "{}. Also remove {}, which would no longer have any effect",
            fix.description,
            named(&removed)
        );
    }
    Some(Fix { edits: vec![Edit::Settings(edits)], ..fix })
}

/// Takes the last copy of a rule out of those that the edits add. Returns false if they add none.
fn leave_out(edits: &mut Vec<FileEdit>, text: &str) -> bool {
    let count = edits.len();
    edits.retain(|edit| !matches!(&edit.change, FileChange::Add { rule, .. } if rule == text));
    edits.len() < count
        || edits.iter_mut().rev().any(|edit| {
            let FileChange::Replace { new, .. } = &mut edit.change else { return false };
            new.iter().rposition(|rule| rule == text).map(|at| new.remove(at)).is_some()
        })
}
