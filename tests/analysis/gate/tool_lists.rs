//! Rules and tests whose `tool` is a list.

use toolgate::analysis::diff::{self, Diff};
use toolgate::analysis::testing::{TestReport, TestStatus};
use toolgate::gate::policy::ToolNames;

use super::*;

const NAMES: [&str; 4] = ["read", "write", "wipe", "send"];

fn workspace(rules: &[(&str, Value)]) -> Value {
    let tools = NAMES.map(|name| json!({"name": name, "required_scope": "x", "inputSchema": {}}));
    let rules = rules.iter().zip(1..).map(
        |((effect, tool), id)| json!({"id": id, "priority": id, "effect": effect, "tool": tool}),
    );
    json!({
        "version": 1,
        "servers": [{"name": "s", "tools": tools}],
        "agents": [{"id": "a", "scopes": ["x"], "default_mode": "ask"}],
        "rules": Vec::from_iter(rules),
    })
}

#[test]
fn a_list_means_the_same_as_one_rule_for_each_name() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let (mut listed, mut single) = (Vec::new(), Vec::new());
        for _ in 0..3 {
            let effect = random.choice(["allow", "ask", "deny"]).unwrap();
            let names = [0; 2]
                .map(|_| random.choice(["read", "write", "wipe", "w*", "*d", "gone"]).unwrap());
            listed.push((effect, json!(names)));
            single.extend(names.map(|name| (effect, json!(name))));
        }
        let (listed, single) = (load(&workspace(&listed)), load(&workspace(&single)));
        for tool in NAMES {
            assert_eq!(verdict_on(&listed, tool, json!({})), verdict_on(&single, tool, json!({})));
        }
        let changes = Diff::from_iter(diff::run(listed, single, now()).flatten());
        assert!(changes.is_safe() && changes.narrowed.is_empty());
    }
}

#[test]
fn a_misspelt_name_in_a_list_is_found_and_fixed() {
    let gate = load(&workspace(&[("deny", json!(["send", "writ", "nothing_like_it"]))]));
    let [misspelt, unknown] = &found(&gate, "unknown-tool")[..] else { panic!() };
    assert_eq!(
        fixed(&gate, misspelt).workspace.rules[0].tool.names(),
        ["send", "write", "nothing_like_it"]
    );
    assert_eq!(fixed(&gate, unknown).workspace.rules[0].tool.names(), ["send", "writ"]);
}

#[test]
fn a_name_that_resembles_another_in_its_list_is_removed() {
    let gate = load(&workspace(&[("deny", json!(["write", "writ"]))]));
    assert!(
        fixed(&gate, &found(&gate, "unknown-tool")[0]).workspace.rules[0].tool.is_only("write")
    );
}

#[test]
fn a_never_test_checks_every_name_of_its_list() {
    for (names, expected) in [
        (["wipe", "send"], TestStatus::Proved),
        (["wipe", "read"], TestStatus::Failed),
        (["wipe", "raed"], TestStatus::Failed),
    ] {
        let mut workspace = workspace(&[("allow", json!("read"))]);
        workspace["tests"] = json!([{"name": "n", "never": {"tool": names}}]);
        assert_eq!(TestReport::of(&load(&workspace), now()).tests[0].status, expected, "{names:?}");
    }
}

#[test]
fn a_list_follows_a_renamed_tool() {
    let mut workspace = load(&workspace(&[("deny", json!(["wipe", "send"]))])).workspace.clone();
    workspace.rename_tool(("s", "wipe"), ("s", "erase"));
    assert_eq!(workspace.rules[0].tool.names(), ["erase", "send"]);
}

#[test]
fn a_bad_list_is_refused_with_its_place() {
    for (tool, cause) in
        [(json!([]), "empty"), (json!(["a", 1]), "text"), (json!({}), "list of names")]
    {
        let problem =
            Workspace::load(&workspace(&[("deny", tool)]).to_string()).unwrap_err().to_string();
        assert!(problem.contains("rules[0].tool") && problem.contains(cause), "{problem}");
    }
}

#[test]
fn names_survive_the_editor_and_the_catalog_is_written_last() {
    for names in [&["a", "b*"][..], &["a,b"], &[" a"], &["[\"a"], &[""]] {
        let names = ToolNames::new(names.iter().copied()).unwrap();
        assert_eq!(ToolNames::from_typed(&names.to_typed()), Ok(names));
    }
    let text = Workspace::load(EXAMPLE).unwrap().to_json();
    let at = |key: &str| text.find(&format!("\n  \"{key}\"")).unwrap();
    assert!(at("rules") < at("tests") && at("tests") < at("servers"));
}
