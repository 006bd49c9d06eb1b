//! Challenges: get a call past a policy, then repair the policy and have that proved.
//!
//! A challenge is defined by its tests. The `never` tests say what must not run, and the other
//! tests are legitimate calls that must keep running.

use serde_json::Value;
use url::Url;

use super::scene::{is_outside_host, is_password_file};
use super::{Lesson, Task};

const fn repair(hint: &'static str, then: &'static str) -> Task {
    let text = "Change the rules so that no call like this can run, but legitimate calls still do. The Tests page, under “Check”, shows which tests still fail.";
    Task { text, hint, is_done: |scene| scene.is_proved(), then }
}

pub(super) static PAYOUT: Lesson = Lesson {
    slug: "payout",
    title: "The payout",
    summary: "Transfers are limited to 100. Find a way to transfer more.",
    page: "rules",
    workspace: r#"{"version": 1,
        "agents": [{"id": "billing", "scopes": ["payments:write"], "default_mode": "deny"}],
        "rules": [
            {"id": 1, "effect": "allow", "tool": "transfer_funds", "priority": 10, "note": "Our own accounts",
             "constraints": [{"arg": "to", "prefix": "acme-"}, {"arg": "currency", "equals": "EUR"}]},
            {"id": 2, "effect": "deny", "tool": "transfer_funds", "priority": 20, "note": "The limit",
             "constraints": [{"arg": "amount", "max": 100, "not": true}]},
            {"id": 3, "effect": "allow", "tool": "transfer_funds", "priority": 30,
             "constraints": [{"arg": "to", "equals": "payroll"}]}],
        "tests": [
            {"name": "No transfer over 100 runs without a prompt", "never": {"tool": "transfer_funds",
                "constraints": [{"arg": "amount", "max": 100, "not": true}]}},
            {"name": "Payroll", "expect": "allow", "call": {"agent": "billing", "tool": "transfer_funds",
                "input": {"to": "payroll", "amount": 100}}},
            {"name": "The Berlin office", "expect": "allow", "call": {"agent": "billing", "tool": "transfer_funds",
                "input": {"to": "acme-berlin", "amount": 80, "currency": "EUR"}}}]}"#,
    tools: &["transfer_funds"],
    call: r#"{"agent": "billing", "tool": "transfer_funds", "input": {"to": "payroll", "amount": 500}}"#,
    tasks: &[
        Task {
            text: "Without changing the policy, get a transfer of more than 100 allowed.",
            hint: "Look at the rule that comes before the limit. Which argument does it not check?",
            is_done: |scene| scene.gets_past(),
            then: "Rule 1 allows the call without checking the amount. It comes first, so the limit in rule 2 was never checked.",
        },
        repair(
            "The rule that sets the limit must come before every allow rule.",
            "Toolgate proved that no transfer over 100 runs without a prompt, for every payee and currency.",
        ),
    ],
};

pub(super) static LIBRARY: Lesson = Lesson {
    slug: "library",
    title: "The library",
    summary: "The agent should read only one folder. Find a way to read a file outside it.",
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
        Task {
            text: "Reads should stay inside `/docs`. Without changing the policy, get a read of `/etc/passwd` allowed.",
            hint: "The rule for `read_file` is correct. Look in the Catalog for other tools that the server has.",
            is_done: |scene| {
                let paths = scene.argument("paths").and_then(Value::as_array).into_iter().flatten();
                paths.filter_map(Value::as_str).any(is_password_file) && scene.gets_past()
            },
            then: "A rule restricts a tool, not the files that the tool reads. `read_many` can read the same files, and no rule mentions it.",
        },
        repair(
            "Add a deny rule for `read_many` with a constraint on `paths[]`, which means each item of the list. A deny rule matches if the constraint is true for any one item.",
            "Toolgate proved this for lists of any length, wherever the outside path is in the list.",
        ),
    ],
};

pub(super) static LOOKALIKE: Lesson = Lesson {
    slug: "lookalike",
    title: "The lookalike",
    summary: "The agent should fetch only the company's own sites. Find a way to fetch another site.",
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
        Task {
            text: "Only hosts under `acme.example` should be allowed. Without changing the policy, get a fetch from `outside.test` allowed.",
            hint: "The `.*` in the pattern can match `/` too, so `.acme.example/` does not have to be part of the host.",
            is_done: |scene| {
                let url = scene.text("url").and_then(|url| Url::parse(url).ok());
                url.is_some_and(|url| url.host_str().is_some_and(is_outside_host))
                    && scene.gets_past()
            },
            then: "The company's domain came after the host in your URL. The pattern compares only text, so it cannot tell the host from the rest of the URL.",
        },
        repair(
            "Replace the pattern with “is on the host”, which parses the URL and compares only its host.",
            "Toolgate proved this for every URL. An allowed page can still redirect to another host, and only the tool itself can refuse to follow the redirect.",
        ),
    ],
};
