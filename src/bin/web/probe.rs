//! The evaluator without the interface, so that a test can compare this build with the native one.

use serde_json::json;
use toolgate::base::call::Call;
use toolgate::decision::explain::Traced;
use toolgate::decision::{Context, Evaluator};
use toolgate::workspace::Workspace;
use wasm_bindgen::prelude::wasm_bindgen;

/// Decides each line of `calls`, and gives a line of JSON for each.
#[wasm_bindgen]
pub fn check(workspace: &str, calls: &str, now: &str) -> Result<String, String> {
    let answers = || {
        let evaluator = Evaluator::new(Workspace::load(workspace)?);
        let mut answers = String::new();
        for line in calls.lines() {
            let call = Call::parse(line)?;
            let decision = evaluator.decide(&call, &Context::at(now.parse()?))?;
            let traced = Traced { evaluator: &evaluator, call: &call, decision: &decision };
            let answer = json!({
                "decision": decision.verdict,
                "reason": decision.reason,
                "rule": decision.rule,
                "client": decision.client.as_ref().map(|ruling| ruling.outcome.as_str()),
                "headline": traced.explain().headline,
            });
            answers += &format!("{answer}\n");
        }
        Ok(answers)
    };
    answers().map_err(|problem: toolgate::base::problem::Problem| problem.to_string())
}
