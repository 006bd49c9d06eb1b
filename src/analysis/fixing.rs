//! Applies every fix that needs no decision, until none is left.

use std::sync::Arc;

use super::checked;
use super::lints::{self, LintReport};
use crate::base::text::count;
use crate::base::{FileId, OrderBy, Sentence, Steps, Timestamp, Work, steps};
use crate::decision::Evaluator;
use crate::findings::{Edit, Finding, Fix, Purpose};

/// Fixes that kept undoing each other would otherwise never end.
const MOST_ROUNDS: usize = 200;

/// The result of fixing a workspace.
pub struct Fixed {
    /// The findings that were fixed, each with its fix, in order.
    pub applied: Vec<Finding>,
    /// All the edits as one fix of the original workspace.
    pub fix: Fix,
    pub evaluator: Arc<Evaluator>,
    /// The findings that are left.
    pub report: LintReport,
}

/// Yields one [`Fixed`]. Settings files for which `can_edit` is false are left as they are.
pub fn run(
    evaluator: Arc<Evaluator>,
    now: Timestamp,
    can_edit: impl Fn(&FileId) -> bool + 'static,
) -> Steps<Fixed> {
    steps(async move |work, report| report(fix_all(evaluator, now, &can_edit, work).await))
}

async fn fix_all(
    mut evaluator: Arc<Evaluator>,
    now: Timestamp,
    can_edit: &dyn Fn(&FileId) -> bool,
    work: &Work,
) -> Fixed {
    let (mut applied, mut edits) = (Vec::new(), Vec::new());
    let mut report = lints::report(&evaluator, now, work).await;
    for _ in 0..MOST_ROUNDS {
        let mut ready = report.open.clone();
        // Removing such a rule as clutter would make the decision that a fix is waiting for.
        let at_stake = Vec::from_iter(
            report.open.iter().flat_map(|it| &it.fix).flat_map(|fix| &fix.overrules),
        );
        ready.retain(|finding| {
            finding.is_fixable()
                && !at_stake.iter().any(|rule| finding.key.ends_with(*rule))
                && finding.fix.iter().flat_map(Fix::settings_edits).all(|it| can_edit(&it.file))
        });
        let Some((batch, fix)) = next_batch(&evaluator, ready, work).await else { break };
        let Some(workspace) =
            evaluator.workspace.with_fix(&fix).filter(|it| *it != evaluator.workspace)
        else {
            break;
        };
        evaluator = Arc::new(Evaluator::new(workspace));
        report = lints::report(&evaluator, now, work).await;
        applied.extend(batch);
        edits.extend(fix.edits);
    }
    let description = Sentence::prose(&format!("Fix {}", count(applied.len(), "finding")));
    let fix = Fix { edits, description, ..Fix::all(&applied) };
    Fixed { applied, fix, evaluator, report }
}

/// Chooses fixes that can be made together. Each has passed its check alone, and a batch of several
/// is checked again, since two fixes may each rely on the rule that the other removes.
async fn next_batch(
    evaluator: &Evaluator,
    mut ready: Vec<Finding>,
    work: &Work,
) -> Option<(Vec<Finding>, Fix)> {
    // Files are repaired first, and clutter is removed last.
    let kind = |finding: &Finding| {
        let fix = finding.fix.as_ref()?;
        let is_of_rules =
            fix.edits.iter().all(|it| matches!(it, Edit::Settings(_))) && !fix.edits_text();
        Some((
            is_of_rules && fix.purpose != Purpose::Load,
            fix.safe,
            std::cmp::Reverse(fix.purpose),
        ))
    };
    ready.order_by(kind);
    let (first, client) = (kind(ready.first()?), ready.first()?.file().map(|file| file.client));
    ready.retain(|finding| {
        kind(finding) == first && finding.file().map(|file| file.client) == client
    });
    if let Some(client) =
        client.and_then(|it| evaluator.clients().get(it)).filter(|_| first.is_some_and(|it| it.0))
    {
        let trials = client.fix_trials();
        while ready.len() > 1 {
            let together = Fix::all(&ready);
            if let Some(fix) =
                checked::check(&*trials, together, None, work).await.filter(|it| !it.needs_decision)
            {
                return Some((ready, fix));
            }
            ready.truncate(ready.len() / 2);
        }
    }
    ready.truncate(1);
    let fix = ready.first()?.fix.clone()?;
    Some((ready, fix))
}
