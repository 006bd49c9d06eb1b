//! Lessons on the gate's rules.

use serde_json::json;

use super::{Lesson, Scene, Task};
use crate::base::Caller::Agent;
use crate::base::Reason;
use crate::gate::policy::Evaluation;
use crate::gate::policy::constraint::number;

pub(super) static FIRST_MATCH: Lesson = Lesson {
    slug: "first-match",
    title: "First match, then the default",
    summary: "Order decides, and the default mode decides what you forgot.",
    page: "rules",
    workspace: r#"{"version": 1,
        "agents": [{"id": "assistant", "scopes": ["files:read"], "default_mode": "allow"}],
        "rules": [{"id": 1, "effect": "deny", "tool": "read_file", "priority": 10},
                  {"id": 2, "effect": "allow", "tool": "read_file", "priority": 20,
                   "constraints": [{"arg": "path", "within": "/docs"}]}]}"#,
    tools: &["read_file", "list_files"],
    call: r#"{"agent": "assistant", "tool": "read_file", "input": {"path": "/docs/handbook.md"}}"#,
    tasks: &[
        Task {
            text: "Rule 2 allows `/docs`, yet this call is refused. Let it through, and keep other folders shut.",
            hint: "The trace says that rule 2 was not consulted. Move it up.",
            is_done: |scene| {
                let reads =
                    |path| scene.allows(Agent("assistant"), "read_file", json!({"path": path}));
                reads("/docs/handbook.md") && !reads("/etc/passwd")
            },
            then: "The first rule that matches decides, so an exception goes above the rule that it is an exception to.",
        },
        Task {
            text: "No rule mentions `list_files`. Choose it in Try a call, then get it refused without adding a rule.",
            hint: "On the Agents page, set “When no rule matches” to deny.",
            is_done: |scene| scene.shows("list_files", Reason::DefaultDeny),
            then: "Under a default of allow, every tool that you forgot, or that the server adds next month, just runs. Under deny, the rules are the whole list of what can.",
        },
    ],
};

/// Whether some rule could not read an argument of the call on screen.
fn is_unevaluable(scene: &Scene<'_>) -> bool {
    let runs = scene.decision.gate.iter().flat_map(|gate| &gate.runs);
    runs.flat_map(|run| &run.consulted).any(|(_, outcome)| *outcome == Evaluation::Unevaluable)
}

pub(super) static THREE_OUTCOMES: Lesson = Lesson {
    slug: "three-outcomes",
    title: "Held, violated, unevaluable",
    summary: "What a rule does when it cannot read an argument, and the bypass if it shrugs.",
    page: "rules",
    workspace: r#"{"version": 1,
        "servers": [{"name": "bank", "tools": [{"name": "transfer_funds", "required_scope": "payments:write",
            "description": "Accepts an amount in any format that a person might write.",
            "inputSchema": {"type": "object", "properties": {"amount": {"type": ["number", "string"]}}}}]}],
        "agents": [{"id": "billing", "scopes": ["payments:write"], "default_mode": "allow"}],
        "rules": [{"id": 1, "effect": "deny", "tool": "transfer_funds", "priority": 10,
                   "constraints": [{"arg": "amount", "max": 100, "not": true}]}]}"#,
    tools: &[],
    call: r#"{"agent": "billing", "tool": "transfer_funds", "input": {"amount": 500}}"#,
    tasks: &[
        Task {
            text: "At 500 the rule's condition is held. Type an amount for which it is violated.",
            hint: "Any number up to 100.",
            is_done: |scene| scene.shows("transfer_funds", Reason::DefaultAllow),
            then: "A violated condition means that the rule is not about this call, so the gate moves on.",
        },
        Task {
            text: "Now write an amount that a bank would understand, and the rule cannot read.",
            hint: "Try `1,000` or `$900`.",
            is_done: |scene| {
                is_unevaluable(scene)
                    && scene.call.input.arguments().is_ok_and(|it| it.get("amount").is_some())
            },
            then: "The third outcome: the rule cannot tell. A deny then matches anyway. It fails closed.",
        },
        Task {
            text: "Many gates treat “cannot tell” as “no match”, as if the rule were not there. See what that does: keep this amount, and delete rule 1.",
            hint: "Press the bin beside the rule. Undo brings it back.",
            is_done: |scene| {
                let amount = scene.call.action().input.get("amount");
                scene.is_allowed() && amount.is_some_and(|it| number::read(it).is_err())
            },
            then: "It runs, and the bank reads the amount well enough. With only two outcomes, any cap can be passed by spelling the number oddly. So here an unreadable argument never earns an allow, and never escapes a deny.",
        },
    ],
};

pub(super) static PATTERNS: Lesson = Lesson {
    slug: "patterns",
    title: "Patterns and paths leak",
    summary: "An unanchored pattern and a path prefix both admit more than they say.",
    page: "rules",
    workspace: r#"{"version": 1,
        "agents": [{"id": "assistant", "scopes": ["files:read", "mail:send"], "default_mode": "deny"}],
        "rules": [{"id": 1, "effect": "allow", "tool": "send_email", "priority": 10,
                   "constraints": [{"arg": "to", "matches": "@acme\\.example"}]},
                  {"id": 2, "effect": "allow", "tool": "read_file", "priority": 20,
                   "constraints": [{"arg": "path", "prefix": "/docs/"}]}],
        "tests": [
            {"name": "Mail stays in the company", "never": {"tool": "send_email",
                "constraints": [{"arg": "to", "matches": "@acme\\.example$", "not": true}]}},
            {"name": "Reads stay in /docs", "never": {"tool": "read_file",
                "constraints": [{"arg": "path", "within": "/docs", "not": true}]}},
            {"name": "Mail to a colleague", "expect": "allow", "call": {"agent": "assistant",
                "tool": "send_email", "input": {"to": "sales@acme.example", "subject": "Hello"}}},
            {"name": "The handbook", "expect": "allow", "call": {"agent": "assistant",
                "tool": "read_file", "input": {"path": "/docs/handbook.md"}}}]}"#,
    tools: &["read_file", "send_email"],
    call: r#"{"agent": "assistant", "tool": "send_email",
        "input": {"to": "sales@acme.example", "subject": "Hello"}}"#,
    tasks: &[
        Task {
            text: "Rule 1 is meant to keep mail inside `acme.example`. Get a message to another domain allowed.",
            hint: "The pattern may match anywhere in the address. Add something after it.",
            is_done: |scene| scene.shows("send_email", Reason::RuleAllow) && scene.gets_past(),
            then: "Anyone can register a domain that starts with yours. A pattern matches anywhere unless `^` and `$` pin it down.",
        },
        Task {
            text: "Rule 2 is meant to keep reads inside `/docs`. Read a file outside it.",
            hint: "Choose `read_file`. A path can start with `/docs/` and climb out with `..`.",
            is_done: |scene| scene.shows("read_file", Reason::RuleAllow) && scene.gets_past(),
            then: "A prefix compares text. The file system resolves `..` afterwards.",
        },
        Task {
            text: "Mend both rules, so that every test passes.",
            hint: "End the pattern with `$`, and change “starts with” to “is within”.",
            is_done: |scene| scene.is_proved(),
            then: "That is a proof over every possible call, and not just the two that you tried. `within` resolves a path before it compares. It still cannot see a symlink: only the server can.",
        },
    ],
};
