//! Follows one call through the client, the person who approves it, and the gate.

use serde_json::{Value, json};
use toolgate::base::{Call, Problem, Step};
use toolgate::decision::{Context, Decision, Evaluator, Traced};
use toolgate::sharing::Shared;
use toolgate::workspace::Workspace;

fn workspace() -> Workspace {
    let tool = |name: &str| json!({"name": name, "required_scope": "s", "inputSchema": {}});
    let mut confirm = tool("confirm");
    confirm["_meta"] = json!({"anthropic/requiresUserInteraction": true});
    let agent = |id: &str| json!({"id": id, "scopes": ["s"], "default_mode": "allow", "client": "claude_code"});
    let mut killed = agent("killed");
    killed["killed"] = true.into();
    let permissions = json!({
        "allow": ["mcp__my_shop", "Bash(PGPASSWORD=hunter22 psql *)"],
        "ask": ["mcp__my_shop__refund"],
        "deny": ["mcp__my_shop__drop", "mcp__my_shop__purge"],
    });
    let tools =
        ["list", "pay", "refund", "drop", "purge", "Bash"].map(tool).into_iter().chain([confirm]);
    let document = json!({
        "version": 1,
        "servers": [{"name": "my.shop", "tools": tools.collect::<Vec<_>>()}],
        "agents": [agent("coder"), killed, {"id": "plain", "scopes": ["s"], "default_mode": "allow"}],
        "tokens": [
            {"id": "to-coder", "from": "plain", "to": "coder", "scopes": ["s"]},
            {"id": "to-plain", "from": "coder", "to": "plain", "scopes": ["s"]},
        ],
        "rules": [{"id": 1, "effect": "deny", "tool": "p*", "priority": 1}],
        "claude_code": {"settings": {"project": {"permissions": permissions, "env": {"MAPS_KEY": "abc123"}}}},
    });
    Workspace::load(&document.to_string()).unwrap()
}

fn decide(evaluator: &Evaluator, call: &Value) -> Result<(Call, Decision), Problem> {
    let call = Call::parse(&call.to_string()).unwrap();
    let decision =
        evaluator.decide(&call, &Context::at("2030-01-01T00:00:00Z".parse().unwrap()))?;
    Ok((call, decision))
}

#[test]
fn the_caller_settles_who_decides_and_the_stricter_verdict_stands() {
    let evaluator = Evaluator::new(workspace());
    let ls = json!({"command": "ls"});
    for (call, reason, client) in [
        (json!({"tool": "pay"}), "client_allow", Some("allow")),
        (json!({"tool": "Bash", "input": []}), "invalid_arguments", None),
        (json!({"agent": "plain", "tool": "drop"}), "default_allow", None),
        (json!({"agent": "plain", "tool": "Read"}), "unknown_tool", None),
        (json!({"agent": "coder", "tool": "list"}), "default_allow", Some("allow")),
        (json!({"agent": "coder", "tool": "pay"}), "rule_deny", Some("allow")),
        (json!({"agent": "coder", "tool": "refund"}), "client_ask", Some("ask")),
        (json!({"agent": "coder", "tool": "confirm"}), "client_ask", Some("ask")),
        (json!({"agent": "coder", "tool": "drop"}), "client_hidden", Some("hidden")),
        (json!({"agent": "coder", "tool": "purge"}), "rule_deny", Some("hidden")),
        (json!({"agent": "coder", "tool": "Bash", "input": ls}), "client_allow", Some("allow")),
        (json!({"agent": "killed", "tool": "Bash", "input": ls}), "agent_inactive", Some("allow")),
        (json!({"token": "to-coder", "tool": "drop"}), "client_hidden", Some("hidden")),
        (json!({"token": "to-plain", "tool": "drop"}), "default_allow", None),
    ] {
        let (_, decision) = decide(&evaluator, &call).unwrap();
        let by_client = decision.client.map(|ruling| ruling.outcome.as_str());
        assert_eq!((decision.reason.to_string().as_str(), by_client), (reason, client), "{call}");
        assert_eq!(decision.rule.is_some(), reason == "rule_deny", "{call}");
    }
}

#[test]
fn a_call_with_no_caller_needs_a_client() {
    let evaluator = Evaluator::new(Workspace { claude_code: None, ..workspace() });
    assert!(decide(&evaluator, &json!({"tool": "list"})).is_err());
    let (_, decision) = decide(&evaluator, &json!({"agent": "coder", "tool": "list"})).unwrap();
    assert_eq!(decision.reason.to_string(), "client_ask");
}

#[test]
fn the_trace_has_the_steps_that_took_part() {
    let evaluator = Evaluator::new(workspace());
    for (call, decided_by, last) in [
        (json!({"tool": "refund"}), Step::Client, Step::Person),
        (json!({"agent": "killed", "tool": "WebSearch"}), Step::Identity, Step::Identity),
        (json!({"agent": "coder", "tool": "pay"}), Step::Policy, Step::RateLimit),
    ] {
        let (call, decision) = decide(&evaluator, &call).unwrap();
        let explanation =
            Traced { evaluator: &evaluator, call: &call, decision: &decision }.explain();
        let steps: Vec<Step> = explanation.steps.iter().map(|report| report.step).collect();
        assert_eq!(
            (steps[0], explanation.decided_by, steps[steps.len() - 1]),
            (Step::Client, decided_by, last)
        );
    }
}

#[test]
fn secrets_in_settings_reach_neither_a_trace_nor_a_shared_copy() {
    let context = Context::at("2030-01-01T00:00:00Z".parse().unwrap());
    let shared = Shared::new(&Evaluator::new(workspace()).into(), None, &context).unwrap();
    let copy = shared.link.workspace;
    assert!(shared.notes[0].starts_with("Toolgate replaced 2 secrets"), "{:?}", shared.notes);
    assert!(!copy.to_json().contains("hunter22") && !copy.to_json().contains("abc123"));

    let evaluator = Evaluator::new(workspace());
    let command = "PGPASSWORD=hunter22 psql; PGPASSWORD=hunter22 pg_dump";
    let (call, decision) =
        decide(&evaluator, &json!({"tool": "Bash", "input": {"command": command}})).unwrap();
    let traced = Traced { evaluator: &evaluator, call: &call, decision: &decision };
    let shown = json!([traced.explain(), traced.client_report(), traced.advice()]).to_string();
    assert!(shown.contains("pg_dump") && !shown.contains("hunter22"), "{shown}");
}
