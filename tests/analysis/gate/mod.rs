//! Proofs and lints for the gate.

mod brute_force;
mod diff;
mod lints;
mod never;
mod random;

use std::sync::Arc;

use serde_json::{Value, json};
use toolgate::base::{Call, Timestamp, Verdict};
use toolgate::decision::{Context, Evaluator};
use toolgate::workspace::Workspace;

const EXAMPLE: &str = include_str!("../../../examples/payments.json");

fn now() -> Timestamp {
    "2029-01-01T00:00:00Z".parse().unwrap()
}

fn load(workspace: &Value) -> Arc<Evaluator> {
    Arc::new(Evaluator::new(Workspace::load(&workspace.to_string()).unwrap()))
}

fn verdict(evaluator: &Evaluator, call: &Call) -> Verdict {
    evaluator.decide(call, &Context::at(now())).unwrap().verdict
}

/// One agent `a` and one tool `t` that takes anything. Each rule is `[effect, constraints...]`.
fn policy(default_mode: &str, rules: Value) -> Value {
    let rules = rules.as_array().unwrap().iter().zip(1..).map(|(rule, id): (&Value, i64)| {
        let (effect, constraints) = rule.as_array().unwrap().split_first().unwrap();
        json!({"id": id, "priority": id, "tool": "t", "effect": effect, "constraints": constraints})
    });
    json!({
        "version": 1,
        "servers": [{"name": "s", "tools": [{"name": "t", "required_scope": "x", "inputSchema": {"type": "object"}}]}],
        "agents": [{"id": "a", "scopes": ["x"], "default_mode": default_mode}],
        "rules": Vec::from_iter(rules),
    })
}
