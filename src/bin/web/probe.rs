//! Exports the evaluator to JavaScript, so that a test can compare this build with the native one.

use std::cell::Cell;

use serde_json::json;
use toolgate::base::{Call, Problem};
use toolgate::decision::{Context, Evaluator, Traced};
use toolgate::workspace::Workspace;
use wasm_bindgen::prelude::wasm_bindgen;

thread_local! {
    /// Set by the second wasm module. To name [`Evaluator::new`] here would keep it in the first.
    pub static COMPILE: Cell<fn(Workspace) -> Evaluator> = const { Cell::new(Evaluator::gate_only) };
}

/// Decides the call on each line of `calls`. Returns one JSON line per call: the report of
/// `toolgate check --json --no-trace`, plus the explanation's headline.
#[wasm_bindgen]
pub fn check(workspace: &str, calls: &str, now: &str) -> Result<String, String> {
    let answers = || {
        let evaluator = COMPILE.get()(Workspace::load(workspace)?);
        let mut answers = String::new();
        for line in calls.lines() {
            let call = Call::parse(line)?;
            let decision = evaluator.decide(&call, &Context::at(now.parse()?))?;
            let traced = Traced { evaluator: &evaluator, call: &call, decision: &decision };
            let mut answer = json!(traced.report(false));
            if let Some(fields) = answer.as_object_mut() {
                fields.insert("headline".into(), json!(traced.explain().headline));
            }
            answers += &format!("{answer}\n");
        }
        Ok(answers)
    };
    answers().map_err(|problem: Problem| problem.to_string())
}
