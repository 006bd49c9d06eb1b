//! Generates random workspaces and calls. They use few names, so that rules often match calls.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use toolgate::workspace::Workspace;

pub const SCOPES: [&str; 4] = ["a:read", "a:write", "b", "admin"];
const AGENTS: [&str; 4] = ["ana", "bot", "ünï", "x"];
const TOOLS: [(&str, &str); 4] =
    [("one", "read"), ("one", "read_all"), ("two", "read"), ("two", "pay")];
const VERDICTS: [&str; 3] = ["allow", "ask", "deny"];

pub fn seeded() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(7);
    ProptestConfig { cases: 300, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn scopes() -> impl Strategy<Value = Vec<&'static str>> {
    subsequence(SCOPES.to_vec(), 0..=4)
}

pub fn constraint() -> impl Strategy<Value = Value> {
    let operators = vec![
        ("equals", json!(5)),
        ("equals", json!("5")),
        ("equals", json!(true)),
        ("equals", json!(" a\n")),
        ("in", json!(["a", "b, c"])),
        ("in", json!([1, 5.5])),
        ("prefix", json!("/d")),
        ("matches", json!("^\\w+$")),
        ("max", json!(100)),
        ("min", json!(u64::MAX)),
        ("within", json!("/docs/")),
        ("host", json!("*.Example.com")),
    ];
    (select(vec!["n", "s", "l[]", "o.k"]), select(operators), any::<bool>())
        .prop_map(|(arg, (name, operand), not)| json!({"arg": arg, name: operand, "not": not}))
}

fn rule() -> impl Strategy<Value = Value> {
    let tool = select(vec!["read", "read*", "*", "pay", "*a*", "gone"]);
    let server = proptest::option::of(select(vec!["one", "t*"]));
    let agent = proptest::option::of(select(AGENTS.to_vec()));
    (select(VERDICTS.to_vec()), tool, server, agent, -2..3, vec(constraint(), 0..3)).prop_map(
        |(effect, tool, server, agent, priority, constraints)| {
            json!({"effect": effect, "tool": tool, "server": server, "agent": agent,
                   "priority": priority, "constraints": constraints})
        },
    )
}

/// Tokens may claim scopes that their parents lack, as they can in a file edited by hand.
pub fn workspace() -> impl Strategy<Value = Workspace> {
    let agents = vec((scopes(), select(VERDICTS.to_vec()), prop::bool::weighted(0.1)), 4);
    let tokens = vec((0..4usize, 0..4usize, 0..6usize, scopes()), 0..6);
    (agents, tokens, vec(rule(), 0..12), vec(select(SCOPES.to_vec()), 4), scopes()).prop_map(
        |(agents, hops, mut rules, needed, implied)| {
            let agents = agents.iter().zip(AGENTS).map(|((scopes, mode, killed), id)| {
                json!({"id": id, "scopes": scopes, "default_mode": mode, "killed": killed})
            });
            let mut tokens: Vec<Value> = Vec::new();
            for (i, (from, to, parent, scopes)) in hops.into_iter().enumerate() {
                let parent = tokens.get(parent).cloned().unwrap_or(json!({"to": AGENTS[from]}));
                tokens.push(json!({"id": format!("t{i}"), "from": parent["to"], "to": AGENTS[to],
                                   "parent": parent["id"], "scopes": scopes}));
            }
            for (rule, id) in rules.iter_mut().rev().zip(1..) {
                rule["id"] = json!(id);
            }
            let servers = ["one", "two"].map(|name| {
                let own = TOOLS.iter().zip(&needed).filter(|((server, _), _)| *server == name);
                let tools = own.map(|((_, tool), scope)| {
                    json!({"name": tool, "required_scope": scope, "inputSchema": {}, "x-own": [1.5]})
                });
                json!({"name": name, "tools": tools.collect::<Vec<_>>()})
            });
            let file = json!({"version": 1, "name": "“Q1” \u{202e}", "servers": servers,
                "scope_implies": {"admin": implied, "a:write": ["a:read"]},
                "agents": agents.collect::<Vec<_>>(), "tokens": tokens, "rules": rules});
            Workspace::load(&file.to_string()).unwrap()
        },
    )
}

pub fn input() -> impl Strategy<Value = Value> {
    let value = || {
        let values = json!([
            null,
            5,
            "5",
            500,
            true,
            "a",
            "/docs/x",
            "/docs/../x",
            "https://a.example.com/"
        ]);
        select(values.as_array().unwrap().clone())
    };
    (value(), value(), vec(value(), 0..3), value())
        .prop_map(|(n, s, l, k)| json!({"n": n, "s": s, "l": l, "o": {"k": k}}))
}
