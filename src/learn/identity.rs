//! Lessons on who is calling: scopes, delegation and the kill switch.

use serde_json::json;

use super::{Lesson, Scene, Task};
use crate::base::Caller::{Agent, Token};
use crate::base::{Caller, Reason, Verdict};
use crate::gate::Gate;

pub(super) static SCOPES: Lesson = Lesson {
    slug: "scopes",
    title: "Scopes at the tool boundary",
    summary: "Each tool needs a scope, and no rule can stand in for one.",
    page: "agents",
    workspace: r#"{"version": 1,
        "agents": [{"id": "assistant", "scopes": ["files:read"], "default_mode": "allow"}]}"#,
    tools: &["read_file", "send_email", "transfer_funds"],
    call: r#"{"agent": "assistant", "tool": "send_email",
        "input": {"to": "team@acme.example", "subject": "Hello"}}"#,
    tasks: &[
        Task {
            text: "`assistant` is refused `send_email`. Give it the one scope that it lacks, and no more.",
            hint: "The verdict in Try a call names the scope. Type it into the agent's “add a scope” box.",
            is_done: |scene| {
                let transfer = scene.reason(Agent("assistant"), "transfer_funds", json!({}));
                scene.shows("send_email", Reason::DefaultAllow)
                    && transfer == Some(Reason::InsufficientScope)
            },
            then: "The server compared the tool's scope with the agent's before it looked at any argument. What the model was told to do played no part.",
        },
        Task {
            text: "Now choose `transfer_funds` in Try a call, and try to let it through with an allow rule.",
            hint: "On the Rules page, press Add a rule, choose allow, and save it.",
            is_done: |scene| {
                let Gate { catalog, policy, .. } = &scene.evaluator.gate;
                let entry = catalog.resolve("transfer_funds");
                let mut rules = entry.into_iter().flat_map(|it| policy.rules_naming(it));
                rules.any(|(_, rule)| rule.effect == Verdict::Allow)
                    && scene.shows("transfer_funds", Reason::InsufficientScope)
            },
            then: "Still refused, and the trace says that policy was not reached. Rules come after the scope check, so they can tighten access and never loosen it.",
        },
    ],
};

pub(super) static DELEGATION: Lesson = Lesson {
    slug: "delegation",
    title: "Delegation only narrows",
    summary: "Hand a helper less than you have, and see it lose what you lose.",
    page: "delegation",
    workspace: r#"{"version": 1, "scope_implies": {"files:write": ["files:read"]},
        "agents": [{"id": "planner", "scopes": ["files:write"], "default_mode": "allow"},
                   {"id": "helper", "scopes": [], "default_mode": "allow"}]}"#,
    tools: &["read_file", "write_file"],
    call: r#"{"agent": "planner", "tool": "write_file",
        "input": {"path": "/docs/plan.md", "content": "Draft"}}"#,
    tasks: &[
        Task {
            text: "`planner` can read and write files. Mint `helper` a token that can only read.",
            hint: "Press Mint a token, and tick `files:read` alone.",
            is_done: |scene| {
                let identities = scene.evaluator.gate.directory.identities();
                let mut tokens = identities.iter().filter(|it| !it.hops.is_empty());
                tokens.any(|it| it.holder.id == "helper" && it.granted().iter().eq(["files:read"]))
            },
            then: "The tree strikes out what this hop left behind. No hop below it can get that back.",
        },
        Task {
            text: "Call `write_file` with that token.",
            hint: "Press “Call with it” on the token, or choose it under “Call as”.",
            is_done: |scene| {
                scene.call.token.is_some() && scene.shows("write_file", Reason::InsufficientScope)
            },
            then: "Refused for the same reason as an agent without the scope, though `planner` itself could write.",
        },
        Task {
            text: "Take `files:write` away from `planner`, then call `read_file` with the token.",
            hint: "Remove the scope on the Agents page. It was the only reason that `planner` could read.",
            is_done: |scene| {
                scene.call.token.is_some() && scene.shows("read_file", Reason::InsufficientScope)
            },
            then: "The token still lists `files:read`, and grants nothing. A token is worth only what its root agent holds right now, so there is no stale copy of a permission to hunt down.",
        },
    ],
};

fn reads(scene: &Scene<'_>, caller: Caller<'_>) -> bool {
    scene.allows(caller, "read_file", json!({"path": "/docs/plan.md"}))
}

pub(super) static KILL_SWITCH: Lesson = Lesson {
    slug: "kill-switch",
    title: "The kill switch",
    summary: "Stop one agent, and everything that it handed on.",
    page: "delegation",
    workspace: r#"{"version": 1,
        "agents": [{"id": "planner", "scopes": ["files:read"], "default_mode": "allow"},
                   {"id": "researcher", "scopes": [], "default_mode": "allow"},
                   {"id": "summarizer", "scopes": [], "default_mode": "allow"}],
        "tokens": [
            {"id": "t1", "from": "planner", "to": "researcher", "scopes": ["files:read"]},
            {"id": "t2", "from": "researcher", "to": "summarizer", "parent": "t1", "scopes": ["files:read"]}]}"#,
    tools: &["read_file"],
    call: r#"{"token": "t2", "tool": "read_file", "input": {"path": "/docs/plan.md"}}"#,
    tasks: &[
        Task {
            text: "`researcher` has been fed a poisoned page. With one switch, stop it and all that it delegated to, and leave `planner` working.",
            hint: "Point at a Kill button to see what it would cut off.",
            is_done: |scene| {
                let killed = scene.reason(Agent("researcher"), "read_file", json!({}));
                killed == Some(Reason::AgentInactive) && reads(scene, Agent("planner"))
            },
            then: "Nobody touched `summarizer` or its token, and it is refused with `chain_inactive`. The server checks every hop on every call. A signed token alone would have worked until it expired.",
        },
        Task {
            text: "It was a false alarm: the trouble is the token `t2`. Bring `researcher` back, and stop that token alone.",
            hint: "Revive the agent, then press Revoke on `t2`.",
            is_done: |scene| {
                let lowest = scene.reason(Token("t2"), "read_file", json!({}));
                reads(scene, Token("t1")) && lowest == Some(Reason::ChainInactive)
            },
            then: "A kill stops an agent in every chain; a revocation stops one token and those minted from it. Neither undoes a call that has already run.",
        },
    ],
};
