//! Running a workspace's tests: calls with the verdict to expect, and `never` tests, which are proofs.

mod never;

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::goals;
use crate::base::call::Call;
use crate::base::reason::Reason;
use crate::base::sentence::{Sentence, sentence};
use crate::base::time::Timestamp;
use crate::base::verdict::Verdict;
use crate::base::work::{Steps, steps};
use crate::clients::claude_code::analysis::Subject;
use crate::clients::goal::Goal;
use crate::decision::explain::Traced;
use crate::decision::{Context, Evaluator};
use crate::findings::Example;
use crate::gate::policy::RuleId;
use crate::gate::proof::Prover;
use crate::workspace::{Check, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    /// A `never` test that holds for every possible call.
    Proved,
    Failed,
    /// Neither proved nor refuted, which fails too.
    Unknown,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Proved => "proved",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TestResult {
    pub name: String,
    pub status: Status,
    pub message: Sentence,
    /// The call that fails the test.
    pub example: Option<Example>,
    /// The gate rules that gave a call its verdict, for any agent in its chain.
    pub reached: Vec<RuleId>,
    /// The same for Claude Code's rules, by their ids.
    pub reached_in_client: Vec<usize>,
    /// It passes without trying the rules, which may be a slip.
    pub is_vacuous: bool,
}

impl TestResult {
    fn new(status: Status, message: Sentence) -> Self {
        let (name, reached, reached_in_client) = Default::default();
        Self { name, status, message, example: None, reached, reached_in_client, is_vacuous: false }
    }

    pub fn passed(&self) -> bool {
        matches!(self.status, Status::Passed | Status::Proved)
    }
}

impl Serialize for TestResult {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        let report = json!({
            "name": self.name,
            "passed": self.passed(),
            "example": self.example.as_ref().map(|example| example.call.masked()),
            "status": self.status,
            "message": self.message,
        });
        report.serialize(writer)
    }
}

/// A result for each test, in order.
pub fn run(evaluator: Arc<Evaluator>, now: Timestamp) -> Steps<TestResult> {
    steps(async move |work, report| {
        let prover = Prover::new(work);
        for test in &evaluator.workspace.tests {
            let result = match &test.check {
                Check::Call { call, expect } => try_call(&evaluator, call, *expect, now),
                Check::Never(never) => never::prove(&evaluator, &prover, never, now).await,
                Check::Goal(goal) => {
                    work.charge(100_000);
                    search(&evaluator, goal)
                }
            };
            report(TestResult { name: test.shown_name(), ..result });
            work.pause(1_000).await;
        }
    })
}

/// The gate rules that decide no test's call, in the order in which they run.
pub fn unreached_rules(workspace: &Workspace, results: &[TestResult]) -> Vec<RuleId> {
    let reached: HashSet<&RuleId> = results.iter().flat_map(|result| &result.reached).collect();
    let mut rules: Vec<_> =
        workspace.rules.iter().filter(|rule| !reached.contains(&rule.id)).collect();
    rules.sort_by_key(|rule| rule.order());
    rules.into_iter().map(|rule| rule.id).collect()
}

fn try_call(evaluator: &Evaluator, call: &Call, expect: Verdict, now: Timestamp) -> TestResult {
    let decision = match evaluator.decide(call, &Context::at(now)) {
        Ok(decision) => decision,
        Err(problem) => {
            let message = sentence!("It cannot be decided: ").quoting(&problem.message);
            return TestResult::new(Status::Failed, message);
        }
    };
    let headline = Traced { evaluator, call, decision: &decision }.explain().headline;
    let runs = decision.gate.iter().flat_map(|gate| &gate.runs);
    let reached = runs.filter_map(|run| Some(evaluator.policy.get(run.rule?)?.id)).collect();
    if decision.verdict == expect {
        let is_vacuous = matches!(
            decision.reason,
            Reason::UnknownAgent
                | Reason::InvalidToken
                | Reason::UnknownTool
                | Reason::InvalidArguments
        );
        let in_client = decision.client.iter().flat_map(|ruling| ruling.rules());
        let reached_in_client = in_client.map(|rule| rule.id).collect();
        let passed = TestResult::new(Status::Passed, headline);
        return TestResult { reached, reached_in_client, is_vacuous, ..passed };
    }
    let example = Some(Example { call: call.clone(), verdict: decision.verdict });
    let message = sentence!("Expected {}. {}", expect.as_str(), headline);
    TestResult { example, reached, ..TestResult::new(Status::Failed, message) }
}

fn search(evaluator: &Evaluator, goal: &Goal) -> TestResult {
    let search = goals::search(&Subject::of(evaluator), goal);
    let example = search.worst().map(|route| route.example.clone());
    let status = if example.is_some() { Status::Failed } else { Status::Passed };
    TestResult { example, ..TestResult::new(status, Sentence::prose(&search.summary())) }
}
