//! Proofs and lints for the gate.

mod accepting;
mod brute_force;
mod diff;
mod fixes;
mod guided;
mod lints;
mod never;
mod random;
mod respelling;
mod siblings;
mod tool_lists;

use std::sync::Arc;

use serde_json::{Value, json};
use toolgate::analysis::lints::LintReport;
use toolgate::base::{Call, Caller, Timestamp, Verdict};
use toolgate::decision::{Context, Evaluator};
use toolgate::findings::Finding;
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

fn found(gate: &Arc<Evaluator>, code: &str) -> Vec<Finding> {
    LintReport::of(gate, now()).open.into_iter().filter(|it| it.lint.code == code).collect()
}

/// The workspace with the finding's fix applied.
fn fixed(gate: &Evaluator, finding: &Finding) -> Arc<Evaluator> {
    let fix = finding.fix.as_ref().unwrap_or_else(|| panic!("no fix: {finding:#?}"));
    Arc::new(Evaluator::new(gate.workspace.with_fix(fix).unwrap()))
}

/// The verdict on a call by the agent `a`.
fn verdict_on(gate: &Evaluator, tool: &str, input: Value) -> Verdict {
    verdict(gate, &Call::new(Some(Caller::Agent("a")), tool, input))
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
