//! The policy from three questions.

use serde_json::{Value, json};
use toolgate::analysis::guided::{self, Answers, Limit, Proposal, Subject};
use toolgate::analysis::testing::{TestReport, TestStatus};
use toolgate::base::Problem;
use toolgate::base::Verdict::{Allow, Ask, Deny};
use toolgate::gate::catalog::import::Listing;

use super::*;

/// The tool names and arguments of the reference filesystem server.
const FILESYSTEM: &str = include_str!("filesystem.json");

fn catalog(servers: &[(&str, &str)]) -> Arc<Evaluator> {
    let mut workspace = Workspace::empty("w");
    for (name, tools) in servers {
        workspace.put_server(Listing::read(tools).unwrap().merge(name, None, "use").0);
    }
    Arc::new(Evaluator::new(workspace))
}

/// Tools without annotations, each a name with its required and its optional text arguments.
fn tools(all: &[(&str, &str, &str)]) -> String {
    let tool = |(name, required, optional): &(&str, &str, &str)| {
        let keys = required.split_whitespace().chain(optional.split_whitespace());
        let properties = Value::from_iter(keys.map(|key| (key, json!({"type": "string"}))));
        let required = Vec::from_iter(required.split_whitespace());
        json!({"name": name, "inputSchema": {"type": "object", "properties": properties, "required": required}})
    };
    Value::from_iter(all.iter().map(tool)).to_string()
}

fn propose(
    source: &Arc<Evaluator>,
    limits: &[(Subject, &str)],
    changes_ask: bool,
) -> Result<Proposal, Problem> {
    let mut answers = Answers { agent: "a".into(), changes_ask, ..Answers::default() };
    let offered = Limit::all(&source.gate.catalog);
    for (subject, typed) in limits {
        let limit = offered.iter().find(|it| it.subject == *subject).unwrap();
        answers.limits.insert(limit.key(), (*typed).into());
    }
    guided::run(source.clone(), answers, now()).flatten().next().unwrap()
}

fn proved(
    source: &Arc<Evaluator>,
    limits: &[(Subject, &str)],
    changes_ask: bool,
) -> (Arc<Evaluator>, String) {
    let proposal = propose(source, limits, changes_ask).unwrap();
    assert!(proposal.is_proved(), "{:#?}", proposal.results);
    let notes = proposal.notes.iter().map(ToString::to_string).collect();
    (Arc::new(Evaluator::new(proposal.workspace)), notes)
}

#[test]
fn one_folder_with_changes_that_ask_takes_six_rules_and_is_proved() {
    let (gate, notes) =
        proved(&catalog(&[("fs", FILESYSTEM)]), &[(Subject::Folders, "/docs")], true);
    assert_eq!(gate.workspace.rules.len(), 6);
    assert!(
        notes.contains("absolute paths") && notes.contains("`list_allowed_directories`"),
        "{notes}"
    );
    let report = TestReport::of(&gate, now());
    assert_eq!(report.tests.iter().filter(|it| it.status == TestStatus::Proved).count(), 5);
    assert!(report.unreached_rules.is_empty() && report.tests.iter().all(|it| !it.is_vacuous));
    assert_eq!(LintReport::of(&gate, now()).open, []);
    for (tool, input, expected) in [
        ("read_text_file", json!({"path": "/docs/a"}), Allow),
        ("read_text_file", json!({"path": "/docs/../etc/passwd"}), Deny),
        ("directory_tree", json!({"path": "/docs-private"}), Deny),
        ("read_multiple_files", json!({"paths": ["/docs/a", "/docs/b"]}), Allow),
        ("read_multiple_files", json!({"paths": ["/docs/a", "/etc/passwd"]}), Deny),
        ("list_allowed_directories", json!({}), Ask),
        ("write_file", json!({"path": "/docs/a", "content": ""}), Ask),
        ("write_file", json!({"path": "/a", "content": ""}), Deny),
        ("move_file", json!({"source": "/docs/a", "destination": "/docs/b"}), Ask),
        ("move_file", json!({"source": "/etc/a", "destination": "/docs/b"}), Deny),
        ("move_file", json!({"source": "/docs/a", "destination": "/tmp/b"}), Deny),
    ] {
        assert_eq!(verdict_on(&gate, tool, input.clone()), expected, "{tool} {input}");
    }
}

#[test]
fn the_tests_fail_when_any_rule_is_deleted_or_loosened() {
    let (gate, _) = proved(&catalog(&[("fs", FILESYSTEM)]), &[(Subject::Folders, "/docs")], true);
    for at in 0..gate.workspace.rules.len() {
        let mut workspace = gate.workspace.clone();
        match workspace.rules[at].effect {
            Allow => _ = workspace.rules.remove(at),
            _ => workspace.rules[at].effect = Allow,
        }
        let report = TestReport::of(&Arc::new(Evaluator::new(workspace)), now());
        assert!(report.passed() < report.tests.len(), "rule {at}");
    }
}

