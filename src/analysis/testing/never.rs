//! Runs a `never` test. The test is proved for every identity and tool that it covers, refuted by a
//! call, or left unknown if the prover cannot tell.

use super::{TestResult, TestStatus};
use crate::analysis::access::{self, Access};
use crate::base::text::{count, near_miss};
use crate::base::{Call, Caller, Sentence, Timestamp, Verdict, sentence};
use crate::decision::Evaluator;
use crate::findings::{Example, some_of};
use crate::gate::catalog::Entry;
use crate::gate::catalog::schema::{argument_paths, lacks_argument};
use crate::gate::proof::{Answer, Prover, Query, RuleCondition};
use crate::workspace::Never;

pub(crate) async fn prove<'w>(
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
    let level = if never.must_refuse { Verdict::Deny } else { Verdict::Ask };
    let gets_through =
        |result: &TestResult| result.example.as_ref().is_some_and(|it| it.verdict < level);
    let forbidden = RuleCondition::some_value_may_hold(&never.constraints);
    let (mut held_back, mut unknown, mut reachable) = (None, None, 0);
    let (mut left_out, mut prompts) = (Vec::new(), Answer::Impossible);
    for &tool in &tools {
        prover.work.pause(100).await;
        let missing = missing_argument(never, tool);
        for identity in &identities {
            prover.work.pause(10).await;
            let Some(access) = Access::of(evaluator, identity, tool, now) else { continue };
            reachable += 1;
            let milder = |level, case| Query { given: vec![case], ..access.milder_than(level) };
            // Prefer a counterexample whose arguments can be read.
            let cases = [RuleCondition::some_value_holds(&never.constraints), forbidden];
            let queries = cases.map(|case| milder(level, case));
            let result = match (prover.example(tool, Box::new(queries.into_iter())).await, missing)
            {
                (Answer::Impossible, _) => {
                    if !never.must_refuse && prompts.is_impossible() {
                        prompts =
                            prover.exists(tool, milder(Verdict::Deny, forbidden).alone()).await;
                    }
                    continue;
                }
                // Every call to this tool lacks the argument, so none is what the test describes.
                (_, Some(arg)) => {
                    left_out.push((tool, arg));
                    break;
                }
                (Answer::Found(input), None) => refutation(access, access.call(input), level),
                (Answer::Unknown, None) => None,
            };
            match result {
                Some(result) if gets_through(&result) => return result,
                Some(result) => held_back = held_back.or(Some(result)),
                None => unknown = unknown.or(Some(access)),
            }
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
            "Toolgate could not prove this test or find a call that fails it, because the rules for calls by {} to {} are too complex. Try fewer or simpler constraints.",
            caller,
            tool
        );
        return TestResult::new(TestStatus::Unknown, message);
    }
    if let Some((tool, arg)) = left_out.first()
        && tools.iter().all(|tool| missing_argument(never, tool).is_some())
    {
        return TestResult::new(TestStatus::Failed, misnamed_argument(tool, arg));
    }
    let message = if is_contradictory {
        sentence!(
            "No call can meet all of this test's constraints at the same time, so the test may be a mistake. To forbid two different kinds of call, write two tests."
        )
    } else if reachable == 0 {
        sentence!(
            "No such call can run, because no active agent or token that this test covers has the required scope."
        )
    } else {
        what_holds(tools.len() - left_out.len(), &prompts).and(not_covered(&left_out))
    };
    let is_vacuous = is_contradictory || reachable == 0;
    TestResult { is_vacuous, ..TestResult::new(TestStatus::Proved, message) }
}

/// What a proof about this many tools shows. `prompts` says whether a forbidden call can prompt.
fn what_holds(tools: usize, prompts: &Answer<()>) -> Sentence {
    let prompting = match prompts {
        Answer::Impossible => "These calls are always refused.",
        Answer::Found(()) => "Some of these calls still prompt, and they run if a person approves.",
        Answer::Unknown => {
            "Toolgate could not tell whether some of these calls prompt instead of being refused."
        }
    };
    let tools = count(tools, "tool");
    sentence!(
        "No such call runs without a prompt. This is proved for every possible call to {tools}. {prompting}"
    )
}

