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
    assert!(ran.status == 0 && ran.stdout.contains("a search, not a proof"), "{ran:#?}");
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
