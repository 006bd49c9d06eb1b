//! The rules that `toolgate replay` suggests, and `--write`.

use serde_json::{Value, json};

use crate::replay::{counts, replay, transcript, turn, with_settings};
use crate::support::Scratch;

fn call(id: &str, command: &str) -> String {
    let block =
        json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
    format!("{}\n", json!({"type": "assistant", "message": {"content": [block]}}))
}

/// The failed result of a call, with `evidence` as more fields of the record.
fn failure(id: &str, mut evidence: Value, content: Value) -> String {
    let block =
        json!({"type": "tool_result", "tool_use_id": id, "is_error": true, "content": content});
    evidence["type"] = "user".into();
    evidence["message"] = json!({"content": [block]});
    format!("{evidence}\n")
}

fn refusal(id: &str) -> String {
    failure(id, json!({"toolDenialKind": "user-rejected"}), json!("No."))
}

fn suggested(history: &str) -> Vec<String> {
    let report = replay(&with_settings(json!({})), history);
    let rules = report["prompts"].as_array().unwrap().iter().map(|it| it["rules"].clone());
    rules.flat_map(|it| serde_json::from_value::<Vec<String>>(it).unwrap()).collect()
}

#[test]
fn a_refusal_is_read_from_the_best_evidence_present() {
    let decided = |source| json!({"permissionDecision": {"decision": "reject", "source": source}, "toolDenialKind": "permission-rule"});
    let kind = |kind| json!({"toolDenialKind": kind});
    let by_rule = "Permission to use Bash with command make all has been denied.";
    let by_person = "The user doesn't want to proceed with this tool use.";
    for (evidence, content, is_refused) in [
        (decided("user_reject"), json!(by_rule), true),
        (decided("config"), json!("No."), false),
        (decided("hook"), json!("No."), false),
        (json!({"permissionDecision": {"decision": "accept"}}), json!(by_person), false),
        (kind("user-rejected"), json!("No."), true),
        (kind("permission-rule"), json!("The host says no."), true),
        (kind("permission-rule"), json!(by_rule), false),
        (kind("interrupted"), json!("Stopped."), false),
        (json!({}), json!(by_person), true),
        (json!({}), json!([{"type": "text", "text": by_person}]), true),
        (json!({}), json!(format!("Exit code 1\n{by_person}")), false),
    ] {
        let history = call("a", "make all") + &failure("a", evidence, content);
        assert_eq!(suggested(&history).is_empty(), is_refused, "{history}");
    }
}

#[test]
fn a_refusal_counts_in_any_file_and_order() {
    let (refused, approved) =
        (call("x", "cargo test slow"), transcript(&["cargo test a", "cargo test b"]));
    for files in [
        [approved.clone(), refused.clone() + &refusal("x")],
        [refused.clone() + &refusal("x"), approved.clone()],
        [refusal("x"), approved.clone() + &refused],
        [refused.clone() + &approved, refused.clone() + &refusal("x")],
    ] {
        let scratch = with_settings(json!({}));
        scratch.write("h/1.jsonl", &files[0]).write("h/2.jsonl", &files[1]);
        let report = scratch.run("replay settings.json h --json").json(0);
        assert_eq!(report["prompts"][0]["rules"], json!([]), "{files:?}");
    }
    assert_eq!(suggested(&(approved + &refused)), ["Bash(cargo test *)"]);
}

#[test]
fn no_two_suggestions_together_let_a_refused_line_run() {
    let history = transcript(&["make a", "make a", "make b"]) + &call("x", "make a && make b");
    assert_eq!(suggested(&(history + &refusal("x"))), ["Bash(make a)"]);
}

#[test]
fn a_refusal_that_cannot_be_kept_leaves_no_suggestion() {
    let long = |n: usize| call(&n.to_string(), &format!("echo {n} {}", "x".repeat(100_000)));
    let many: String = (0..30).map(|n| long(n) + &refusal(&n.to_string())).collect();
    let late = (0..30).map(long).collect::<String>() + &refusal("0");
    for history in [many, late] {
        let report = replay(&with_settings(json!({})), &(history + &call("a", "make all")));
        assert!(report["prompts"].to_string().contains("too many refused calls"));
        assert!(!report["prompts"].to_string().contains("Bash(make all)"));
    }
}

