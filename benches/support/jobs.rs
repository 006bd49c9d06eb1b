//! The jobs whose time and memory are compared at 10,000 rules and at 1,000.

use std::hint::black_box;
use std::sync::Arc;

use toolgate::analysis::diff::Diff;
use toolgate::analysis::lints::LintReport;

use super::policies::{self, Rule, now};

pub struct Job {
    pub name: &'static str,
    pub has_target: bool,
    pub run: fn(&Files),
}

/// Each job starts from the workspace's JSON, as a command does, so no job reuses a built index.
pub const JOBS: [Job; 3] = [
    Job {
        name: "Load",
        has_target: true,
        run: |files| drop(black_box(policies::load(&files.old))),
    },
    Job { name: "Load and diff one edit", has_target: true, run: |files| drop(diff(files)) },
    Job { name: "Load and lint", has_target: false, run: lint },
];

pub struct Files {
    pub old: String,
    pub new: String,
}

impl Files {
    pub fn of(old: &[Rule], new: &[Rule]) -> Self {
        Self { old: policies::workspace(old), new: policies::workspace(new) }
    }

    /// Returns two policies that differ in one rule: an allow for all tools loses its conditions.
    pub fn one_edit_apart(count: usize) -> Self {
        let old = policies::rules(count);
        let mut new = old.clone();
        new.iter_mut().find(|rule| rule.allows && rule.tool.is_none()).unwrap().conditions.clear();
        Self::of(&old, &new)
    }
}

pub fn diff(files: &Files) -> Diff {
    let [old, new] = [&files.old, &files.new].map(|text| Arc::new(policies::load(text)));
    let diff = Diff::of(&old, &new, now());
    assert!(!diff.widened.is_empty() && diff.unknown.is_empty(), "{}", diff.summary());
    diff
}

fn lint(files: &Files) {
    black_box(LintReport::of(&Arc::new(policies::load(&files.old)), now()));
}
