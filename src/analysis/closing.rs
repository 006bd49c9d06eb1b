//! Edits the settings until goals hold.

use std::sync::Arc;

use super::checked;
use super::goals::{GoalReport, search, search_all, title};
use crate::base::{ClientKind, FileId, Sentence, Steps, Work, sentence, steps};
use crate::clients::Goal;
use crate::decision::Evaluator;
use crate::findings::Fix;

/// A goal may need a file repaired and the mode changed before rules are added.
const MOST_FIXES: usize = 5;

/// The result of closing some goals.
pub struct Closed {
    /// The checked edits, as one fix of the original workspace. `None` if there are none.
    pub fix: Option<Fix>,
    /// What each of the edits does.
    pub steps: Vec<Sentence>,
    pub evaluator: Arc<Evaluator>,
    /// Each goal's report after the edits. One that the client's rules could meet, and that
    /// could not be closed, gets no edit.
    pub reports: Vec<GoalReport>,
}

/// Yields one [`Closed`]. Settings files for which `can_edit` is false are left as they are.
pub fn run(
    mut evaluator: Arc<Evaluator>,
    goals: Vec<Goal>,
    can_edit: impl Fn(&FileId) -> bool + 'static,
) -> Steps<Closed> {
    steps(async move |work, report| {
        let mut fixes = Vec::new();
        for client in evaluator.workspace.chosen_clients() {
            // Narrowing a rule for one goal adds allow rules, which could open an earlier goal again.
            for goal in goals.iter().chain(goals.iter().take(goals.len().saturating_sub(1))) {
                if let Some((closed, more)) =
                    close_one(&evaluator, client, goal, &can_edit, work).await
                {
                    evaluator = closed;
                    fixes.extend(more);
                }
            }
        }
        let mut reports = Vec::new();
        for goal in &goals {
            reports.extend(search_all(&evaluator, goal, work).await);
        }
        let titles = Sentence::join(goals.iter().map(title), ", ");
        let edits = Vec::from_iter(fixes.iter().flat_map(|fix| fix.edits.clone()));
        let fix = (!edits.is_empty()).then(|| {
            Fix::changing_verdicts(
                sentence!("Change the settings to meet the goal: {}", titles),
                edits,
            )
        });
        report(Closed {
            fix,
            steps: fixes.into_iter().map(|fix| fix.description).collect(),
            evaluator,
            reports,
        });
    })
}

/// Returns `None` unless the goal holds after checked fixes, or is then as close as the client's
/// rules can bring it.
async fn close_one(
    evaluator: &Arc<Evaluator>,
    kind: ClientKind,
    goal: &Goal,
    can_edit: &dyn Fn(&FileId) -> bool,
    work: &Work,
) -> Option<(Arc<Evaluator>, Vec<Fix>)> {
    let (mut evaluator, mut fixes) = (evaluator.clone(), Vec::new());
    while fixes.len() <= MOST_FIXES {
        let client = evaluator.clients().get(kind)?;
        let report = search(client, goal, work).await;
        let planned =
            if report.holds() { None } else { client.close_goal(goal, can_edit, work).await };
        let checked = match planned {
            Some(fix) => checked::first_passing(&*client.fix_trials(), fix, None, work).await,
            None => None,
        };
        let Some(fix) = checked else {
            return (report.holds() || report.search.beyond_rules.is_some())
                .then_some((evaluator, fixes));
        };
        fix.settings_edits().iter().all(|edit| can_edit(&edit.file)).then_some(())?;
        evaluator = Arc::new(Evaluator::new(evaluator.workspace.with_fix(&fix)?));
        fixes.push(fix);
    }
    None
}