#[test]
fn a_harmful_command_is_never_suggested_and_check_names_its_harm() {
    for line in ["terraform destroy -auto-approve", "npm publish > log", "ls && npm publish"] {
        assert_eq!(suggested(&transcript(&[line, line])), [""; 0], "{line}");
    }
    let ran =
        with_settings(json!({})).shell("toolgate check settings.json --bash 'npm publish'", "");
    assert!(ran.stdout.contains("can publish"), "{ran:?}");
}

#[test]
fn a_call_that_a_broken_deny_was_meant_for_is_never_suggested() {
    let scratch = with_settings(json!({"deny": ["Bash(cargo test slow)*"]}));
    let report = replay(&scratch, &transcript(&["cargo test slow", "cargo test fast"]));
    assert_eq!(report["prompts"][0]["rules"], json!([]));
}

/// A history whose prompts are ended by rules for other kinds, with more kinds than are listed.
fn varied() -> String {
    let mut lines = vec![
        "cargo test a",
        "cargo test b",
        "timeout 60 cargo test c",
        "cargo test --password=hunter22",
        "cargo test a && make docs",
        "ls > /Users/sam/shop/src/list",
        "git push origin",
    ];
    let tasks = Vec::from_iter((0..30).map(|n| format!("make task{n}")));
    lines.extend(tasks.iter().map(String::as_str));
    let edit =
        |n, file| turn(n, "Edit", json!({"file_path": format!("/Users/sam/shop/src/{file}")}));
    transcript(&lines) + &edit(100, "a.rs") + &edit(101, "b/c.rs")
}

#[test]
fn saves_counts_the_prompts_of_every_kind_that_a_second_replay_ends() {
    let report = replay(&with_settings(json!({})), &varied());
    let prompts = report["prompts"].as_array().unwrap();
    for prompt in prompts {
        let after = replay(&with_settings(json!({"allow": prompt["rules"]})), &varied());
        assert_eq!(json!(counts(&report)[1] - counts(&after)[1]), prompt["saves"], "{prompt}");
    }
    let tests = prompts.iter().find(|it| it["rules"] == json!(["Bash(cargo test *)"])).unwrap();
    assert_eq!((&tests["count"], &tests["saves"]), (&json!(2), &json!(4)));
}

#[test]
fn write_adds_every_suggestion_once() {
    for (target, file) in
        [(". --all-projects", ".claude/settings.local.json"), ("s.json", "s.json")]
    {
        let scratch = Scratch::new();
        scratch.write("s.json", r#"{"permissions": {"ask": ["Bash(git push *)"]}}"#);
        scratch.write(".claude/settings.json", scratch.read("s.json")).write("h.jsonl", varied());
        let write = || scratch.run(&format!("replay {target} h.jsonl --write --json")).json(0);

        let (first, text, second) = (write(), scratch.read(file), write());

        let settings: Value = serde_json::from_str(&text).unwrap();
        assert_eq!(settings["permissions"]["allow"], first["written"]["rules"]);
        assert!(!text.contains("Bash(cargo test a)"), "{text}");
        assert_eq!(
            (counts(&second)[1], json!(counts(&first)[1] - 1)),
            (1, first["written"]["saves"].clone())
        );
        assert_eq!((&second["written"]["rules"], scratch.read(file)), (&json!([]), text));
    }
}

#[test]
fn write_adds_no_rule_that_would_not_work_in_the_file() {
    let scratch = Scratch::new();
    scratch
        .write("h.jsonl", varied())
        .write("user.json", "{}")
        .write("broken.json", r#"{"model": "a",}"#);
    let ran = scratch.run("replay user.json h.jsonl --layer user --write");
    assert!(
        ran.stdout.contains("rules to user.json") && !scratch.read("user.json").contains("Edit(")
    );
    scratch.run("replay broken.json h.jsonl --write --json").assert_refused("fix the file first");
}

#[test]
fn check_names_the_deny_that_missed_and_advises_no_allow() {
    let scratch = with_settings(json!({"deny": ["Read(/home/sam/.ssh/**)"]}));
    let call = r#"--tool Read --input {"file_path":"~/.ssh/config"}"#;
    let shown = scratch.run(&format!("check settings.json --home /home/sam {call}")).stdout;
    assert!(shown.contains("what the deny rule Read(/home/sam/.ssh/**)"), "{shown}");
    assert!(shown.contains("add Read(//home/sam/.ssh/**) to the deny list"), "{shown}");
    assert!(!shown.contains("To run this call"), "{shown}");
}
