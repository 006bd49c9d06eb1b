//! What people type into the fields of a condition or a scope.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use toolgate::base::Verdict;
use toolgate::gate::catalog::scopes::{read_list, read_one};
use toolgate::gate::explain::rule::condition;
use toolgate::gate::policy::Constraint;
use toolgate::gate::policy::constraint::TypedConstraint;

fn typed(operator: &str, text: &str) -> Result<Constraint, String> {
    let mut row = TypedConstraint::default();
    (row.arg, row.operator, row.operand) = ("to".into(), operator.into(), text.into());
    row.read(true).map_err(|problem| problem.message)
}

#[test]
fn quotes_work_in_every_row() {
    for (operator, text, operand) in [
        ("equals", r#""evil""#, json!("evil")),
        ("equals", r#""C:\dir""#, json!(r"C:\dir")),
        ("prefix", r#""evil""#, json!("evil")),
        ("equals", r#""C:\temp\new""#, json!(r"C:\temp\new")),
        ("prefix", "“evil”", json!("evil")),
        ("prefix", "'rm '", json!("rm ")),
        ("prefix", "'tis", json!("'tis")),
        ("prefix", r#""\"a\"""#, json!("\"a\"")),
        ("within", r#" "/my docs" "#, json!("/my docs")),
        ("host", r#""example.com""#, json!("example.com")),
        ("matches", r#""^\bINV-\d+$""#, json!(r"^\bINV-\d+$")),
        ("matches", r#""a"|"b""#, json!(r#""a"|"b""#)),
        ("in", r#""Acme, Inc", "Evil Corp""#, json!(["Acme, Inc", "Evil Corp"])),
        ("in", r#"a, "b, c" ,'d,e', O'Neil,"#, json!(["a", "b, c", "d,e", "O'Neil"])),
    ] {
        let constraint = typed(operator, text).unwrap();
        assert_eq!(constraint.operator.operand(), operand, "{operator} {text}");
        // What the editor shows for the saved row means the same when it is typed again.
        let shown = TypedConstraint::from(&constraint).operand;
        assert_eq!(typed(operator, &shown).unwrap(), constraint, "{shown}");
    }
}

#[test]
fn a_list_with_a_slip_in_its_quotes_is_refused() {
    assert!(typed("in", r#""Acme, Inc, b"#).unwrap_err().contains("never closed"));
    assert!(typed("in", r#""a" "b""#).unwrap_err().contains("comma is missing"));
}

#[test]
fn a_trailing_space_is_shown() {
    let constraint = typed("prefix", "rm ").unwrap();
    assert_eq!(condition(&constraint, Verdict::Deny).to_string(), r#"`to` starts with `"rm "`"#);
    assert_eq!(Value::from(TypedConstraint::from(&constraint).operand), r#""rm ""#);
}

#[test]
fn commas_part_scopes_unless_the_scope_is_known() {
    let known = BTreeSet::from(["a,b"]);
    assert_eq!(
        read_list("files:read,mail:send, a,b", &known).unwrap(),
        ["files:read", "mail:send", "a,b"]
    );
    assert!(read_one("files:read,mail:send", &known).unwrap_err().message.contains("one scope"));
}
