//! Codex and opencode on the command line, alone and beside Claude Code.

use serde_json::{Value, json};

use crate::support::{Scratch, checkout};

const RULES: &str = "app/.codex/rules/default.rules";

/// A project in which all three clients have a rule against `git push`.
fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("app/.claude/settings.json", r#"{"permissions": {"deny": ["Bash(git push *)"]}}"#)
        .write(RULES, "prefix_rule([\"git\", \"push\"], \"forbidden\")\nprefix_rule([\"ls\"])\n")
        .write("app/opencode.json", r#"{"permission": {"bash": {"git push *": "deny"}}}"#);
    scratch
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|it| it[key].clone()).collect()
}

#[test]
fn a_call_goes_to_its_client_or_else_to_claude_code_or_the_only_one() {
    let scratch = project();
    let check = |line: &str, client: Option<&str>| {
        let call = json!({"tool": "Bash", "input": {"command": "git push 2>&1"}, "client": client});
        let report =
            scratch.pipe(&format!("check {line} --calls - --json"), call.to_string()).json(0);
        (report["client"].clone(), report["sandboxed"].clone())
    };
    let (refused, confined) = ((json!("deny"), Value::Null), (json!("allow"), json!(true)));
    assert_eq!(check("app", None), refused);
    assert_eq!(check("app", Some("codex")), confined);
    assert_eq!(check("app --client codex", None), confined);
    assert_eq!(check(RULES, None), confined);
    assert_eq!(check("app/opencode.json", None), refused);

    let lifted = scratch.run(&format!("check {RULES} --bash ls")).stdout;
    assert!(lifted.contains("outside the sandbox") && lifted.contains("line 2"), "{lifted}");
    std::fs::remove_dir_all(scratch.path("app/.claude")).unwrap();
    scratch.run("check app --bash ls").assert_refused("--client");
}

