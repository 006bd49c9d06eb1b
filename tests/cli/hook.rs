//! `toolgate hook`. Claude Code stops a call only on exit status 2, a deny or an ask, so every
//! failure must give one of those.

use serde_json::{Value, json};

use crate::support::{Ran, Scratch};

const POLICY: &str = "examples/enforced.json";
const HOOK: &str = "hook examples/enforced.json --agent support";

fn event(tool: &str, input: &str) -> String {
    format!(r#"{{"hook_event_name":"PreToolUse","tool_name":"{tool}","tool_input":{input}}}"#)
}

fn refund(amount: u32) -> String {
    event("mcp__shop__refund", &format!(r#"{{"order":"A-1","amount":{amount}}}"#))
}

/// The hook's decision and its reason. Both are empty if the hook gives no answer.
#[track_caller]
fn answer(ran: Ran) -> (String, String) {
    if (ran.status, ran.stdout.as_str()) == (0, "") {
        return Default::default();
    }
    let output = &ran.json(0)["hookSpecificOutput"];
    assert_eq!(output["hookEventName"], "PreToolUse");
    let text = |key: &str| output[key].as_str().unwrap().to_owned();
    (text("permissionDecision"), text("permissionDecisionReason"))
}

fn with_policy(edit: impl FnOnce(&mut Value)) -> Scratch {
    let scratch = Scratch::new();
    let mut policy: Value = serde_json::from_str(&scratch.read(POLICY)).unwrap();
    edit(&mut policy);
    scratch.write(POLICY, policy.to_string());
    scratch
}

#[test]
fn denies_and_asks_are_passed_on_and_the_rest_gets_no_opinion() {
    let scratch = Scratch::new();
    for (event, decision, reason) in [
        (refund(500), "deny", "rule 1"),
        (refund(50), "ask", "rule 3"),
        (refund(5), "", ""),
        (event("Bash", r#"{"command":"git push"}"#), "", ""),
        (event("refund", r#"{"amount":500}"#), "", ""),
        (event("mcp__shop__delete_order", "{}"), "deny", "catalog"),
        (event("mcp__other__refund", r#"{"order":"A-1","amount":5}"#), "deny", "catalog"),
        (event("mcp__shop__refund", r#"{"amount":5}"#), "deny", "order"),
        (event("mcp__shop__refund", r#"{"order":"A","amount":500,"amount":5}"#), "deny", "twice"),
        (event("mcp__shop__find_order", "null"), "deny", "object"),
    ] {
        let answer = answer(scratch.pipe(HOOK, event.clone()));
        assert!(answer.0 == decision && answer.1.contains(reason), "{event}: {answer:?}");
    }
}

#[test]
fn claude_codes_own_rules_are_left_to_it() {
    let scratch = with_policy(|policy| {
        policy["agents"][0]["client"] = json!("claude_code");
        policy["claude_code"] = json!({"settings": {"project": {"permissions": {"deny": ["*"]}}}});
    });
    for event in [refund(5), event("Bash", r#"{"command":"ls"}"#)] {
        assert_eq!(answer(scratch.pipe(HOOK, event)), Default::default());
    }
}

#[test]
fn a_killed_agent_is_refused_every_tool() {
    let scratch = with_policy(|policy| policy["agents"][0]["killed"] = json!(true));
    for event in [refund(5), event("Read", r#"{"file_path":"/a"}"#), event("NewTool", "{}")] {
        let (decision, reason) = answer(scratch.pipe(HOOK, event));
        assert!(decision == "deny" && reason.contains("stopped with the kill switch"), "{reason}");
    }
}

#[test]
fn a_tool_cannot_borrow_the_name_of_another_servers() {
    let scratch = with_policy(|policy| {
        policy["servers"][0]["tools"][0]["name"] = json!("eu__find_order");
        policy["servers"][0]["tools"][1]["name"] = json!("mcp__bank__refund");
        policy["agents"][0]["default_mode"] = json!("allow");
    });
    let from = |server: &str| {
        let event = json!({"tool_name": "mcp__shop__eu__find_order", "tool_input": {"order": "A"},
            "mcp_server": {"name": server}});
        answer(scratch.pipe(HOOK, event.to_string())).0
    };
    assert_eq!((from("shop").as_str(), from("shop__eu").as_str()), ("", "deny"));
    let borrowed = event("mcp__bank__refund", r#"{"order":"A","amount":5}"#);
    assert_eq!(answer(scratch.pipe(HOOK, borrowed)).0, "deny");
}

#[test]
fn every_failure_of_its_own_exits_2() {
    let scratch = Scratch::new();
    scratch.write("broken.json", "{").write("rules.json", r#"{"permissions": {}}"#);
    for (line, input, cause) in [
        ("hook missing.json --agent support", refund(5), "missing.json"),
        ("hook broken.json --agent support", refund(5), "broken.json"),
        ("hook rules.json --agent support", refund(5), "needs a workspace"),
        ("hook examples/enforced.json", refund(5), "--agent"),
        ("hook examples/enforced.json --agent support --fast", refund(5), "--fast"),
        ("hook examples/enforced.json --agent suport", refund(5), "did you mean `support`?"),
        (HOOK, String::new(), "a JSON object"),
        (HOOK, r#"[null,"Bash",{},null]"#.into(), "a JSON object"),
        (HOOK, r#"{"tool_name":"Bash""#.into(), "standard input"),
        (HOOK, r#"{"tool_input":{}}"#.into(), "tool_name"),
        (HOOK, r#"{"tool_name":"a","tool_name":"Bash","tool_input":{}}"#.into(), "tool_name"),
        (HOOK, refund(5).replace("PreToolUse", "PostToolUse"), "PostToolUse"),
    ] {
        scratch.pipe(line, input).assert_refused(cause);
    }
}

#[test]
fn the_printed_settings_run_from_any_folder_and_block_without_the_binary() {
    let scratch = with_policy(|policy| policy["agents"][0]["id"] = json!("-it's $(me)"));
    scratch.write("a 'b' $HOME/gate.json", scratch.read(POLICY));
    let print = r#"toolgate hook "a 'b' \$HOME/gate.json" --agent="-it's \$(me)" --print-settings"#;
    let settings = scratch.shell(print, "").json(0);
    assert_eq!(settings["permissions"]["deny"], json!(["Edit(/a 'b' $HOME/gate.json)"]));
    let entry = &settings["hooks"]["PreToolUse"][0];
    assert_eq!(entry["matcher"], "*");

    let command = entry["hooks"][0]["command"].as_str().unwrap();
    assert_eq!(answer(scratch.shell(&format!("cd examples; {command}"), refund(50))).0, "ask");
    scratch.shell(&format!("PATH=/nowhere; {command}"), "").assert_refused("toolgate");
}

#[test]
fn the_reason_does_not_tell_the_model_a_password_that_the_rule_expects() {
    for (operator, operand) in [("equals", json!("hunter22")), ("in", json!(["hunter22"]))] {
        let scratch = with_policy(|policy| {
            policy["rules"][0]["constraints"] =
                json!([{"arg": "password", operator: operand, "not": true}]);
        });
        let guess = event("mcp__shop__refund", r#"{"password":"guess"}"#);
        let (decision, reason) = answer(scratch.pipe(HOOK, guess));
        assert!(decision == "deny" && reason.contains("password"), "{reason}");
        assert!(!reason.contains("hunter22"), "{reason}");
    }
}

#[test]
fn half_an_emoji_is_no_reason_to_stop_a_built_in_tool() {
    let write =
        event("Write", r#"{"file_path":"/a","content":"\ud83d \\ud83d \ud83d\ude00 \uDE00"}"#);
    let scratch = Scratch::new();
    assert_eq!(answer(scratch.pipe(HOOK, write.clone())), Default::default());
    let to_server = event("mcp__shop__refund", r#"{"order":"\ud83d","amount":5}"#);
    assert_eq!(answer(scratch.pipe(HOOK, to_server)).0, "deny");
    let killed = with_policy(|policy| policy["agents"][0]["killed"] = json!(true));
    assert!(answer(killed.pipe(HOOK, write)).1.contains("stopped with the kill switch"));

    scratch.write("settings.json", r#"{"permissions": {"allow": ["Bash(echo *)"]}}"#);
    let checked = scratch.shell(
        r#"toolgate check settings.json --tool Bash --input '{"command": "echo \ud83d"}'"#,
        "",
    );
    assert_eq!(checked.status, 0, "{checked:?}");
}

#[test]
fn the_hook_counts_what_it_admits_or_asks_about_and_logs_each_decision() {
    let scratch = with_policy(|policy| {
        for tool in policy["servers"][0]["tools"].as_array_mut().unwrap() {
            tool["rate_limit"] = json!({"calls": 2, "seconds": 600});
        }
    });
    let hook = format!("{HOOK} --log log.jsonl");
    let answers = [500, 5, 50, 5].map(|amount| answer(scratch.pipe(&hook, refund(amount))).0);
    assert_eq!(answers, ["deny", "", "ask", "deny"]);
    let reason = |line| serde_json::from_str::<Value>(line).unwrap()["reason"].clone();
    let log = scratch.read("log.jsonl");
    assert_eq!(
        Vec::from_iter(log.lines().map(reason)),
        ["rule_deny", "rule_allow", "rule_ask", "rate_limited"]
    );

    let unlogged = answer(with_policy(|_| {}).pipe(&format!("{HOOK} --log examples"), refund(5)));
    assert!(unlogged.0 == "deny" && unlogged.1.contains("log cannot be written"), "{unlogged:?}");
    let uncounted =
        answer(scratch.shell(&format!("XDG_STATE_HOME=$PWD/log.jsonl toolgate {HOOK}"), refund(5)));
    assert!(uncounted.0 == "deny" && uncounted.1.contains("cannot be counted"), "{uncounted:?}");
}

#[test]
fn project_is_the_clients_project_folder_unless_another_is_given() {
    let scratch = with_policy(|policy| {
        policy["tests"] = json!([]);
        policy["rules"] = json!([
            {"id": 1, "priority": 1, "effect": "allow", "tool": "refund", "constraints": [{"arg": "order", "within": "${project}/a"}]},
            {"id": 2, "priority": 2, "effect": "deny", "tool": "refund"},
        ]);
    });
    let event = |path: &str| {
        json!({"tool_name": "mcp__shop__refund", "tool_input": {"order": path, "amount": 1}, "cwd": "/event"}).to_string()
    };
    for (variable, option, project) in
        [("/client", "", "/client"), ("", "", "/event"), ("/client", "--cwd /given", "/given")]
    {
        let script = format!("CLAUDE_PROJECT_DIR={variable} toolgate {HOOK} {option}");
        for folder in ["/client", "/event", "/given"] {
            let decision = answer(scratch.shell(&script, event(&format!("{folder}/a/b")))).0;
            assert_eq!(decision.is_empty(), folder == project, "{script}: {folder}");
        }
    }
}
