//! No output of the command line holds a credential.

use serde_json::{Value, json};

use crate::support::{Scratch, checkout};

#[test]
fn no_output_holds_a_credential() {
    let scratch = Scratch::new();
    for name in ["secrets-settings.json", "secrets-calls.jsonl", "rule-password.json"] {
        scratch.write(name, std::fs::read(checkout("tests/cli/secrets").join(name)).unwrap());
    }
    let calls = scratch.read("secrets-calls.jsonl");
    scratch.write("empty.json", "{}").write("all.json", r#"{"permissions": {"allow": ["Bash"]}}"#);
    scratch.write("history.jsonl", calls.repeat(3));
    scratch.write(
        "slip.json",
        scratch
            .read("rule-password.json")
            .replace("\"allow\",", "\"TOKEN=fake8Xv3Lm9Tk2Wp7Rb4N\","),
    );
    for command in [
        "lint secrets-settings.json --all",
        "tidy secrets-settings.json",
        "diff empty.json secrets-settings.json",
        "replay secrets-settings.json history.jsonl --against all.json",
        "check secrets-settings.json --calls secrets-calls.jsonl",
        "check rule-password.json --agent a --tool login",
        "check slip.json --agent a --tool login",
    ] {
        let sarif = command.starts_with("lint").then_some("--sarif");
        for flag in ["", "--json"].into_iter().chain(sarif) {
            let printed = scratch.shell(&format!("toolgate {command} {flag} 2>&1"), "").stdout;
            assert!(
                printed.contains("secret") && !printed.contains("8Xv3"),
                "{command}: {printed}"
            );
        }
    }
    let report = scratch.run("replay empty.json history.jsonl --json").json(0);
    let rules = Vec::from_iter(report["prompts"].as_array().unwrap().iter().map(|it| &it["rules"]));
    assert!(rules.len() == 4 && !format!("{rules:?}").contains("secret>"), "{rules:?}");
}

#[test]
fn a_secret_stays_masked_where_it_is_quoted_without_its_context() {
    let workspace = |schema: Value, constraint: Value, tests: Value| {
        let rule = json!({"id": 1, "priority": 1, "effect": "deny", "tool": "other", "constraints": [constraint]});
        let tool = json!({"name": "t", "required_scope": "u", "inputSchema": {"properties": {"password": schema}}});
        json!({"version": 1, "servers": [{"name": "s", "tools": [tool]}], "rules": [rule], "tests": tests,
            "agents": [{"id": "a", "scopes": ["u"], "default_mode": "allow"}]})
        .to_string()
    };
    let (fine, call) = (
        json!({"arg": "passwords[]", "equals": "hunter22x"}),
        json!({"agent": "a", "tool": "t", "input": {"password": "hunter22x"}}),
    );
    let test = json!([{"name": "logs in with hunter22x", "call": call, "expect": "deny"}]);
    let piped = json!({"tool": "Bash", "input": {"command": "echo hunter22x | sudo -S make"}});
    let scratch = Scratch::new();
    scratch
        .write("empty.json", "{}")
        .write("const.json", workspace(json!({"const": "hunter22x"}), fine.clone(), json!([])))
        .write("pattern.json", workspace(json!({"pattern": "^hunter22x$"}), fine.clone(), test))
        .write(
            "slip.json",
            workspace(json!({}), json!({"arg": "password", "in": "hunter22x"}), json!([])),
        )
        .write("piped.jsonl", format!("{piped}\n").repeat(2));
    for command in [
        r#"check const.json --agent a --tool t --input '{"password": "x"}'"#,
        r#"check pattern.json --agent a --tool t --input '{"password": "x"}'"#,
        r#"check const.json --agent a --tool t --input '{"password": hunter22x}'"#,
        r#"check const.json --agent a --tool t '{"password": "hunter22x"}'"#,
        "test pattern.json",
        "lint slip.json",
        "check empty.json --calls piped.jsonl",
        "replay empty.json piped.jsonl",
        "check empty.json --bash 'docker login --password-stdin <<< hunter22x'",
        r#"check empty.json --bash "DB_PASSWORD='\$hunter22x' make""#,
        r"check empty.json --bash $'make && tool --password \\\n hunter22x'",
    ] {
        for flag in ["", "--json"] {
            let printed = scratch.shell(&format!("toolgate {command} {flag} 2>&1"), "").stdout;
            assert!(!printed.is_empty() && !printed.contains("hunter22x"), "{command}: {printed}");
        }
    }
}

#[test]
fn test_prints_a_masking_note_whole_unless_it_is_far_too_long() {
    let note = format!("The test `{}` passes in the original, but fails here.", "word ".repeat(32));
    let scratch = Scratch::new();
    let copy = json!({"version": 1, "masking_notes": [note, "long ".repeat(5_000)]});
    scratch.write("copy.json", copy.to_string());
    let printed = scratch.shell("toolgate test copy.json 2>&1", "").stdout;
    assert!(printed.contains(&note) && printed.len() < 2_000, "{printed}");
}