#[test]
fn several_folders_with_changes_refused() {
    let (gate, _) =
        proved(&catalog(&[("fs", FILESYSTEM)]), &[(Subject::Folders, r#"/docs, "/a, b""#)], false);
    assert_eq!(gate.workspace.rules.len(), 4);
    for (path, expected) in [("/docs/x", Allow), ("/a, b/x", Allow), ("/a/x", Deny)] {
        assert_eq!(verdict_on(&gate, "read_file", json!({"path": path})), expected, "{path}");
    }
    assert_eq!(verdict_on(&gate, "create_directory", json!({"path": "/docs/x"})), Deny);
}

#[test]
fn a_tool_that_no_limit_applies_to_asks() {
    let list = tools(&[
        ("get_issue", "owner repo", ""),
        ("create_issue", "owner repo title", ""),
        ("search_code", "q", ""),
    ]);
    let owner = Subject::Values("owner".into());
    let (gate, notes) = proved(&catalog(&[("git", &list)]), &[(owner, "acme, 7")], false);
    assert_eq!(verdict_on(&gate, "get_issue", json!({"owner": "7", "repo": "r"})), Allow);
    assert_eq!(verdict_on(&gate, "get_issue", json!({"owner": "other", "repo": "r"})), Deny);
    assert_eq!(verdict_on(&gate, "search_code", json!({"q": "org:other"})), Ask);
    assert!(notes.contains("`search_code`"), "{notes}");
}

#[test]
fn an_optional_argument_becomes_required_and_the_notes_say_so() {
    let list = tools(&[("fetch", "url", ""), ("list_tabs", "", "url")]);
    let (gate, notes) =
        proved(&catalog(&[("web", &list)]), &[(Subject::Hosts, "a.test, *.b.test")], true);
    for (url, expected) in
        [("https://a.test/", Allow), ("https://x.b.test/", Allow), ("https://c.test/a.test", Deny)]
    {
        assert_eq!(verdict_on(&gate, "fetch", json!({"url": url})), expected, "{url}");
    }
    assert_eq!(verdict_on(&gate, "list_tabs", json!({})), Deny);
    assert!(notes.contains("`list_tabs`") && !notes.contains("`fetch`"), "{notes}");
}

#[test]
fn a_name_cannot_let_another_tool_through() {
    let star = tools(&[("get_*", "", ""), ("get_and_delete", "", ""), ("sync", "", "")]);
    let reading =
        json!([{"name": "sync", "annotations": {"readOnlyHint": true}, "inputSchema": {}}]);
    let (gate, notes) =
        proved(&catalog(&[("one", &star), ("two", &reading.to_string())]), &[], false);
    for (tool, expected) in [
        ("get_*", Deny),
        ("get_and_delete", Deny),
        ("mcp__one__sync", Deny),
        ("mcp__two__sync", Allow),
    ] {
        assert_eq!(verdict_on(&gate, tool, json!({})), expected, "{tool}");
    }
    assert!(notes.contains("`get_*`"), "{notes}");
}

#[test]
fn an_answer_that_cannot_be_read_gives_no_policy() {
    let source = catalog(&[("fs", FILESYSTEM)]);
    for (typed, cause) in [
        ("~/docs", "~/docs"),
        ("/home/*", "wildcard"),
        ("$HOME/x", "variable"),
        ("/a /b", "comma"),
        (",", "the list is empty"),
        ("\"/docs", "quote"),
    ] {
        let problem = propose(&source, &[(Subject::Folders, typed)], true).err().unwrap();
        assert!(problem.to_string().contains(cause), "{problem}");
    }
}

#[test]
fn a_tool_that_can_save_a_file_is_not_proposed_as_read_only() {
    let tool = |name, description| {
        json!({"name": name, "annotations": {"readOnlyHint": true},
            "inputSchema": {"properties": {"filename": {"type": "string", "description": description}}}})
    };
    let list =
        json!([tool("snapshot", "Save it to this file."), tool("open", "The file to show.")]);
    let (gate, _) = proved(&catalog(&[("s", &list.to_string())]), &[], false);
    assert_eq!(["snapshot", "open"].map(|it| verdict_on(&gate, it, json!({}))), [Deny, Allow]);
}

#[test]
fn a_folder_limits_only_its_own_server() {
    let repository = tools(&[("get_file", "path", "")]);
    let source = catalog(&[("fs", FILESYSTEM), ("git", &repository)]);
    let (gate, notes) = proved(&source, &[(Subject::Folders, "/docs")], true);
    let verdicts =
        ["read_file", "get_file"].map(|it| verdict_on(&gate, it, json!({"path": "README.md"})));
    assert_eq!(verdicts, [Deny, Allow]);
    assert!(notes.contains("No limit is set for `git`"), "{notes}");
}
