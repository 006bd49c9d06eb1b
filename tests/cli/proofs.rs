use serde_json::{Value, json};

use crate::support::Scratch;

/// The example with its cap raised to 200, as `raised.json`.
fn with_raised_cap() -> Scratch {
    let scratch = Scratch::new();
    let mut workspace: Value = scratch.read("examples/payments.json").parse().unwrap();
    workspace["rules"][0]["constraints"][0]["max"] = json!(200);
    scratch.write("raised.json", format!("{workspace:#}"));
    scratch
}

#[test]
fn a_refuted_test_gives_a_call_that_check_allows() {
    let scratch = with_raised_cap();
    assert!(
        scratch.run("test examples/payments.json --json").json(0)["unreached_rules"].is_array()
    );
    let report = scratch.run("test raised.json --json").json(1);
    let failed =
        report["tests"].as_array().unwrap().iter().find(|test| test["passed"] == false).unwrap();
    let checked = scratch.pipe("check raised.json --calls - --json", failed["example"].to_string());
    assert_eq!(checked.json(0)["decision"], "allow");
}

#[test]
fn a_diff_fails_on_a_widening_and_passes_its_reverse() {
    let scratch = with_raised_cap();
    let wider = scratch.run("diff examples/payments.json raised.json --json").json(1);
    assert_eq!(
        (&wider["widened"][0]["before"], &wider["widened"][0]["after"]),
        (&json!("deny"), &json!("allow"))
    );
    let stricter = scratch.run("diff raised.json examples/payments.json --json").json(0);
    assert_eq!(stricter["narrowed"][0]["call"], wider["widened"][0]["call"]);
    let same = scratch.run("diff raised.json raised.json --json").json(0);
    assert_eq!(same, json!({"widened": [], "narrowed": [], "unknown": []}));
    scratch.run("diff missing.json raised.json").assert_refused("missing.json");
}

#[test]
fn a_diff_of_settings_says_that_it_is_a_search() {
    let scratch = Scratch::new();
    scratch.write("old/settings.json", r#"{"permissions": {"deny": ["Bash(rm *)"]}}"#);
    scratch
        .write("new/settings.json", r#"{"permissions": {"deny": ["Bash(rm *)", "Bash(curl *)"]}}"#);
    let ran = scratch.run("diff old/settings.json new/settings.json");
    assert!(
        ran.status == 0 && ran.stdout.contains("searching for example calls. This is not a proof"),
        "{ran:#?}"
    );
    assert_eq!(
        scratch.run("diff new/settings.json old/settings.json --json").json(1)["widened"][0]["before"],
        "deny"
    );
}

#[test]
fn a_finding_names_its_rule_and_line() {
    let scratch = with_raised_cap();
    scratch.run("lint raised.json --json").json(0);
    let misspelt = scratch.read("raised.json").replacen(
        r#""tool": "transfer_funds""#,
        r#""tool": "transfer_fund""#,
        1,
    );
    let finding = &scratch.write("raised.json", &misspelt).run("lint raised.json --json").json(1)["findings"]
        [0];
    assert_eq!(
        (&finding["code"], &finding["severity"], &finding["rule"]),
        (&json!("unknown-tool"), &json!("error"), &json!(1))
    );
    assert!(
        misspelt
            .lines()
            .nth(finding["line"].as_u64().unwrap() as usize)
            .unwrap()
            .contains(r#""id": 1"#)
    );
}

#[test]
fn a_test_that_passes_for_want_of_its_agent_says_so() {
    let scratch = Scratch::new();
    let test = r#"{"name": "typo", "expect": "deny", "call": {"agent": "biling", "tool": "t"}}"#;
    scratch.write("typo.json", format!(r#"{{"version": 1, "tests": [{test}]}}"#));
    assert!(scratch.run("test typo.json").stdout.contains("there is no agent"));
}

#[test]
fn a_workspace_is_not_passed_over_in_silence() {
    let scratch = Scratch::new();
    scratch.run("init");
    scratch.run("test .").assert_refused("toolgate.json");
    for line in ["lint .", "diff . ."] {
        assert!(scratch.run(line).stderr.contains("toolgate.json"), "{line}");
    }
    let check = |more: &str| scratch.run(&format!("check toolgate.json --tool read_file {more}"));
    assert!(check("").stderr.contains("--agent"));
    assert_eq!(check("--agent billing").stderr, "");
}

#[test]
fn a_workspace_accepts_a_widening_and_no_larger_one() {
    let scratch = with_raised_cap();
    let diff = "diff examples/payments.json raised.json";
    let key = scratch.run(&format!("{diff} --json")).json(1)["widened"][0]["key"].clone();
    assert!(scratch.run(diff).stdout.contains(key.as_str().unwrap()));
    let mut workspace: Value = scratch.read("raised.json").parse().unwrap();
    let mut run = |max: u32, reason: &str| {
        workspace["rules"][0]["constraints"][0]["max"] = json!(max);
        workspace["accepted"] = json!([{"finding": key, "reason": reason}]);
        scratch.write("raised.json", workspace.to_string()).run(diff)
    };
    let ran = run(200, "Finance agreed");
    assert_eq!(ran.status, 0, "{ran:#?}");
    assert!(ran.stdout.contains("reason: Finance agreed") && !ran.stdout.contains("Proved"));
    assert_eq!(run(201, "Finance agreed").status, 1);
    run(200, " ").assert_refused("without a reason");
}

#[test]
fn a_file_accepts_a_widening_of_settings_from_any_folder() {
    let scratch = Scratch::new();
    scratch.write("old.json", r#"{"permissions": {}}"#);
    for folder in ["a", "b"] {
        let allowing = r#"{"permissions": {"allow": ["Edit(src/**)"]}}"#;
        scratch.write(&format!("{folder}/.claude/settings.json"), allowing);
    }
    let open = scratch.run("diff old.json a/.claude/settings.json --json").json(1);
    let entry = json!({"finding": open["widened"][0]["key"], "reason": "It is all under review"});
    scratch.write("ok.json", json!([entry]).to_string());
    let diff = "diff old.json b/.claude/settings.json --accepted ok.json --json";
    assert_eq!(scratch.run(diff).json(0)["accepted_widened"][0]["reason"], entry["reason"]);
    scratch.write("ok.json", json!([{"finding": entry["finding"]}]).to_string());
    scratch.run(diff).assert_refused("reason");
}

#[test]
fn a_proof_says_what_it_proved() {
    let ran = Scratch::new().run("test examples/payments.json");
    assert!(ran.stdout.contains("No such call runs without a prompt"), "{ran:#?}");
}

#[test]
fn a_message_counts_lines_as_its_place_does() {
    let scratch = Scratch::new();
    let settings = json!({"permissions": {"allow": ["Bash(git log *)", "Bash(git log -p)"]}});
    let text =
        format!("{:#}", json!({"version": 1, "claude_code": {"settings": {"project": settings}}}));
    let broad = 1 + text.lines().position(|line| line.contains("git log *")).unwrap();
    scratch.write("w.json", text);
    for (flag, place) in [("", "w.json:"), ("--json", "\"line\":"), ("--sarif", "\"startLine\":")] {
        let printed = scratch.run(&format!("lint w.json {flag}")).stdout;
        assert!(printed.contains(&format!("on line {broad}.")), "{printed}");
        assert!(printed.contains(&format!("{place}{}", broad + 1)), "{printed}");
    }
}
