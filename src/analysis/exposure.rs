//! The summary of what runs without a prompt, the worst first.

use serde::Serialize;

use super::lints::LintReport;
use crate::base::OrderBy;
use crate::clients::RuleRef;
use crate::commands::Harm;
use crate::decision::Evaluator;
use crate::findings::Exposure;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Exposures {
    /// Sorted by harm, and then by severity.
    pub harms: Vec<Exposure>,
    /// The wildcard allow rules for programs that the catalog lacks.
    pub not_assessed: Vec<RuleRef>,
}

impl Exposures {
    /// Accepted findings count too, since their commands still run.
    pub fn new(report: &LintReport, evaluator: &Evaluator) -> Self {
        let findings = report.open.iter().chain(report.accepted.iter().map(|(finding, _)| finding));
        let mut all = Self {
            harms: findings.flat_map(|it| it.exposures.clone()).collect(),
            not_assessed: Vec::new(),
        };
        let configured =
            evaluator.chosen_clients().filter(|it| evaluator.workspace.config(it.kind()).is_some());
        for client in configured {
            all.harms.extend(client.exposures_without_rules());
            all.not_assessed.extend(client.unassessed_rules());
        }
        all.harms.order_by(|exposure| (exposure.harm, exposure.severity));
        all
    }

    /// Each kind of harm with its exposures. Kinds that have only notes come last.
    pub fn groups(&self) -> Vec<(Harm, &[Exposure])> {
        let groups = self.harms.chunk_by(|a, b| a.harm == b.harm);
        let mut groups =
            Vec::from_iter(groups.filter_map(|group| Some((group.first()?.harm, group))));
        groups.order_by(|(_, group)| group.first().map(|it| it.severity));
        groups
    }

    pub fn is_empty(&self) -> bool {
        self.harms.is_empty() && self.not_assessed.is_empty()
    }
}
