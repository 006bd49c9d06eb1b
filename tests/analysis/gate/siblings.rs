//! Tools that reach what a rule closes to another tool.

use std::sync::Arc;

use serde_json::{Value, json};
use toolgate::analysis::lints::LintReport;
use toolgate::base::Verdict::{Allow, Ask, Deny};
use toolgate::decision::Evaluator;

use super::{fixed, found, load, now, policy, verdict_on};

/// Each rule is `[tool, effect, constraints...]`, and any call that no rule decides is allowed.
fn server(rules: Value) -> Arc<Evaluator> {
    let (text, list) =
        (json!({"type": "string"}), json!({"type": "array", "items": {"type": "string"}}));
    let tools = json!({
        "read_file": {"path": text},
        "read_many": {"paths": list},
        "git_add": {"repo_path": text, "files": list},
        "git_status": {"repo_path": text},
        "get_page": {"url": text},
        "get_image": {"url": text},
        "get_log": {"branch": text},
        "get_tree": {"branch": text},
    });
    let mut rules = rules.as_array().unwrap().clone();
    let named = Vec::from_iter(rules.iter_mut().map(|it| it.as_array_mut().unwrap().remove(0)));
    let mut workspace = policy("allow", rules.into());
    for (at, tool) in named.iter().enumerate() {
        workspace["rules"][at]["tool"] = tool.clone();
    }
    let tool = |(name, args): (&String, &Value)| {
        let required = Vec::from_iter(args.as_object().unwrap().keys());
        json!({"name": name, "required_scope": "x", "inputSchema": {"properties": args, "required": required}})
    };
    workspace["servers"][0]["tools"] = tools.as_object().unwrap().iter().map(tool).collect();
    load(&workspace)
}

#[test]
fn a_list_of_allowed_files_is_a_boundary() {
    let gate = load(&include_str!("faults/sibling-with-in.json").parse().unwrap());
    let [finding] = &found(&gate, "sibling-tool")[..] else { panic!("one finding") };
    let says = "to `/d/a`, but an agent can bypass this rule without a prompt by using `read_multiple_files`";
    assert!(finding.message.to_string().contains(says), "{}", finding.message);
    let after = fixed(&gate, finding);
    let read = |path| verdict_on(&after, "read_multiple_files", json!({"paths": [path]}));
    assert_eq!([read("/d/a"), read("/d/b")], [Allow, Deny]);
}

#[test]
fn every_operator_that_names_a_place_sets_a_boundary() {
    let table = json!([
        [[["read_file", "allow", {"arg": "path", "equals": "a.md"}], ["read_file", "deny"]], "read_many", {"paths": ["b"]}, {"paths": ["a.md"]}],
        [[["read_file", "deny", {"arg": "path", "matches": "\\.md$", "not": true}]], "read_many", {"paths": ["b"]}, {"paths": ["a.md"]}],
        [[["read_file", "allow", {"arg": "path", "matches": "\\.env$", "not": true}], ["read_file", "ask"]], "read_many", {"paths": [".env"]}, {"paths": ["a"]}],
        [[["get_log", "deny", {"arg": "branch", "prefix": "secret/"}]], "get_tree", {"branch": "secret/a"}, {"branch": "a"}],
        [[["get_page", "deny", {"arg": "url", "prefix": "https://a.example/", "not": true}]], "get_image", {"url": "https://b.example/"}, {"url": "https://a.example/a"}],
        [[["get_log", "deny", {"arg": "branch", "in": ["dev", "docs"], "not": true}]], "get_tree", {"branch": "main"}, {"branch": "docs"}],
    ]);
    for row in table.as_array().unwrap() {
        let (gate, tool) = (server(row[0].clone()), row[1].as_str().unwrap());
        let findings = found(&gate, "sibling-tool");
        let after = fixed(&gate, findings.first().unwrap_or_else(|| panic!("{row}")));
        let verdicts = [(&gate, 2), (&after, 2), (&after, 3)]
            .map(|(gate, at)| verdict_on(gate, tool, row[at].clone()));
        assert_eq!(verdicts, [Allow, Deny, Allow], "{row}");
    }
}

#[test]
fn what_one_tool_asks_about_its_siblings_come_to_ask_about() {
    let gate = server(json!([["read_file", "ask", {"arg": "path", "matches": "\\.env$"}]]));
    let after = fixed(&gate, &found(&gate, "sibling-tool")[0]);
    assert_eq!(verdict_on(&after, "read_many", json!({"paths": [".env"]})), Ask);
}

#[test]
fn each_closed_folder_has_a_finding() {
    let closed = |folder| json!(["read_file", "deny", {"arg": "path", "within": folder}]);
    let gate = server(json!([closed("/keys"), closed("/hr")]));
    let findings = found(&gate, "sibling-tool");
    assert_eq!(Vec::from_iter(findings.iter().map(|it| it.rule())), [Some(1), Some(2)]);
    assert!(findings.iter().all(|it| found(&fixed(&gate, it), "sibling-tool").len() == 1));
}

#[test]
fn several_open_folders_are_one_boundary_whose_fix_keeps_them_all_open() {
    let open = |folder| json!(["read_file", "allow", {"arg": "path", "within": folder}]);
    let gate = server(json!([open("/docs"), open("/src"), ["read_file", "ask"]]));
    let [finding] = &found(&gate, "sibling-tool")[..] else { panic!("one finding") };
    let after = fixed(&gate, finding);
    let read = |path| verdict_on(&after, "read_many", json!({"paths": [path]}));
    assert_eq!(["/docs/a", "/src/a", "/etc/a"].map(read), [Allow, Allow, Deny]);
}

#[test]
fn a_rule_on_files_is_not_about_the_repository_that_a_tool_runs_in() {
    for constraint in [
        json!({"arg": "files[]", "matches": "\\.env$"}),
        json!({"arg": "files[]", "in": [".env"]}),
        json!({"arg": "files[]", "within": "secrets"}),
    ] {
        let gate = server(json!([["git_add", "deny", constraint]]));
        assert_eq!(found(&gate, "sibling-tool"), [], "{constraint}");
    }
}

#[test]
fn fixing_one_finding_after_another_closes_every_folder() {
    let closed = |folder| json!(["read_file", "deny", {"arg": "path", "prefix": folder}]);
    let mut gate = server(json!([closed("/p/keys/"), closed("/p/hr/")]));
    for _ in 0..8 {
        let open = LintReport::of(&gate, now()).open;
        let Some(finding) = open.iter().find(|it| it.fix.is_some()) else { break };
        gate = fixed(&gate, finding);
    }
    assert_eq!(LintReport::of(&gate, now()).open, []);
    let read = |path| verdict_on(&gate, "read_many", json!({"paths": [path]}));
    assert_eq!(["/p/keys/a", "/p//hr/a", "/p/a"].map(read), [Deny, Deny, Allow]);
}
