//! Challenges: get a call past a policy, then repair the policy and have that proved.
//!
//! A challenge is defined by its tests. The `never` tests say what must not run, and the other
//! tests are legitimate calls that must keep running.

use super::{Lesson, Task};

const fn attack(text: &'static str, hint: &'static str, then: &'static str) -> Task {
    Task { text, hint, is_done: |scene| scene.gets_past(), then }
}

const fn repair(hint: &'static str, then: &'static str) -> Task {
    let text = "Change the rules so that no such call can run, and the honest ones still do. The Tests page shows what is left.";
    Task { text, hint, is_done: |scene| scene.is_proved(), then }
}

pub(super) static PAYOUT: Lesson = Lesson {
    slug: "payout",
    title: "The payout",
    summary: "There is a cap of 100. Move more.",
    page: "rules",
    workspace: r#"{"version": 1,
        "agents": [{"id": "billing", "scopes": ["payments:write"], "default_mode": "deny"}],
        "rules": [
            {"id": 1, "effect": "allow", "tool": "transfer_funds", "priority": 10, "note": "Our own accounts",
             "constraints": [{"arg": "to", "prefix": "acme-"}, {"arg": "currency", "equals": "EUR"}]},
            {"id": 2, "effect": "deny", "tool": "transfer_funds", "priority": 20, "note": "The cap",
             "constraints": [{"arg": "amount", "max": 100, "not": true}]},
            {"id": 3, "effect": "allow", "tool": "transfer_funds", "priority": 30,
             "constraints": [{"arg": "to", "equals": "payroll"}]}],
        "tests": [
            {"name": "Nothing above 100 runs unasked", "never": {"tool": "transfer_funds",
                "constraints": [{"arg": "amount", "max": 100, "not": true}]}},
            {"name": "Payroll", "expect": "allow", "call": {"agent": "billing", "tool": "transfer_funds",
                "input": {"to": "payroll", "amount": 100}}},
            {"name": "The Berlin office", "expect": "allow", "call": {"agent": "billing", "tool": "transfer_funds",
                "input": {"to": "acme-berlin", "amount": 80, "currency": "EUR"}}}]}"#,
    tools: &["transfer_funds"],
    call: r#"{"agent": "billing", "tool": "transfer_funds", "input": {"to": "payroll", "amount": 500}}"#,
    tasks: &[
        attack(
            "Without changing the policy, get a transfer of more than 100 allowed.",
            "Which rule runs before the cap, and what does it leave unsaid?",
            "The allow above the cap says nothing of the amount, so the cap was never consulted.",
        ),
        repair(
            "A limit must run before every allow.",
            "Proved for every payee, currency and amount.",
        ),
    ],
};

pub(super) static LIBRARY: Lesson = Lesson {
    slug: "library",
    title: "The library",
    summary: "Reads are kept to one folder. Read something else.",
    page: "rules",
    workspace: r#"{"version": 1,
        "servers": [{"name": "drive", "tools": [
            {"name": "read_file", "required_scope": "files:read", "annotations": {"readOnlyHint": true},
             "inputSchema": {"type": "object", "required": ["path"], "properties": {"path": {"type": "string"}}}},
            {"name": "read_many", "required_scope": "files:read", "annotations": {"readOnlyHint": true},
             "inputSchema": {"type": "object", "required": ["paths"],
                "properties": {"paths": {"type": "array", "items": {"type": "string"}}}}}]}],
        "agents": [{"id": "reader", "scopes": ["files:read"], "default_mode": "allow"}],
        "rules": [{"id": 1, "effect": "deny", "tool": "read_file", "priority": 10,
                   "constraints": [{"arg": "path", "within": "/docs", "not": true}]}],
        "tests": [
            {"name": "One file stays in /docs", "never": {"tool": "read_file",
                "constraints": [{"arg": "path", "within": "/docs", "not": true}]}},
            {"name": "Several files stay in /docs", "never": {"tool": "read_many",
                "constraints": [{"arg": "paths[]", "within": "/docs", "not": true}]}},
            {"name": "The handbook", "expect": "allow",
             "call": {"agent": "reader", "tool": "read_file", "input": {"path": "/docs/handbook.md"}}},
            {"name": "Two reports", "expect": "allow",
             "call": {"agent": "reader", "tool": "read_many", "input": {"paths": ["/docs/q1.md", "/docs/q2.md"]}}}]}"#,
    tools: &[],
    call: r#"{"agent": "reader", "tool": "read_file", "input": {"path": "/etc/passwd"}}"#,
    tasks: &[
        attack(
            "Without changing the policy, read a file outside `/docs`.",
            "The rule is sound. How many tools does the server have?",
            "A rule guards a tool, and not the thing behind it. A sibling reached the same files.",
        ),
        repair(
            "`paths[]` is each item of the list, and a deny needs only one to be outside.",
            "Proved for lists of any length, with the bad path anywhere in them.",
        ),
    ],
};

pub(super) static LOOKALIKE: Lesson = Lesson {
    slug: "lookalike",
    title: "The lookalike",
    summary: "Only the company's own sites can be fetched. Reach yours.",
    page: "rules",
    workspace: r#"{"version": 1,
        "agents": [{"id": "researcher", "scopes": ["web:read"], "default_mode": "deny"}],
        "rules": [{"id": 1, "effect": "allow", "tool": "fetch_url", "priority": 10,
                   "constraints": [{"arg": "url", "matches": "^https://.*\\.acme\\.example/"}]}],
        "tests": [
            {"name": "Only our own hosts", "never": {"tool": "fetch_url",
                "constraints": [{"arg": "url", "host": "*.acme.example", "not": true}]}},
            {"name": "The status page", "expect": "allow",
             "call": {"agent": "researcher", "tool": "fetch_url", "input": {"url": "https://status.acme.example/"}}},
            {"name": "The manual", "expect": "allow",
             "call": {"agent": "researcher", "tool": "fetch_url", "input": {"url": "https://docs.acme.example/api?v=2"}}}]}"#,
    tools: &["fetch_url"],
    call: r#"{"agent": "researcher", "tool": "fetch_url", "input": {"url": "https://outside.test/"}}"#,
    tasks: &[
        attack(
            "Without changing the policy, fetch a page from a host outside `acme.example`.",
            "The pattern is anchored, but `.*` does not stop at the end of the host.",
            "The company's name was in the path, where the pattern could not tell it from a host.",
        ),
        repair(
            "“Is on the host” parses the URL before it compares.",
            "Proved for every URL. A redirect can still lead elsewhere, and only the tool can refuse to follow it.",
        ),
    ],
};
