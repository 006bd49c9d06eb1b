//! Lessons on who is calling: scopes, delegation and the kill switch.

use serde_json::json;

use super::{Lesson, Scene, Task};
use crate::base::Caller::{Agent, Token};
use crate::base::{Caller, Reason, Verdict};
use crate::gate::Gate;

pub(super) static SCOPES: Lesson = Lesson {
    slug: "scopes",
    title: "Every tool requires a scope",
    summary: "An agent can call a tool only if it has the tool's scope. An allow rule cannot replace a missing scope.",
    page: "agents",
    workspace: r#"{"version": 1,
        "agents": [{"id": "assistant", "scopes": ["files:read"], "default_mode": "allow"}]}"#,
    tools: &["read_file", "send_email", "transfer_funds"],
    call: r#"{"agent": "assistant", "tool": "send_email",
        "input": {"to": "team@acme.example", "subject": "Hello"}}"#,
    tasks: &[
        Task {
            text: "The call from `assistant` to `send_email` is refused. Give the agent the one scope that it needs, and no others.",
            hint: "The verdict in the “Try a call” panel says which scope is missing. On the Agents page, type that scope into the agent's “add a scope” box.",
            is_done: |scene| {
                let transfer = scene.reason(Agent("assistant"), "transfer_funds", json!({}));
                let agents = scene.evaluator.workspace.agents.iter();
                let scopes = agents.filter(|it| it.id == "assistant").flat_map(|it| &it.scopes);
                let added = scopes.map(String::as_str).filter(|scope| *scope != "files:read");
                scene.shows("send_email", Reason::DefaultAllow)
                    && added.eq(["mail:send"])
                    && transfer == Some(Reason::InsufficientScope)
            },
            then: "The call now runs. The server checks that the agent has the tool's scope before it looks at any argument. The instructions that the model was given have no effect on this check.",
        },
        Task {
            text: "Now choose `transfer_funds` in “Try a call”. Add an allow rule for it, and see whether the call runs.",
            hint: "Under “MCP server”, open Rules. Press “Add a rule”, choose allow, and save the rule.",
            is_done: |scene| {
                let Gate { catalog, policy, .. } = &scene.evaluator.gate;
                let entry = catalog.resolve("transfer_funds");
                let mut rules = entry.into_iter().flat_map(|it| policy.rules_naming(it));
                rules.any(|(_, rule)| rule.effect == Verdict::Allow)
                    && scene.shows("transfer_funds", Reason::InsufficientScope)
            },
            then: "The call is still refused, and the trace shows that it never got to the policy step. Rules are checked after scopes, so a rule can restrict what an agent's scopes permit, but can never add to it.",
        },
    ],
};

pub(super) static DELEGATION: Lesson = Lesson {
    slug: "delegation",
    title: "Delegation never adds access",
    summary: "Pass some of an agent's scopes to a helper. When the agent loses a scope, the helper loses it too.",
    page: "delegation",
    workspace: r#"{"version": 1, "scope_implies": {"files:write": ["files:read"]},
        "agents": [{"id": "planner", "scopes": ["files:write"], "default_mode": "allow"},
                   {"id": "helper", "scopes": [], "default_mode": "allow"}]}"#,
    tools: &["read_file", "write_file"],
    call: r#"{"agent": "planner", "tool": "write_file",
        "input": {"path": "/docs/plan.md", "content": "Draft"}}"#,
    tasks: &[
        Task {
            text: "`planner` can read and write files. Create a token that lets `helper` read files, but not write them.",
            hint: "On the Delegation tab of Agents, press “Create a token”. Select only `files:read`, and press “Create”.",
            is_done: |scene| {
                let identities = scene.evaluator.gate.directory.identities();
                let mut tokens = identities.iter().filter(|it| !it.hops.is_empty());
                tokens.any(|it| it.holder.id == "helper" && it.granted().iter().eq(["files:read"]))
            },
            then: "On the token's card, the scope that it did not pass on is crossed out. A token that is created from this one cannot get that scope back.",
        },
        Task {
            text: "Call `write_file` with that token.",
            hint: "Press “Call with it” on the token, or choose it under “Call as”.",
            is_done: |scene| {
                scene.call.token.is_some() && scene.shows("write_file", Reason::InsufficientScope)
            },
            then: "The call is refused because the token does not have the `files:write` scope. It makes no difference that `planner` has it.",
        },
        Task {
            text: "Remove `files:write` from `planner`, then call `read_file` with the token.",
            hint: "Remove the scope on the Agents tab. `planner` could read only because `files:write` includes `files:read`.",
            is_done: |scene| {
                let by_planner = scene.reason(Agent("planner"), "read_file", json!({}));
                scene.call.token.is_some()
                    && scene.shows("read_file", Reason::InsufficientScope)
                    && by_planner == Some(Reason::InsufficientScope)
            },
            then: "The token still lists `files:read`, but the call is refused. A token gives only the scopes that its root agent, `planner`, has at the time of the call. So when you remove a scope, you do not have to find and update old tokens.",
        },
    ],
};

fn reads(scene: &Scene<'_>, caller: Caller<'_>) -> bool {
    scene.allows(caller, "read_file", json!({"path": "/docs/plan.md"}))
}

fn is_killed(scene: &Scene<'_>, id: &str) -> bool {
    scene.evaluator.workspace.agents.iter().any(|agent| agent.id == id && agent.killed)
}

pub(super) static KILL_SWITCH: Lesson = Lesson {
    slug: "kill-switch",
    title: "The kill switch",
    summary: "Stop one agent, and every token that depends on it.",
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
            text: "`researcher` has read a web page that contains malicious instructions. Use one kill switch to stop it and the token that it gave to `summarizer`. `planner` must keep working.",
            hint: "On the Delegation tab of Agents, each agent has a “Kill” button. Killing an agent also stops the tokens below it.",
            is_done: |scene| {
                let killed = scene.reason(Agent("researcher"), "read_file", json!({}));
                killed == Some(Reason::AgentInactive)
                    && reads(scene, Agent("planner"))
                    && !is_killed(scene, "summarizer")
            },
            then: "You did not change `summarizer` or its token, but calls with that token are now refused with `chain_inactive`. On every call, the server checks each agent and token in the chain. If it checked only the token's signature, the token would keep working until it expired.",
        },
        Task {
            text: "It turns out that `researcher` is fine, and the real problem is the token `t2`. Let `researcher` work again, and stop only that token.",
            hint: "Press “Revive” on `researcher`, then press “Revoke” on `t2`.",
            is_done: |scene| {
                let lowest = scene.reason(Token("t2"), "read_file", json!({}));
                reads(scene, Token("t1"))
                    && lowest == Some(Reason::ChainInactive)
                    && !is_killed(scene, "summarizer")
            },
            then: "Killing an agent stops it in every chain of tokens. Revoking a token stops only that token and the tokens that were created from it. Neither action undoes a call that has already run.",
        },
    ],
};
