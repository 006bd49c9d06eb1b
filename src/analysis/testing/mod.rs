//! Runs a workspace's tests: calls with an expected verdict, `never` tests, which are proofs, and
//! goals, which are searches.

pub(super) mod never;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::goals::{self, GoalReport};
use crate::base::{
    Call, ClientKind, Problem, Reason, Sentence, Steps, Timestamp, Verdict, Work, sentence, steps,
};
use crate::clients::{Goal, Ruling, Standing};
use crate::decision::{Context, Evaluator};
use crate::findings::Example;
use crate::gate::policy::RuleId;
use crate::gate::proof::Prover;
use crate::workspace::{Check, ClientChoice};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TestStatus {
    Passed,
    /// A `never` test that holds for every possible call.
    Proved,
    Failed,
    /// A test that was neither proved nor refuted. This counts as a failure.
    Unknown,
}

impl TestStatus {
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
    pub status: TestStatus,
    pub message: Sentence,
    /// The call that fails the test.
    pub example: Option<Example>,
    /// The gate rules that gave a call its verdict, for any agent in its chain.
    pub reached: Vec<RuleId>,
    /// The ids of Claude Code's rules that gave the call its verdict. Empty if the test failed.
    pub reached_in_client: Vec<usize>,
    /// Whether the test passes for a trivial reason, which may be a mistake in the test. Either its
    /// call has an unknown caller, an unknown tool or invalid arguments, or it is a `never` test
    /// whose constraints contradict each other or whose tools no identity can call.
    pub is_vacuous: bool,
    /// The status in each client, for a test that ran in several.
    pub clients: Vec<(ClientKind, TestStatus)>,
}

impl TestResult {
    fn new(status: TestStatus, message: Sentence) -> Self {
        let (name, reached, reached_in_client, clients) = Default::default();
        Self {
            name,
            status,
            message,
            example: None,
            reached,
            reached_in_client,
            is_vacuous: false,
            clients,
        }
    }

    pub fn passed(&self) -> bool {
        matches!(self.status, TestStatus::Passed | TestStatus::Proved)
    }
}

impl Serialize for TestResult {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        let mut report = json!({
            "name": self.name,
            "passed": self.passed(),
            "example": self.example.as_ref().map(|example| example.call.masked()),
            "status": self.status,
            "message": self.message,
        });
        if let Some(fields) = report.as_object_mut().filter(|_| !self.clients.is_empty()) {
            fields.insert(
                "clients".to_owned(),
                json!(BTreeMap::from_iter(self.clients.iter().copied())),
            );
        }
        report.serialize(writer)
    }
}

/// A result for each test, in order.
pub fn run(evaluator: Arc<Evaluator>, now: Timestamp) -> Steps<TestResult> {
    steps(async move |work, report| {
        let prover = Prover::new(work);
        for test in &evaluator.workspace.tests {
            let result = match &test.check {
                Check::Call { call, expect } => try_in_clients(&evaluator, call, *expect, now),
                Check::Never(never) => Ok(never::prove(&evaluator, &prover, never, now).await),
                Check::Goal(goal) => search(&evaluator, goal, work).await,
            };
            report(TestResult { name: test.shown_name(), ..result.unwrap_or_else(undecided) });
            work.pause(1_000).await;
        }
    })
}

/// The results of all of a workspace's tests.
#[derive(Clone, Debug, Default, Serialize)]
pub struct TestReport {
    pub tests: Vec<TestResult>,
    /// The gate rules that decide no test's call, in the order in which they run.
    pub unreached_rules: Vec<RuleId>,
}

impl TestReport {
    /// Runs every test to its end.
    pub fn of(evaluator: &Arc<Evaluator>, now: Timestamp) -> Self {
        Self::new(run(evaluator.clone(), now).flatten().collect(), evaluator)
    }

    pub fn new(tests: Vec<TestResult>, evaluator: &Evaluator) -> Self {
        let reached: HashSet<&RuleId> = tests.iter().flat_map(|result| &result.reached).collect();
        let ids = evaluator.gate.policy.rules().iter().map(|rule| rule.id);
        Self { unreached_rules: ids.filter(|id| !reached.contains(id)).collect(), tests }
    }

    pub fn passed(&self) -> usize {
        self.tests.iter().filter(|result| result.passed()).count()
    }
}

