//! Accepting a widening.

use serde_json::{Value, json};
use toolgate::analysis::diff::Diff;
use toolgate::workspace::Accepted;

use super::{load, now, policy};

fn diff(old: &Value, new: &Value) -> Diff {
    Diff::of(&load(old), &load(new), now())
}

fn keys(old: &Value, new: &Value) -> Vec<String> {
    diff(old, new).open_keys().map(str::to_owned).collect()
}

fn capped(max: u32) -> Value {
    policy("deny", json!([["allow", {"arg": "n", "max": max}]]))
}

#[test]
fn an_accepted_widening_is_safe_and_is_not_called_proved() {
    let open = diff(&capped(1), &capped(2));
    let with = |reason: &str| {
        let finding = open.widened[0].key.clone();
        open.clone().accepting(&[Accepted { finding, reason: reason.into() }])
    };
    assert!(with("Agreed").is_safe());
    assert_eq!(with("Agreed").summary(), "Changes: 1 more permissive but accepted.");
    assert_eq!(with(" "), open);
}

#[test]
fn a_larger_widening_with_the_same_example_has_another_key() {
    let listing = |names| policy("deny", json!([["allow", {"arg": "s", "in": names}]]));
    let old = policy("deny", json!([]));
    let [small, large] =
        [json!(["a"]), json!(["a", "b"])].map(|it| diff(&old, &listing(it)).widened.remove(0));
    assert_eq!(small.call, large.call);
    assert_ne!(small.key, large.key);
}

#[test]
fn the_same_edit_reaches_further_without_a_deny_and_has_another_key() {
    let (deny, allow) = (json!(["deny", {"arg": "n", "min": 9}]), json!(["allow"]));
    let guarded = keys(&policy("deny", json!([deny])), &policy("deny", json!([deny, allow])));
    assert_ne!(guarded, keys(&policy("deny", json!([])), &policy("deny", json!([allow]))));
}

#[test]
fn a_key_outlasts_notes_renumbering_and_edits_for_other_tools() {
    let mut new = capped(2);
    new["rules"][0]["id"] = json!(7);
    new["rules"][0]["note"] = json!("Raised");
    new["rules"]
        .as_array_mut()
        .unwrap()
        .push(json!({"id": 8, "priority": 0, "effect": "deny", "tool": "other"}));
    assert_eq!(keys(&capped(1), &new), keys(&capped(1), &capped(2)));
}

#[test]
fn each_loosened_rate_limit_has_its_own_key() {
    let limited = |calls| {
        let mut workspace = capped(1);
        workspace["servers"][0]["tools"][0]["rate_limit"] = json!({"calls": calls, "seconds": 60});
        workspace
    };
    assert_ne!(keys(&limited(1), &limited(2)), keys(&limited(1), &limited(3)));
}

#[test]
fn a_key_for_settings_follows_the_edit_and_what_bounds_it() {
    let settings = |it| json!({"version": 1, "claude_code": {"settings": {"project": it}}});
    let lists = |allow, deny| settings(json!({"permissions": {"allow": allow, "deny": deny}}));
    let (git, push) = ("Bash(git *)", "Bash(git push *)");
    let old = lists(json!([]), json!([push]));
    let reviewed = keys(&old, &lists(json!([git]), json!([push]))).remove(0);
    assert!(
        keys(&old, &lists(json!(["Bash(make *)", git]), json!([push, "WebFetch"])))
            .contains(&reviewed)
    );
    assert!(!keys(&old, &lists(json!([git]), json!([]))).contains(&reviewed));

    // A message shows only the start of a long rule.
    let long =
        |end: &str| lists(json!([format!("Bash(make {}{end})", "a ".repeat(200))]), json!([push]));
    assert_ne!(keys(&old, &long("b")), keys(&old, &long("*")));
}
