//! Waiting calls, rate counts and log rows stay with their agent, token and tool through edits.

use serde_json::{Value, json};
use toolgate::base::Verdict::{self, Allow, Ask, Deny};
use toolgate::decision::Evaluator;
use toolgate::enforce::follow::NameChanges;
use toolgate::enforce::{ApprovalQueue, InvokeContext, Log};
use toolgate::workspace::Workspace;

use crate::{call, now};

struct Gate {
    evaluator: Evaluator,
    desk: ApprovalQueue,
    log: Log,
}

/// A workspace in which the agents may run `tool` once, and are asked about `risky`.
fn workspace(agents: &[&str], tool: &str, risky: &str) -> Value {
    let agent = |id| json!({"id": id, "scopes": ["s"], "default_mode": "allow"});
    json!({"version": 1, "agents": Vec::from_iter(agents.iter().map(agent)),
        "rules": [{"id": 1, "effect": "ask", "tool": "risky*", "priority": 1}],
        "servers": [{"name": "x", "tools": [
            {"name": tool, "required_scope": "s", "inputSchema": {}, "rate_limit": {"calls": 1, "seconds": 60}},
            {"name": risky, "required_scope": "s", "inputSchema": {}}]}]})
}

fn compiled(workspace: Value) -> Evaluator {
    Evaluator::new(Workspace::load(&workspace.to_string()).unwrap())
}

impl Gate {
    fn new(workspace: Value) -> Self {
        Self { evaluator: compiled(workspace), desk: ApprovalQueue::default(), log: Log::default() }
    }

    fn edit(&mut self, workspace: Value, renames: bool, is_undo: bool) {
        let before = std::mem::replace(&mut self.evaluator, compiled(workspace));
        let edit = NameChanges::new(&before, &self.evaluator, renames);
        self.desk.follow(&edit, is_undo);
        self.log.follow(&edit, is_undo);
    }

    fn invoke(&mut self, made: Value) -> Verdict {
        let host = InvokeContext { evaluator: &self.evaluator, now: now(), signing_key: None };
        let receipt = self.desk.invoke(&call(made), host).unwrap();
        self.log.record(receipt.event);
        receipt.verdict
    }

    fn approve(&mut self) -> Verdict {
        let host = InvokeContext { evaluator: &self.evaluator, now: now(), signing_key: None };
        self.desk.answer(self.desk.waiting[0].ticket, true, host).unwrap().verdict
    }
}

#[test]
fn a_rate_count_and_a_waiting_call_follow_renames() {
    let mut gate = Gate::new(workspace(&["a"], "pay", "risky"));
    assert_eq!(gate.invoke(json!({"agent": "a", "tool": "pay"})), Allow);
    assert_eq!(gate.invoke(json!({"agent": "a", "tool": "risky"})), Ask);
    gate.edit(workspace(&["b"], "pay", "risky"), true, false);
    gate.edit(workspace(&["b"], "send", "risky"), true, false);
    gate.edit(workspace(&["b"], "send", "risky2"), true, false);
    gate.edit(workspace(&["b", "a"], "send", "risky2"), false, false);

    let first = &gate.log.0[0];
    assert_eq!((first.agent.as_deref(), &*first.call.as_ref().unwrap().tool), (Some("b"), "send"));
    assert_eq!(gate.invoke(json!({"agent": "b", "tool": "send"})), Deny);
    assert_eq!(gate.invoke(json!({"agent": "a", "tool": "send"})), Allow);
    assert_eq!(gate.approve(), Allow);
}

#[test]
fn a_namesake_inherits_nothing_from_a_deleted_agent() {
    let mut gate = Gate::new(workspace(&["a"], "pay", "risky"));
    gate.invoke(json!({"agent": "a", "tool": "pay"}));
    gate.invoke(json!({"agent": "a", "tool": "risky"}));
    gate.edit(workspace(&[], "pay", "risky"), false, false);
    gate.edit(workspace(&["a"], "pay", "risky"), false, false);

    assert_eq!(gate.approve(), Deny);
    assert_eq!(gate.log.0[0].deleted_agents, ["a"]);
    assert_eq!(gate.invoke(json!({"agent": "a", "tool": "pay"})), Allow);
}

#[test]
fn undoing_a_delete_brings_back_the_rate_count_and_the_waiting_call() {
    let mut gate = Gate::new(workspace(&["a"], "pay", "risky"));
    gate.invoke(json!({"agent": "a", "tool": "risky"}));
    gate.invoke(json!({"agent": "a", "tool": "pay"}));
    gate.edit(workspace(&[], "pay", "risky"), false, false);
    gate.edit(workspace(&["a"], "pay", "risky"), false, true);

    assert!(gate.log.0[0].deleted_agents.is_empty());
    assert_eq!(gate.approve(), Allow);
    assert_eq!(gate.invoke(json!({"agent": "a", "tool": "pay"})), Deny);
}

#[test]
fn a_waiting_call_does_not_pass_to_a_tool_that_an_import_put_in_its_place() {
    let mut gate = Gate::new(workspace(&["a"], "pay", "risky"));
    gate.invoke(json!({"agent": "a", "tool": "risky"}));
    gate.edit(workspace(&["a"], "pay", "risky_wipe"), false, false);
    assert_eq!(gate.approve(), Deny);
}

#[test]
fn a_waiting_call_is_refused_once_its_token_is_deleted() {
    let with_token = |to| {
        let mut workspace = workspace(&["a", "b", "c"], "pay", "risky");
        workspace["tokens"] = json!([{"id": "t2", "from": "a", "to": to, "scopes": ["s"]}]);
        workspace
    };
    let mut gate = Gate::new(with_token("b"));
    assert_eq!(gate.invoke(json!({"token": "t2", "tool": "risky"})), Ask);
    gate.edit(workspace(&["a", "b", "c"], "pay", "risky"), false, false);
    gate.edit(with_token("c"), false, false);
    assert_eq!(gate.approve(), Deny);
}
