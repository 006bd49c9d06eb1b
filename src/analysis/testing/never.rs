//! Runs a `never` test. The test is proved for every identity and tool that it covers, refuted by a
//! call, or left unknown if the prover cannot tell.

use super::{TestResult, TestStatus};
use crate::analysis::access::{self, Access};
use crate::base::text::{count, near_miss};
use crate::base::{Call, Caller, Sentence, Timestamp, Verdict, sentence};
use crate::decision::Evaluator;
use crate::findings::Example;
use crate::gate::catalog::Entry;
use crate::gate::proof::{Answer, Prover, RuleCondition};
use crate::workspace::Never;

pub(super) async fn prove<'w>(
    evaluator: &'w Evaluator,
    prover: &Prover<'w>,
    never: &Never,
    now: Timestamp,
) -> TestResult {
    let as_rule = never.as_rule();
    let tools: Vec<&Entry> =
        evaluator.gate.catalog.entries().iter().filter(|tool| as_rule.covers_tool(tool)).collect();
    if let Some(message) = misnamed(evaluator, never, &tools) {
        return TestResult::new(TestStatus::Failed, message);
    }
    let identities = evaluator.gate.directory.identities().iter();
    let identities: Vec<_> = identities
        .filter(|it| it.agents.iter().any(|agent| as_rule.covers_agent(&agent.id)))
        .collect();
    let is_allowed = |result: &TestResult| {
        result.example.as_ref().is_some_and(|it| it.verdict == Verdict::Allow)
    };
    let forbidden = RuleCondition::some_value_may_hold(&never.constraints);
    let (mut held_back, mut unknown, mut reachable) = (None, None, 0);
    for (tool, identity) in
        tools.iter().flat_map(|tool| identities.iter().map(move |it| (*tool, *it)))
    {
        prover.work.pause(10).await;
        let Some(access) = Access::of(evaluator, identity, tool, now) else { continue };
        reachable += 1;
        // Prefer a counterexample whose arguments can be read.
        let cases = [RuleCondition::some_value_holds(&never.constraints), forbidden];
        let queries = cases.map(|case| access.runs_unasked(case));
        let result = match prover.example(tool, Box::new(queries.into_iter())).await {
            Answer::Impossible => continue,
            Answer::Found(input) => refutation(access, access.call(input)),
            Answer::Unknown => None,
        };
        match result {
            Some(result) if is_allowed(&result) => return result,
            Some(result) => held_back = held_back.or(Some(result)),
            None => unknown = unknown.or(Some(access)),
        }
    }
    let is_contradictory = match tools.first() {
        Some(tool) => prover.finds_contradiction(tool, &never.constraints).await,
        None => false,
    };
    if let Some(result) = held_back {
        return result;
    }
    if let Some(access) = unknown {
        let (caller, tool) = (access.identity.caller().describe(), access.tool.call_name());
        let message = sentence!(
            "Neither proved nor refuted for {} calling {}: the rules are too intricate.",
            caller,
            tool
        );
        return TestResult::new(TestStatus::Unknown, message);
    }
    let message = if is_contradictory {
        sentence!(
            "No call meets all of its constraints at once. To forbid either of two things, write two tests."
        )
    } else if reachable == 0 {
        sentence!("Nobody active holds the scope for it.")
    } else {
        let tools = count(tools.len(), "tool");
        sentence!("Holds for every possible call to {tools}.")
    };
    let is_vacuous = is_contradictory || reachable == 0;
    TestResult { is_vacuous, ..TestResult::new(TestStatus::Proved, message) }
}

/// An error message if the test names an unknown agent or matches no tool. Such a test would
/// otherwise always pass.
fn misnamed(evaluator: &Evaluator, never: &Never, tools: &[&Entry]) -> Option<Sentence> {
    let (message, near) = match &never.agent {
        Some(agent) if evaluator.gate.directory.find(Caller::Agent(agent)).is_none() => {
            let known = evaluator.workspace.agents.iter().map(|agent| agent.id.as_str());
            (sentence!("There is no agent {}.", agent), near_miss(agent, known))
        }
        _ if tools.is_empty() => {
            let catalog = &evaluator.gate.catalog;
            let known = catalog.entries().iter().map(|entry| entry.tool.name.as_str());
            let resolved = catalog.resolve(&never.tool).map(|entry| entry.tool.name.as_str());
            let near = resolved.or_else(|| near_miss(&never.tool, known));
            let message = match &never.server {
                Some(server) => {
                    sentence!("No tool in the catalog is {} on {}.", never.tool, server)
                }
                None => sentence!("No tool in the catalog is {}.", never.tool),
            };
            (message, near.filter(|near| *near != never.tool))
        }
        _ => return None,
    };
    Some(message.and(near.map(|near| sentence!(" Did you mean {}?", near)).unwrap_or_default()))
}

/// The failed result for a counterexample. Returns `None` if the evaluator does not confirm that
/// the gate's rules allow the call.
fn refutation(access: Access<'_>, call: Call) -> Option<TestResult> {
    let decision = access::judge(access.evaluator, &call, access.now)
        .filter(|decision| access::policy_verdict(decision) == Verdict::Allow)?;
    let headline = || access.evaluator.explain(&decision, &call.tool, &call.input).headline;
    let message = match access::held_back(&decision) {
        Some(cause) => sentence!("The gate's rules allow such a call. {}", cause),
        None => sentence!("Refuted by a call. {}", headline()),
    };
    let example = Some(Example { call, verdict: decision.verdict });
    Some(TestResult { example, ..TestResult::new(TestStatus::Failed, message) })
}
