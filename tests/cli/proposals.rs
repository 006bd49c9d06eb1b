//! The narrow policy that `toolgate replay` proposes from a log of the gate.

use serde_json::{Value, json};

use crate::support::Scratch;

fn project(default_mode: &str, rules: Value, tests: Value) -> Scratch {
    let tool = |name, properties| json!({"name": name, "required_scope": "use", "inputSchema": {"type": "object", "properties": properties}});
    let text = json!({"type": "string"});
    let tools = [
        tool("read", json!({"path": text})),
        tool("read_all", json!({"paths": {"type": "array", "items": text}})),
        tool("fetch", json!({"url": text})),
        tool("pay", json!({"to": text, "amount": {"type": "number"}, "password": text})),
        tool("wipe", json!({})),
        tool("save", json!({"path": text})),
        tool("list_directory", json!({"path": text})),
    ];
    let agents = json!([{"id": "bot", "scopes": ["use"], "default_mode": default_mode}]);
    let scratch = Scratch::new();
    scratch.write("p.json", json!({"version": 1, "servers": [{"name": "s", "tools": tools}], "agents": agents, "rules": rules, "tests": tests}).to_string());
    scratch
}

/// Has the hook decide and log a call in the project `/work`.
fn log(scratch: &Scratch, tool: &str, input: Value) {
    let event = json!({"tool_name": format!("mcp__s__{tool}"), "tool_input": input});
    assert_eq!(
        scratch
            .pipe("hook p.json --agent bot --log log.jsonl --cwd /work", event.to_string())
            .status,
        0
    );
}

fn verdict(scratch: &Scratch, tool: &str, input: Value) -> Value {
    let ran = scratch.run(&format!(
        "check p.json --agent bot --cwd /other --tool {tool} --input {input} --json"
    ));
    serde_json::from_str::<Value>(&ran.stdout).unwrap()["decision"].clone()
}

#[test]
fn the_proposal_permits_what_was_used_in_any_copy_of_the_project_and_nothing_else() {
    let rules = json!([
        {"id": 1, "priority": 1, "effect": "deny", "tool": "read", "constraints": [{"arg": "path", "within": "${project}/docs/private"}]},
        {"id": 2, "priority": 2, "effect": "allow", "tool": "w*"},
    ]);
    let scratch = project("allow", rules, json!([]));
    for path in ["/work/docs/a.md", "/work/src", "/work/docs/private/key"] {
        log(&scratch, "read", json!({"path": path}));
    }
    log(&scratch, "read_all", json!({"paths": ["/work/lib/a/x.rs", "/work/lib/b/y.rs"]}));
    log(&scratch, "fetch", json!({"url": "https://Docs.example/a?access_token=abcd1234efgh5678"}));
    log(&scratch, "pay", json!({"to": "acme", "amount": 40, "password": "hunter2hunter2"}));
    let report = scratch.run("replay p.json log.jsonl --write --json").json(0);
    assert_eq!((&report["allow"], &report["deny"]), (&json!(5), &json!(1)));
    for (tool, input, expected) in [
        ("read", json!({"path": "/other/docs/b.md"}), "allow"),
        ("read", json!({"path": "/other/src/a/b.rs"}), "allow"),
        ("read", json!({"path": "/other/docs/private/key"}), "deny"),
        ("read", json!({"path": "/other/.env"}), "deny"),
        ("read", json!({"path": "/work/docs/a.md"}), "deny"),
        ("read_all", json!({"paths": ["/other/lib/a/x.rs", "/other/lib/b/y.rs"]}), "allow"),
        ("read_all", json!({"paths": ["/other/lib/a/x.rs", "/etc/passwd"]}), "deny"),
        ("fetch", json!({"url": "https://docs.example/b"}), "allow"),
        ("fetch", json!({"url": "https://docs.example.evil.example/"}), "deny"),
        ("pay", json!({"to": "acme", "amount": 40, "password": "another"}), "allow"),
        ("pay", json!({"to": "acme", "amount": 41}), "deny"),
        ("pay", json!({"to": "evil", "amount": 1}), "deny"),
        ("wipe", json!({}), "deny"),
    ] {
        assert_eq!(verdict(&scratch, tool, input.clone()), expected, "{tool} {input}");
    }
    let again = scratch.run("replay p.json log.jsonl --write --json").json(0);
    assert_eq!(
        (&again["allow"], &again["proposal"]["is_in_place"], &again["written"]["file"]),
        (&json!(5), &json!(true), &Value::Null)
    );
}

