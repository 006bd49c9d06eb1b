use serde_json::{Value, json};
use toolgate::analysis::testing::{self, TestResult, TestStatus};
use toolgate::base::Verdict;

use super::{EXAMPLE, load, now, policy, verdict};

fn run(tests: Value) -> (Vec<TestResult>, Vec<i64>) {
    let mut workspace: Value = serde_json::from_str(EXAMPLE).unwrap();
    workspace["tests"] = tests;
    let gate = load(&workspace);
    let results: Vec<_> = testing::run(gate.clone(), now()).flatten().collect();
    let unreached = testing::TestReport::new(results.clone(), &gate).unreached_rules;
    (results, unreached)
}

#[test]
fn a_never_test_is_proved_or_refuted() {
    let above = |cap: u32| json!([{"arg": "amount", "max": cap, "not": true}]);
    let off_host = json!([{"arg": "url", "host": "*.acme.example", "not": true}]);
    for (never, status, says) in [
        (
            json!({"tool": "transfer_funds", "constraints": above(100)}),
            TestStatus::Proved,
            "every possible call",
        ),
        (
            json!({"tool": "transfer_funds", "constraints": above(99)}),
            TestStatus::Failed,
            "Refuted",
        ),
        (
            json!({"tool": "*_file", "constraints": [{"arg": "path", "within": "/etc"}]}),
            TestStatus::Proved,
            "3 tools",
        ),
        (
            json!({"tool": "fetch_url", "agent": "researcher", "constraints": off_host}),
            TestStatus::Proved,
            "Holds",
        ),
        (json!({"tool": "fetch_url", "constraints": off_host}), TestStatus::Failed, "Refuted"),
        // The agent has no scopes of its own, but holds a token.
        (json!({"tool": "read_file", "agent": "summarizer"}), TestStatus::Failed, "Refuted"),
        // Like a deny rule, a `never` test matches a call that lacks the argument.
        (
            json!({"tool": "get_balance", "constraints": [{"arg": "n", "max": 1}, {"arg": "n", "min": 2}]}),
            TestStatus::Failed,
            "Refuted",
        ),
        (json!({"tool": "transfer_fund"}), TestStatus::Failed, "Did you mean `transfer_funds`"),
        (json!({"tool": "transfer_funds", "server": "other"}), TestStatus::Failed, "No tool"),
        (json!({"tool": "*", "agent": "biling"}), TestStatus::Failed, "Did you mean `billing`"),
    ] {
        let result = run(json!([{"name": "n", "never": never}])).0.remove(0);
        assert!(
            result.status == status && result.message.to_string().contains(says),
            "{never}: {result:?}"
        );
        assert_eq!(result.example.is_some(), says == "Refuted");
    }
}

#[test]
fn a_rule_is_reached_when_it_decides_a_test() {
    let call = json!({"agent": "billing", "tool": "transfer_funds", "input": {"to": "payroll", "amount": 5}});
    let (results, unreached) = run(json!([
        {"name": "right", "call": call, "expect": "allow"},
        {"name": "wrong", "call": call, "expect": "deny"},
    ]));
    assert_eq!(Vec::from_iter(results.iter().map(TestResult::passed)), [true, false]);
    assert!(unreached.contains(&1) && !unreached.contains(&2));
}

#[test]
fn a_test_that_passes_without_trying_the_rules_says_so() {
    let never = |constraints| json!({"name": "n", "never": {"tool": "transfer_funds", "constraints": constraints}});
    let above = json!({"arg": "amount", "max": 100, "not": true});
    let call = json!({"agent": "billing", "tool": "transfer_funds", "input": {"amount": 5}});
    let (results, _) = run(json!([
        never(json!([above])),
        never(json!([above, {"arg": "amount", "max": -1}])),
        {"name": "lacks the payee", "call": call, "expect": "deny"},
    ]));
    let said = Vec::from_iter(results.iter().map(|it| (it.passed(), it.is_vacuous)));
    assert_eq!(said, [(true, false), (true, true), (true, true)], "{results:#?}");
}

#[test]
fn a_proof_does_not_lean_on_a_keyword_that_it_cannot_search() {
    for (argument, fits) in [
        (json!({"type": "string", "pattern": "^(?!x)(?<!y)"}), true),
        (json!({"type": "number", "multipleOf": 0.01}), true),
        (json!({"type": "string", "pattern": "(?=a)b"}), false),
        (json!({"type": "string", "pattern": "(a"}), false),
    ] {
        let mut workspace = policy("allow", json!([]));
        workspace["servers"][0]["tools"][0]["inputSchema"] =
            json!({"properties": {"v": argument}, "required": ["v"]});
        workspace["tests"] = json!([{"name": "n", "never": {"tool": "t"}}]);
        let gate = load(&workspace);
        let result = testing::run(gate.clone(), now()).flatten().next().unwrap();
        assert_eq!(result.status, TestStatus::Failed, "{argument}");
        let call = result.example.unwrap().call;
        assert_eq!(verdict(&gate, &call) == Verdict::Allow, fits, "{argument}");
    }
}
