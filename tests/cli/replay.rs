//! `toolgate replay`, on transcripts laid out as the client writes them.

use serde_json::{Value, json};

use crate::support::{Scratch, checkout};

const PROJECT: &str = "/Users/sam/shop";

/// A call and its result. The id is made from `number`.
pub fn turn(number: usize, tool: &str, input: Value) -> String {
    let id = format!("toolu_{number}");
    let call = json!({"type": "assistant", "sessionId": "s1", "cwd": PROJECT, "message": {"content": [
        {"type": "text", "text": "Running it."},
        {"type": "tool_use", "id": id, "name": tool, "input": input}]}});
    let result = json!({"type": "user", "sessionId": "s1", "cwd": PROJECT, "message": {"content": [
        {"type": "tool_result", "tool_use_id": id, "content": "ok"}]}});
    format!("{call}\n{result}\n")
}

pub fn transcript(commands: &[&str]) -> String {
    let turns = commands.iter().enumerate();
    turns.map(|(number, command)| turn(number, "Bash", json!({"command": command}))).collect()
}

pub fn with_settings(permissions: Value) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("settings.json", json!({"permissions": permissions}).to_string());
    scratch
}

pub fn replay(scratch: &Scratch, history: &str) -> Value {
    scratch.pipe("replay settings.json - --json", history).json(0)
}

pub fn counts(report: &Value) -> [u64; 3] {
    ["allow", "ask", "deny"].map(|verdict| report[verdict].as_u64().unwrap())
}

#[test]
fn a_folder_is_read_with_its_subagents_and_what_was_skipped_is_counted() {
    let scratch = with_settings(json!({"allow": ["Bash(npm test)"], "deny": ["Bash(git push *)"]}));
    let main = transcript(&["npm test", "git push origin", "make"]);
    let started = r#"{"type":"call-started","name":"Bash","input":{"command":"make"},"cwd":7}"#;
    scratch
        .write("history/shop/a.jsonl", format!("{main}{started}\n\n{{\"type\":\"assis"))
        .write("history/shop/a/subagents/agent-1.jsonl", turn(9, "Task", json!({})))
        .write("history/shop/a/tool-results/big.txt", "not history")
        .write("history/shop/fork.jsonl", &main);
    let report = scratch.run("replay settings.json history --json").json(0);
    assert_eq!((counts(&report), &report["files"]), ([2, 1, 1], &json!(3)));
    assert_eq!(
        report["skipped"],
        json!({"other_records": 8, "unreadable_lines": 1, "repeated_calls": 3, "built_in_calls": 0,
            "other_projects": 0,             "unfinished_files": 0, "first_unreadable": "history/shop/a.jsonl:9"})
    );
}

