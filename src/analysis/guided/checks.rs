//! The tests that come with a guided policy.

use crate::analysis::access::Access;
use crate::base::{Sentence, Timestamp, Verdict, Work, sentence};
use crate::decision::Evaluator;
use crate::gate::explain::rule::condition;
use crate::gate::policy::Rule;
use crate::gate::proof::{Demand, Prover, Query, RuleCondition};
use crate::workspace::{Check, Never, Test};

/// How many of a rule's tools are tried for an example.
const TOOLS_TRIED: usize = 5;

/// A `never` test that the calls of this deny rule are always refused.
pub(super) fn limit(rule: &Rule) -> Test {
    never(rule, sentence!("A call is always refused when {}", constraints(rule)), true)
}

/// A `never` test for the tools that make changes, which are those of `rule`.
pub(super) fn changes(rule: &Rule, may_ask: bool) -> Test {
    let name = if may_ask {
        "Tools that are not marked read-only never run without a prompt"
    } else {
        "Tools that are not marked read-only are always refused"
    };
    never(rule, Sentence::prose(name), !may_ask)
}

fn never(rule: &Rule, name: Sentence, must_refuse: bool) -> Test {
    let Rule { server, tool, constraints, .. } = rule.clone();
    let name = server.iter().fold(name, |name, server| sentence!("{} (on {})", name, server));
    test(&name, Check::Never(Never { agent: None, server, tool, constraints, must_refuse }))
}

fn test(name: &Sentence, check: Check) -> Test {
    Test { name: name.plain(), check }
}

fn constraints(rule: &Rule) -> Sentence {
    Sentence::join(rule.constraints.iter().map(|it| condition(it, rule.effect)), " and ")
}

/// For each rule, a call that it decides. These show that the policy does not simply refuse
/// everything, which would also pass the `never` tests.
pub(super) async fn examples(evaluator: &Evaluator, work: &Work, now: Timestamp) -> Vec<Test> {
    let (gate, prover, mut tests) = (&evaluator.gate, Prover::new(work), Vec::new());
    let Some(agent) = gate.directory.identities().first() else { return tests };
    for rule in gate.policy.rules() {
        let tools = gate.catalog.entries().iter().filter(|it| rule.covers_tool(it));
        for access in tools.filter_map(|it| Access::of(evaluator, agent, it, now)).take(TOOLS_TRIED)
        {
            work.pause(100).await;
            let earlier = access.rules(&agent.holder).take_while(|it| it.id != rule.id);
            let unmatched = Demand::none_of(earlier.map(|it| RuleCondition::of(it, it.effect)));
            let query = Query {
                given: vec![RuleCondition::some_value_holds(&rule.constraints)],
                ..Query::default()
            };
            let input = prover.example(access.tool, query.and([unmatched]).alone()).await.found();
            let Some(example) =
                input.and_then(|it| access.example(it)).filter(|it| it.verdict == rule.effect)
            else {
                continue;
            };
            let tool = access.tool.call_name();
            let name = match rule.effect {
                Verdict::Allow => sentence!("Example: {} is allowed", tool),
                Verdict::Ask => sentence!("Example: {} prompts", tool),
                Verdict::Deny => {
                    sentence!("Example: {} is refused when {}", tool, constraints(rule))
                }
            };
            tests.push(test(&name, Check::Call { call: example.call, expect: rule.effect }));
            break;
        }
    }
    tests
}
