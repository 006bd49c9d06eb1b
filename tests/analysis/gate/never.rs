use serde_json::{Value, json};
use toolgate::analysis::testing::{self, TestResult, TestStatus};
use toolgate::base::Verdict;
use toolgate::workspace::Workspace;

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
            "Failed: this call",
        ),
        (
            json!({"tool": "*_file", "constraints": [{"arg": "path", "within": "/etc"}]}),
            TestStatus::Proved,
            "3 tools",
        ),
        (
            json!({"tool": "fetch_url", "agent": "researcher", "constraints": off_host}),
            TestStatus::Proved,
            "No such call runs without a prompt",
        ),
        (
            json!({"tool": "fetch_url", "constraints": off_host}),
            TestStatus::Failed,
            "Failed: this call",
        ),
        // The agent has no scopes of its own, but holds a token.
        (
            json!({"tool": "read_file", "agent": "summarizer"}),
            TestStatus::Failed,
            "Failed: this call",
        ),
        (
            json!({"tool": "transfer_funds", "constraints": [{"arg": "ammount", "min": 500}]}),
            TestStatus::Failed,
            "`transfer_funds` has no argument `ammount`. Did you mean `amount`",
        ),
        (json!({"tool": "transfer_fund"}), TestStatus::Failed, "Did you mean `transfer_funds`"),
        (
            json!({"tool": "transfer_funds", "server": "other"}),
            TestStatus::Failed,
            "the catalog has no such tool",
        ),
        (json!({"tool": "*", "agent": "biling"}), TestStatus::Failed, "Did you mean `billing`"),
    ] {
        let result = run(json!([{"name": "n", "never": never}])).0.remove(0);
        assert!(
            result.status == status && result.message.to_string().contains(says),
            "{never}: {result:?}"
        );
        assert_eq!(result.example.is_some(), says == "Failed: this call");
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

/// The result of "no reads outside docs" on two tools, one of which has no `path`.
fn reads_outside_docs(rules: Value, expect: Option<&str>) -> TestResult {
    let mut workspace = policy("deny", json!([]));
    let tool = |name, arg: &str, kind| json!({"name": name, "required_scope": "x", "inputSchema": {"properties": {arg: {"type": kind}}}});
    workspace["servers"][0]["tools"] =
        json!([tool("read_file", "path", "string"), tool("read_many", "paths", "array")]);
    workspace["rules"] = rules;
    let never =
        json!({"tool": "read_*", "constraints": [{"arg": "path", "within": "/docs", "not": true}]});
    workspace["tests"] = json!([{"name": "n", "never": never, "expect": expect}]);
    testing::run(load(&workspace), now()).flatten().next().unwrap()
}

#[test]
fn a_proof_says_whether_the_calls_still_prompt_and_a_test_can_forbid_that() {
    let asking = json!([{"id": 1, "priority": 1, "effect": "ask", "tool": "*"}]);
    for (rules, expect, status, says) in [
        (
            &asking,
            None,
            TestStatus::Proved,
            "No such call runs without a prompt. This is proved for every possible call to 2 tools. Some of these calls still prompt",
        ),
        (&asking, Some("deny"), TestStatus::Failed, "Failed: this call"),
        (&json!([]), None, TestStatus::Proved, "These calls are always refused"),
        (&json!([]), Some("deny"), TestStatus::Proved, "These calls are always refused"),
    ] {
        let result = reads_outside_docs(rules.clone(), expect);
        assert!(result.status == status && result.message.to_string().contains(says), "{result:?}");
        assert_eq!(
            result.example.map(|it| it.verdict),
            (says == "Failed: this call").then_some(Verdict::Ask)
        );
    }
}

#[test]
fn a_tool_without_the_argument_is_named_and_does_not_fail_the_test() {
    let allow = |id, tool, arg| json!({"id": id, "priority": id, "effect": "allow", "tool": tool, "constraints": [{"arg": arg, "within": "/docs"}]});
    let confined = json!([allow(1, "read_file", "path"), allow(2, "read_many", "paths[]")]);
    let result = reads_outside_docs(confined, None);
    assert_eq!(result.status, TestStatus::Proved);
    let says = "1 tool. These calls are always refused. The proof does not cover `read_many`, which does not have the argument `path`.";
    assert!(result.message.to_string().ends_with(says), "{}", result.message);
}

#[test]
fn a_call_that_leaves_out_a_declared_argument_still_counts() {
    let mut workspace = policy("allow", json!([]));
    let contradictory = json!([{"arg": "n", "max": 1}, {"arg": "n", "min": 2}]);
    workspace["servers"][0]["tools"][0]["inputSchema"] =
        json!({"properties": {"n": {"type": "number"}}});
    workspace["tests"] =
        json!([{"name": "n", "never": {"tool": "t", "constraints": contradictory}}]);
    let result = testing::run(load(&workspace), now()).flatten().next().unwrap();
    assert!(result.status == TestStatus::Failed && result.example.is_some(), "{result:?}");
}

#[test]
fn only_deny_can_be_expected_of_a_never_test_and_it_is_saved() {
    let with = |expect| {
        let test = json!({"name": "n", "expect": expect, "never": {"tool": "t"}});
        (Workspace::load(&json!({"version": 1, "tests": [test]}).to_string()), test)
    };
    let (loaded, test) = with("deny");
    assert_eq!(json!(loaded.unwrap().tests), json!([test]));
    assert!(with("ask").0.unwrap_err().message.contains("can only be `deny`"));
}
