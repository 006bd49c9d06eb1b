//! Running every lint, and ranking what they find.

mod gate;
mod locations;

pub use locations::Locations;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock};

use super::{CLIENT_RULE_WORK, checked};
use crate::base::{OrderBy, Steps, Timestamp, Work, secrets, steps, text};
use crate::clients::{Client, Clients};
use crate::decision::Evaluator;
use crate::findings::{Finding, Fixes, Lint, Severity};
use crate::gate::policy::{Rule, RuleId};
use crate::workspace::{Accepted, Workspace};

/// Every lint, in the order in which findings of one severity are shown.
pub fn all() -> &'static [&'static Lint] {
    static ALL: LazyLock<Vec<&Lint>> = LazyLock::new(|| {
        let of_clients = Clients::unconfigured().iter().flat_map(Client::lints);
        of_clients.chain(gate::LINTS.iter().copied()).collect()
    });
    &ALL
}

/// The lint's position in [`all`].
pub fn position(lint: &Lint) -> Option<usize> {
    all().iter().position(|listed| listed.code == lint.code)
}

/// Runs the clients' lints and then the gate's. [`LintReport::new`] ranks the findings.
pub fn run(evaluator: Arc<Evaluator>, now: Timestamp, fixes: Fixes) -> Steps<Finding> {
    steps(async move |work, report| {
        find(&evaluator, now, fixes, work).await.into_iter().for_each(report)
    })
}

pub(super) async fn report(evaluator: &Evaluator, now: Timestamp, work: &Work) -> LintReport {
    LintReport::new(find(evaluator, now, Fixes::Included, work).await, &evaluator.workspace)
}

async fn find(evaluator: &Evaluator, now: Timestamp, fixes: Fixes, work: &Work) -> Vec<Finding> {
    let mut findings = Vec::new();
    for client in evaluator.chosen_clients() {
        let mut found = collect(client.findings(fixes), work).await;
        if fixes == Fixes::Included {
            checked::check_fixes(client, &mut found, work).await;
        }
        findings.extend(found);
    }
    let rules: HashMap<RuleId, &Rule> =
        evaluator.workspace.rules.iter().map(|it| (it.id, it)).collect();
    // An operand may be recognisable as a secret only by its argument's name, such as `password`.
    // A finding may quote the operand alone, so hide the rule's secrets in it.
    for mut finding in gate::run(evaluator, work, now, fixes).await {
        if let Some(known) = finding.rule().and_then(|id| Some(rules.get(&id)?.secrets())) {
            finding.message.hide(&known);
            finding.fix.iter_mut().for_each(|fix| fix.description.hide(&known));
        }
        findings.push(finding);
        work.pause(100).await;
    }
    // A fix that was not checked must not be offered.
    findings.iter_mut().filter(|_| fixes == Fixes::Omitted).for_each(|finding| finding.fix = None);
    findings
}

/// Gathers a client's findings, pausing between its batches.
pub(super) async fn collect(
    batches: impl Iterator<Item = Vec<Finding>>,
    work: &Work,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for batch in batches {
        // A serious finding takes a search, and often a planned fix.
        let serious = batch.iter().filter(|finding| finding.severity != Severity::Note).count();
        findings.extend(batch);
        work.pause((1 + 16 * serious) * CLIENT_RULE_WORK).await;
    }
    findings
}

/// Sorts findings by severity and then by their lint's position in [`all`]. A harm that runs today
/// outranks a rule that does nothing, so such warnings come before the errors of later lints.
fn rank(findings: &mut [Finding]) {
    let exposing =
        findings.iter().filter(|it| it.severity == Severity::Warning && !it.exposures.is_empty());
    let exposing = BTreeSet::from_iter(exposing.map(|finding| position(finding.lint)));
    findings.order_by(|finding| {
        let place = position(finding.lint);
        let is_urgent = match finding.severity {
            Severity::Error => exposing.first().is_none_or(|first| place < *first),
            Severity::Warning => exposing.contains(&place),
            Severity::Note => false,
        };
        (!is_urgent, finding.severity, place, finding.exposures.first().map(|it| it.harm))
    });
}

/// The findings, the most harmful first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LintReport {
    pub open: Vec<Finding>,
    /// The findings that the workspace accepts, each with the reason that it gives.
    pub accepted: Vec<(Finding, String)>,
}

impl LintReport {
    /// Runs every lint to its end.
    pub fn of(evaluator: &Arc<Evaluator>, now: Timestamp) -> Self {
        Self::new(
            run(evaluator.clone(), now, Fixes::Included).flatten().collect(),
            &evaluator.workspace,
        )
    }

    pub fn new(mut findings: Vec<Finding>, workspace: &Workspace) -> Self {
        let reasons: HashMap<&str, &String> =
            workspace.accepted.iter().map(|it| (it.finding.as_str(), &it.reason)).collect();
        let has_secret = |it: &&Accepted| secrets::mask(&it.finding).contains(secrets::MASK);
        let with_secrets: Vec<&Accepted> = workspace.accepted.iter().filter(has_secret).collect();
        rank(&mut findings);
        let mut report = Self::default();
        for finding in findings {
            let by_masked_key = || with_secrets.iter().find(|it| finding.has_key(&it.finding));
            let exact = reasons.get(finding.key.as_str()).copied();
            match exact.or_else(|| Some(&by_masked_key()?.reason)) {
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

    /// The counts in words, such as "2 errors, 1 note."
    pub fn summary(&self) -> String {
        let counts = Severity::ALL.map(|severity| (self.count(severity), severity.as_str()));
        let counts = counts.into_iter().chain([(self.accepted.len(), "accepted finding")]);
        let parts: Vec<String> =
            counts.filter(|(n, _)| *n > 0).map(|(n, noun)| text::count(n, noun)).collect();
        if parts.is_empty() { "No findings.".to_owned() } else { parts.join(", ") + "." }
    }

    /// Whether no error or warning is open.
    pub fn is_clean(&self) -> bool {
        self.count(Severity::Note) == self.open.len()
    }
}
