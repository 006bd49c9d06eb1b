//! The commands that finish a job in one step: `lint --fix`, `goal --write` and `init --client`.

use serde_json::{Value, json};

use crate::support::Scratch;

const PROJECT: &str = ".claude/settings.json";

fn project(permissions: Value) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(PROJECT, format!("{:#}\n", json!({"permissions": permissions})));
    scratch
}

#[track_caller]
fn assert_decided(scratch: &Scratch, target: &str, expected: &str, lines: &[&str]) {
    let call = |line| format!("{}\n", json!({"tool": "Bash", "input": {"command": line}}));
    let calls = String::from_iter(lines.iter().map(call));
    let ran = scratch.pipe(&format!("check {target} --calls - --json --no-trace"), calls);
    let decisions = ran.stdout.lines().map(|it| serde_json::from_str::<Value>(it).unwrap());
    let decisions = Vec::from_iter(decisions.map(|mut it| it["decision"].take()));
    assert_eq!(decisions, vec![json!(expected); lines.len()], "{lines:?}");
}

fn codes(findings: &Value) -> Vec<&str> {
    findings.as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect()
}

#[test]
fn fix_repairs_what_it_can_lists_the_decisions_and_then_changes_nothing() {
    let scratch =
        project(json!({"allow": ["Bash(rm *)"], "deny": ["Write(db/**)", "bash(sudo *)"]}));

    let first = scratch.run("lint . --fix --json").json(1);

    assert_eq!(codes(&first["fixed"]), ["letter-case", "write-path"]);
    assert_eq!(codes(&first["findings"]), ["harmful-command"]);
    assert_eq!(first["findings"][0]["fix"]["needs_decision"], true);
    let text = scratch.read(PROJECT);
    assert!(["Bash(rm *)", "Edit(db/**)", "Bash(sudo *)"].iter().all(|it| text.contains(it)));
    let second = scratch.run("lint . --fix");
    assert!(second.status == 1 && second.stdout.contains("needs your decision"), "{second:?}");
    assert_eq!(scratch.read(PROJECT), text);
}

#[test]
fn fix_and_write_keep_the_byte_order_mark_the_line_ends_and_the_indentation() {
    let around = |rules: &str| {
        format!(
            "\u{feff}{{\r\n\t\"é\" :1,\r\n\t\"permissions\": {{\r\n\t\t\"deny\": [\r\n\t\t\t{rules}\r\n\t\t]\r\n\t}}\r\n}}"
        )
    };
    let scratch = Scratch::new();
    scratch.write("s.json", around("\"Write(db/**)\""));
    assert_eq!(scratch.run("lint s.json --fix").status, 0);
    assert_eq!(scratch.read("s.json"), around("\"Edit(db/**)\""));
    assert_eq!(scratch.run("goal s.json --edit logs/** --write").status, 0);
    assert_eq!(scratch.read("s.json"), around("\"Edit(db/**)\",\r\n\t\t\t\"Edit(logs/**)\""));
}

#[test]
fn the_users_file_is_left_alone_when_a_folder_is_named() {
    let (scratch, user) =
        (project(json!({"deny": ["Write(db/**)"]})), "home/.claude/settings.json");
    let own = r#"{"permissions": {"allow": ["Bash(git *)"], "deny": ["Write(~/notes/**)"]}}"#;
    scratch.write(user, own);

    let report = scratch.run("lint . --fix --json").json(1);
    assert_eq!(codes(&report["fixed"]), ["write-path"]);
    assert!(codes(&report["findings"]).contains(&"write-path"));
    let closed = scratch.run("goal . no-force-push --write --json").json(0);
    assert_eq!(closed["written"].as_array().unwrap().len(), 1);
    assert_eq!(scratch.read(user), own);

    scratch.run(&format!("lint {user} --fix"));
    assert!(scratch.read(user).contains("Edit(~/notes/**)"));
}

#[test]
fn standard_input_cannot_be_written_back() {
    let settings = r#"{"permissions": {"deny": ["Write(db/**)"]}}"#;
    for command in ["lint - --fix", "goal - no-force-push --write"] {
        Scratch::new().pipe(command, settings).assert_refused("standard input");
    }
}