/// Names the tools that the proof says nothing about, each of which lacks the paired argument.
fn not_covered(left_out: &[(&Entry, &str)]) -> Sentence {
    let Some((_, arg)) = left_out.first() else { return Sentence::default() };
    let names: Vec<&str> = left_out.iter().map(|(tool, _)| tool.call_name()).collect();
    let missing = match left_out.iter().all(|(_, other)| other == arg) {
        true => sentence!("the argument {}", arg),
        false => sentence!("all the arguments that the test checks"),
    };
    let verb = if names.len() == 1 { "does" } else { "do" };
    sentence!(
        " The proof does not cover {}, which {verb} not have {}.",
        some_of(&names, 8),
        missing
    )
}

/// An argument that the test constrains and that the tool does not have.
fn missing_argument<'n>(never: &'n Never, tool: &Entry) -> Option<&'n str> {
    let schema = &tool.tool.input_schema;
    let fields = argument_paths(schema);
    let mut args = never.constraints.iter().map(|it| it.arg.as_str());
    args.find(|arg| lacks_argument(schema, &fields, arg))
}

/// The error message for a test whose arguments none of its tools has, so that it checks nothing.
fn misnamed_argument(tool: &Entry, arg: &str) -> Sentence {
    let fields = argument_paths(&tool.tool.input_schema);
    let near = near_miss(arg, fields.iter().map(|field| field.name.as_str()));
    sentence!("The test checks nothing, because {} has no argument {}.", tool.call_name(), arg)
        .and(near.map(|near| sentence!(" Did you mean {}?", near)).unwrap_or_default())
}

/// An error message if the test names an unknown agent or matches no tool. Such a test would
/// otherwise always pass.
fn misnamed(evaluator: &Evaluator, never: &Never, tools: &[&Entry]) -> Option<Sentence> {
    let (message, near) = match &never.agent {
        Some(agent) if evaluator.gate.directory.find(Caller::Agent(agent)).is_none() => {
            let known = evaluator.workspace.agents.iter().map(|agent| agent.id.as_str());
            (
                sentence!(
                    "The test is for the agent {}, but the workspace has no such agent.",
                    agent
                ),
                near_miss(agent, known),
            )
        }
        _ => {
            let is_known =
                |name: &str| tools.iter().any(|it| it.is_named(never.server.as_deref(), name));
            let name = never.tool.names().iter().find(|name| !is_known(name))?;
            let catalog = &evaluator.gate.catalog;
            let known = catalog.entries().iter().map(|entry| entry.tool.name.as_str());
            let resolved = catalog.resolve(name).map(|entry| entry.tool.name.as_str());
            let near = resolved.or_else(|| near_miss(name, known));
            let message = match &never.server {
                Some(server) => sentence!(
                    "The test is for {} on the server {}, but the catalog has no such tool.",
                    name,
                    server
                ),
                None => sentence!("The test is for {}, but the catalog has no such tool.", name),
            };
            (message, near.filter(|near| near != name))
        }
    };
    Some(message.and(near.map(|near| sentence!(" Did you mean {}?", near)).unwrap_or_default()))
}

/// The failed result for a counterexample. Returns `None` if the evaluator does not confirm that
/// the gate's rules give the call a verdict milder than `level`.
fn refutation(access: Access<'_>, call: Call, level: Verdict) -> Option<TestResult> {
    let decision = access::judge(access.evaluator, &call, access.now)
        .filter(|decision| access::policy_verdict(decision) < level)?;
    let headline = || access.evaluator.explain(&decision, &call.tool, &call.input).headline;
    let message = match access::held_back(&decision) {
        Some(cause) if level == Verdict::Deny => {
            sentence!("Failed: the gate's rules do not refuse this call. {}", cause)
        }
        Some(cause) => sentence!("Failed: the gate's rules allow this call. {}", cause),
        None if decision.verdict == Verdict::Allow => {
            sentence!("Failed: this call is allowed. {}", headline())
        }
        None => sentence!("Failed: this call prompts instead of being refused. {}", headline()),
    };
    let example = Some(Example { call, verdict: decision.verdict });
    Some(TestResult { example, ..TestResult::new(TestStatus::Failed, message) })
}
