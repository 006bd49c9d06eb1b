//! Finds the rules that a client's settings can do without, and separates the removals that change
//! no verdict from the edits that need review.

use std::sync::Arc;

use super::checked;
use crate::base::{OrderBy, Steps, steps};
use crate::decision::Evaluator;
use crate::findings::{Finding, Severity};

/// The rules that could be removed or repaired. Each finding gives the reason and holds the edit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tidy {
    /// Removals that change no verdict, alone or together.
    pub safe: Vec<Finding>,
    /// Edits that change a verdict, or that might.
    pub to_review: Vec<Finding>,
}

pub fn run(evaluator: Arc<Evaluator>) -> Steps<Finding> {
    steps(async move |work, report| {
        for client in evaluator.chosen_clients() {
            let mut found = super::lints::collect(client.removable_rules(), work).await;
            checked::check_fixes(client, &mut found, work).await;
            found.into_iter().filter(is_tidying).for_each(report);
        }
    })
}

/// Whether tidying should offer the finding's fix. A safe fix for an error deletes a broken deny or
/// ask rule. The author wanted that protection, so tidying leaves such a rule for `lint` to report.
fn is_tidying(finding: &Finding) -> bool {
    finding.fix.as_ref().is_some_and(|fix| !(fix.safe && finding.severity == Severity::Error))
}

impl Tidy {
    pub fn of(evaluator: &Arc<Evaluator>) -> Self {
        Self::new(run(evaluator.clone()).flatten().collect())
    }

    pub fn new(mut findings: Vec<Finding>) -> Self {
        findings.order_by(|finding| {
            (super::lints::position(finding.lint), finding.file().cloned(), finding.line())
        });
        let is_safe = |finding: &Finding| finding.fix.as_ref().is_some_and(|fix| fix.safe);
        let (safe, to_review) = findings.into_iter().partition(is_safe);
        Self { safe, to_review }
    }
}
