use std::sync::Arc;

use serde_json::{Value, json};
use toolgate::analysis::lints::LintReport;
use toolgate::analysis::testing;
use toolgate::base::{Call, Caller, Timestamp};
use toolgate::decision::{Context, Evaluator};
use toolgate::gate::identity::jwt::{self, SigningKey};
use toolgate::sharing::Shared;
use toolgate::workspace::Workspace;

const SECRET: &str = "fake8Xv3Lm9Tk2Wp7Rb4N";

fn now() -> Timestamp {
    "2030-01-01T00:00:00Z".parse().unwrap()
}

fn compiled(workspace: &Value) -> Arc<Evaluator> {
    Arc::new(Evaluator::new(Workspace::load(&workspace.to_string()).unwrap()))
}

fn call(input: Value) -> Value {
    json!({"agent": "a", "tool": "login", "input": input})
}

/// An agent that may call `login`, unless this constraint holds.
fn denying(constraint: Value, tests: &[(&str, Value, &str)]) -> Value {
    let test = |(name, input, expect): &(&str, Value, &str)| json!({"name": name, "call": call(input.clone()), "expect": expect});
    json!({"version": 1, "tests": Vec::from_iter(tests.iter().map(test)),
        "servers": [{"name": "s", "tools": [{"name": "login", "required_scope": "u", "inputSchema": {}}]}],
        "agents": [{"id": "a", "scopes": ["u"], "default_mode": "allow"}],
        "rules": [{"id": 1, "priority": 1, "effect": "deny", "tool": "login", "constraints": [constraint]}]})
}

fn share(workspace: &Value, input: Value) -> Shared {
    let call = Call::parse(&call(input).to_string()).unwrap();
    Shared::new(&compiled(workspace), Some(&call), &Context::at(now())).unwrap()
}

fn text_of(shared: &Shared) -> String {
    shared.link.workspace.to_json() + &json!(shared.link.call).to_string()
}

fn passes(shared: Shared) -> bool {
    testing::run(Arc::new(Evaluator::new(shared.link.workspace)), now())
        .flatten()
        .all(|it| it.passed())
}

#[test]
fn a_secret_is_in_no_part_of_the_copy_and_in_no_finding() {
    let pattern = format!("^{SECRET}$");
    for (operator, operand) in [
        ("equals", json!(SECRET)),
        ("in", json!([SECRET])),
        ("prefix", json!(SECRET)),
        ("matches", json!(pattern)),
        ("matches", json!(SECRET)),
        ("equals", json!(format!("{SECRET}*"))),
    ] {
        let tests =
            [(&*format!("tries {SECRET}"), json!({"password": SECRET, "user": SECRET}), "deny")];
        let mut workspace = denying(json!({"arg": "password", operator: operand}), &tests);
        workspace["rules"][0]["note"] = json!(format!("was {SECRET}"));
        let shared = share(&workspace, json!({"note": format!("it is {SECRET}")}));
        assert!(!text_of(&shared).contains("8Xv3"), "{}", text_of(&shared));
        let findings = json!(LintReport::of(&compiled(&workspace), now()).open).to_string();
        assert!(!findings.contains("8Xv3"), "{findings}");
    }
}

#[test]
fn different_secrets_get_different_masks_so_that_tests_still_pass() {
    let tests = [
        ("right", json!({"password": SECRET}), "allow"),
        ("wrong", json!({"password": "hunter22"}), "deny"),
    ];
    let workspace = denying(json!({"arg": "password", "equals": SECRET, "not": true}), &tests);
    let shared = share(&workspace, json!({"password": "hunter22"}));
    assert_eq!(
        shared.notes,
        [
            "Toolgate replaced 2 secrets with `<secret>` in rule 1, the test `right`, the test `wrong`, the call.",
            "In this copy, a call that contains the real secret no longer matches rule 1."
        ]
    );
    assert_eq!(shared.link.workspace.masking_notes, shared.notes);
    assert!(passes(shared));
}

#[test]
fn ordinary_values_stay_whatever_their_argument_is_called() {
    for (name, denied, other) in
        [("token", "DOGE", "USDC"), ("secret", "prod/database", "dev/cache")]
    {
        let tests = [("a", json!({name: denied}), "deny"), ("b", json!({name: other}), "allow")];
        let workspace = denying(json!({"arg": name, "equals": denied}), &tests);
        let shared = share(&workspace, json!({name: denied}));
        assert_eq!(
            (&shared.link.workspace, shared.notes.len()),
            (&compiled(&workspace).workspace, 0)
        );
    }
}

#[test]
fn a_choice_that_the_schema_lists_is_no_secret() {
    let mut workspace = denying(json!({"arg": "token", "equals": "wstETH2024"}), &[]);
    let schema = json!({"properties": {"token": {"enum": ["wstETH2024"]}}});
    workspace["servers"][0]["tools"][0]["inputSchema"] = schema;
    assert!(share(&workspace, json!({"token": "wstETH2024"})).notes.is_empty());
}

