//! Checks the fixes of the gate's findings. A fix is offered only if, on a copy:
//!
//! - its finding is gone, and no lint finds more than it did;
//! - nothing is more permissive, beyond what the fix's purpose allows;
//! - every test that passed still passes, and the rules' plain values get as far as they did.

mod ordinary;
mod slice;

pub(crate) use slice::Focus;

use crate::analysis::access::judge;
use crate::analysis::diff::{self, Extent};
use crate::analysis::testing::never;
use crate::base::{OrderBy, Timestamp, Verdict, Work, limits};
use crate::decision::Evaluator;
use crate::findings::{Finding, Fix, Purpose, Severity};
use crate::gate::policy::Rule;
use crate::gate::proof::Prover;
use crate::workspace::Check;
use slice::{Slice, Slicer};

/// The gate's lints, which the check runs again on its copies.
pub(crate) trait GateLinter {
    async fn findings(&self, evaluator: &Evaluator, focus: &Focus) -> Vec<Finding>;

    /// Whether a finding about this rule can depend on the other tools of its server.
    fn looks_at_siblings(&self, rule: &Rule) -> bool;
}

/// Replaces each finding's fix with the first of its alternatives that passes, or with none. The
/// most serious findings go first, because no fix is offered once the budget is spent.
pub(crate) async fn check_gate_fixes(
    evaluator: &Evaluator,
    findings: &mut [Finding],
    linter: &impl GateLinter,
    work: &Work,
    now: Timestamp,
) {
    findings.order_by(|finding| finding.severity);
    let (slicer, start) = (Slicer::new(evaluator, work), work.mark());
    let all = Vec::from_iter(findings.iter().map(Tally::of));
    for finding in findings {
        let mut next = finding.fix.take();
        while let Some(mut fix) = next {
            next = fix.otherwise.take().map(|it| *it);
            let left = limits::GATE_FIX_WORK.saturating_sub(work.since(start));
            let check = async {
                let slice =
                    slicer.slice(finding, &fix, |rule| linter.looks_at_siblings(rule)).await?;
                Trial { slice: &slice, all: &all, work, now }
                    .passes(finding, &fix, linter)
                    .await
                    .then_some(())
            };
            if work.within(left.min(limits::GATE_FIX_WORK / 4), check).await.flatten().is_some() {
                finding.fix = Some(fix);
                break;
            }
        }
    }
}

/// What a finding is counted by.
#[derive(Clone)]
struct Tally {
    code: &'static str,
    severity: Severity,
    key: String,
}

impl Tally {
    fn of(finding: &Finding) -> Self {
        Self { code: finding.lint.code, severity: finding.severity, key: finding.key.clone() }
    }
}

/// One fix, tried on its slice.
struct Trial<'a> {
    slice: &'a Slice<'a>,
    /// The findings of the whole workspace.
    all: &'a [Tally],
    work: &'a Work,
    now: Timestamp,
}

impl Trial<'_> {
    async fn passes(&self, finding: &Finding, fix: &Fix, linter: &impl GateLinter) -> bool {
        self.keeps_to_its_purpose(fix).await
            && self.keeps_tests_passing(fix).await
            && (fix.safe || ordinary::still_runs(self.slice, fix, self.work, self.now).await)
            && self.removes_only(finding, linter).await
    }

    async fn keeps_to_its_purpose(&self, fix: &Fix) -> bool {
        let Slice { before, after, edited, .. } = self.slice;
        let compare =
            async |old, extent| diff::of_gates(old, after, extent, self.work, self.now).await;
        if fix.safe {
            let diff = compare(before, Extent::Quick).await;
            return diff.is_safe() && diff.narrowed.is_empty();
        }
        match fix.purpose {
            Purpose::Permit | Purpose::Load => true,
            _ if compare(before, Extent::Widenings).await.is_safe() => true,
            Purpose::Restrict => false,
            // What gets further must be no more than what would without the broken rule.
            Purpose::Repair => {
                let mut without = before.workspace.clone();
                without.rules.retain(|it| {
                    it.effect == Verdict::Allow || !edited.iter().any(|own| own.id == it.id)
                });
                compare(&before.with_gate_of(without), Extent::Widenings).await.is_safe()
            }
        }
    }

    async fn keeps_tests_passing(&self, fix: &Fix) -> bool {
        let Slice { before, after, tests, .. } = self.slice;
        let prover = Prover::with_small_budget(self.work);
        for check in tests {
            self.work.pause(200).await;
            let passes = async |evaluator| match check {
                Check::Call { call, expect } => {
                    judge(evaluator, call, self.now).is_some_and(|it| it.verdict == *expect)
                }
                // A fix that is proved to widen nothing cannot break a `never` test.
                Check::Never(_) if fix.purpose == Purpose::Restrict => true,
                Check::Never(it) => never::prove(evaluator, &prover, it, self.now).await.passed(),
                Check::Goal(_) => true,
            };
            if !passes(after).await && passes(before).await {
                return false;
            }
        }
        true
    }

    /// Whether the finding is gone and no other has come. Findings are counted for each lint and
    /// not matched by key, since a fix can change which rule or tools a remaining finding names.
    async fn removes_only(&self, finding: &Finding, linter: &impl GateLinter) -> bool {
        let Slice { before, after, focus, is_whole, .. } = self.slice;
        let lint =
            async |it| Vec::from_iter(linter.findings(it, focus).await.iter().map(Tally::of));
        let left = lint(after).await;
        if left.is_empty() {
            return true;
        }
        let had = if *is_whole { self.all.to_vec() } else { lint(before).await };
        let counts = |is_counted: &dyn Fn(&&Tally) -> bool| {
            [&had, &left].map(|all| all.iter().filter(is_counted).count())
        };
        let is_gone = |[had, left]: [usize; 2]| left == 0 || left < had;
        let is_old = |one: &Tally| {
            let [had, left] = counts(&|it| it.code == one.code && it.severity <= one.severity);
            left <= had
        };
        self.work.charge(left.len() * (had.len() + left.len()));
        is_gone(counts(&|it| it.key == finding.key))
            && is_gone(counts(&|it| it.code == finding.lint.code))
            && left.iter().all(is_old)
    }
}
