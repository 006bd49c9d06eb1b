//! Running a workspace's tests: calls with the verdict to expect, and `never` tests, which are proofs.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::access::{self, Access};
use super::proof::{Answer, Condition, Prover};
use super::settings::Subject;
use super::work::steps;
use super::{Example, Steps, goals, masked};
use crate::call::{Call, Caller};
use crate::catalog::Entry;
use crate::decision::{Context, Evaluator, Reason};
use crate::explain::{self, Traced};
use crate::order::OrderBy;
use crate::policy::RuleId;
use crate::sentence::{Sentence, sentence};
use crate::text::{count, near_miss};
use crate::time::Timestamp;
use crate::verdict::Verdict;
use crate::workspace::{self, Check, Never, Workspace};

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
    /// It passes only because its agent, token or tool does not exist, which may be a slip.
    pub names_nothing: bool,
}

impl TestResult {
    fn new(status: Status, message: Sentence) -> Self {
        let (name, reached) = (String::new(), Vec::new());
        Self { name, status, message, example: None, reached, names_nothing: false }
    }

    pub fn passed(&self) -> bool {
        matches!(self.status, Status::Passed | Status::Proved)
    }
}

impl Serialize for TestResult {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        let report = json!({
            "name": crate::secrets::mask(&self.name),
            "passed": self.passed(),
            "example": self.example.as_ref().map(|example| masked(&example.call)),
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
                Check::Never(never) => prove(&evaluator, &prover, never, now).await,
                Check::Goal(goal) => {
                    work.charge(100_000);
                    search(&evaluator, goal)
                }
            };
            report(TestResult { name: test.name.clone(), ..result });
            work.pause(1_000).await;
        }
    })
}

/// The gate rules that decide no test's call, in the order in which they run.
pub fn unreached_rules(workspace: &Workspace, results: &[TestResult]) -> Vec<RuleId> {
    let reached: HashSet<&RuleId> = results.iter().flat_map(|result| &result.reached).collect();
    let mut rules: Vec<_> =
        workspace.rules.iter().filter(|rule| !reached.contains(&rule.id)).collect();
    rules.order_by(|rule| rule.order());
    rules.into_iter().map(|rule| rule.id).collect()
}

fn try_call(evaluator: &Evaluator, call: &Call, expect: Verdict, now: Timestamp) -> TestResult {
    let decision = match evaluator.decide(call, &Context::at(now)) {
        Ok(decision) => decision,
        Err(problem) => {
            let message = sentence("It cannot be decided: ", &[]).quoting(&problem.message);
            return TestResult::new(Status::Failed, message);
        }
    };
    let headline = Traced { evaluator, call, decision: &decision }.explain().headline;
    let runs = decision.gate.iter().flat_map(|gate| &gate.runs);
    let reached = runs.filter_map(|run| Some(evaluator.policy.get(run.rule?)?.id)).collect();
    if decision.verdict == expect {
        let names_nothing = matches!(
            decision.reason,
            Reason::UnknownAgent | Reason::InvalidToken | Reason::UnknownTool
        );
        return TestResult { reached, names_nothing, ..TestResult::new(Status::Passed, headline) };
    }
    let example = Some(Example { call: call.clone(), verdict: decision.verdict });
    let message = sentence("Expected {}. ", &[expect.as_str()]).and(headline);
    TestResult { example, reached, ..TestResult::new(Status::Failed, message) }
}

fn search(evaluator: &Evaluator, goal: &workspace::Goal) -> TestResult {
    let search = goals::search(&Subject::of(evaluator), goal);
    let example = search.worst().map(|route| route.example.clone());
    let status = if example.is_some() { Status::Failed } else { Status::Passed };
    TestResult { example, ..TestResult::new(status, sentence(&search.summary(), &[])) }
}