#[test]
fn a_test_or_a_verdict_that_masking_changes_is_named() {
    let input = json!({"api_key": "sk_live_8Xv3Lm9Tk2Wp7Rb4N"});
    let workspace = denying(
        json!({"arg": "api_key", "prefix": "sk_live_"}),
        &[("live", input.clone(), "deny")],
    );
    assert_eq!(
        share(&workspace, input).notes[1..],
        [
            "The test `live` passes in the original, but fails in this copy.",
            "The call is refused in the original (`rule_deny`), but allowed in this copy (`default_allow`)."
        ]
    );
}

#[test]
fn a_jwt_is_shared_as_the_id_of_its_token() {
    let evaluator = Arc::new(Evaluator::new(Workspace::load(toolgate::enforce::EXAMPLE).unwrap()));
    let key = SigningKey([7; 32]);
    let signed =
        jwt::sign(evaluator.gate.directory.find(Caller::Token("t2")).unwrap(), &key).unwrap();
    let context = Context { signing_key: Some(&key), ..Context::at(now()) };
    for (presented, shared_as) in [(&*signed, "t2"), ("somebody's own token", "<secret>")] {
        let call =
            Call::new(Some(Caller::Token(presented)), "read_file", json!({"path": "/docs/a"}));
        let shared = Shared::new(&evaluator, Some(&call), &context).unwrap();
        assert_eq!(shared.link.call.unwrap().token.unwrap(), shared_as);
        assert!(shared.notes.is_empty());
    }
}

#[test]
fn the_files_of_codex_and_opencode_are_masked_and_stay_readable() {
    let rules = format!(
        "# it's ours\nprefix_rule(\n    pattern=['curl', '-u',\n        'admin:{SECRET}'],\n)\nprefix_rule([\"ls\"])\n"
    );
    let config = format!(
        "[mcp_servers.a]\ncommand = 'a'\nargs = ['--password', '{SECRET}']\nenv = {{ API_KEY = \"{SECRET}\" }}\n"
    );
    let opencode =
        json!({"mcp": {"a": {"headers": {"Authorization": format!("Bearer {SECRET}")}}}});
    let agent = format!("---\ndescription: Ours\n---\nRun it with DB_PASSWORD={SECRET} set.\n");
    let workspace = json!({"version": 1,
        "codex": {"files": {"~/.codex/rules/a.rules": rules, "~/.codex/config.toml": config}},
        "opencode": {"files": {"opencode.json": opencode.to_string(), ".opencode/agents/a.md": agent}}});
    let shared = Shared::new(&compiled(&workspace), None, &Context::at(now())).unwrap();
    assert!(!text_of(&shared).contains(SECRET), "{}", text_of(&shared));
    let masked = Evaluator::new(shared.link.workspace);
    assert!(masked.clients().iter().all(|it| it.ignored_files().is_empty()));
    assert_eq!(masked.clients().iter().map(|it| it.list_rules().len()).sum::<usize>(), 2);
}

#[test]
fn input_that_cannot_be_used_is_masked_too() {
    let twice = format!(
        r#"{{"agent": "a", "tool": "login", "input": {{"password": "{SECRET}", "password": ""}}}}"#
    );
    let call = Call::parse(&twice).unwrap();
    let evaluator = compiled(&denying(json!({"arg": "a", "equals": 1}), &[]));
    let shared = Shared::new(&evaluator, Some(&call), &Context::at(now())).unwrap();
    for masked in [call.masked(), shared.link.call.unwrap()] {
        assert!(masked.input.arguments().is_err());
        assert!(!toolgate::base::json::compact(&masked).contains(SECRET));
    }
}

#[test]
fn a_finding_stays_accepted_though_its_key_was_masked_otherwise() {
    let rule = format!("Bash(GITHUB_PAT={SECRET} TOKEN=USDC gh api)");
    let key = format!("covered-rule: allow Bash(GITHUB_PAT={SECRET} TOKEN=<secret> gh api)");
    let workspace = json!({"version": 1, "accepted": [{"finding": key, "reason": "known"}],
        "claude_code": {"settings": {"project": {"permissions": {"allow": [rule, rule]}}}}});
    let report = LintReport::of(&compiled(&workspace), now());
    assert_eq!(
        Vec::from_iter(report.accepted.iter().map(|(it, _)| it.lint.code)),
        ["covered-rule"]
    );
}

#[test]
fn a_secret_whose_quotes_were_forgotten_is_masked_in_a_broken_settings_file() {
    for (entry, secret) in [
        (r#""DB_PASSWORD": hunter22"#, "hunter22"),
        (r#""DB_PASSWORD": @Tr0ub4dor"#, "Tr0ub4dor"),
        (r#""DB_PASSWORD": 9Tr0ub4dor"#, "Tr0ub4dor"),
        ("API_KEY: fake8Xv3-Lm9Tk2Wp7Rb4N", "Lm9Tk2Wp7Rb4N"),
        (r#""a": whsec_abcd1234abcd1234abcd1234"#, "abcd1234abcd1234"),
    ] {
        let text = format!(r#"{{"env": {{{entry}, "EDITOR": "vim"}}}}"#);
        let workspace = json!({"version": 1, "claude_code": {"settings_text": {"user": text}}});
        let shared = Shared::new(&compiled(&workspace), None, &Context::at(now())).unwrap();
        let copy = text_of(&shared);
        assert!(!copy.contains(secret) && copy.contains("vim"), "{copy}");
    }
}
