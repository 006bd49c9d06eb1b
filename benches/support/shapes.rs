//! Policies whose rules are hard to index, each with a second version to compare it with.

use serde_json::{Value, json};

pub struct Shape {
    pub name: &'static str,
    /// The end of the files' names.
    pub extension: &'static str,
    /// The old and the new version, with about this many rules.
    pub versions: fn(usize) -> [String; 2],
    /// The client to convert to, if these are a client's settings.
    pub other_client: Option<&'static str>,
}

pub const SHAPES: [Shape; 10] = [
    Shape {
        name: "gate, disjoint repositories",
        extension: "json",
        versions: |count| {
            sorted_by_effect(
                count,
                |n| json!([{"arg": "owner", "equals": word(n / 10)}, {"arg": "repo", "equals": word(n)}]),
            )
        },
        other_client: None,
    },
    Shape {
        name: "gate, disjoint folders",
        extension: "json",
        versions: |count| {
            sorted_by_effect(
                count,
                |n| json!([{"arg": "path", "within": format!("/data/{}", word(n))}]),
            )
        },
        other_client: None,
    },
    Shape {
        name: "gate, disjoint ranges",
        extension: "json",
        versions: |count| {
            sorted_by_effect(
                count,
                |n| json!([{"arg": "amount", "min": n * 10}, {"arg": "amount", "max": n * 10 + 9}]),
            )
        },
        other_client: None,
    },
    Shape {
        name: "Claude Code, one program's scripts",
        extension: "json",
        versions: |count| claude_code(count, |it| format!("Bash(npm run {it}:*)")),
        other_client: Some("codex"),
    },
    Shape {
        name: "Claude Code, a leading star",
        extension: "json",
        versions: |count| claude_code(count, |it| format!("Bash(* --{it} *)")),
        other_client: Some("opencode"),
    },
    Shape {
        name: "Claude Code, paths with no literal name",
        extension: "json",
        versions: |count| claude_code(count, |it| format!("Edit(**/*.{it})")),
        other_client: Some("opencode"),
    },
    Shape {
        name: "opencode, a leading star",
        extension: "json",
        versions: |count| opencode(count, "bash", |it| format!("* --{it} *")),
        other_client: Some("claude-code"),
    },
    Shape {
        name: "opencode, paths with no literal name",
        extension: "json",
        versions: |count| opencode(count, "edit", |it| format!("*.{it}")),
        other_client: Some("claude-code"),
    },
    Shape {
        name: "Codex, prefixes",
        extension: "rules",
        versions: |count| codex(count, |n| json!([word(n / 10), word(n)])),
        other_client: Some("claude-code"),
    },
    Shape {
        name: "Codex, one program's alternatives",
        extension: "rules",
        versions: |count| codex(count, |n| json!(["git", ["fetch", "log"], word(n)])),
        other_client: Some("claude-code"),
    },
];

/// A different word of four letters for each number.
fn word(n: usize) -> String {
    (0..4).map(|place| char::from(b'a' + (n / 26_usize.pow(place) % 26) as u8)).collect()
}

fn is_denied(n: usize) -> bool {
    n.is_multiple_of(4)
}

/// The new version has the same rules, sorted by effect.
fn sorted_by_effect(count: usize, constraints: fn(usize) -> Value) -> [String; 2] {
    [0, count].map(|step| {
        let effect = |n| ["deny", "allow"][usize::from(!is_denied(n))];
        let rule = |n| json!({"id": n, "priority": n + usize::from(!is_denied(n)) * step, "effect": effect(n), "tool": "t", "constraints": constraints(n)});
        json!({
            "version": 1,
            "servers": [{"name": "s", "tools": [{"name": "t", "required_scope": "use", "inputSchema": {}}]}],
            "agents": [{"id": "a", "scopes": ["use"], "default_mode": "ask"}],
            "rules": Value::from_iter((0..count).map(rule)),
            "tests": [{"name": "denied", "never": {"tool": "t", "constraints": constraints(4)}}],
        })
        .to_string()
    })
}

fn claude_code(count: usize, rule: fn(String) -> String) -> [String; 2] {
    [count, count + 2].map(|count| {
        let list = |denied| {
            Value::from_iter((0..count).filter(|n| is_denied(*n) == denied).map(word).map(rule))
        };
        json!({"permissions": {"allow": list(false), "deny": list(true)}}).to_string()
    })
}

fn opencode(count: usize, tool: &str, pattern: fn(String) -> String) -> [String; 2] {
    [count, count + 2].map(|count| {
        let own =
            (0..count).map(|n| (pattern(word(n)), if is_denied(n) { "deny" } else { "allow" }));
        let rules = Value::from_iter([("*".to_owned(), "ask")].into_iter().chain(own));
        json!({"$schema": "https://opencode.ai/config.json", "permission": {tool: rules}})
            .to_string()
    })
}

fn codex(count: usize, pattern: fn(usize) -> Value) -> [String; 2] {
    let rule = |n| {
        let decision = if is_denied(n) { "forbidden" } else { "allow" };
        format!("prefix_rule(pattern={}, decision='{decision}')\n", pattern(n))
    };
    [count, count + 2].map(|count| (0..count).map(rule).collect())
}