async fn prove<'w>(
    evaluator: &'w Evaluator,
    prover: &Prover<'w>,
    never: &Never,
    now: Timestamp,
) -> TestResult {
    let shape = never.as_rule();
    let tools: Vec<&Entry> =
        evaluator.catalog.entries().iter().filter(|tool| shape.covers_tool(tool)).collect();
    if let Some(message) = misnamed(evaluator, never, &tools) {
        return TestResult::new(Status::Failed, message);
    }
    let identities = evaluator.directory.identities().iter();
    let identities: Vec<_> = identities
        .filter(|it| it.agents.iter().any(|agent| shape.covers_agent(&agent.id)))
        .collect();
    let forbidden = Condition::some_value_may_hold(&never.constraints);
    let (mut held_back, mut unknown, mut ways) = (None, None, 0);
    for (tool, identity) in
        tools.iter().flat_map(|tool| identities.iter().map(move |it| (*tool, *it)))
    {
        prover.work.pause(10).await;
        let Some(access) = Access::of(evaluator, identity, tool, now) else { continue };
        ways += 1;
        // A call that plainly is what the test forbids shows more than one that cannot be read.
        let cases = [Condition::some_value_holds(&never.constraints), forbidden];
        let goals = cases.map(|case| access.runs_unasked(case));
        let result = match prover.example(tool, Box::new(goals.into_iter())).await {
            Answer::Impossible => continue,
            Answer::Found(input) => refutation(access, access.call(input)),
            Answer::Unknown => None,
        };
        match result {
            Some(result)
                if result.example.as_ref().is_some_and(|it| it.verdict == Verdict::Allow) =>
            {
                return result;
            }
            Some(result) => held_back = held_back.or(Some(result)),
            None => unknown = unknown.or(Some(access)),
        }
    }
    held_back.unwrap_or_else(|| match unknown {
        Some(access) => {
            let message = sentence("Neither proved nor refuted for ", &[])
                .and(explain::call::caller(access.identity.caller()))
                .then(" calling {}: the rules are too intricate.", &[access.tool.call_name()]);
            TestResult::new(Status::Unknown, message)
        }
        None if ways == 0 => {
            TestResult::new(Status::Proved, sentence("Nobody active holds the scope for it.", &[]))
        }
        None => {
            let message =
                format!("Holds for every possible call to {}.", count(tools.len(), "tool"));
            TestResult::new(Status::Proved, sentence(&message, &[]))
        }
    })
}

/// A test about nothing would pass for ever.
fn misnamed(evaluator: &Evaluator, never: &Never, tools: &[&Entry]) -> Option<Sentence> {
    let (message, near) = match &never.agent {
        Some(agent) if evaluator.directory.find(Caller::Agent(agent)).is_none() => {
            let known = evaluator.workspace.agents.iter().map(|agent| agent.id.as_str());
            (sentence("There is no agent {}.", &[agent]), near_miss(agent, known))
        }
        _ if tools.is_empty() => {
            let known = evaluator.catalog.entries().iter().map(|entry| entry.tool.name.as_str());
            let resolved =
                evaluator.catalog.resolve(&never.tool).map(|entry| entry.tool.name.as_str());
            let near = resolved
                .or_else(|| near_miss(&never.tool, known))
                .filter(|near| *near != never.tool);
            let mut message = sentence("No tool in the catalog is {}", &[&never.tool]);
            if let Some(server) = &never.server {
                message = message.then(" on {}", &[server]);
            }
            (message.then(".", &[]), near)
        }
        _ => return None,
    };
    Some(message.and(near.map(|near| sentence(" Did you mean {}?", &[near])).unwrap_or_default()))
}

fn refutation(access: Access<'_>, call: Call) -> Option<TestResult> {
    let decision = access::judge(access.evaluator, &call, access.now)
        .filter(|decision| access::policy_verdict(decision) == Verdict::Allow)?;
    let traced = Traced { evaluator: access.evaluator, call: &call, decision: &decision };
    let message = match access::held_back(&decision) {
        Some(cause) => sentence("The gate's rules allow such a call. ", &[]).and(cause),
        None => sentence("Refuted by a call. ", &[]).and(traced.explain().headline),
    };
    let example = Some(Example { call, verdict: decision.verdict });
    Some(TestResult { example, ..TestResult::new(Status::Failed, message) })
}
