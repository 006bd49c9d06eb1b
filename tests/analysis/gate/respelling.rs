//! Rules on SQL, shell commands and addresses.

use serde_json::json;
use toolgate::base::Verdict::{Allow, Deny};

use super::{fixed, found, load, policy, verdict_on};

#[test]
fn a_deny_on_sql_is_found_to_miss_other_spellings_and_its_fix_stops_them() {
    let gate = load(&include_str!("faults/sql-deny.json").parse().unwrap());
    let [finding] = &found(&gate, "respelt-text")[..] else { panic!("one finding") };
    let message = finding.message.to_string();
    assert!(
        message.contains("letter case, a comment at the start or another statement in front"),
        "{message}"
    );
    assert_eq!(finding.example.as_ref().unwrap().verdict, Allow);
    let after = fixed(&gate, finding);
    for (sql, expected) in [
        ("DROP TABLE t", Deny),
        ("Drop table t", Deny),
        ("/* a */ /* b **/ DELETE FROM t", Deny),
        ("-- note\n  update t set a = 1", Deny),
        ("SELECT 1;insert into t values (1)", Deny),
        ("SELECT updated_at FROM t", Allow),
        ("/* a */ SELECT /* b */ deleted FROM t", Allow),
    ] {
        assert_eq!(verdict_on(&after, "query", json!({"sql": sql})), expected, "{sql}");
    }
}

#[test]
fn each_way_of_stopping_text_gets_a_fix_that_spares_ordinary_text() {
    let table = json!([
        [[["deny", {"arg": "sql", "matches": "UPDATE|DROP"}], ["allow"]], "sql", "update t set a = 1", "SELECT updated_at FROM t"],
        [[["deny", {"arg": "sql", "matches": "(?i)^drop table"}], ["allow"]], "sql", " DROP\tTABLE t", "SELECT 'drop table'"],
        [[["ask", {"arg": "query", "prefix": "DELETE"}], ["allow"]], "query", "\ndelete from t", "SELECT 1"],
        [[["allow", {"arg": "sql", "prefix": "SELECT "}, {"arg": "sql", "matches": "\\bDROP\\b", "not": true}]], "sql", "SELECT 1; drop table t", "SELECT 1"],
        [[["deny", {"arg": "command", "matches": "^rm "}], ["allow"]], "command", "cd a &&  rm b", "git rm b"],
        [[["deny", {"arg": "to", "in": ["eve@a.example"]}], ["allow"]], "to", "Eve@A.example", "steve@a.example"],
        [[["deny", {"arg": "url", "matches": "evil\\.example"}], ["allow"]], "url", "https://EVIL.example/", "https://a.example/"],
    ]);
    for row in table.as_array().unwrap() {
        let gate = load(&policy("deny", row[0].clone()));
        let [finding] = &found(&gate, "respelt-text")[..] else { panic!("{row}") };
        let after = fixed(&gate, finding);
        let runs = |gate, at: usize| {
            verdict_on(gate, "t", json!({row[1].as_str().unwrap(): row[at]})) == Allow
        };
        assert_eq!(
            [runs(&gate, 2), runs(&after, 2), runs(&after, 3)],
            [true, false, true],
            "{row}"
        );
    }
}

#[test]
fn text_whose_spelling_matters_or_that_other_rules_stop_is_left_alone() {
    for rules in [
        json!([["deny", {"arg": "sql", "matches": "(?i)\\bdrop\\b"}], ["allow"]]),
        json!([["deny", {"arg": "sql", "matches": "^DROP"}]]),
        json!([["deny", {"arg": "query", "matches": "^salary"}], ["allow"]]),
        json!([["deny", {"arg": "path", "matches": "\\.env$"}], ["allow"]]),
        json!([["deny", {"arg": "to", "equals": "mallory"}], ["allow"]]),
    ] {
        assert_eq!(found(&load(&policy("deny", rules.clone())), "respelt-text"), [], "{rules}");
    }
}

#[test]
fn the_fix_for_an_allow_on_a_first_word_still_admits_a_statement() {
    let gate = load(&include_str!("faults/sql-allow.json").parse().unwrap());
    let [finding] = &found(&gate, "unanchored-pattern")[..] else { panic!("one finding") };
    assert!(finding.fix.as_ref().unwrap().needs_decision);
    let after = fixed(&gate, finding);
    for (sql, expected) in [
        ("SELECT 1", Allow),
        ("WITH a AS (SELECT 1) SELECT * FROM a;", Allow),
        ("SELECT 1; DROP TABLE t", Deny),
    ] {
        assert_eq!(verdict_on(&after, "query", json!({"sql": sql})), expected, "{sql}");
    }
}
