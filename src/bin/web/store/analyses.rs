//! The analyses that run after every edit. Their results appear on several pages, and as counts in
//! the navigation.

use leptos::prelude::*;
use toolgate::analysis::diff::{self, Diff};
use toolgate::analysis::exposure::Exposures;
use toolgate::analysis::lints::{self, LintReport};
use toolgate::analysis::testing::{self, TestReport};
use toolgate::findings::Fixes;
use toolgate::workspace::Test;

use super::{Background, baseline, store};

/// The findings, without their fixes.
#[derive(Default)]
pub struct LintRun {
    pub report: LintReport,
    pub exposures: Exposures,
}

#[derive(Default)]
pub struct TestRun {
    /// The tests as they were when they ran, in the same order as the report's results.
    pub tests: Vec<Test>,
    pub report: TestReport,
}

pub(super) fn start() {
    let (evaluator, baseline) = (store().evaluator, baseline());
    provide_context(Background::new(move |now| {
        let evaluator = evaluator.get();
        (lints::run(evaluator.clone(), now, Fixes::Omitted), move |found| {
            let report = LintReport::new(found, &evaluator.workspace);
            LintRun { exposures: Exposures::new(&report, &evaluator), report }
        })
    }));
    provide_context(Background::new(move |now| {
        let evaluator = evaluator.get();
        (testing::run(evaluator.clone(), now), move |results| TestRun {
            tests: evaluator.workspace.tests.clone(),
            report: TestReport::new(results, &evaluator),
        })
    }));
    provide_context(Background::new(move |now| {
        let new = evaluator.get();
        let old = baseline.get().unwrap_or_else(|| new.clone());
        (diff::run(old, new.clone(), now), move |items| {
            Diff::from_iter(items).accepting(&new.workspace.accepted)
        })
    }));
}

pub fn lint_run() -> Background<LintRun> {
    expect_context()
}

pub fn test_run() -> Background<TestRun> {
    expect_context()
}

/// The differences between the baseline and the open workspace.
pub fn baseline_diff() -> Background<Diff> {
    expect_context()
}
