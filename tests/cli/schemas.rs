//! The schema step, through the command line.

use crate::support::Scratch;

#[test]
fn valid_calls_pass_the_schema_step() {
    let scratch = Scratch::new();
    scratch.write("w.json", include_str!("schemas/valid.json"));
    let ran = scratch
        .pipe("check w.json --calls - --no-trace", include_str!("schemas/valid-calls.jsonl"));
    assert_eq!(ran.stdout.lines().filter(|line| line.starts_with("ALLOW")).count(), 6, "{ran:?}");
}

#[test]
fn a_refusal_by_the_schema_does_not_quote_the_arguments() {
    let scratch = Scratch::new();
    scratch.write("w.json", include_str!("schemas/login.json"));
    let call = r#"{"agent": "a", "tool": "login",
        "input": {"api_key": "fake8Xv3Lm9Tk2Wp7Rb4N", "password": "plain words"}}"#;
    let answer = scratch.pipe("check w.json --calls - --json", call.replace('\n', "")).json(0);
    let headline = answer["trace"]["headline"].to_string();
    assert!(headline.contains("must have at most 8 characters"), "{headline}");
    assert!(!headline.contains("plain words") && !headline.contains("fake8"), "{headline}");
}
