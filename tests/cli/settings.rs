//! Auditing, comparing and tidying settings files.

use serde_json::{Value, json};

use crate::support::Scratch;

const SETTINGS: &str = r#"{
  "permissions": {
    "allow": [
      "Bash(go *)",
      "Bash(go test *)",
      "Bash(DB_PASSWORD=hunter22 migrate:*)"
    ],
    "deny": ["Write(db/{a}](x))"]
  }
}
"#;

#[test]
fn sarif_places_each_finding_in_its_file() {
    let scratch = Scratch::new();
    scratch.write("my app/.claude/settings.json", SETTINGS);
    let log = scratch.shell("toolgate lint './my app' --sarif", "").json(1);
    assert_eq!(log["version"], "2.1.0");
    let run = &log["runs"][0];
    let results = run["results"].as_array().unwrap().iter().map(|result| {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        let place = &result["locations"][0]["physicalLocation"];
        assert_eq!(rule["id"], result["ruleId"]);
        assert_eq!(place["artifactLocation"]["uri"], "my%20app/.claude/settings.json");
        json!([result["ruleId"], result["level"], place["region"]["startLine"]])
    });
    let expected = json!([
        ["any-code", "warning", 4],
        ["write-path", "error", 8],
        ["secret-in-rule", "warning", 6],
        ["covered-rule", "note", 5]
    ]);
    assert_eq!(results.collect::<Value>(), expected);
    assert!(
        run["results"][1]["message"]["text"]
            .as_str()
            .unwrap()
            .starts_with(r"`Write(db/{{a}}\](x))`")
    );
}

#[test]
fn no_report_prints_a_secret() {
    let scratch = Scratch::new();
    scratch.write("settings.json", SETTINGS).write("empty.json", r#"{"permissions": {}}"#);
    for command in ["lint settings.json", "tidy settings.json", "diff empty.json settings.json"] {
        let formats = ["", "--json", "--sarif"].into_iter().take(if command.starts_with("lint") {
            3
        } else {
            2
        });
        for format in formats {
            let printed = scratch.run(&format!("{command} {format}")).stdout;
            assert!(printed.contains("<secret>") && !printed.contains("hunter22"), "{printed}");
        }
    }
}

#[test]
fn tidy_writes_only_the_edits_that_change_no_verdict() {
    let scratch = Scratch::new();
    scratch.write("before.json", SETTINGS).write("settings.json", SETTINGS);
    assert_eq!(
        scratch.run("tidy settings.json --json").json(1)["to_review"].as_array().unwrap().len(),
        2
    );
    assert_eq!(scratch.read("settings.json"), SETTINGS);
    assert_eq!(scratch.run("tidy settings.json --write --json").json(0)["removed"], 1);
    assert_eq!(scratch.read("settings.json"), SETTINGS.replace("      \"Bash(go test *)\",\n", ""));
    assert_eq!(scratch.run("diff before.json settings.json").status, 0);
    scratch.pipe("tidy - --write", scratch.read("settings.json")).assert_refused("standard input");
}

#[test]
fn diff_shows_a_call_that_a_dropped_deny_lets_through() {
    let scratch = Scratch::new();
    scratch.write(
        "old.json",
        r#"{"permissions": {"allow": ["Bash(git *)"], "deny": ["Bash(git push *)"]}}"#,
    );
    scratch.write("new.json", r#"{"permissions": {"allow": ["Bash(git *)"]}}"#);
    let widened = &scratch.run("diff old.json new.json --json").json(1)["widened"][0];
    assert_eq!(widened["call"]["input"]["command"], "git push origin main");
    assert_eq!([&widened["before"], &widened["after"]], ["deny", "allow"]);
    assert_eq!(
        scratch.run("diff new.json old.json --json").json(0)["narrowed"][0]["after"],
        "deny"
    );
}

#[test]
fn a_goal_fails_as_a_command_and_as_a_test_until_its_routes_are_closed() {
    let scratch = Scratch::new();
    for (deny, status) in [(json!([]), 1), (json!(["Read(vault/**)"]), 0)] {
        let client = json!({"settings": {"project": {"permissions": {"deny": deny}}}});
        let tests = json!([{"name": "vault", "goal": {"read": "vault/**"}}]);
        scratch.write(
            "w.json",
            json!({"version": 1, "claude_code": client, "tests": tests}).to_string(),
        );
        assert_eq!(
            scratch.run("goal w.json --read vault/** --json").json(status)["goals"][0]["passed"],
            status == 0
        );
        assert_eq!(
            scratch.run("test w.json --json").json(status)["tests"][0]["passed"],
            status == 0
        );
    }
    scratch.run("goal w.json --host https://example.com").assert_refused("only the host name");
}

#[test]
fn settings_inside_a_workspace_get_their_line_in_it() {
    let scratch = Scratch::new();
    let as_json = "\"settings\": {\"project\": {\"permissions\": {\"deny\": [\"WebSearch\",\n\n\n\n\"Write(a)\"]}}}";
    let as_text = format!("\n\"settings_text\": {{\"project\": {}}}", json!(SETTINGS));
    for (client, line) in [(as_json, 6), (&as_text, 3)] {
        scratch.write("w.json", format!("{{\"version\": 1,\n\"claude_code\": {{{client}}}}}"));
        let result = &scratch.run("lint w.json --sarif").json(1)["runs"][0]["results"][0];
        assert_eq!(result["locations"][0]["physicalLocation"]["region"]["startLine"], line);
    }
}

#[test]
fn tidy_keeps_the_files_encoding() {
    let utf16 = |text: &str| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()
    };
    let scratch = Scratch::new();
    scratch.write("settings.json", utf16(SETTINGS));
    assert_eq!(scratch.run("tidy settings.json --write").status, 0);
    let tidied = SETTINGS.replace("      \"Bash(go test *)\",\n", "");
    assert_eq!(std::fs::read(scratch.path("settings.json")).unwrap(), utf16(&tidied));
}

#[test]
fn tidy_writes_through_a_link_and_keeps_the_files_mode() {
    let scratch = Scratch::new();
    scratch.write("dotfiles/settings.json", SETTINGS);
    let script = "ln -s dotfiles/settings.json . && chmod 640 dotfiles/settings.json &&
        toolgate tidy settings.json --write >/dev/null && test -L settings.json && ls -l dotfiles/*";
    assert!(scratch.shell(script, "").stdout.starts_with("-rw-r-----"));
    assert_ne!(scratch.read("dotfiles/settings.json"), SETTINGS);
}

#[test]
fn sarif_leaves_out_an_accepted_finding() {
    let scratch = Scratch::new();
    let client =
        json!({"settings": {"project": {"permissions": {"deny": ["Write(a)", "Write(b)"]}}}});
    let accepted = json!([{"finding": "write-path: deny Write(a)", "reason": "known"}]);
    scratch.write(
        "w.json",
        json!({"version": 1, "claude_code": client, "accepted": accepted}).to_string(),
    );
    let results = scratch.run("lint w.json --sarif").json(1)["runs"][0]["results"].take();
    assert!(results.as_array().unwrap().len() == 1 && !results.to_string().contains("Write(a)"));
}
