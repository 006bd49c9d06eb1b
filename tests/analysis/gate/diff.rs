use serde_json::{Value, json};
use toolgate::analysis::diff::{self, Diff};
use toolgate::base::Verdict;

use super::{EXAMPLE, load, now, policy, verdict};

/// Diffs two workspaces, and checks every change that has no caveat against both evaluators.
fn compare(old: &Value, new: &Value) -> Diff {
    let (old, new) = (load(old), load(new));
    let diff = Diff::of(&old, &new, now());
    for change in diff.widened.iter().chain(&diff.narrowed).filter(|it| it.caveat.is_none()) {
        assert_eq!(
            (verdict(&old, &change.call), verdict(&new, &change.call)),
            (change.before, change.after)
        );
    }
    diff
}

/// Summarises a diff with `w` for widened, `n` for narrowed and `?` for unknown.
fn shape(diff: &Diff) -> String {
    let marks = [("w", diff.widened.len()), ("n", diff.narrowed.len()), ("?", diff.unknown.len())];
    marks.iter().filter(|(_, count)| *count > 0).map(|(mark, _)| *mark).collect()
}

fn edited(change: impl FnOnce(&mut Value)) -> (Value, Value) {
    let old: Value = serde_json::from_str(EXAMPLE).unwrap();
    let mut new = old.clone();
    change(&mut new);
    (old, new)
}

#[test]
fn one_allow_against_another() {
    let table = json!([
        ["", [{"arg": "n", "max": 10}, {"arg": "n", "max": 20}], [{"arg": "n", "max": 10.0}]],
        ["w", [{"arg": "n", "max": 9007199254740992_u64}], [{"arg": "n", "max": 9007199254740993_u64}]],
        ["w", [{"arg": "n", "max": 0.1}], [{"arg": "n", "max": 0.10000000000000002}]],
        ["w", [{"arg": "n", "equals": 5}], [{"arg": "n", "min": 5}, {"arg": "n", "max": 5}]],
        ["", [{"arg": "n", "matches": "^\\d{1,2}$"}, {"arg": "n", "min": 0}], [{"arg": "n", "matches": "^\\d{1,2}$"}, {"arg": "n", "max": 99}]],
        ["wn", [{"arg": "n", "max": 10}], [{"arg": "N", "max": 10}]],
        ["w", [{"arg": "n", "max": 10}, {"arg": "N", "max": 10}], [{"arg": "n", "max": 10}]],
        ["", [{"arg": "o", "equals": "x"}, {"arg": "o.k", "equals": "x"}], [{"arg": "n", "max": 1}, {"arg": "n", "min": 2}]],
        ["", [{"arg": "b", "equals": true}], [{"arg": "b", "equals": false, "not": true}]],
        ["", [{"arg": "s", "in": ["a", "b"]}], [{"arg": "s", "matches": "^(a|b)$"}]],
        ["", [{"arg": "s", "prefix": "ab"}], [{"arg": "s", "matches": "^ab"}]],
        ["w", [{"arg": "s", "matches": "^a.*$"}], [{"arg": "s", "prefix": "a"}]],
        ["w", [{"arg": "s", "matches": "^\\d+$"}], [{"arg": "s", "matches": "^\\p{Nd}+$"}]],
        ["", [{"arg": "p", "within": "/a/b/"}], [{"arg": "p", "within": "/a/./b"}, {"arg": "p", "within": "/a"}]],
        ["wn", [{"arg": "p", "within": "/docs"}], [{"arg": "p", "prefix": "/docs/"}]],
        ["w", [{"arg": "p", "matches": "^/docs/[a-z/]+$"}], [{"arg": "p", "within": "/docs"}]],
        ["n", [{"arg": "p", "within": "/"}], [{"arg": "p", "within": "/a", "not": true}]],
        ["w", [{"arg": "p[]", "within": "/a/b"}], [{"arg": "p[]", "within": "/a"}]],
        ["wn", [{"arg": "p", "within": "/a"}], [{"arg": "p[]", "within": "/a"}]],
        ["w", [{"arg": "u", "host": "api.a.example"}], [{"arg": "u", "host": "*.a.example"}]],
        ["wn", [{"arg": "u", "host": "a.example"}], [{"arg": "u", "host": "*.a.example"}]],
        ["w", [{"arg": "u", "matches": "^https://a\\.example/\\w*$"}], [{"arg": "u", "host": "A.example."}]],
        ["?", [{"arg": "s", "matches": "^[ab]*a[ab]{24}$"}], [{"arg": "s", "matches": "^[ab]*a[ab]{23}[ab]$"}]],
    ]);
    for row in table.as_array().unwrap() {
        let allow = |constraints: &Value| {
            let mut workspace = policy("deny", json!([["allow"]]));
            workspace["rules"][0]["constraints"] = constraints.clone();
            workspace
        };
        let diff = compare(&allow(&row[1]), &allow(&row[2]));
        assert_eq!(shape(&diff), row[0], "{row}: {diff:?}");
    }
}

