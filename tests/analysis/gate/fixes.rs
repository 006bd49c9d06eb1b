//! The check that every fix of the gate passes before it is offered.

use serde_json::{Value, json};
use toolgate::analysis::diff::Diff;
use toolgate::analysis::lints::{self, LintReport};
use toolgate::base::Verdict;
use toolgate::findings::{Fix, Purpose};

use super::random::Generator;
use super::{fixed, found, load, now, policy, verdict_on};

fn fix_for(workspace: &Value, code: &str) -> Option<Fix> {
    found(&load(workspace), code).remove(0).fix
}

#[test]
fn each_fix_says_what_it_is_for_and_whether_it_needs_a_decision() {
    let (restrict, repair, permit) = (Purpose::Restrict, Purpose::Repair, Purpose::Permit);
    let (small, large) = (json!({"arg": "n", "max": 1}), json!({"arg": "n", "max": 9}));
    let (glob, prefix) =
        (json!({"arg": "p", "within": "/a/**"}), json!({"arg": "p", "prefix": "/a/"}));
    for (code, rules, purpose, needs_decision, says) in [
        ("shadowed-rule", json!([["allow", large], ["ask", small]]), restrict, false, "Move"),
        ("shadowed-rule", json!([["ask", large], ["allow", small]]), permit, true, "Move"),
        ("shadowed-rule", json!([["allow", large], ["allow", small]]), restrict, false, "Delete"),
        // Moving either rule would only shadow the other.
        (
            "shadowed-rule",
            json!([["allow", small], ["ask", small]]),
            restrict,
            true,
            "move rule 2 to its position",
        ),
        ("shadowed-rule", json!([["ask", small], ["allow", small]]), restrict, true, "Delete"),
        ("literal-wildcard", json!([["allow", glob]]), permit, true, "Change the constraint to"),
        ("literal-wildcard", json!([["ask", glob]]), permit, true, "Change the constraint to"),
        (
            "literal-wildcard",
            json!([["deny", glob], ["allow"]]),
            repair,
            false,
            "Change the constraint to",
        ),
        (
            "deny-reads-like-cap",
            json!([["deny", large], ["allow"]]),
            repair,
            true,
            "to refuse calls in which `n` is above",
        ),
        // `within` alone would newly allow `//a/b`.
        ("prefix-escape", json!([["allow", prefix]]), restrict, false, "Add the constraint"),
        (
            "prefix-escape",
            json!([["deny", prefix], ["allow"]]),
            repair,
            false,
            "Change the constraint to",
        ),
    ] {
        let fix =
            fix_for(&policy("deny", rules.clone()), code).unwrap_or_else(|| panic!("{rules}"));
        assert_eq!((fix.purpose, fix.needs_decision), (purpose, needs_decision), "{rules}");
        assert!(fix.description.to_string().contains(says) && fix.otherwise.is_none(), "{fix:?}");
    }
}

#[test]
fn a_fix_that_breaks_a_passing_test_is_not_offered() {
    let with = |rules: &Value, test: Value| {
        let mut workspace = policy("deny", rules.clone());
        workspace["tests"] = json!([test]);
        workspace
    };
    let call = |s, expect| json!({"name": "n", "expect": expect, "call": {"agent": "a", "tool": "t", "input": {"s": s}}});
    let open = json!([["allow", {"arg": "s", "matches": "^prod"}]]);
    assert_eq!(fix_for(&with(&open, call("production", "allow")), "unanchored-pattern"), None);
    assert!(fix_for(&with(&open, call("prod", "allow")), "unanchored-pattern").is_some());
    assert!(fix_for(&with(&open, call("test", "allow")), "unanchored-pattern").is_some());

    let small = json!([{"arg": "n", "max": 9}]);
    let never = json!({"name": "n", "never": {"tool": "t", "constraints": small}});
    assert_eq!(
        fix_for(&with(&json!([["deny", small[0]], ["allow"]]), never), "deny-reads-like-cap"),
        None
    );
}

