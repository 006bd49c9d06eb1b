//! Files with other encodings or line endings give the same results as plain ones, and control
//! characters in them never reach the terminal.

use serde_json::{Value, json};

use crate::replay::transcript;
use crate::support::Scratch;

fn saved_forms(text: &str) -> [(&'static str, Vec<u8>); 5] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        ("byte-order mark", format!("\u{feff}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("UTF-16", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("blank lines", format!("\n{}\n \n", text.replace('\n', "\n\n")).into()),
        ("no final newline", text.trim_end().into()),
    ]
}

#[test]
fn how_a_file_was_saved_changes_nothing() {
    let scratch = Scratch::new();
    let settings = "{\n\"permissions\": {\"deny\": [\"Bash(echo café)\"]}\n}\n";
    let call = "{\"tool\":\"Bash\",\"input\":{\"command\":\"echo café\"}}\n";
    let event = "{\"tool_name\":\"mcp__shop__refund\",\"tool_input\":{\"amount\":500}}\n";
    scratch.write("settings.json", settings).write("calls.jsonl", call);
    for (command, text, shows) in [
        (
            "check ü.json --agent support --tool refund --json",
            scratch.read("examples/enforced.json"),
            "rule_deny",
        ),
        ("check ü.json --calls calls.jsonl --json --no-trace", settings.to_owned(), "client_deny"),
        ("check settings.json --calls ü.json --json", call.repeat(2), "client_deny"),
        ("replay settings.json ü.json --json", transcript(&["echo café", "ls"]), r#""deny":1"#),
        ("hook examples/enforced.json --agent support < ü.json", event.to_owned(), "rule 1"),
    ] {
        let run =
            |bytes: &[u8]| scratch.write("ü.json", bytes).shell(&format!("toolgate {command}"), "");
        let clean = run(text.as_bytes());
        assert!(clean.stdout.contains(shows), "{command}: {clean:?}");
        for (form, bytes) in saved_forms(&text) {
            assert_eq!(run(&bytes), clean, "{command}, with {form}");
        }
    }
}

#[test]
fn terminal_escapes_stay_text() {
    const HOSTILE: &str = "x\u{1b}]0;title\u{7}\u{9b}2J\u{202e}";
    let scratch = Scratch::new();
    let rule = |id, effect| json!({"id": id, "effect": effect, "tool": HOSTILE, "priority": id, "note": HOSTILE});
    let call = json!({"agent": HOSTILE, "tool": HOSTILE, "input": {HOSTILE: HOSTILE}});
    let wide = format!("Bash({HOSTILE} *)");
    let event = json!({"tool_name": format!("mcp__{HOSTILE}__t"), "tool_input": {}});
    let workspace = |rules: Value| {
        json!({"version": 1, "rules": rules,
            "servers": [{"name": HOSTILE, "tools": [{"name": HOSTILE, "description": HOSTILE, "required_scope": "s", "inputSchema": {"required": [HOSTILE.repeat(2)]}}]}],
            "agents": [{"id": HOSTILE, "scopes": ["s"], "default_mode": "allow"}],
            "claude_code": {"settings": {"project": {"permissions": {"allow": [wide, wide], "deny": [HOSTILE, format!("Bash({HOSTILE})")]}}}},
            "tests": [{"name": HOSTILE, "call": call, "expect": "deny"}]})
        .to_string()
    };
    scratch
        .write("new.json", workspace(json!([rule(1, "ask"), rule(2, "deny")])))
        .write("old.json", workspace(json!([])))
        .write("broken.json", json!({"version": 1, HOSTILE: 1}).to_string())
        .write("event.json", event.to_string())
        .write("calls.jsonl", call.to_string())
        .write("t.jsonl", transcript(&[&format!("{HOSTILE} a")]));
    for command in [
        "check new.json --calls calls.jsonl",
        "check broken.json --tool t",
        "replay new.json t.jsonl calls.jsonl --against old.json",
        "lint new.json",
        "test new.json",
        "diff old.json new.json",
        "check old.json --calls calls.jsonl",
        "tidy new.json",
        &format!("goal new.json --command '{HOSTILE}'"),
        "hook examples/enforced.json --agent support < event.json",
        &format!("init '{HOSTILE}.json'"),
    ] {
        let sarif = command.starts_with("lint").then_some("--sarif");
        for flag in ["", "--json"].into_iter().chain(sarif) {
            // With colours off, the output stream would strip a leaked escape and hide the bug.
            let ran =
                scratch.shell(&format!("CLICOLOR_FORCE=1 toolgate {command} {flag} 2>&1"), "");
            assert!(ran.stdout.contains("title"), "{command} {flag}: {ran:?}");
            let escapes = ["\u{1b}]", "\u{7}", "\u{9b}", "\u{202e}"];
            assert!(!escapes.iter().any(|e| ran.stdout.contains(e)), "{command} {flag}: {ran:?}");
        }
    }
}

#[test]
fn lint_names_a_next_step_for_a_configuration_of_servers() {
    let scratch = Scratch::new();
    for (name, text) in [
        (".mcp.json", r#"{"mcpServers": {"db": {"command": "db"}}}"#),
        ("home/.claude.json", r#"{"numStartups": 3, "projects": {"/a": {"allowedTools": []}}}"#),
        ("home/.claude.json", r#"{"numStartups": 3, "theme": "dark", "projects": {}}"#),
    ] {
        let ran = scratch.write(name, text).run(&format!("lint {name}"));
        ran.assert_refused("configuration of MCP servers");
        ran.assert_refused("`~/.claude/settings.json`, so use one of those");
    }
}

#[test]
fn lint_does_not_let_no_findings_pass_for_a_proof() {
    let ran = Scratch::new().write("w.json", r#"{"version": 1}"#).run("lint w.json");
    assert!(ran.status == 0 && ran.stdout.contains("No findings. This is not a proof"), "{ran:?}");
    assert!(ran.stdout.contains("`toolgate test`"), "{ran:?}");
}