#[test]
fn lists_and_unreadable_values_tell_an_allow_from_the_opposite_deny() {
    let inside = json!({"arg": "p[]", "within": "/a"});
    let outside = json!({"arg": "p[]", "within": "/a", "not": true});
    let allow_inside = policy("deny", json!([["allow", inside]]));
    assert_eq!(shape(&compare(&allow_inside, &policy("allow", json!([["deny", outside]])))), "");
    // An ask rule that cannot read its argument does not override a later deny.
    let ask_first = policy("deny", json!([["ask", outside], ["allow", inside]]));
    assert_eq!(shape(&compare(&allow_inside, &ask_first)), "w");
    // Each constraint can be met by a different item of the list.
    let both = json!([["deny", {"arg": "p[]", "equals": "x"}, {"arg": "p[]", "equals": "y"}], ["allow", {"arg": "p[]", "prefix": ""}]]);
    let diff = compare(&policy("deny", both.clone()), &policy("deny", json!([both[1]])));
    assert_eq!(diff.widened[0].call.input.arguments().unwrap()["p"].as_array().unwrap().len(), 2);
}

#[test]
fn edits_of_the_example() {
    type Edit = fn(&mut Value);
    let table: [(&str, Edit); 14] = [
        ("", |new| new["rules"][0]["note"] = json!("Reworded")),
        ("", |new| new["rules"][4]["priority"] = json!(1)),
        ("w", |new| new["rules"][0]["constraints"][0]["max"] = json!(200)),
        ("w", |new| new["agents"][2]["scopes"] = json!(["mail:read"])),
        ("w", |new| new["scope_implies"]["web:read"] = json!(["mail:read"])),
        ("n", |new| new["agents"][2]["killed"] = json!(true)),
        ("n", |new| new["tokens"][0]["revoked"] = json!(true)),
        ("n", |new| new["tokens"][0]["expires_at"] = json!("2031-01-01T00:00:00Z")),
        ("wn", |new| new["tokens"][1]["id"] = json!("t3")),
        ("wn", |new| new["servers"][0]["tools"][1]["name"] = json!("balance")),
        ("?", |new| new["servers"][0]["tools"][1]["inputSchema"]["required"] = json!([])),
        ("?", |new| new["servers"][0]["tools"][0]["rate_limit"]["seconds"] = json!(30)),
        ("", |new| new["servers"][0]["tools"][0]["rate_limit"]["calls"] = json!(2)),
        ("wn", |new| new["agents"][0]["client"] = json!("claude_code")),
    ];
    for (row, (expected, edit)) in table.into_iter().enumerate() {
        let (old, new) = edited(edit);
        let diff = compare(&old, &new);
        assert_eq!(shape(&diff), expected, "row {row}: {diff:?}");
        assert!(
            diff.widened.iter().chain(&diff.narrowed).all(|it| it.caveat.is_none()),
            "row {row}"
        );
    }
}

#[test]
fn a_later_expiry_is_shown_by_a_call_with_its_own_clock() {
    let expiring = |at: &str| edited(|new| new["tokens"][1]["expires_at"] = json!(at)).1;
    let diff = compare(&expiring("2030-01-01T00:00:00Z"), &expiring("2031-01-01T00:00:00Z"));
    assert_eq!(shape(&diff), "w");
    assert_eq!(diff.widened[0].call.now, Some("2030-01-01T00:00:00Z".parse().unwrap()));
}

#[test]
fn a_wider_gate_is_not_safe_because_a_client_still_asks() {
    let in_client = |mode: &str| {
        let mut workspace = policy(mode, json!([]));
        workspace["agents"][0]["client"] = json!("claude_code");
        workspace
    };
    assert_eq!(shape(&compare(&in_client("ask"), &in_client("allow"))), "?");
    assert_eq!(compare(&in_client("deny"), &in_client("allow")).widened[0].after, Verdict::Ask);
}

