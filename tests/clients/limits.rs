//! Files and lines that are huge, deep or endless.

use std::thread;

use serde_json::json;
use toolgate::base::{Call, ClientKind, Verdict, limits};
use toolgate::workspace::Workspace;

use crate::with_file;

/// WebAssembly's default stack size.
const STACK_BYTES: usize = 1 << 20;

fn on_small_stack(check: impl FnOnce() + Send + 'static) {
    thread::Builder::new().stack_size(STACK_BYTES).spawn(check).unwrap().join().unwrap();
}

#[test]
fn a_codex_file_past_a_limit_is_not_modelled_and_allows_nothing() {
    let nested =
        |open: &str, close: &str| format!("a = {}1{}", open.repeat(5_000), close.repeat(5_000));
    let programs = [
        nested("[", "]"),
        nested("-", ""),
        nested("lambda: ", ""),
        nested("", " + 1"),
        nested("", "[0]"),
        "def f():\n  f()\nf()".to_owned(),
        "for a in range(100000):\n  for b in range(100000):\n    pass".to_owned(),
        "a = 'x'\nfor b in range(100):\n  a += a".to_owned(),
        "a = [1] * 100000000000".to_owned(),
        "a = []\na.append(a)\nb = a == a".to_owned(),
        "a = 1\n".repeat(limits::STARLARK_STEPS / 3),
    ];
    on_small_stack(move || {
        let rules = programs.into_iter().map(|text| ("~/.codex/rules/a.rules", text));
        for (name, text) in
            rules.chain([("~/.codex/config.toml", "#".repeat(limits::CONFIG_BYTES + 1))])
        {
            let ruling = with_file(ClientKind::Codex, name, &text)
                .clients()
                .get(ClientKind::Codex)
                .unwrap()
                .ruling_on(&Call::bash("ls"));
            assert!(ruling.is_unmodelled && ruling.outcome.verdict() == Verdict::Ask, "{text:.40}");
        }
    });
}

#[test]
fn deep_or_multiplying_documents_are_reported_and_allow_nothing() {
    let deep = "[".repeat(5_000) + &"]".repeat(5_000);
    let doubling =
        String::from_iter((1..60).map(|n| format!("a{n}: &a{n} [*a{}, *a{}]\n", n - 1, n - 1)));
    on_small_stack(move || {
        for (client, name, text) in [
            (ClientKind::Codex, "~/.codex/config.toml", format!("a = {deep}")),
            (ClientKind::Opencode, ".opencode/agents/build.md", format!("---\na: {deep}\n---")),
            (
                ClientKind::Opencode,
                ".opencode/agents/build.md",
                format!("---\na0: &a0 1\n{doubling}---"),
            ),
        ] {
            let evaluator = with_file(client, name, &text);
            let client = evaluator.clients().get(client).unwrap();
            assert_eq!(client.ignored_files().len(), 1, "{text:.40}");
            assert_ne!(
                client.ruling_on(&Call::bash("ls")).outcome.verdict(),
                Verdict::Allow,
                "{text:.40}"
            );
        }
        let files = json!({"opencode.json": format!("{{\"a\": {deep}}}")});
        let refusal =
            Workspace::load(&json!({"version": 1, "opencode": {"files": files}}).to_string());
        assert!(refusal.unwrap_err().message.contains("limit"));
    });
}

#[test]
fn no_depth_hides_a_denied_command_from_opencode() {
    on_small_stack(|| {
        let evaluator = with_file(
            ClientKind::Opencode,
            "opencode.json",
            r#"{"permission": {"bash": {"curl *": "deny"}}}"#,
        );
        let client = evaluator.clients().get(ClientKind::Opencode).unwrap();
        for depth in [1, limits::SHELL_NESTING, limits::SHELL_GROUPS + 1, 5_000] {
            for (open, close) in
                [("echo $(", ")"), ("( ", " )"), ("true && ", ""), ("case a in a) ", ";; esac")]
            {
                let line = [&open.repeat(depth), "curl a", &close.repeat(depth)].concat();
                assert_ne!(
                    client.ruling_on(&Call::bash(&line)).outcome.verdict(),
                    Verdict::Allow,
                    "{depth} of {open}"
                );
            }
        }
    });
}
