//! The edges of each operator that the worked cases leave out.

use serde_json::{Value, json};
use toolgate::base::Verdict;
use toolgate::gate::policy::Constraint;
use toolgate::gate::policy::Evaluation::{self, Held, Unevaluable, Violated};

fn read(operator: &str, operand: Value) -> Result<Constraint, String> {
    toolgate::base::json::read(&json!({"arg": "a", operator: operand}).to_string())
        .map_err(|p| p.to_string())
}

fn check(operator: &str, cases: &[(&str, &str, Evaluation)]) {
    for (operand, value, expected) in cases {
        let outcome =
            read(operator, json!(operand)).unwrap().outcome(&json!({"a": value}), Verdict::Allow);
        assert_eq!(outcome, *expected, "{operator} {operand:?} on {value:?}");
    }
}

#[test]
fn patterns_mean_what_they_mean_in_javascript() {
    check(
        "matches",
        &[
            (r"^\d+$", "12", Held),
            (r"^\d+$", "١٢", Violated),
            (r"^\d+$", "12\n", Violated),
            (r"^\w+$", "a_1", Held),
            (r"^\w+$", "é", Violated),
            (r"^[\w-]+$", "é", Violated),
            (r"^\W$", "é", Held),
            (r"^[^\d]$", "١", Held),
            (r"\bb", "éb", Held),
            ("^a.b$", "a\rb", Violated),
            ("^a.b$", "a\u{2028}b", Violated),
            ("^a.b$", "a\tb", Held),
            ("^[.]$", "x", Violated),
            (r"^a\/b$", "a/b", Held),
            (r"^\u00e9$", "é", Held),
        ],
    );
}

#[test]
fn folders_are_resolved_before_they_are_compared() {
    check(
        "within",
        &[
            ("/docs", "/docs", Held),
            ("/docs", "//docs/./a/../b", Held),
            ("/docs", "/docs2", Violated),
            ("/docs", "/../docs/a", Held),
            ("/docs", "/docs/..", Violated),
            ("/", "/etc", Held),
            ("/docs", "/DOCS/a", Unevaluable),
            ("/docs", "docs/a", Unevaluable),
            ("/docs", "/docs/%2E%2e/a", Unevaluable),
            ("/caf\u{e9}", "/cafe\u{301}/a", Unevaluable),
            ("src", "./src/a", Held),
            ("src", "../src/a", Unevaluable),
            (".", "C:/a", Unevaluable),
        ],
    );
}

#[test]
fn hosts_are_parsed_before_they_are_compared() {
    check(
        "host",
        &[
            ("example.com", "HTTPS://Example.COM.:8443/a", Held),
            ("example.com", "http://a.example.com", Violated),
            ("*.example.com", "http://example.com", Violated),
            ("*.example.com", "http://a.b.example.com", Held),
            ("example.com", "http://other.test/example.com", Violated),
            ("example.com", "http://example.com/@a", Held),
            ("example.com", "http://example.com@other.test", Unevaluable),
            ("example.com", "//example.com", Unevaluable),
            ("bücher.de", "https://xn--bcher-kva.de", Held),
            ("127.0.0.1", "http://0x7f.1/", Held),
        ],
    );
}

#[test]
fn large_integers_never_pass_through_a_float() {
    let cap = read("max", json!(9_007_199_254_740_992_u64)).unwrap();
    for above in [json!(9_007_199_254_740_993_u64), json!("9007199254740993")] {
        assert_eq!(cap.outcome(&json!({"a": above}), Verdict::Allow), Violated);
    }
}

#[test]
fn an_operand_that_could_never_work_is_refused_by_name() {
    for (operator, operand, cause) in [
        ("matches", json!("(?=a)"), "look"),
        ("matches", json!(r"(a)\1"), "back-reference"),
        ("host", json!("https://example.com"), "scheme"),
        ("host", json!("example.com:80"), "port"),
        ("within", json!("~/docs"), "~"),
        ("in", json!([1, "1"]), "of the same type"),
        ("max", json!("100"), "a number"),
    ] {
        let message = read(operator, operand).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