#[test]
fn paths_are_judged_in_the_recorded_project_and_home() {
    let scratch = with_settings(json!({"deny": ["Read(~/.ssh/**)", "Read(/secrets/**)"]}));
    let read = |number, path: &str| turn(number, "Read", json!({"file_path": path}));
    let history = [
        read(1, "/Users/sam/.ssh/id"),
        read(2, "/Users/sam/shop/secrets/key").replace(r#"shop","m"#, r#"shop/web","m"#),
        read(3, "/Users/sam/shop/README.md").replace(r#"shop","m"#, r#"shop/web","m"#),
        turn(4, "Grep", json!({"pattern": "todo"})),
    ];
    assert_eq!(counts(&replay(&scratch, &history.concat())), [2, 0, 2]);
}

#[test]
fn a_recorded_mode_holds_unless_one_is_given() {
    let scratch = with_settings(json!({"defaultMode": "dontAsk"}));
    let mode = |mode| json!({"type": "user", "sessionId": "s1", "permissionMode": mode});
    let edit = |number| turn(number, "Edit", json!({"file_path": "/Users/sam/shop/a.rs"}));
    let history = format!("{}\n{}{}\n{}", mode("default"), edit(1), mode("acceptEdits"), edit(2));
    let report = replay(&scratch, &history);
    assert_eq!(
        (counts(&report), &report["recorded_modes"]),
        ([1, 0, 1], &json!({"acceptEdits": 1}))
    );
    let report = scratch.pipe("replay settings.json - --mode default --json", history).json(0);
    assert_eq!(counts(&report), [0, 2, 0]);
}

#[test]
fn each_suggestion_saves_exactly_what_it_says() {
    let mut history = transcript(&[
        "cargo test cart",
        "cargo test checkout -- --nocapture",
        "cargo test cart",
        "cargo test > /etc/out",
        "cargo test cart && cargo fmt --check",
        "git add src/a.rs",
    ]);
    for (number, file) in ["src/cart/a.rs", "src/cart/b/c.rs"].iter().enumerate() {
        history += &turn(10 + number, "Edit", json!({"file_path": format!("{PROJECT}/{file}")}));
    }
    history += &turn(20, "WebFetch", json!({"url": "https://docs.rs/serde"}));
    let report = replay(&with_settings(json!({})), &history);
    let prompts = report["prompts"].as_array().unwrap();
    assert_eq!(prompts[0]["rules"], json!(["Bash(cargo test *)"]));
    assert_eq!(prompts[1]["rules"], json!(["Edit(/src/cart/**)"]));
    for prompt in prompts {
        let after = replay(&with_settings(json!({"allow": prompt["rules"]})), &history);
        assert_eq!(json!(counts(&report)[1] - counts(&after)[1]), prompt["saves"], "{prompt}");
    }
}

#[test]
fn no_suggestion_is_broad_flagged_or_useless() {
    let scratch = with_settings(json!({"ask": ["Bash(npm publish)"], "deny": ["Bash(curl *)"]}));
    let history = transcript(&[
        "npm publish",
        "rm a.txt",
        "rm b.txt",
        "git push origin cart",
        "git push origin tax",
        "uv run python a.py",
        "uv run python b.py",
        "PGPASSWORD=hunter22 psql shop",
    ]);
    let ran = scratch.pipe("replay settings.json - --json", history);
    assert!(!ran.stdout.contains("hunter22"), "{ran:?}");
    let prompts = ran.json(0)["prompts"].as_array().unwrap().clone();
    let forced = prompts.iter().find(|prompt| prompt["subject"] == "Bash npm publish").unwrap();
    assert_eq!((&forced["rules"], &forced["saves"]), (&json!([]), &json!(0)));
    let rules: Vec<&Value> = prompts.iter().flat_map(|p| p["rules"].as_array().unwrap()).collect();
    assert!(rules.iter().all(|rule| !rule.as_str().unwrap().contains('*')), "{rules:?}");
}

#[test]
fn only_what_is_known_to_be_routine_gets_a_wildcard() {
    let suggested = |history: &str| {
        let report = replay(&with_settings(json!({})), history);
        let prompts = report["prompts"].as_array().unwrap().iter();
        prompts.flat_map(|prompt| prompt["rules"].as_array().unwrap().clone()).collect::<Vec<_>>()
    };
    for (start, is_routine) in [
        ("npm run test:unit", true),
        ("pytest", true),
        ("gh pr view", true),
        ("git branch -D", false),
        ("helm uninstall", false),
        ("cargo yank", false),
        ("docker compose down", false),
        ("make test", false),
        ("unheard-of test", false),
    ] {
        let rules = suggested(&transcript(&[&format!("{start} a"), &format!("{start} b")]));
        assert_eq!(rules, Vec::from_iter(is_routine.then(|| json!(format!("Bash({start} *)")))));
    }
    for (tool, path) in [
        ("Edit", "/Users/sam/.ssh/config"),
        ("Edit", "/etc/hosts"),
        ("Edit", "/Users/sam/shop/.github/workflows/ci.yml"),
        ("Read", "/Users/sam/.aws/credentials"),
    ] {
        assert_eq!(json!(suggested(&turn(1, tool, json!({"file_path": path})))), json!([]));
    }
}

#[test]
fn against_lists_the_calls_that_change_with_secrets_masked() {
    let scratch = with_settings(json!({"allow": ["Bash(make *)"], "deny": ["Bash(curl *)"]}));
    let history = transcript(&["make all", "ls", "make all", "curl -u sam:hunter22 shop.example"]);
    scratch.write("old.json", r#"{"permissions": {}}"#).write("t.jsonl", history);
    let against =
        &scratch.run("replay settings.json t.jsonl --against old.json --json").json(1)["against"];
    assert_eq!(counts(against), [1, 3, 0]);
    let call = |command: &str| json!({"tool": "Bash", "input": {"command": command}});
    assert_eq!(
        against["changes"],
        json!([
            {"call": call("make all"), "before": "ask", "after": "allow", "count": 2},
            {"call": call("curl -u sam:<secret> shop.example"), "before": "ask", "after": "deny", "count": 1}
        ])
    );
    assert_eq!(scratch.run("replay old.json t.jsonl --against old.json").status, 0);
}

#[test]
fn no_part_of_a_quoted_password_is_taken_for_the_program() {
    let history = transcript(&["DB_PASSWORD=\"correct horse\" psql"]);
    assert_eq!(replay(&with_settings(json!({})), &history)["prompts"][0]["subject"], "Bash psql");
}

#[test]
fn a_hook_log_is_replayed_through_the_gate() {
    let event = |name: &str, tool: &str, amount: u32| {
        let input = json!({"order": "A", "amount": amount});
        json!({"hook_event_name": name, "tool_name": tool, "tool_input": input}).to_string() + "\n"
    };
    let log = [
        event("PreToolUse", "mcp__shop__refund", 5),
        event("PostToolUse", "mcp__shop__refund", 5),
        event("PreToolUse", "mcp__shop__refund", 50),
        event("PreToolUse", "mcp__shop__refund", 500),
        event("PreToolUse", "Bash", 0),
    ];
    let line = "replay examples/enforced.json - --agent support --json";
    let report = Scratch::new().pipe(line, log.concat()).json(0);
    assert_eq!((counts(&report), &report["skipped"]["built_in_calls"]), ([1, 1, 1], &json!(1)));
    let unused = report["unused_rules"].as_array().unwrap();
    assert_eq!(unused.iter().map(|rule| &rule["rule"]).collect::<Vec<_>>(), [&json!(4)]);
}

#[test]
fn what_is_not_history_is_refused() {
    let scratch = with_settings(json!({}));
    scratch.write("other.json", "[\n{\"type\": \"string\"}\n]");
    scratch.write("notes.jsonl", "hello\n").write("t.jsonl", transcript(&["ls"]));
    for (line, cause) in [
        ("replay settings.json missing.jsonl", "missing.jsonl"),
        ("replay settings.json notes.jsonl", "no transcript records"),
        ("replay settings.json settings.json", "no transcript records"),
        ("replay settings.json other.json", "no transcript records"),
        ("replay examples/enforced.json t.jsonl", "choose the agent"),
        ("replay examples/enforced.json t.jsonl --agent suport", "did you mean `support`?"),
    ] {
        scratch.run(line).assert_refused(cause);
    }
}

/// Sets up a project that denies `config/prod.yml`, and two transcripts: a session in that project
/// which changes folder, and a session in another project.
fn with_two_projects() -> Scratch {
    let scratch = Scratch::new();
    let fixture = |name| std::fs::read(checkout("tests/cli/history").join(name)).unwrap();
    scratch.write(".claude/settings.json", fixture("replay-settings.json"));
    scratch.write("history/own.jsonl", fixture("replay-cd.jsonl"));
    scratch.write("history/other.jsonl", fixture("replay-other-project.jsonl"));
    scratch
}

#[test]
fn each_call_is_judged_from_its_recorded_folder() {
    let scratch = with_two_projects();
    let report = scratch.run("replay .claude/settings.json history/own.jsonl --json").json(0);
    assert_eq!(counts(&report), [2, 0, 1]);

    // A subagent's history can start after the `cd`.
    let later = scratch.read("history/own.jsonl").split_once('\n').unwrap().1.to_owned();
    for flag in ["", "--all-projects"] {
        let ran =
            scratch.pipe(&format!("replay . - --cwd /home/sam/p --json {flag}"), later.clone());
        assert_eq!(counts(&ran.json(0)), [1, 0, 1]);
    }
}

#[test]
fn a_project_folder_is_replayed_against_its_own_calls() {
    let scratch = with_two_projects();
    let here = scratch.path("").canonicalize().unwrap().display().to_string();
    scratch.write(
        "history/own.jsonl",
        scratch.read("history/own.jsonl").replace("/home/sam/p", &here),
    );
    let beside =
        scratch.read("history/other.jsonl").replace("/home/sam/other-client", &format!("{here}-2"));
    scratch.write("history/other.jsonl", beside);

    let report = scratch.run("replay . history --json").json(0);
    assert_eq!((counts(&report), &report["skipped"]["other_projects"]), ([2, 0, 1], &json!(5)));
    assert!(scratch.run("replay . history").stdout.contains("5 calls made in other projects"));
    assert_eq!(counts(&scratch.run("replay . history --all-projects --json").json(0)), [2, 5, 1]);
    scratch.run("replay . history/other.jsonl --against .").assert_refused("--all-projects");
}

#[test]
fn an_ignored_file_is_named() {
    let scratch = Scratch::new();
    scratch.write("settings.json", r#"{"permissions": {"deny": ["Bash(make)"],}}"#);
    let report = replay(&scratch, &transcript(&["make"]));
    assert!(report["ignored_files"][0].as_str().unwrap().contains("is ignored by Claude Code"));
}
