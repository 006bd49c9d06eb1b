use serde_json::{Value, json};
use toolgate::base::Call;
use toolgate::decision::{Context, Evaluator, Traced};
use toolgate::workspace::Workspace;

#[test]
fn every_worked_case_gets_its_verdict_reason_and_rule() {
    let context = Context::at("2026-06-01T00:00:00Z".parse().unwrap());
    let mut judged = 0;
    for line in include_str!("cases.jsonl").lines() {
        let scenario: Value = serde_json::from_str(line).unwrap();
        let evaluator =
            Evaluator::new(Workspace::load(&scenario["workspace"].to_string()).unwrap());
        for case in scenario["cases"].as_array().unwrap() {
            let call = Call::parse(&case["call"].to_string()).unwrap();
            let decision = evaluator.decide(&call, &context).unwrap();
            let got = json!({"decision": decision.verdict, "reason": decision.reason, "rule": decision.rule});
            assert_eq!(got, case["expect"], "{}: {}", scenario["id"], case["call"]);

            let explanation =
                Traced { evaluator: &evaluator, call: &call, decision: &decision }.explain();
            assert!(
                explanation.steps.iter().all(|step| !step.text.0.is_empty()),
                "{explanation:?}"
            );
            judged += 1;
        }
    }
    assert!(judged > 200);
}
