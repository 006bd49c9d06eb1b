//! Running every lint, and ranking what they find.

mod gate;

use std::collections::HashMap;
use std::sync::Arc;

use crate::base::time::Timestamp;
use crate::base::work::Steps;
use crate::base::{secrets, text};
use crate::decision::Evaluator;
use crate::findings::{Finding, Lint, Severity};
use crate::gate::policy::RuleId;
use crate::workspace::{Accepted, Workspace};

/// Starts one family's lints. The work happens as the steps are taken.
type Start = fn(Arc<Evaluator>, Timestamp) -> Steps<Finding>;

/// Each family's lints, most harmful first, and how to run them.
const FAMILIES: &[(&[&Lint], Start)] = &[
    (crate::clients::claude_code::lints::LINTS, crate::clients::claude_code::lints::start),
    (gate::LINTS, gate::start),
];

/// Every lint, in the order in which findings of one severity are shown.
pub fn all() -> impl Iterator<Item = &'static Lint> {
    FAMILIES.iter().flat_map(|(lints, _)| lints.iter().copied())
}

pub fn run(evaluator: Arc<Evaluator>, now: Timestamp) -> Steps<Finding> {
    let rules = evaluator.workspace.rules.iter();
    let secrets: HashMap<RuleId, secrets::Known> =
        rules.map(|rule| (rule.id, rule.secrets())).collect();
    let steps = FAMILIES.iter().flat_map(move |(_, start)| start(evaluator.clone(), now));
    Box::new(steps.map(move |mut findings| {
        // A lint may quote an operand apart from the argument whose name shows it to be a secret.
        for finding in &mut findings {
            if let Some(known) = finding.rule().and_then(|id| secrets.get(&id)) {
                finding.message.hide(known);
                finding.fix.iter_mut().for_each(|fix| fix.description.hide(known));
            }
        }
        findings
    }))
}

/// Findings ranked by harm, so that those of one lint and severity are side by side.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub open: Vec<Finding>,
    /// Each with the reason that the workspace gives.
    pub accepted: Vec<(Finding, String)>,
}

impl Report {
    /// Runs every lint to its end.
    pub fn of(evaluator: &Arc<Evaluator>, now: Timestamp) -> Self {
        Self::new(run(evaluator.clone(), now).flatten().collect(), &evaluator.workspace)
    }

    pub fn new(findings: Vec<Finding>, workspace: &Workspace) -> Self {
        let reasons: HashMap<&str, &String> =
            workspace.accepted.iter().map(|it| (it.finding.as_str(), &it.reason)).collect();
        let has_secret = |it: &&Accepted| secrets::mask(&it.finding).contains(secrets::MASK);
        let with_secrets: Vec<&Accepted> = workspace.accepted.iter().filter(has_secret).collect();
        let mut findings = findings;
        findings.sort_by_cached_key(|finding| {
            (finding.severity, all().position(|lint| lint.code == finding.lint.code))
        });
        let mut report = Self::default();
        for finding in findings {
            let masked_otherwise = || with_secrets.iter().find(|it| finding.has_key(&it.finding));
            let exact = reasons.get(finding.key.as_str()).copied();
            match exact.or_else(|| Some(&masked_otherwise()?.reason)) {
                Some(reason) => report.accepted.push((finding, reason.clone())),
                None => report.open.push(finding),
            }
        }
        report
    }

    /// The open findings, a group for each lint and severity.
    pub fn groups(&self) -> impl Iterator<Item = &[Finding]> {
        self.open.chunk_by(|a, b| (a.severity, a.lint.code) == (b.severity, b.lint.code))
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.open.iter().filter(|finding| finding.severity == severity).count()
    }

    /// "2 errors, 1 note."
    pub fn summary(&self) -> String {
        let counts = Severity::ALL.map(|severity| (self.count(severity), severity.as_str()));
        let counts = counts.into_iter().chain([(self.accepted.len(), "accepted finding")]);
        let parts: Vec<String> =
            counts.filter(|(n, _)| *n > 0).map(|(n, noun)| text::count(n, noun)).collect();
        if parts.is_empty() { "No findings.".to_owned() } else { parts.join(", ") + "." }
    }

    /// No error or warning is open.
    pub fn is_clean(&self) -> bool {
        self.count(Severity::Note) == self.open.len()
    }
}
