use std::fmt::Debug;
use std::num::NonZeroU32;

use serde::de::DeserializeOwned;
use serde_json::{Number, Value, json};
use toolgate::base::{Call, Problem, Verdict, json};
use toolgate::gate::catalog::scopes::Implies;
use toolgate::gate::identity::Agent;
use toolgate::workspace::Workspace;

use crate::example;

/// Sets one key in the example workspace, and returns the error from loading the result.
fn refusal(parent: &str, key: &str, value: Value) -> String {
    let mut file = serde_json::to_value(example()).unwrap();
    file.pointer_mut(parent).unwrap()[key] = value;
    Workspace::load(&format!("{file:#}")).unwrap_err().to_string()
}

#[test]
fn a_fault_is_refused_with_its_place_and_cause() {
    for (parent, key, value, cause) in [
        ("", "version", json!(2), "newer release of Toolgate"),
        ("", "rule", json!([]), "did you mean `rules`"),
        ("/rules/1", "constrants", json!([]), "did you mean `constraints`"),
        ("/rules/1", "id", json!(1), "already a rule with the id 1"),
        ("/rules/1", "agent", json!("biling"), "did you mean `billing`"),
        ("/rules/1", "effect", json!("permit"), "permit"),
        ("/rules/0/constraints/0", "min", json!(1), "both `max` and `min`"),
        ("/agents/1", "id", json!("billing"), "already exists"),
        ("/agents/0", "scopes", json!(["a b"]), "contains a space"),
        (
            "/tokens/1",
            "from",
            json!("billing"),
            "set `from` to the same agent as the parent token's `to`",
        ),
        ("/tokens/0", "parent", json!("t2"), "cycle"),
        ("/tokens/0", "expires_at", json!("tomorrow"), "not a date"),
        ("/servers/0/tools/1", "name", json!("transfer.funds"), "would both be"),
    ] {
        let message = refusal(parent, key, value);
        assert!(message.starts_with("line ") && message.contains(cause), "{key}: {message}");
    }
}

#[test]
fn a_repeated_key_is_refused_even_inside_a_schema() {
    let tool = r#"{"name": "t", "required_scope": "s", "inputSchema": {"type": "object", "type": "string"}}"#;
    let file = format!(r#"{{"version": 1, "servers": [{{"name": "s", "tools": [{tool}]}}]}}"#);
    assert!(Workspace::load(&file).unwrap_err().message.contains("`type`"));
}

#[test]
fn a_default_mode_is_never_assumed() {
    let file = r#"{"version": 1, "agents": [{"id": "a", "scopes": []}]}"#;
    assert!(Workspace::load(file).unwrap_err().message.contains("default_mode"));
}

/// Toolgate rewords serde's errors by matching their text. This test fails if that text changes.
#[test]
fn serde_errors_are_reworded() {
    let agent = |rest: &str| format!(r#"{{"id": "a", {rest}}}"#);
    for (problem, expected) in [
        (
            read::<Agent>(&agent(r#""colour": 1"#)),
            "unknown key `colour`; expected one of `id`, `scopes`, `default_mode`, `killed`, `client`",
        ),
        (read::<Agent>(&agent(r#""scope": 1"#)), "unknown key `scope`; did you mean `scopes`?"),
        (read::<Agent>(&agent(r#""scopes": []"#)), "the required key `default_mode` is missing"),
        (read::<Agent>("1"), "expected an object, found `1`"),
        (read::<Agent>("[]"), "expected an object, found a list"),
        (
            Call::parse(r#"{"tool": "a", "tool": "b"}"#).unwrap_err(),
            "the key `tool` appears twice; remove one of them",
        ),
        (read::<Verdict>(r#""alow""#), "unknown value `alow`; did you mean `allow`?"),
        (read::<Verdict>("1"), "expected a word in quotes"),
        (read::<i64>("1.5"), "expected a whole number, found `1.5`"),
        (read::<u32>("-1"), "expected a whole number, 0 or more, found `-1`"),
        (read::<u64>("true"), "expected a whole number, 0 or more, found `true`"),
        (read::<usize>("null"), "expected a whole number, 0 or more, found null"),
        (read::<NonZeroU32>("0"), "expected a whole number, 1 or more, found `0`"),
        (read::<Number>("true"), "expected a number, found `true`"),
        (read::<bool>(r#""yes""#), r#"expected true or false, found the text "yes""#),
        (read::<String>("[]"), "expected text, found a list"),
        (read::<Vec<bool>>("{}"), "expected a list, found an object"),
        (read::<Implies>("1"), "expected an object, found `1`"),
        (
            read::<Value>(r#""\q""#),
            r"this backslash is not part of a valid JSON escape; write a backslash as \\",
        ),
        (read::<Value>("[1,]"), "invalid JSON: trailing comma"),
    ] {
        let help = problem.help.map(|help| format!("; {help}")).unwrap_or_default();
        assert_eq!(problem.message + &help, expected);
    }
}

fn read<T: DeserializeOwned + Debug>(text: &str) -> Problem {
    json::read::<T>(text).unwrap_err()
}

#[test]
fn a_bare_word_is_named() {
    for (text, cause) in [
        ("{version: 1}", "column 2: the key `version` has no quotes"),
        (r#"{"version": NaN}"#, "column 13: `NaN` is not a JSON value"),
    ] {
        let message = Workspace::load(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