#[test]
fn after_write_the_goals_hold_and_a_second_write_changes_nothing() {
    let allowing = |rule| json!({"permissions": {"allow": [rule]}});
    let client = json!({"settings": {"project": allowing("Bash(git:*)")}});
    for (target, file, text) in [
        (".", PROJECT, None),
        ("w.json", "w.json", Some(json!({"version": 1, "claude_code": client}).to_string())),
        (".", PROJECT, Some(r#"{"permissions": {"allow": ["Bash(git:*)",]}}"#.to_owned())),
        (PROJECT, PROJECT, Some(allowing("Bash").to_string())),
    ] {
        let (scratch, goal) = (Scratch::new(), format!("goal {target} no-force-push no-secrets"));
        if let Some(text) = &text {
            assert_eq!(scratch.write(file, text).run(&goal).status, 1, "{text}");
            assert_eq!(scratch.read(file), *text);
        }

        let report = scratch.run(&format!("{goal} --write --json")).json(0);

        let written = scratch.read(file);
        assert_eq!(report["written"].as_array().unwrap().len(), 1, "{text:?}");
        assert_eq!(scratch.run(&goal).status, 0, "{written}");
        assert_decided(&scratch, target, "deny", &["git push -f", "cat .env.local"]);
        if text.is_some() {
            assert_decided(&scratch, target, "allow", &["git add .", "git commit -m fix"]);
        }
        assert_eq!(scratch.run(&format!("{goal} --write --json")).json(0)["written"], json!([]));
        assert_eq!(scratch.read(file), written);
    }
}

#[test]
fn each_starter_lets_its_stack_work_and_guards_the_rest() {
    #[rustfmt::skip]
    let stacks = [
        ("node", ["npm test", "npm run build", "npx eslint src"], ["npm install left-pad", "npm publish"]),
        ("python", ["pytest -x", "python -m build", "ruff check ."], ["pip install flask", "twine upload dist/a.whl"]),
        ("rust", ["cargo test", "cargo build --release", "cargo clippy"], ["cargo install just", "cargo publish"]),
        ("go", ["go test ./...", "go build ./...", "go vet ./..."], ["go install a.example/b@latest", "goreleaser release"]),
    ];
    for (stack, runs, asks) in stacks {
        let scratch = Scratch::new();
        let created = scratch.run(&format!("init --client claude-code --stack {stack} --json"));
        assert_eq!(created.json(0), json!({"created": PROJECT}));
        assert_decided(&scratch, ".", "allow", &[&runs[..], &["cat .env.example"]].concat());
        assert_decided(&scratch, ".", "ask", &[&asks[..], &["git push origin main"]].concat());
        assert_decided(&scratch, ".", "deny", &["git push -f", "git push a +b", "cat .env"]);
        for check in ["lint .", "goal . no-force-push no-secrets"] {
            let ran = scratch.run(check);
            assert_eq!(ran.status, 0, "{stack}: {}", ran.stdout);
        }
    }
}

#[test]
fn a_starter_never_overwrites() {
    let scratch = Scratch::new();
    scratch.write(PROJECT, "mine");
    scratch.run("init --client claude-code --stack go").assert_refused("already exists");
    assert_eq!(scratch.read(PROJECT), "mine");
}

#[test]
fn a_starter_can_join_stacks_and_turn_on_the_sandbox() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch.run("init --client claude-code --stack go --stack rust --sandbox").status,
        0
    );
    assert_decided(&scratch, ".", "allow", &["go test ./...", "cargo test"]);
    let settings: Value = serde_json::from_str(&scratch.read(PROJECT)).unwrap();
    assert_eq!(settings["sandbox"]["enabled"], true);
}

#[test]
fn lint_opens_with_what_runs_unasked_and_what_was_not_assessed() {
    let allow = ["Bash(git fetch:*)", "Bash(rm *)", "Bash(frobnicate *)", "Bash(twiddle once)"];
    let scratch = project(json!({"allow": allow}));

    let text = scratch.run("lint .").stdout;
    assert!(text.starts_with("What runs without a prompt\n  Destroys data"), "{text}");
    assert!(
        text.contains("This rule was not checked, because Toolgate does not know what its program does: Bash(frobnicate *)\n")
    );

    let summary = &scratch.run("lint . --json").json(1)["runs_without_prompt"];
    let harms = summary["harms"].as_array().unwrap();
    let worst = harms.iter().find(|it| it["severity"] == "warning").unwrap();
    assert_eq!([&worst["harm"], &worst["rule"]], ["destroys", "Bash(rm *)"]);
    let example = worst["example"]["input"]["command"].as_str().unwrap();
    assert!(text.contains(example), "{text}");
    assert_decided(&scratch, ".", "allow", &[example]);
    let unassessed = summary["not_assessed"].as_array().unwrap().iter().map(|it| &it["text"]);
    assert_eq!(Vec::from_iter(unassessed), ["Bash(frobnicate *)"]);

    let goal = &scratch.run("goal . no-force-push --write --json").json(0)["goals"][0];
    assert_eq!(goal["not_assessed"], summary["not_assessed"]);
    assert!(goal["summary"].as_str().unwrap().ends_with("Toolgate could not assess 1 allow rule."));
}

#[test]
fn a_message_and_its_place_number_a_workspaces_lines_alike() {
    let scratch = Scratch::new();
    let rules = "\"allow\": [\n\n\n\n\n\n\"Bash(make *)\",\n\n\"Bash(make test *)\"]";
    let client = format!("{{\"settings\": {{\"project\": {{\"permissions\": {{{rules}}}}}}}}}");
    scratch.write("w.json", format!("{{\"version\": 1,\n\"claude_code\": {client}}}"));
    let text = scratch.run("lint w.json --all").stdout;
    let covered = text.lines().find(|line| line.contains("w.json:10 Bash(make test *)"));
    let named = covered.unwrap_or_else(|| panic!("{text}")).split("line ").skip(1);
    assert_eq!(Vec::from_iter(named.map(|rest| rest.chars().next())), [Some('8')], "{text}");
}

#[test]
fn fix_does_not_overrule_an_allow_rule_that_spells_a_command_out() {
    let scratch = project(json!({
        "allow": ["Bash(git push *)", "Bash(git push --force-with-lease *)"],
        "deny": ["Bash(git push --force *)"],
    }));
    let ran = scratch.run("lint . --fix");
    assert!(ran.stdout.contains("overrides the allow rule"), "{ran:?}");
    assert_decided(&scratch, ".", "allow", &["git push --force-with-lease origin feature"]);
}

#[test]
fn closing_a_goal_keeps_the_text_of_comments() {
    let scratch = Scratch::new();
    scratch.write(PROJECT, "{\n  // Agreed by the team.\n  \"model\": \"opus\"\n}\n");
    assert_eq!(scratch.run("goal . no-force-push --write").status, 0);
    let written: Value = serde_json::from_str(&scratch.read(PROJECT)).unwrap();
    assert_eq!(written["$comment"], json!(["Agreed by the team."]));
}
