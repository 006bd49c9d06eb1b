//! No output of the command line holds a credential.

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
                printed.contains("<secret>") && !printed.contains("8Xv3"),
                "{command}: {printed}"
            );
        }
    }
    let report = scratch.run("replay empty.json history.jsonl --json").json(0);
    let rules = Vec::from_iter(report["prompts"].as_array().unwrap().iter().map(|it| &it["rules"]));
    assert!(rules.len() == 4 && !format!("{rules:?}").contains("secret>"), "{rules:?}");
}
