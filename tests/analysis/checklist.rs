//! The rollout checklist ticks an item only on evidence.

use std::sync::Arc;

use serde_json::{Value, json};
use toolgate::analysis::lints::LintReport;
use toolgate::decision::Evaluator;
use toolgate::learn::checklist::{gather, items};
use toolgate::workspace::Workspace;

/// Adds a catalog with one state-changing tool to the workspace, and compiles the result.
fn with_catalog(mut workspace: Value) -> Arc<Evaluator> {
    let tool = json!({"name": "wipe", "required_scope": "s", "inputSchema": {}});
    workspace["version"] = json!(1);
    workspace["servers"] = json!([{"name": "disk", "tools": [tool]}]);
    Arc::new(Evaluator::new(Workspace::load(&workspace.to_string()).unwrap()))
}

/// A short name for each item that is ticked.
fn ticked(workspace: Value) -> Vec<&'static str> {
    let evaluator = with_catalog(workspace);
    let facts = gather(&evaluator, "2030-01-01T00:00:00Z".parse().unwrap()).flatten().collect();
    let names = ["named", "guarded", "closed", "tested", "controlled"];
    items(&evaluator, facts).iter().zip(names).filter(|(it, _)| it.is_met).map(|it| it.1).collect()
}

fn agent(default_mode: &str, killed: bool) -> Value {
    json!([{"id": "a", "scopes": ["s"], "default_mode": default_mode, "killed": killed}])
}

fn hooks(matcher: &str) -> Value {
    let hook =
        json!({"type": "command", "command": "toolgate hook toolgate.json --agent a || exit 2"});
    json!({"PreToolUse": [{"matcher": matcher, "hooks": [hook]}]})
}

#[test]
fn nothing_is_ticked_without_a_control() {
    let scopeless = json!([{"id": "a", "scopes": [], "default_mode": "allow"}]);
    for workspace in [
        json!({}),
        json!({"agents": scopeless}),
        json!({"agents": agent("allow", false)}),
        json!({"agents": agent("allow", true)}),
    ] {
        assert_eq!(ticked(workspace.clone()), [""; 0], "{workspace}");
    }
}

#[test]
fn a_rule_on_one_argument_does_not_guard_a_tool() {
    let rule = |effect, constraints| json!([{"id": 1, "priority": 1, "effect": effect, "tool": "wipe", "constraints": constraints}]);
    let other_repo = json!([{"arg": "repo", "equals": "ours", "not": true}]);
    let agents = agent("allow", false);
    assert_eq!(
        ticked(json!({"agents": agents, "rules": rule("deny", other_repo)})),
        ["controlled"]
    );
    assert_eq!(
        ticked(json!({"agents": agents, "rules": rule("ask", json!([]))})),
        ["named", "guarded", "controlled"]
    );
}

#[test]
fn every_item_can_be_ticked() {
    let call = json!({"agent": "a", "tool": "wipe"});
    let workspace = json!({"agents": agent("deny", false),
        "rules": [{"id": 1, "priority": 1, "effect": "ask", "tool": "wipe"}],
        "tests": [{"name": "asks", "call": call, "expect": "ask"}],
        "claude_code": {"settings": {"project": {"hooks": hooks("*")}}}});
    assert_eq!(ticked(workspace).len(), 5);
}

#[test]
fn settings_alone_can_leave_an_item_open() {
    let has = |item, settings: Value| {
        ticked(json!({"claude_code": {"settings": {"project": settings}}})).contains(&item)
    };
    assert!(has("guarded", json!({})));
    for rule in ["mcp__disk__wipe", "Bash(python:*)"] {
        assert!(!has("guarded", json!({"permissions": {"allow": [rule]}})), "{rule}");
    }
    for (settings, is_closed) in [
        (json!({"hooks": hooks("mcp__.*")}), true),
        (json!({"hooks": hooks("Bash")}), false),
        (json!({"hooks": hooks("mcp__disk__.*")}), false),
        (json!({"hooks": hooks("*"), "disableAllHooks": true}), false),
        (json!({"permissions": {"deny": ["mcp__*"]}}), true),
        (json!({"permissions": {"deny": ["mcp__un*"]}}), false),
        (json!({"allowedMcpServers": [{"serverName": "disk"}]}), true),
        (json!({"allowedMcpServers": [{"serverUrl": "https://*"}]}), false),
    ] {
        assert_eq!(has("closed", settings.clone()), is_closed, "{settings}");
    }
}

/// `scripts/check-hook` asks the real client about the same cases.
#[test]
fn a_switch_is_an_error_where_it_stops_the_hook() {
    let (off, on) = (json!({"disableAllHooks": true}), json!({"disableAllHooks": false}));
    for (hook_in, mut settings, at_fault) in [
        ("project", json!({"user": off}), Some("user")),
        ("user", json!({"local": off}), Some("local")),
        ("project", json!({"project": on, "user": off}), Some("user")),
        ("project", json!({"local": on, "user": off}), None),
        ("managed", json!({"user": off}), None),
        ("managed", json!({"managed": off}), Some("managed")),
        ("project", json!({"managed": {"allowManagedHooksOnly": true}}), Some("managed")),
        ("project", json!({"user": {"allowManagedHooksOnly": true}}), None),
    ] {
        settings[hook_in]["hooks"] = hooks("*");
        let evaluator = with_catalog(json!({"claude_code": {"settings": settings}}));
        let report = LintReport::of(&evaluator, "2030-01-01T00:00:00Z".parse().unwrap());
        let found = report.open.iter().find(|finding| finding.lint.code == "disabled-hook");
        let found = found.map(|it| (it.severity.as_str(), it.layer().unwrap().as_str()));
        assert_eq!(found, at_fault.map(|layer| ("error", layer)), "{settings}");
    }
}
