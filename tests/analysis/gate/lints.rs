use std::sync::Arc;

use serde_json::{Value, json};
use toolgate::analysis::lints::{self, LintReport};
use toolgate::decision::Evaluator;
use toolgate::findings::{Finding, Severity};

use super::{EXAMPLE, found, load, now, policy};

/// The example's tools and two more, with no rules or tests.
fn bare() -> Value {
    let mut workspace: Value = serde_json::from_str(EXAMPLE).unwrap();
    let text = json!({"type": "string"});
    let tools = workspace["servers"][0]["tools"].as_array_mut().unwrap();
    tools.push(json!({"name": "move_file", "required_scope": "files:write", "inputSchema": {"properties": {"source": text, "destination": text}}}));
    tools.push(json!({"name": "read_files", "required_scope": "files:read", "inputSchema": {"properties": {"paths": {"type": "array", "items": text}}}}));
    workspace["rules"] = json!([]);
    workspace["tests"] = json!([]);
    workspace.as_object_mut().unwrap().remove("claude_code");
    workspace
}

#[test]
fn the_example_has_no_error_or_warning() {
    let report = LintReport::of(&load(&serde_json::from_str(EXAMPLE).unwrap()), now());
    assert!(report.is_clean(), "{:#?}", report.open);
}

#[test]
fn each_lint_finds_its_bad_example_and_fixes_it_and_passes_its_good_one() {
    let of_gate: Vec<_> =
        lints::all().iter().copied().skip_while(|lint| lint.code != "shadowed-rule").collect();
    assert_eq!(of_gate.len(), 17);
    for lint in of_gate {
        let with = |text: &str| {
            let mut workspace = bare();
            let key = match lint.code {
                "misspelt-field" | "unusable-schema" => "servers",
                code if code.starts_with("token-") => "tokens",
                _ => "rules",
            };
            workspace[key] = text.parse().unwrap();
            load(&workspace)
        };
        let is_serious = |finding: &Finding| finding.severity != Severity::Note;
        assert!(!found(&with(lint.good), lint.code).iter().any(is_serious), "{}", lint.code);
        let bad = with(lint.bad);
        let finding = found(&bad, lint.code).into_iter().find(is_serious).expect(lint.code);
        assert!(finding.example.is_some(), "{}", lint.code);
        // This lint offers no fix, because only a broken schema's author knows what it should say.
        if lint.code == "unusable-schema" {
            assert_eq!(finding.fix, None);
            continue;
        }
        let fixed = Arc::new(Evaluator::new(
            bad.workspace.with_fix(&finding.fix.expect(lint.code)).unwrap(),
        ));
        assert!(
            found(&fixed, lint.code).iter().all(|left| left.key != finding.key),
            "{}",
            lint.code
        );
    }
}

#[test]
fn near_misses_of_each_lint_are_left_alone() {
    let table = json!([
        ["shadowed-rule", true, [["allow", {"arg": "n", "max": 5}], ["allow", {"arg": "n", "min": 5}], ["deny", {"arg": "n", "equals": 7}]]],
        ["shadowed-rule", false, [["allow", {"arg": "n", "max": 5}], ["allow", {"arg": "n", "min": 6}], ["deny", {"arg": "n", "equals": 5.5}]]],
        ["shadowed-rule", false, [["deny", {"arg": "p", "within": "/a/b"}], ["allow", {"arg": "p", "within": "/a"}]]],
        ["impossible-rule", true, [["allow", {"arg": "p[]", "equals": 1}, {"arg": "p[]", "equals": 2}]]],
        ["impossible-rule", false, [["deny", {"arg": "p[]", "equals": 1}, {"arg": "p[]", "equals": 2}]]],
        ["impossible-rule", false, [["deny", {"arg": "p", "within": ".", "not": true}]]],
        ["impossible-rule", true, [["allow", {"arg": "p", "within": ".", "not": true}]]],
        ["impossible-rule", true, [["deny", {"arg": "n", "max": 1}, {"arg": "n", "max": 5, "not": true}]]],
        ["shadowed-rule", false, [["allow", {"arg": "n", "max": 1}], ["deny", {"arg": "p", "within": ".", "not": true}]]],
        ["deny-reads-like-cap", false, [["deny", {"arg": "n", "max": 9}, {"arg": "n", "min": 5}]]],
        ["deny-reads-like-cap", false, [["deny", {"arg": "n", "max": 0}]]],
        ["unanchored-pattern", true, [["allow", {"arg": "s", "matches": "^a|b$"}]]],
        ["unanchored-pattern", true, [["deny", {"arg": "s", "matches": "^prod", "not": true}], ["allow"]]],
        ["unanchored-pattern", false, [["allow", {"arg": "s", "matches": "^(a|b)$"}]]],
        ["unanchored-pattern", false, [["allow", {"arg": "s", "matches": "@a\\.example$"}]]],
        ["unanchored-pattern", false, [["deny", {"arg": "s", "matches": "DROP"}]]],
        ["prefix-escape", true, [["allow", {"arg": "u", "prefix": "https://a.example"}]]],
        ["prefix-escape", true, [["deny", {"arg": "p", "prefix": "/etc/"}], ["allow"]]],
        ["prefix-escape", false, [["allow", {"arg": "u", "prefix": "https://a.example/"}]]],
        ["prefix-escape", false, [["allow", {"arg": "branch", "prefix": "feature/"}]]],
        ["prefix-escape", false, [["deny", {"arg": "p", "matches": "\\.\\."}], ["allow", {"arg": "p", "prefix": "/a/"}]]],
        ["prefix-escape", true, [["allow", {"arg": "u", "matches": "^https://.*\\.a\\.example/"}]]],
        ["prefix-escape", true, [["allow", {"arg": "u", "matches": "^https://[^/]+\\.a\\.example/"}]]],
        ["prefix-escape", true, [["allow", {"arg": "u", "matches": "^https://api.a.example/"}]]],
        ["prefix-escape", false, [["allow", {"arg": "u", "matches": "^https?://api\\.a\\.example/"}]]],
        ["prefix-escape", false, [["allow", {"arg": "u", "matches": "^https://[a-z]+\\.a\\.example/"}]]],
        ["prefix-escape", false, [["allow", {"arg": "u", "matches": "^https://(www\\.)?a\\.example/"}]]],
        ["unknown-argument", false, [["allow", {"arg": "anything", "equals": 1}]]],
    ]);
    for row in table.as_array().unwrap() {
        let findings = found(&load(&policy("deny", row[2].clone())), row[0].as_str().unwrap());
        assert_eq!(!findings.is_empty(), row[1], "{row}: {findings:?}");
    }
}

