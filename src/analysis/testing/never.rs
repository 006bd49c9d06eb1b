//! A `never` test: proved for every identity and tool that it covers, or refuted by a call.

use super::{TestResult, TestStatus};
use crate::analysis::access::{self, Access};
use crate::base::text::{count, near_miss};
use crate::base::{Call, Caller, Sentence, Timestamp, Verdict, sentence};
use crate::decision::{Evaluator, Traced};
use crate::findings::Example;
use crate::gate::catalog::Entry;
use crate::gate::proof::{Answer, Condition, Prover};
use crate::workspace::Never;

pub(crate) async fn prove<'w>(
    evaluator: &'w Evaluator,
    prover: &Prover<'w>,
    never: &Never,
    now: Timestamp,
) -> TestResult {
    let shape = never.as_rule();
    let tools: Vec<&Entry> =
        evaluator.gate.catalog.entries().iter().filter(|tool| shape.covers_tool(tool)).collect();
    if let Some(message) = misnamed(evaluator, never, &tools) {
        return TestResult::new(TestStatus::Failed, message);
    }
    let identities = evaluator.gate.directory.identities().iter();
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
    let is_void = match tools.first() {
        Some(tool) => prover.finds_contradiction(tool, &never.constraints).await,
        None => false,
    };
    held_back.unwrap_or_else(|| match unknown {
        Some(access) => {
            let message = sentence!("Neither proved nor refuted for {} calling {}: the rules are too intricate.", access.identity.caller().describe(), access.tool.call_name());
            TestResult::new(TestStatus::Unknown, message)
        }
        None if is_void || ways == 0 => {
            let message = match is_void {
                true => "No call meets all of its constraints at once. To forbid either of two things, write two tests.",
                false => "Nobody active holds the scope for it.",
            };
            TestResult { is_vacuous: true, ..TestResult::new(TestStatus::Proved, Sentence::prose(message)) }
        }
        None => {
            TestResult::new(TestStatus::Proved, sentence!("Holds for every possible call to {}.", Sentence::prose(&count(tools.len(), "tool"))))
        }
    })
}

/// A test about nothing would pass for ever.
fn misnamed(evaluator: &Evaluator, never: &Never, tools: &[&Entry]) -> Option<Sentence> {
    let (message, near) = match &never.agent {
        Some(agent) if evaluator.gate.directory.find(Caller::Agent(agent)).is_none() => {
            let known = evaluator.workspace.agents.iter().map(|agent| agent.id.as_str());
            (sentence!("There is no agent {}.", agent), near_miss(agent, known))
        }
        _ if tools.is_empty() => {
            let known =
                evaluator.gate.catalog.entries().iter().map(|entry| entry.tool.name.as_str());
            let resolved =
                evaluator.gate.catalog.resolve(&never.tool).map(|entry| entry.tool.name.as_str());
            let near = resolved
                .or_else(|| near_miss(&never.tool, known))
                .filter(|near| *near != never.tool);
            let mut message = sentence!("No tool in the catalog is {}", never.tool);
            if let Some(server) = &never.server {
                message = message.and(sentence!(" on {}", server));
            }
            (message.then("."), near)
        }
        _ => return None,
    };
    Some(message.and(near.map(|near| sentence!(" Did you mean {}?", near)).unwrap_or_default()))
}

fn refutation(access: Access<'_>, call: Call) -> Option<TestResult> {
    let decision = access::judge(access.evaluator, &call, access.now)
        .filter(|decision| access::policy_verdict(decision) == Verdict::Allow)?;
    let traced = Traced { evaluator: access.evaluator, call: &call, decision: &decision };
    let message = match access::held_back(&decision) {
        Some(cause) => sentence!("The gate's rules allow such a call. {}", cause),
        None => sentence!("Refuted by a call. {}", traced.explain().headline),
    };
    let example = Some(Example { call, verdict: decision.verdict });
    Some(TestResult { example, ..TestResult::new(TestStatus::Failed, message) })
}