#[test]
fn a_bare_name_that_stops_being_ambiguous_is_a_widening() {
    let (mut old, new) = (policy("allow", json!([])), policy("allow", json!([])));
    let twin = json!({"name": "other", "tools": old["servers"][0]["tools"]});
    old["servers"].as_array_mut().unwrap().push(twin);
    assert_eq!(compare(&old, &new).widened[0].call.tool, "t");
}

#[test]
fn an_example_fits_the_schema_or_says_that_it_does_not() {
    let capped = |cap: u32| {
        let mut workspace =
            policy("allow", json!([["deny", {"arg": "items[].n", "max": cap, "not": true}]]));
        let item = json!({"type": "object", "required": ["n", "code"], "additionalProperties": false, "properties": {
            "n": {"type": "integer", "maximum": 500},
            "code": {"type": "string", "pattern": "^[A-Z]{3}$"},
        }});
        workspace["servers"][0]["tools"][0]["inputSchema"] = json!({"type": "object", "required": ["items", "why"], "properties": {
            "items": {"type": "array", "items": item},
            "why": {"type": "string", "minLength": 12},
        }});
        workspace
    };
    assert_eq!(compare(&capped(100), &capped(1000)).widened[0].caveat, None);
    assert!(compare(&capped(600), &capped(1000)).widened[0].caveat.is_some());
}

#[test]
fn an_example_says_so_where_masking_changes_its_verdicts() {
    let allow = |arg: &str| policy("deny", json!([["allow", {"arg": arg, "equals": "hunter22"}]]));
    let caveat = |arg| compare(&policy("deny", json!([])), &allow(arg)).widened.remove(0).caveat;
    assert!(caveat("password").is_some() && caveat("name").is_none());
}

#[test]
fn a_long_list_in_reverse_is_settled_within_the_budget() {
    type Row = (&'static str, usize, fn(usize) -> Value);
    let table: [Row; 3] = [
        // Reordering rules with the same effect changes nothing, and that must be cheap to prove.
        ("", 20, |n| json!(["allow", {"arg": "n", "min": n}, {"arg": "n", "max": n + 5}])),
        ("n", 1000, |n| json!([(["allow", "deny"][n % 2]), {"arg": "n", "max": n}])),
        (
            "",
            20,
            |n| json!([(["allow", "ask"][n % 2]), {"arg": "n", "min": 2 * n}, {"arg": "n", "max": 2 * n + 1}]),
        ),
    ];
    for (expected, most_steps, rule) in table {
        let old = load(&policy("deny", (0..1000).map(rule).collect()));
        let new = load(&policy("deny", (0..1000).rev().map(rule).collect()));
        let steps: Vec<_> = diff::run(old, new, now()).collect();
        // Work that is not counted would never pause.
        assert!((most_steps / 100..=most_steps).contains(&steps.len()), "{} steps", steps.len());
        assert_eq!(shape(&steps.into_iter().flatten().collect()), expected);
    }
}

#[test]
fn one_edit_is_found_among_a_thousand_shuffled_rules() {
    let rule = |n: usize| json!([(["allow", "ask"][n % 2]), {"arg": "id", "equals": n}, {"arg": "p", "within": format!("/{}", n % 7)}]);
    let old = policy("deny", (0..1000).map(rule).collect());
    let mut shuffled = policy("deny", (0..1000).map(|n| rule(n * 7 % 1000)).collect());
    assert_eq!(shape(&compare(&old, &old)), "");
    shuffled["rules"][500]["constraints"][1]["within"] = json!("/");
    assert_eq!(shape(&compare(&old, &shuffled)), "w");
}

#[test]
fn sorting_rules_on_disjoint_values_takes_little_work() {
    let table: [fn(usize) -> Value; 5] = [
        |n| json!({"arg": "p", "equals": format!("repository{n}")}),
        |n| json!({"arg": "p", "in": [format!("a{n}"), format!("b{n}")]}),
        |n| json!({"arg": "p", "within": format!("/data/{n}")}),
        |n| json!({"arg": "id", "equals": n}),
        |n| json!({"arg": "p", "host": format!("host{n}.example")}),
    ];
    for constraint in table {
        let rule = |n: usize| json!([(["allow", "deny"][n % 2]), constraint(n)]);
        let old = load(&policy("ask", (0..600).map(rule).collect()));
        let sorted = (0..600).step_by(2).chain((1..600).step_by(2));
        let new = load(&policy("ask", sorted.map(rule).collect()));
        let steps: Vec<_> = diff::run(old, new, now()).collect();
        assert!(steps.len() < 20, "{} steps for {}", steps.len(), constraint(0));
        assert_eq!(shape(&steps.into_iter().flatten().collect()), "");
    }
}