#[test]
fn one_finding_names_every_tool_that_gets_round_a_rule() {
    let tools = "`write_file`, `delete_file`, `move_file`, `read_files`";
    for constraint in
        [json!({"arg": "path", "within": "/keys"}), json!({"arg": "path", "matches": "\\.env$"})]
    {
        let mut workspace = bare();
        workspace["rules"] = json!([{"id": 1, "priority": 1, "effect": "deny", "tool": "read_file", "constraints": [constraint]}]);
        let gate = load(&workspace);
        let [finding] = &found(&gate, "sibling-tool")[..] else { panic!("{constraint}") };
        assert!(finding.message.to_string().contains(tools), "{}", finding.message);
        let fixed = gate.workspace.with_fix(finding.fix.as_ref().unwrap()).unwrap();
        assert_eq!(found(&Arc::new(Evaluator::new(fixed)), "sibling-tool"), []);
    }
}

#[test]
fn a_mark_that_a_server_puts_on_every_change_is_only_a_note() {
    let severities = |count: usize| {
        let mut workspace = policy("allow", json!([]));
        let tool = |n| json!({"name": format!("press_{n}"), "required_scope": "x", "inputSchema": {}, "annotations": {"destructiveHint": true}});
        workspace["servers"][0]["tools"] = (0..count).map(tool).collect();
        found(&load(&workspace), "destructive-by-default").remove(0).severity
    };
    assert_eq!((severities(3), severities(12)), (Severity::Warning, Severity::Note));
}

#[test]
fn a_misspelt_rate_limit_is_an_error() {
    let limit = json!({"calls": 5, "seconds": 60});
    for (field, value, is_found) in [
        ("rate_limits", json!([limit]), true),
        ("Rate-Limit", json!("5/min"), true),
        ("quota", limit.clone(), true),
        ("annotations", json!({"rate_limit": limit}), true),
        ("_meta", json!({"rateLimit": "100 a day on the free plan"}), false),
        ("title", json!("Rate limit"), false),
    ] {
        let mut workspace = policy("deny", json!([]));
        workspace["servers"][0]["tools"][0][field] = value;
        let severities =
            found(&load(&workspace), "misspelt-field").into_iter().map(|it| it.severity);
        assert!(severities.eq(is_found.then_some(Severity::Error)), "{field}");
    }
}

#[test]
fn an_accepted_finding_no_longer_fails() {
    let mut workspace = policy("deny", json!([["deny", {"arg": "n", "max": 5}]]));
    let key = LintReport::of(&load(&workspace), now()).open.remove(0).key;
    workspace["accepted"] =
        json!([{"finding": key, "reason": "Small orders cost more than they earn"}]);
    let report = LintReport::of(&load(&workspace), now());
    assert!(report.is_clean() && report.accepted.len() == 1);
}

#[test]
fn a_schema_that_cannot_be_run_is_an_error() {
    let broken = json!({"pattern": "(a"});
    for (schema, cause) in [
        (json!({"type": "objet"}), Some("not a valid JSON Schema")),
        (json!({"$ref": "https://example.com/a.json"}), Some("every call")),
        (json!({"properties": {"a": {"$ref": "#/properties/a"}}}), Some("leads back to itself")),
        (json!({"properties": {"a": broken}}), Some("the pattern `(a`")),
        (json!({"additionalProperties": broken}), Some("the pattern `(a`")),
        (json!({"patternProperties": {r"(a)\2": {}}}), Some("a group that does not exist")),
        (json!({"$defs": {"unused": broken}, "examples": [broken]}), None),
        (json!({"properties": {"a": {"pattern": r"(?<!a)(b)\1"}}, "required": ["a"]}), None),
        (json!({"properties": {"a": {"$ref": "#"}}}), None),
    ] {
        let mut workspace = policy("allow", json!([]));
        workspace["servers"][0]["tools"][0]["inputSchema"] = schema.clone();
        let findings = found(&load(&workspace), "unusable-schema");
        assert_eq!(findings.len(), usize::from(cause.is_some()), "{schema}");
        for (finding, cause) in findings.iter().zip(cause) {
            assert_eq!(finding.severity, Severity::Error);
            assert!(finding.message.to_string().contains(cause), "{}", finding.message);
        }
    }
}
