//! `toolgate check`: its JSON and exit statuses, for each kind of `FILE`.

use serde_json::{Value, json};

use crate::support::Scratch;

const PAYMENTS: &str = "check examples/payments.json";

#[test]
fn only_an_allow_exits_0() {
    let scratch = Scratch::new();
    for (input, status, decision, reason, rule) in [
        (r#"{"to":"payroll","amount":5}"#, 0, "allow", "rule_allow", json!(2)),
        (r#"{"to":"stranger","amount":5}"#, 1, "ask", "rule_ask", json!(3)),
        (r#"{"to":"payroll","amount":500}"#, 1, "deny", "rule_deny", json!(1)),
        (r#"{"amount":500,"amount":5}"#, 1, "deny", "invalid_arguments", Value::Null),
    ] {
        let line = format!("{PAYMENTS} --agent billing --tool transfer_funds --input {input}");
        let mut answer = scratch.run(&format!("{line} --json")).json(status);
        assert!(answer.as_object_mut().unwrap().remove("trace").is_some());
        let expected =
            json!({"decision": decision, "reason": reason, "rule": rule, "client": null});
        assert_eq!(answer, expected);
        assert_eq!(scratch.run(&line).status, status);
    }
}

#[test]
fn each_line_of_a_calls_file_gets_an_answer_and_a_bad_one_exits_2() {
    let scratch = Scratch::new();
    let (good, refused) =
        (r#"{"agent":"billing","tool":"read_inbox"}"#, r#"{"agent":"x","tool":"y"}"#);
    let line = format!("{PAYMENTS} --calls - --json --no-trace");
    assert_eq!(scratch.pipe(&line, format!("{good}\n{refused}\n")).status, 0);

    let ran = scratch.pipe(&line, format!("{good}\n{{oops\n{refused}\n"));
    let answers: Vec<Value> =
        ran.stdout.lines().map(|l| serde_json::from_str(l).unwrap()).collect();
    assert_eq!((ran.status, answers.len()), (2, 3));
    assert!(answers[1]["error"].as_str().unwrap().contains("line 2"), "{ran:?}");
    assert_eq!((&answers[2]["reason"], answers[2].get("trace")), (&json!("unknown_agent"), None));
}

#[test]
fn a_project_folder_merges_its_layers_and_the_users() {
    let scratch = Scratch::new();
    let rules = |list: &str, rule: &str| json!({"permissions": {list: [rule]}}).to_string();
    scratch
        .write("shop/.claude/settings.json", rules("allow", "Bash(make *)"))
        .write("shop/.claude/settings.local.json", rules("ask", "Bash(make deploy)"))
        .write("home/.claude/settings.json", rules("deny", "WebSearch"));
    for (arguments, status, client) in [
        ("shop --bash 'make all'", 0, "allow"),
        ("shop --bash 'make deploy'", 1, "ask"),
        ("shop --bash 'make deploy' --mode dontAsk", 1, "deny"),
        ("shop --tool WebSearch", 1, "hidden"),
        ("shop/.claude/settings.json --bash 'make deploy'", 0, "allow"),
    ] {
        let answer = scratch.shell(&format!("toolgate check {arguments} --json"), "").json(status);
        assert_eq!(answer["client"], client, "{arguments}");
        assert_eq!(answer["reason"], format!("client_{client}"));
    }
}

#[test]
fn an_ignored_settings_file_is_named_and_gives_the_verdict_in_force() {
    let scratch = Scratch::new();
    scratch.write("settings.json", "{\"permissions\": {\n\"deny\": [\"Bash(ls *)\",]}}");
    let ran = scratch.run("check settings.json --bash ls --json");
    assert_eq!(ran.json(0)["decision"], "allow");
    assert!(ran.stderr.contains("ignored") && ran.stderr.contains("line 2"), "{ran:?}");
}

#[test]
fn bad_usage_and_unreadable_input_exit_2_with_the_cause() {
    let scratch = Scratch::new();
    scratch.write("typo.json", "{\"version\": 1,\n\"rule\": []}");
    for (line, cause) in [
        ("check missing.json --tool t", "missing.json"),
        ("check typo.json --tool t", "line 2"),
        ("check examples/enforced.json", "--tool"),
        ("check examples/enforced.json --tool t", "has no agent or token"),
        ("check examples/enforced.json --tool t --agent a --token b", "--token"),
        ("check examples/enforced.json --tool t --agent a --input {", "--input"),
        ("check examples/enforced.json --tool t --agent a --now today", "--now"),
    ] {
        scratch.run(line).assert_refused(cause);
    }
}

#[test]
fn a_folder_inside_a_repository_also_gets_the_local_file_at_its_root() {
    let scratch = Scratch::new();
    scratch
        .write("repo/.git/HEAD", "")
        .write("repo/.claude/settings.json", r#"{"permissions": {"allow": ["Bash(tox *)"]}}"#)
        .write("repo/.claude/settings.local.json", r#"{"permissions": {"deny": ["Bash(make a)"]}}"#)
        .write(
            "repo/web/.claude/settings.local.json",
            r#"{"permissions": {"allow": ["Bash(make *)"]}}"#,
        );
    for (command, status, verdict) in
        [("make a", 1, "deny"), ("make b", 0, "allow"), ("tox", 1, "ask")]
    {
        let ran = scratch.shell(&format!("toolgate check repo/web --bash '{command}' --json"), "");
        assert_eq!(ran.json(status)["decision"], verdict, "{command}");
    }
}

#[test]
fn a_path_that_is_easily_mistaken_is_read_well_or_named() {
    let scratch = Scratch::new();
    scratch
        .write("shop/.claude/settings.json", r#"{"permissions": {"allow": ["Bash(make)"]}}"#)
        .write("shop/src/a.rs", "")
        .write("tools.json", r#"{"tools": []}"#)
        .write("mcp.json", r#"{"mcpServers": {}}"#);
    let check =
        |file: &str| scratch.shell(&format!("toolgate check {file} --bash make --json"), "");
    assert_eq!(check("shop/.claude").json(0)["decision"], "allow");
    assert!(check("shop/src").stderr.contains("has no settings files in"));
    check("tools.json").assert_refused("list of tools");
    check("mcp.json").assert_refused("configuration of MCP servers");
}

#[test]
fn each_line_is_answered_while_standard_input_stays_open() {
    let script = r#"coproc toolgate check examples/payments.json --calls - --json --no-trace
        for agent in billing nobody; do
            echo "{\"agent\": \"$agent\", \"tool\": \"read_inbox\"}" >&"${COPROC[1]}"
            read -r -t 60 answer <&"${COPROC[0]}" && echo "$answer"
        done"#;
    let answers = Scratch::new().shell(script, "").stdout;
    assert!(
        answers.contains(r#""decision":"allow""#) && answers.contains("unknown_agent"),
        "{answers}"
    );
}
