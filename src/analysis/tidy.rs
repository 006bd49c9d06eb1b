//! Tidying: a smaller settings file, with the edits that change no verdict kept apart.

use std::sync::Arc;

use crate::base::work::{Steps, steps};
use crate::clients::claude_code::analysis;
use crate::clients::claude_code::lints::{Audit, is_comment};
use crate::decision::Evaluator;
use crate::findings::{Edit, Finding, Severity};

/// Rules that could go or be repaired, each as the finding that says why and holds the edit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tidy {
    /// Removals that change no verdict, alone or together.
    pub safe: Vec<Finding>,
    /// Edits that change a verdict, or could not be shown not to.
    pub to_review: Vec<Finding>,
}

pub fn start(evaluator: Arc<Evaluator>) -> Steps<Finding> {
    steps(async move |work, report| {
        let audit = Audit::of(&evaluator);
        for rule in audit.client.rules().iter().filter(|rule| !is_comment(&rule.text)) {
            work.pause(analysis::RULE_WORK).await;
            audit.why_idle(rule).filter(is_tidying).into_iter().for_each(report);
        }
    })
}

/// Deleting a broken protection would lose what its author wanted. That is left to its finding.
fn is_tidying(finding: &Finding) -> bool {
    finding.fix.as_ref().is_some_and(|fix| !(fix.safe && finding.severity == Severity::Error))
}

impl Tidy {
    pub fn of(evaluator: &Arc<Evaluator>) -> Self {
        Self::new(start(evaluator.clone()).flatten().collect())
    }

    pub fn new(mut findings: Vec<Finding>) -> Self {
        let order =
            |finding: &Finding| super::lints::all().position(|lint| lint.code == finding.lint.code);
        findings.sort_by_cached_key(|finding| (order(finding), finding.layer(), finding.line()));
        let is_safe = |finding: &Finding| finding.fix.as_ref().is_some_and(|fix| fix.safe);
        let (safe, to_review) = findings.into_iter().partition(is_safe);
        Self { safe, to_review }
    }
}

/// The settings edits of these findings' fixes, to be made together with [`crate::clients::claude_code::settings::apply::apply`].
pub fn edits<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
) -> Vec<crate::clients::claude_code::settings::apply::Edit> {
    let all =
        findings.into_iter().filter_map(|finding| finding.fix.as_ref()).flat_map(|fix| &fix.edits);
    all.flat_map(|edit| if let Edit::Settings(edits) = edit { edits.clone() } else { Vec::new() })
        .collect()
}