#[test]
fn a_fix_that_refuses_what_the_rule_is_for_is_not_offered() {
    let allowing =
        |arg, pattern| policy("deny", json!([["allow", {"arg": arg, "matches": pattern}]]));
    assert_eq!(fix_for(&allowing("title", r"^Draft\b"), "unanchored-pattern"), None);
    let gate = load(&allowing("command", "^git log"));
    let after = fixed(&gate, &found(&gate, "unanchored-pattern")[0]);
    let run = |command| verdict_on(&after, "t", json!({"command": command}));
    assert_eq!(["git log -n 5", "git log; rm a"].map(run), [Verdict::Allow, Verdict::Deny]);
}

#[test]
fn a_fix_that_brings_a_new_finding_is_not_offered() {
    let rules = json!([["ask", {"arg": "p", "within": "/a/**"}], ["allow", {"arg": "p", "within": "/a/b"}]]);
    assert_eq!(fix_for(&policy("allow", rules), "literal-wildcard"), None);
}

/// A policy of this many rules, ten for each tool, in which three of every ten have a finding.
fn long_policy(rules: usize) -> Value {
    let rule = |at: usize| match at % 10 {
        0 => json!(["allow", {"arg": "path", "prefix": format!("/data/{at}/")}]),
        1 => json!(["allow", {"arg": "to", "matches": format!("@team{at}\\.example")}]),
        2 => json!(["deny", {"arg": "name", "equals": format!("tmp-*{at}")}]),
        _ => json!(["allow", {"arg": "name", "equals": format!("n{at}")}]),
    };
    let mut workspace = policy("deny", (0..rules).map(rule).collect());
    (0..rules).for_each(|at| workspace["rules"][at]["tool"] = json!(format!("t{}", at / 10)));
    let tool = |at| json!({"name": format!("t{at}"), "required_scope": "x", "inputSchema": {}});
    let server = |at| json!({"name": format!("s{at}"), "tools": Vec::from_iter((at * 10..at * 10 + 10).map(tool))});
    workspace["servers"] = (0..rules / 100).map(server).collect();
    workspace
}

#[test]
fn the_work_of_checking_fixes_grows_in_step_with_the_policy() {
    let steps = |rules| {
        let steps = Vec::from_iter(lints::run(
            load(&long_policy(rules)),
            now(),
            toolgate::findings::Fixes::Included,
        ));
        let fixes = steps.iter().flatten().filter(|it| it.fix.is_some()).count();
        assert_eq!(fixes, rules * 3 / 10);
        steps.len()
    };
    let (short, long) = (steps(200), steps(1_000));
    assert!(short > 10 && long < 6 * short, "{short} steps, then {long}");
}

#[test]
fn in_random_policies_each_offered_fix_keeps_its_promises_in_the_whole_workspace() {
    let mut offered = 0;
    for seed in 30..36 {
        let gate = load(&Generator::new(seed, false).workspace());
        let before = LintReport::of(&gate, now()).open;
        for finding in before.iter().filter(|it| it.fix.is_some()) {
            let (fix, after) = (finding.fix.as_ref().unwrap(), fixed(&gate, finding));
            let (left, diff) = (LintReport::of(&after, now()).open, Diff::of(&gate, &after, now()));
            assert!(
                left.len() < before.len() && left.iter().all(|it| it.key != finding.key),
                "{seed}: {}",
                finding.key
            );
            assert!(
                fix.purpose != Purpose::Restrict || diff.widened.is_empty(),
                "{seed}: {finding:#?}"
            );
            assert!(!fix.safe || diff.narrowed.is_empty(), "{seed}: {finding:#?}");
            offered += 1;
        }
    }
    assert!(offered > 20, "{offered}");
}

#[test]
fn a_deny_that_wants_two_values_at_once_is_split() {
    let to = |name| json!({"arg": "to", "equals": name});
    let gate = load(&policy("allow", json!([["deny", to("mallory"), to("trudy")]])));
    let after = fixed(&gate, &found(&gate, "impossible-rule")[0]);
    let runs = |name| verdict_on(&after, "t", json!({"to": name})) == Verdict::Allow;
    assert_eq!(["mallory", "trudy", "ann"].map(runs), [false, false, true]);
}