#[test]
fn an_agent_runs_in_the_client_that_it_names() {
    let workspace = json!({"version": 1,
        "servers": [{"name": "db", "tools": [{"name": "drop", "required_scope": "db", "inputSchema": {}}]}],
        "agents": [{"id": "a", "scopes": ["db"], "default_mode": "allow", "client": "opencode"}],
        "opencode": {"files": {"opencode.json": r#"{"permission": {"db_*": "ask"}}"#}}});
    let scratch = Scratch::new();
    let report = scratch
        .write("w.json", workspace.to_string())
        .run("check w.json --agent a --tool drop --json")
        .json(1);
    assert_eq!((&report["decision"], &report["client"]), (&json!("ask"), &json!("ask")));
}

#[test]
fn one_call_goal_or_test_is_checked_in_every_client() {
    let scratch = project();
    let report =
        scratch.shell("toolgate check app --bash 'git push 2>&1' --client all --json", "").json(1);
    let verdicts =
        ["claude_code", "codex", "opencode"].map(|it| report["clients"][it]["decision"].clone());
    assert_eq!(verdicts, ["deny", "allow", "deny"]);

    let compared = scratch.run("compare app --json").json(1);
    assert_eq!(
        column(&compared["differences"][0]["answers"], "outcome"),
        json!(["deny", "allow", "deny"])
    );
    assert!(scratch.run("goal app no-force-push").stdout.contains("fails in Codex with `git push"));

    let test = json!({"name": "n", "expect": "ask", "call": {"tool": "Read", "input": {"file_path": ".env"}}});
    scratch.write(
        "w.json",
        json!({"version": 1, "claude_code": {}, "opencode": {}, "tests": [test]}).to_string(),
    );
    let tested = scratch.run("test w.json --client all --json").json(1);
    assert_eq!(
        tested["tests"][0]["clients"],
        json!({"claude_code": "failed", "opencode": "passed"})
    );
}

#[test]
fn a_goal_is_met_by_rules_where_it_can_be_and_by_the_offered_setting_in_codex() {
    let scratch = project();
    let written = scratch.run("goal app no-force-push no-secrets --write --json").json(1);
    assert_eq!(column(&written["goals"], "passed"), json!([true, false, true, true, false, true]));
    assert!(!scratch.path("home").exists(), "only the project's files are edited");

    let offered = |at: usize| written["goals"][at]["beyond_rules"]["setting"].clone();
    assert_eq!([offered(1)["file"].clone(), offered(4)["file"].clone()], [".codex/config.toml"; 2]);
    scratch.write(
        "app/.codex/config.toml",
        [4, 1].map(|at| offered(at)["text"].as_str().unwrap().to_owned()).concat(),
    );
    assert_eq!(scratch.run("goal app no-force-push no-secrets --write").status, 0);
}

#[test]
fn every_kind_of_goal_can_be_met_in_opencode() {
    let scratch = project();
    let goals = "no-network no-publishing --host example.com --read secrets/** --edit ~/notes/** --command make";
    assert_eq!(scratch.run(&format!("goal app/opencode.json {goals}")).status, 1);
    let closed = scratch.run(&format!("goal app/opencode.json {goals} --write"));
    assert_eq!(closed.status, 0, "{closed:#?}");
}

#[test]
fn a_star_that_is_joined_to_a_program_admits_any_other() {
    let scratch = Scratch::new();
    for (rule, line) in [("ls*", "ls=1 git push"), ("./scripts/*", "./scripts/../")] {
        let bash = json!({"*": "ask", rule: "allow", "git push --force*": "ask"});
        scratch.write("app/opencode.json", json!({"permission": {"bash": bash}}).to_string());
        assert!(scratch.run("goal app no-force-push").stdout.contains(line), "{rule}");
        assert_eq!(scratch.run("goal app no-force-push --write").status, 0);
        assert_eq!(scratch.read("app/opencode.json").contains("\"ls *\""), rule == "ls*");
    }
}

#[test]
fn a_proof_for_opencode_names_the_agents_that_it_leaves_out() {
    let config = json!({"permission": {"bash": {"*": "ask", "git push *": "deny"}}, "agent": {"fast": {"permission": {"bash": "allow"}}}});
    let scratch = Scratch::new();
    let report = scratch
        .write("opencode.json", config.to_string())
        .run("goal opencode.json no-force-push")
        .stdout;
    assert!(report.contains("only for the agent build") && report.contains("fast"), "{report}");
}

#[test]
fn a_password_among_a_rules_words_is_never_printed() {
    let scratch = Scratch::new();
    scratch
        .write("a.rules", "")
        .write("b.rules", r#"prefix_rule(["curl","-u","admin:Hunter3Xy9zQ"])"#);
    for line in
        ["lint b.rules --all", "lint b.rules --json", "goal b.rules", "diff a.rules b.rules"]
    {
        let printed = scratch.run(line).stdout;
        assert!(printed.contains("curl") && !printed.contains("Hunter3"), "{printed}");
    }
}

#[test]
fn a_password_is_masked_in_every_spelling_that_a_report_shows() {
    let commands =
        ["curl -u me:hunter22x", "foo --password hunter22x", "docker login -p hunter22x"];
    for command in commands {
        let scratch = Scratch::new();
        let rules = json!({"deny": [format!("Bash({command} *)")], "allow": ["Bash"]});
        scratch.write("s.json", json!({"permissions": rules}).to_string());
        let converted = scratch.run("convert s.json --to opencode --out opencode.json");
        let compared = scratch.run("compare s.json opencode.json");
        let printed =
            [converted.stdout, converted.stderr, compared.stdout, compared.stderr].concat();
        assert!(printed.contains("<secret>") && !printed.contains("hunter22"), "{printed}");
    }
}

#[test]
fn a_fix_keeps_the_comments_and_examples_of_the_rule_that_it_replaces() {
    let rule = "prefix_rule(\n    # Keep this.\n    [\"git push\"], \"forbidden\", not_match=[\"git pull\"],\n)\n";
    let scratch = Scratch::new();
    scratch.write("a.rules", rule).run("lint a.rules --fix");
    let text = scratch.read("a.rules");
    assert!(
        ["Keep this.", "git pull", r#"["git", "push"]"#].iter().all(|it| text.contains(it)),
        "{text}"
    );
}

#[test]
fn a_diff_does_not_pass_new_trust_or_a_new_server() {
    let scratch = Scratch::new();
    for (name, old, new) in [
        (
            "config.toml",
            "projects.'/srv/a'.trust_level = 'untrusted'",
            "projects.'/srv/a'.trust_level = 'trusted'",
        ),
        (
            "opencode.json",
            r#"{"mcp": {"db": {"enabled": false}}}"#,
            r#"{"mcp": {"db": {"enabled": true}}}"#,
        ),
    ] {
        scratch.write(&format!("old/{name}"), old).write(&format!("new/{name}"), new);
        let status =
            |from: &str, to: &str| scratch.run(&format!("diff {from}/{name} {to}/{name}")).status;
        assert_eq!((status("old", "new"), status("new", "old")), (1, 0), "{name}");
    }
}

#[test]
fn a_tab_that_drops_every_rule_is_found_and_repaired() {
    let scratch = project();
    scratch.write(RULES, "\u{feff}prefix_rule(\r\n\t[\"git\", \"push\"], \"deny\")\r\n");
    let check = || scratch.shell("toolgate check app --client codex --bash 'git push'", "").status;
    assert_eq!(check(), 0);
    assert_eq!(
        scratch.run("lint app --client codex --json").json(1)["findings"][0]["code"],
        "codex-rules-dropped"
    );
    scratch.run("lint app --client codex --fix");
    assert_eq!(
        (scratch.read(RULES).as_str(), check()),
        ("prefix_rule(\r\n    [\"git\", \"push\"], \"forbidden\")\r\n", 1)
    );
}

#[test]
fn a_project_that_undoes_the_users_deny_is_an_error() {
    let scratch = project();
    scratch
        .write(
            "home/.config/opencode/opencode.json",
            r#"{"permission": {"bash": {"rm *": "deny"}}}"#,
        )
        .write("app/opencode.json", r#"{"permission": {"bash": "ask"}}"#);
    let report = scratch.run("lint app --client opencode --json").json(1);
    assert_eq!(column(&report["findings"], "code"), json!(["opencode-undone-deny"]));
}

#[test]
fn a_diff_fails_only_if_the_new_rules_allow_more() {
    let scratch = project();
    scratch
        .write("old.rules", "prefix_rule(['git'], 'prompt')")
        .write("new.rules", "prefix_rule(['git', 'push'], 'prompt')")
        .write(
            "old/opencode.json",
            r#"{"permission": {"bash": {"*": "ask", "git push *": "deny"}}}"#,
        )
        .write(
            "new/opencode.json",
            r#"{"permission": {"bash": {"git push *": "deny", "*": "ask"}}}"#,
        );
    for [old, new] in
        [["old.rules", "new.rules"], ["old/opencode.json", "new/opencode.json"], ["old", "new"]]
    {
        assert!(scratch.run(&format!("diff {old} {new} --json")).json(1)["widened"][0].is_object());
        assert_eq!(scratch.run(&format!("diff {new} {old}")).status, 0, "{old}");
    }
    scratch.run("diff old.rules new/opencode.json").assert_refused("toolgate compare");
}

#[test]
fn starters_have_no_errors_or_warnings_and_refuse_a_force_push() {
    for client in ["codex", "opencode"] {
        let scratch = Scratch::new();
        let created = scratch.shell(
            &format!(
                "mkdir app && cd app && toolgate init --client {client} --stack node --stack rust"
            ),
            "",
        );
        assert_eq!(created.status, 0);
        let linted = scratch.run("lint app");
        assert_eq!(linted.status, 0, "{linted:#?}");
        for (line, verdict) in
            [("cargo test", "allow"), ("git push", "ask"), ("git push -f", "deny")]
        {
            let report = scratch.pipe(
                "check app --calls - --json",
                json!({"tool": "Bash", "input": {"command": line}}).to_string(),
            );
            assert_eq!(report.json(0)["decision"], verdict, "{client}: {line}");
        }
    }
}

#[test]
fn a_conversion_fails_if_it_is_more_permissive_and_overwrites_nothing() {
    let scratch = project();
    let converted = scratch.run("convert app/opencode.json --to claude-code");
    assert_eq!(
        serde_json::from_str::<Value>(&converted.stdout).unwrap()["permissions"]["deny"],
        json!(["Bash(git push *)"])
    );

    scratch.write("s.json", r#"{"permissions": {"allow": ["Bash(git status *)"]}}"#);
    assert_eq!(
        scratch.run("convert s.json --to codex --json").json(0)["more_permissive"],
        json!([])
    );
    scratch.write("s.json", r#"{"permissions": {"allow": ["Bash(find *)", "mcp__db"]}}"#);
    let listed =
        scratch.run("convert s.json --to opencode --json").json(1)["more_permissive"].to_string();
    assert!(
        ["find ", "cd . > ", "mcp__db_admin__"].iter().all(|it| listed.contains(it)),
        "{listed}"
    );

    scratch.write(
        "opencode.json",
        r#"{"permission": {"read": {"config*.json": "deny", "app/[id]/*": "deny"}}}"#,
    );
    scratch.run("convert opencode.json --to claude-code --out strict");
    for path in ["config.json", "config/eu/prod.json", "app/[id]/page.ts"] {
        let report = scratch
            .run(&format!(r#"check strict --tool Read --input {{"file_path":"{path}"}} --json"#));
        assert_eq!(report.json(1)["decision"], "deny", "{path}");
    }

    scratch
        .write("s.json", r#"{"permissions": {"allow": ["Bash", "Edit"]}}"#)
        .run("convert s.json --to codex --out open");
    let edit = scratch.run(r#"check open --tool Edit --input {"file_path":"a"}"#);
    assert_eq!(edit.status, 0, "{edit:#?}");

    let report =
        scratch.run("convert app/.claude/settings.json --to codex --out new --json").json(1);
    let shift = &report["more_permissive"][0];
    assert_eq!(shift["before"], "deny");
    let checked = scratch.pipe("check new --calls - --json", shift["call"].to_string()).json(0);
    assert_eq!(checked["decision"], shift["after"]);
    assert!(
        scratch
            .read("new/.codex/rules/default.rules")
            .contains(r#"pattern=["git", "push"], decision="forbidden""#)
    );
    scratch
        .run("convert app/.claude/settings.json --to codex --out new")
        .assert_refused("already exists");
}

#[test]
fn a_session_that_codex_wrote_is_replayed() {
    let scratch = Scratch::new();
    scratch.write("session.jsonl", std::fs::read(checkout("tests/codex/session.jsonl")).unwrap());
    let rules =
        "prefix_rule(['git', 'push'], 'forbidden')\nprefix_rule(['npm', 'publish'], 'prompt')";
    let codex = json!({"trusted": true, "files": {".codex/rules/a.rules": rules}});
    scratch.write("w.json", json!({"version": 1, "claude_code": {}, "codex": codex}).to_string());
    let report = scratch.run("replay w.json session.jsonl --json").json(0);
    assert_eq!((&report["client"], &report["deny"]), (&json!("codex"), &json!(1)));
    let mut tools = Vec::from_iter(
        column(&report["tools"], "tool").as_array().unwrap().iter().map(Value::to_string),
    );
    tools.sort();
    assert_eq!(
        tools.join(" ").replace('"', ""),
        "Bash Edit Write mcp__shop_db__list_orders mcp__shop_db__refund"
    );
    assert_eq!(report["tools"][0], json!({"tool": "Bash", "allow": 4, "ask": 2, "deny": 1}));
    assert_eq!(report["skipped"]["unreadable_lines"], 0);
}