#[test]
fn a_users_narrow_allow_rule_is_not_widened_and_an_unanswered_ask_stays_one() {
    let rules = json!([{"id": 1, "priority": 1, "effect": "allow", "tool": "pay", "constraints": [{"arg": "amount", "min": 10}]}]);
    let scratch = project("ask", rules, json!([]));
    log(&scratch, "pay", json!({"amount": 40}));
    log(&scratch, "wipe", json!({}));
    scratch.run("replay p.json log.jsonl --write --json").json(0);
    let verdicts =
        [("pay", json!({"amount": 20})), ("pay", json!({"amount": -5})), ("wipe", json!({}))];
    assert_eq!(
        verdicts.map(|(tool, input)| verdict(&scratch, tool, input)),
        ["allow", "deny", "ask"]
    );
}

#[test]
fn many_folders_give_way_to_their_parent_but_never_to_the_whole_disk() {
    let scratch = project("allow", json!([]), json!([]));
    (0..25).for_each(|n| log(&scratch, "read", json!({"path": format!("/work/src/m{n}/a.rs")})));
    log(&scratch, "read", json!({"path": "/a.txt"}));
    scratch.run("replay p.json log.jsonl --write --json").json(0);
    let paths = ["/other/src/new/b.rs", "/a.txt", "/other/b.rs", "/b.txt"];
    assert_eq!(
        paths.map(|path| verdict(&scratch, "read", json!({"path": path}))),
        ["allow", "allow", "deny", "deny"]
    );
}

#[test]
fn a_proposal_that_would_fail_a_test_is_not_written() {
    let scratch = project(
        "allow",
        json!([]),
        json!([{"name": "wipes", "call": {"agent": "bot", "tool": "wipe"}, "expect": "allow"}]),
    );
    log(&scratch, "pay", json!({}));
    let before = scratch.read("p.json");
    scratch.run("replay p.json log.jsonl --write").assert_refused("would fail the test \"wipes\"");
    assert_eq!(scratch.read("p.json"), before);
}

#[test]
fn a_proposal_does_not_reach_the_projects_own_files_or_an_unlimited_place_without_a_prompt() {
    let path = |path: &str| json!({"path": path});
    let paths = |paths: &[&str]| json!({"paths": paths});
    for (tool, logged, tried, expected) in [
        ("save", vec![path("/work/README.md")], path("/other/README.md"), "allow"),
        ("save", vec![path("/work/README.md")], path("/other/p.json"), "deny"),
        ("save", vec![path("/work/.claude/a.md")], path("/other/.claude/settings.json"), "deny"),
        ("save", vec![path("/work")], path("/other/p.json"), "ask"),
        ("read", vec![path("/etc/app/a.conf")], path("/etc/app/key.pem"), "deny"),
        ("read", vec![path("~/a")], path("/etc/passwd"), "ask"),
        ("read", vec![path("a"), path("/work/a")], path("/etc/passwd"), "ask"),
        ("read", vec![path("docs/a.md")], path("docs/b.md"), "allow"),
        ("list_directory", vec![path("/work/api/v1.2")], path("/other/api"), "deny"),
        (
            "read_all",
            vec![paths(&["/work/a/x.md"]), paths(&["/work/b/y.md"])],
            paths(&["/other/.env"]),
            "deny",
        ),
    ] {
        let scratch = project("allow", json!([]), json!([]));
        logged.into_iter().for_each(|input| log(&scratch, tool, input));
        scratch.run("replay p.json log.jsonl --write --json").json(0);
        assert_eq!(verdict(&scratch, tool, tried.clone()), expected, "{tool} {tried}");
    }
}