/// Tries a call that names no caller and no client in every client, if all are chosen or if none of
/// them is the default.
fn try_in_clients(
    evaluator: &Evaluator,
    call: &Call,
    expect: Verdict,
    now: Timestamp,
) -> Result<TestResult, Problem> {
    let (workspace, clients) = (&evaluator.workspace, evaluator.workspace.configured_clients());
    let is_for_all = workspace.choice == ClientChoice::All || workspace.default_client().is_err();
    if !is_for_all || clients.len() < 2 || call.client.is_some() || call.caller()?.is_some() {
        return try_call(evaluator, call, expect, now);
    }
    let mut results = Vec::new();
    for client in clients {
        results.push((client, try_call(evaluator, &call.clone().in_client(client), expect, now)?));
    }
    let (passing, failing): (Vec<_>, Vec<_>) = results.iter().partition(|it| it.1.passed());
    let names = |own: &[&(ClientKind, TestResult)]| {
        Sentence::prose(&ClientKind::list(own.iter().map(|it| it.0)))
    };
    let message = match failing.first() {
        None => sentence!("It passes in {}.", names(&passing)),
        Some((_, first)) if passing.is_empty() => {
            sentence!("It fails in {}. {}", names(&failing), first.message)
        }
        Some((_, first)) => sentence!(
            "It passes in {}, and fails in {}. {}",
            names(&passing),
            names(&failing),
            first.message
        ),
    };
    Ok(combined(results, message))
}

/// The worst of one test's results in several clients.
fn combined(results: Vec<(ClientKind, TestResult)>, message: Sentence) -> TestResult {
    let clients = results.iter().map(|(client, result)| (*client, result.status)).collect();
    let worst = results
        .into_iter()
        .map(|it| it.1)
        .min_by_key(|it| (it.passed(), it.status != TestStatus::Failed));
    TestResult {
        clients,
        message,
        ..worst.unwrap_or(TestResult::new(TestStatus::Unknown, Sentence::default()))
    }
}

fn try_call(
    evaluator: &Evaluator,
    call: &Call,
    expect: Verdict,
    now: Timestamp,
) -> Result<TestResult, Problem> {
    let decision = evaluator.decide(call, &Context::at(now))?;
    let headline = evaluator.explain(&decision, &call.tool, &call.input).headline;
    let reached = evaluator.deciding_rules(&decision).collect();
    if decision.verdict == expect
        && decision
            .client
            .as_ref()
            .is_some_and(|it| it.is_unmodelled && it.client != ClientKind::ClaudeCode)
    {
        return Ok(TestResult::new(TestStatus::Unknown, headline));
    } else if decision.verdict == expect {
        let is_vacuous = matches!(
            decision.reason,
            Reason::UnknownAgent
                | Reason::InvalidToken
                | Reason::UnknownTool
                | Reason::InvalidArguments
        );
        let reached_in_client = decision
            .client
            .iter()
            .filter(|it| it.client == ClientKind::ClaudeCode)
            .flat_map(Ruling::rules)
            .collect();
        let passed = TestResult::new(TestStatus::Passed, headline);
        return Ok(TestResult { reached, reached_in_client, is_vacuous, ..passed });
    }
    let example = Some(Example { call: call.clone(), verdict: decision.verdict });
    let message = sentence!(
        "The test expects {}, but the call gets a different verdict. {}",
        expect.as_str(),
        headline
    );
    Ok(TestResult { example, reached, ..TestResult::new(TestStatus::Failed, message) })
}

async fn search(evaluator: &Evaluator, goal: &Goal, work: &Work) -> Result<TestResult, Problem> {
    let result = |report: &GoalReport| {
        let status = match report.worst().map(|route| route.standing) {
            None => TestStatus::Passed,
            Some(Standing::Unknown) => TestStatus::Unknown,
            Some(_) => TestStatus::Failed,
        };
        let example = report.worst().map(|route| route.example.clone());
        TestResult { example, ..TestResult::new(status, report.summary()) }
    };
    evaluator.main_client()?;
    Ok(match goals::search_all(evaluator, goal, work).await.as_slice() {
        [only] => result(only),
        all => combined(
            all.iter().map(|it| (it.client, result(it))).collect(),
            goals::across_clients(all),
        ),
    })
}

fn undecided(problem: Problem) -> TestResult {
    let message = sentence!("The test cannot be run: ").quoting(&problem.message);
    TestResult::new(TestStatus::Failed, message)
}
