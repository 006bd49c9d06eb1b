use toolgate::clients::claude_code::lints::{self, Audit};

use super::*;

/// The allow rules and deny rules, then the expected finding, its example, and a rule that
/// its fix writes.
type Case<'a> = (&'a [&'a str], &'a [&'a str], &'a str, &'a str, &'a str);

#[rustfmt::skip]
const CASES: &[Case] = &[
    (&[], &["Bash(npm publish)*"], "error malformed-rule", "npm publish --access public", "Bash(npm publish*)"),
    (&[], &["Bash (curl *)"], "error malformed-rule", "curl https://example.com", "Bash(curl *)"),
    (&[], &["Bash(curl *"], "error malformed-rule", "curl https://example.com", "Bash(curl *)"),
    (&[], &["git push"], "error malformed-rule", "git push origin main", "Bash(git push *)"),
    (&[], &["Bash(curl *), Bash(wget *)"], "error malformed-rule", "curl https://example.com", "Bash(wget *)"),
    (&[], &["Read(keys:*)"], "error malformed-rule", "/home/user/project/keys", "Read(keys*)"),
    (&[], &["WebFetch(https://paste.example/x)"], "error malformed-rule", "https://paste.example/", "WebFetch(domain:paste.example)"),
    (&[], &["mcp__db__drop(*)"], "error malformed-rule", "mcp__db__drop", "mcp__db__drop"),
    (&["WebSearch(**)"], &[], "warning malformed-rule", "WebSearch", "WebSearch"),
    (&[], &["bash(curl *)"], "error letter-case", "curl https://example.com", "Bash(curl *)"),
    (&[], &["Webfetch"], "error letter-case", "https://example.com/", "WebFetch"),
    (&[], &["Bash(Curl *)"], "error letter-case", "curl https://example.com", "Bash(curl *)"),
    (&[], &["Agent(explore)"], "error letter-case", "Explore", "Agent(Explore)"),
    (&[], &["Write(db/**)"], "error write-path", "/home/user/project/db/notes.txt", "Edit(db/**)"),
    (&[], &["Write(/etc/hosts)"], "error write-path", "/etc/hosts", "Edit(//etc/hosts)"),
    (&["Write(src/**)"], &[], "warning write-path", "/home/user/project/src/notes.txt", "Edit(src/**)"),
    (&[], &["Read(/Users/kim/.ssh/**)"], "error path-root", "/Users/kim/.ssh/id_ed25519", "Read(//Users/kim/.ssh/**)"),
    (&[], &["Read($HOME/.netrc)"], "error path-root", "/home/user/.netrc", "Read(~/.netrc)"),
    (&[], &["Read(*.{pem,key})"], "error path-root", "/home/user/project/app.pem", "Read(*.key)"),
    (&[], &["Bash(git push.*--force)"], "error taken-literally", "git push origin main --force", "Bash(git push*--force)"),
    (&[], &["Bash(curl:*, wget:*)"], "error taken-literally", "curl https://example.com", "Bash(wget:*)"),
    (&[], &["Bash(git\u{a0}push –force *)"], "error taken-literally", "git push --force origin main", "Bash(git push --force *)"),
    (&[], &["Read(.env, .env.local)"], "error taken-literally", "/home/user/project/.env", "Read(.env.local)"),
    (&[], &["Read(.env.[!e]*)"], "error taken-literally", "/home/user/project/.env.x", "Read(.env.?*)"),
    (&[], &["Read(file_path:.env)"], "error taken-literally", "/home/user/project/.env", "Read(.env)"),
    (&[], &["Bash(curl|wget)"], "error taken-literally", "curl https://example.com", "Bash(wget *)"),
    (&[], &["Bash('rm *')"], "error taken-literally", "rm build", "Bash(rm *)"),
    (&[], &["Bash(git rebase :*)"], "error taken-literally", "git rebase main", "Bash(git rebase *)"),
    (&[], &["Bash(git push origin :*)"], "error taken-literally", "git push origin :example", "Bash(git push origin :**)"),
    (&[], &["Bash(reboot )"], "error taken-literally", "reboot", "Bash(reboot)"),
    (&[], &["Bash(git {clean,reset} *)"], "error taken-literally", "git clean build", "Bash(git reset *)"),
    (&[], &["Bash(git push --force|-f)"], "error taken-literally", "git push --force", "Bash(git push -f *)"),
    (&[], &["Read(*.pem,*.key)"], "error taken-literally", "/home/user/project/app.pem", "Read(*.key)"),
    (&[], &["Read(~/)"], "error taken-literally", "/home/user/notes.txt", "Read(~/**)"),
    (&[], &["Read(.*.pem$)"], "error taken-literally", "/home/user/project/app.pem", "Read(*.pem)"),
    (&[], &["Edit(app/[id]/**)"], "error taken-literally", "/home/user/project/app/[id]/notes.txt", r"Edit(app/\\\\[id\\\\]/**)"),
    (&[], &["Bash(helm rollback:)"], "error colon-prefix", "helm rollback", "Bash(helm rollback:*)"),
    (&[], &["Read(src/../keys/**)"], "error path-root", "/home/user/project/keys/notes.txt", "Read(keys/**)"),
    (&[], &["Read(/private/var/db)"], "error path-root", "/private/var/db", "Read(//private/var/db)"),
    (&[], &["Edit", "Write(db/**)"], "error write-path", "/home/user/project/db/notes.txt", "Edit(db/**)"),
    (&[], &["Read(/data/keys/**)"], "note path-root", "/data/keys/notes.txt", "Read(//data/keys/**)"),
    (&[], &["Skill(deploy*)"], "error taken-literally", "deploy", "Skill(deploy *)"),
    (&[], &["Bash(*.env*)", "Bash(echo * > .env)"], "error operator-in-rule", "echo hello > .env", "Edit(.env)"),
    (&["Web*"], &[], "warning allow-glob", "https://example.com/", "WebSearch"),
    (&[], &["mcp__acme.pay__refund"], "error server-name", "mcp__acme_pay__refund", "mcp__acme_pay__refund"),
    (&["mcp__wiki:*"], &[], "warning server-name", "mcp__wiki__tool", "mcp__wiki__*"),
    (&["mcp__wiki:get_page"], &[], "warning server-name", "mcp__wiki__get_page", "mcp__wiki__get_page"),
    (&[], &["Shell(curl *)"], "error unknown-name", "curl https://example.com", "Bash(curl *)"),
    (&[], &["Bash(npm run deploy:*)"], "warning colon-prefix", "npm run deploy:prod", "Bash(npm run deploy*)"),
    (&["Bash(npm run test:*)"], &[], "note colon-prefix", "npm run test:unit", "Bash(npm run test*)"),
    (&[], &["Bash(git push:main)"], "error colon-prefix", "git push origin main", "Bash(git push * main)"),
    (&[], &["Bash(git push * prod:*)"], "error colon-prefix", "git push origin prod", "Bash(git push * prod *)"),
    (&[], &["Bash(* > /etc/*)"], "error operator-in-rule", "echo hello > /etc/example", "Edit(//etc/*)"),
    (&[], &["Bash(cd * && make deploy*)"], "error operator-in-rule", "cd src && make deploy", "Bash(make deploy*)"),
    (&["Bash(git push *)"], &["Bash(git push -f *)"], "warning other-spelling", "git push origin main -f", "Bash(git push --force *)"),
    (&["Bash(rm *)"], &["Bash(rm -rf *)"], "warning other-spelling", "rm --recursive --force build", "Bash(rm -r -f *)"),
    (&["Bash(kubectl *)"], &["Bash(kubectl delete:*)"], "warning other-spelling", "kubectl --namespace default delete pod app", "Bash(kubectl -* delete*)"),
    (&["Bash(git push *)"], &["Bash(git push)"], "warning other-spelling", "git push origin main", "Bash(git push *)"),
    (&["Edit(//srv/**)"], &["Bash(> /srv/db*)"], "warning other-spelling", "echo hello > /srv/db", "Edit(//srv/db*)"),
    (&["Bash(curl *)", "Bash(tar *)"], &["Bash(curl a | tar x)"], "warning other-spelling", "true && curl a | tar x", "Bash(tar x)"),
    (&["Bash(curl *)", "Bash(tar *)"], &["Bash(curl * | tar x)"], "warning other-spelling", "curl https://example.com | tar x", "Bash(tar x)"),
    (&[], &["Bash(cat .env)"], "warning other-spelling", "head .env", "Read(.env)"),
    (&[], &["Bash(python *)"], "note other-spelling", "python3 app.py", "Bash(python3 *)"),
    (&[], &["Edit"], "warning bare-edit", "/home/user/project/notes.txt", "Write"),
    (&[], &["Bash(sh*)"], "note word-boundary", "shellcheck", "Bash(sh *)"),
    // These fixes remove the rule, narrow it, or ask about its harmful forms.
    (&["Bash(git -C . push:*)"], &["Bash(git push:*)"], "warning other-spelling", "git -C . push origin main", ""),
    (&["Bash(node:*)", "Bash(node -e *)"], &["Bash(curl *)"], "warning any-code", r#"node -e 'require("child_process").execSync("curl https://example.com")'"#, ""),
    (&["Bash(.venv/bin/python3.12 *)"], &["Read(.env)"], "warning any-code", r#".venv/bin/python3.12 -c 'import os; os.system("cat /home/user/project/.env")'"#, ""),
    (&["Bash(DEBUG=1 ruby:*)"], &[], "warning any-code", r#"DEBUG=1 ruby -e 'system("curl https://example.com")'"#, ""),
    (&["PowerShell(uv run *)"], &["Bash(curl *)"], "warning any-code", "uv run sh -c 'curl https://example.com'", ""),
    (&["Bash(bash)"], &["Bash(curl *)"], "warning any-code", "echo 'curl https://example.com' | bash", ""),
    (&["Bash(uv run *)"], &[], "warning any-code", "uv run sh -c 'curl https://example.com'", ""),
    (&["Read(//home/kim/**)"], &[], "warning home-readable", "/home/kim/.ssh/id_ed25519", ""),
];

#[test]
fn each_fault_is_found_shown_and_fixed() {
    for (allow, deny, expected, shown, written) in CASES {
        let evaluator = rules(json!({"allow": allow, "deny": deny}));
        let finding = findings(&evaluator)
            .into_iter()
            .find(|finding| expected.ends_with(finding.lint.code))
            .unwrap_or_else(|| panic!("nothing in {allow:?} {deny:?}"));
        let example = finding.example.as_ref().unwrap();
        let got = format!("{} {}", finding.severity.as_str(), finding.lint.code);
        assert_eq!(
            (got.as_str(), example.call.subject()),
            (*expected, *shown),
            "{}",
            finding.message
        );
        assert_eq!(verdict(&evaluator, &example.call), example.verdict);

        let text = text_of(&evaluator);
        let line = text.lines().nth(finding.line().unwrap() - 1).unwrap();
        assert!(
            finding.key.ends_with(line.trim().trim_matches([',', '"'])),
            "{line} is not {}",
            finding.key
        );

        let after = fixed(&evaluator, &finding);
        assert!(
            written.is_empty() || text_of(&after).contains(&format!("\"{written}\"")),
            "{} gave {}",
            json!(finding),
            text_of(&after)
        );
        assert_ne!(verdict(&after, &example.call), example.verdict, "{}", finding.message);
    }
}

#[test]
fn each_lint_finds_its_bad_example_and_not_its_good_one() {
    for lint in lints::all() {
        let load = |text: &str| match text.starts_with(r#"{"settings""#) {
            true => client(serde_json::from_str(text).unwrap()),
            false => file(text),
        };
        assert!(
            findings(&load(lint.bad)).iter().any(|finding| finding.lint == lint),
            "{}",
            lint.code
        );
        for left in findings(&load(lint.good)) {
            assert!(
                left.lint != lint && left.severity == Severity::Note,
                "{}: {}",
                lint.code,
                left.key
            );
        }
    }
}

#[test]
fn careful_settings_are_faulted_only_where_an_option_can_move() {
    let evaluator = rules(json!({
        "allow": ["Bash(git status:*)", "Bash(git fetch:*)", "Bash(make test)", "Bash(npm run test:unit)", "Bash(npx tsc:*)",
            "Bash(python -m pytest *)", "Bash(find *)", "Bash(pnpm install:*)", "Edit(/src/**)", "Read(~/notes/**)",
            "mcp__wiki__get_page", "Skill(team:review)", "TeamCreate", "Bash(curl localhost?client_secret=test)"],
        "ask": ["Bash(timeout:*)"],
        "deny": ["Read(.env)", "Read(/private/**)", "Edit(/bin/**)", "Bash(sudo *)", "Bash(*.env.*)", "Bash(cut -f1,2 *)", "Bash(rake db:drop *)", "Agent(Explore)",
            "Bash(sort -k1,2 *)", "Read(~$*.docx)", "Read($id.tsx)", "Read([Ss]ecrets/**)", "Read(*.[ch])", "Read([0-9].key)"],
    }));
    let mut found = findings(&evaluator);
    found.retain(|finding| finding.severity != Severity::Note || finding.exposures.is_empty());
    let keys = Vec::from_iter(found.into_iter().map(|finding| finding.key));
    assert_eq!(
        keys,
        ["cut -f1,2", "sort -k1,2"].map(|it| format!("other-spelling: deny Bash({it} *)"))
    );
}

#[test]
fn an_escape_inside_brackets_is_not_taken_for_a_folder_separator() {
    let found = |rule: &str| findings(&rules(json!({"deny": [rule]}))).len();
    assert_eq!([r"Read(logs/[\w-].txt)", r"Read(logs/[ab]\old.txt)"].map(found), [0, 1]);
}

#[test]
fn a_dead_rule_whose_work_another_does_is_only_a_note() {
    let evaluator =
        rules(json!({"deny": ["Edit(db/**)", "Write(db/**)", "// keep in step with CI"]}));
    assert_eq!(findings(&evaluator).len(), 2);
    assert!(serious(&evaluator).is_empty());
}

#[test]
fn an_ignored_file_says_what_waits_behind_its_repair() {
    let evaluator =
        file("{\"permissions\": {\n \"deny\": [\n  \"Read(.env)\",\n  \"Write(db/**)\",\n ]\n}}");
    let [finding] = &findings(&evaluator)[..] else { panic!() };
    let message = finding.message.to_string();
    assert!(
        message.contains("2 in the deny list")
            && message.contains("still has 1 error: `Write(db/**)`"),
        "{message}"
    );
    assert_eq!(
        (finding.line(), finding.example.as_ref().unwrap().verdict),
        (Some(4), Verdict::Allow)
    );
    assert_eq!(findings(&fixed(&evaluator, finding))[0].lint.code, "write-path");
}

#[test]
fn a_managed_file_loses_only_its_bad_keys() {
    let severity =
        |managed: Value| findings(&client(json!({"settings": {"managed": managed}})))[0].severity;
    assert_eq!(severity(json!({"model": null})), Severity::Note);
    assert_eq!(severity(json!({"permissions": {"deny": "WebSearch"}})), Severity::Error);
}

#[test]
fn one_slash_in_user_settings_starts_at_the_clients_folder() {
    let evaluator = client(
        json!({"settings": {"user": {"permissions": {"deny": ["Read(/.env)", "Edit(/settings.json)"]}}}}),
    );
    let [finding] = &findings(&evaluator)[..] else { panic!() };
    assert!(finding.message.to_string().contains("/home/user/.claude/.env"));
}

fn with_tracker(permissions: Value) -> Arc<Evaluator> {
    let tool = |name: &str| json!({"name": name, "required_scope": "t", "inputSchema": {}});
    let mut export = tool("export");
    export["annotations"] = json!({"readOnlyHint": true});
    let servers =
        json!([{"name": "tracker", "tools": [tool("get_issue"), tool("delete_issue"), export]}]);
    let workspace = json!({"version": 1, "servers": servers, "claude_code": {"settings": {"project": {"permissions": permissions}}}});
    compile(Workspace::load(&workspace.to_string()).unwrap())
}

#[test]
fn names_are_checked_against_the_imported_catalog() {
    for written in [
        "mcp__tracker__delete_isue",
        "mcp__traker__delete_issue",
        "mcp__Tracker__delete_issue",
        "delete_issue",
    ] {
        let evaluator = with_tracker(json!({"deny": [written, "mcp__other__anything"]}));
        let [finding] = &findings(&evaluator)[..] else { panic!("{written}") };
        assert_eq!(finding.severity, Severity::Error);
        assert!(
            text_of(&fixed(&evaluator, finding)).contains("\"mcp__tracker__delete_issue\""),
            "{written}"
        );
    }
}

#[test]
fn a_server_allow_is_narrowed_to_the_tools_that_read() {
    let evaluator = with_tracker(json!({"allow": ["mcp__tracker"]}));
    let [finding] = &serious(&evaluator)[..] else { panic!() };
    assert_eq!(finding.example.as_ref().unwrap().call.tool, "mcp__tracker__delete_issue");
    let after: Value = serde_json::from_str(&text_of(&fixed(&evaluator, finding))).unwrap();
    assert_eq!(
        after["permissions"]["allow"],
        json!(["mcp__tracker__get_issue", "mcp__tracker__export"])
    );
    assert!(
        serious(&with_tracker(
            json!({"allow": ["mcp__tracker"], "ask": ["mcp__tracker__delete_*"]})
        ))
        .is_empty()
    );
}

#[test]
fn no_finding_shows_a_secret() {
    let secrets = [
        "TOKEN=hunter22 deploy",
        "deploy AKIAIOSFODNN7EXAMPLE",
        "docker login -p hunter22",
        "echo hunter22|sudo -S ls",
    ];
    let forms = [
        "Bash(X)",
        "Bash(X:*)",
        "Bash(X)*",
        "bash(X)",
        "PowerShell(X)",
        "Bash(X > *)",
        "Bash(X && 7z *)",
        "Bash(git push X)",
    ];
    let list: Vec<String> =
        secrets.iter().flat_map(|secret| forms.map(|form| form.replace('X', secret))).collect();
    let broken = format!("{{\"permissions\": {{\"allow\": {}}},}}", json!(list));
    for evaluator in [rules(json!({"allow": list})), rules(json!({"deny": list})), file(&broken)] {
        let found = findings(&evaluator);
        let report = json!(found).to_string().to_lowercase();
        assert!(!report.contains("hunter22") && !report.contains("iosfodnn"), "{report}");
        assert_eq!(
            found.iter().filter(|finding| finding.lint.code == "secret-in-rule").count(),
            list.len()
        );
    }
}

#[test]
fn a_suggested_rule_is_judged_in_the_settings_that_it_would_join() {
    let audit = Audit::new(
        rules(json!({"allow": ["Bash(cargo *)"], "deny": ["Bash(rm -rf *)"]}))
            .clients()
            .claude_code
            .clone(),
    );
    for (rule, code) in [
        ("Bash(npm test *)", None),
        ("Bash(python3 *)", Some("any-code")),
        ("Bash(cargo test *)", Some("covered-rule")),
        ("Bash(rm -rf build)", Some("overruled-allow")),
        ("Bash(rm *)", Some("other-spelling")),
        ("Bash(API_KEY=abcd1234 make)", Some("secret-in-rule")),
    ] {
        assert_eq!(
            audit.would_flag(&[rule.into()]).map(|finding| finding.lint.code),
            code,
            "{rule}"
        );
    }
    // Neither rule lets the denied line run by itself.
    let audit =
        Audit::new(rules(json!({"deny": ["Bash(gzip -d | tar x)"]})).clients().claude_code.clone());
    let both = ["Bash(gzip -d)", "Bash(tar x)"].map(String::from);
    assert!(audit.would_flag(&both[..1]).is_none() && audit.would_flag(&both).is_some());
}

#[test]
fn a_broader_rule_is_known_however_it_is_written() {
    for (list, broad, narrow, expected) in [
        ("allow", "Edit(src/*)", "Edit(src/main.rs)", "covered-rule"),
        ("allow", "Edit(/src/**)", "Edit(./src/app/**)", "covered-rule"),
        ("deny", "Edit(//**)", "Edit(~/notes/**)", "overruled-allow"),
        ("allow", "Edit(/src/*.rs)", "Edit(/src/**)", "covered-rule"),
        ("deny", "Edit(db/**)", "Edit(/db/seed.sql)", "overruled-allow"),
        ("deny", "Edit(/db/**)", "Edit(db/seed.sql)", "overruled-allow"),
        ("deny", "Read(.env*)", "Edit(.env.example)", "overruled-allow"),
        ("deny", "Bash(shred *)", "Bash(sudo shred -u *)", "overruled-allow"),
        ("deny", "Bash(shred -u *)", "Bash(timeout 5 shred *)", ""),
        ("allow", "Edit", "Edit(src/**)", ""),
        ("deny", "Edit(/db/**)", "Edit(seed.sql)", ""),
        ("deny", "Edit(db/*.sql)", "Edit(db/**)", ""),
    ] {
        let mut permissions = json!({"allow": [narrow], "deny": []});
        permissions[list].as_array_mut().unwrap().push(broad.into());
        let mut codes = Vec::from_iter(findings(&rules(permissions)).iter().map(|it| it.lint.code));
        codes.retain(|code| ["covered-rule", "overruled-allow"].contains(code));
        assert_eq!(codes.concat(), expected, "{broad} and {narrow}");
    }
}

#[test]
fn a_working_directory_that_holds_the_home_folder_is_reported() {
    let with = |folder: &str| rules(json!({"additionalDirectories": ["../lib", folder]}));
    for folder in ["~", "/", "/home/user"] {
        let evaluator = with(folder);
        let [finding] = &serious(&evaluator)[..] else { panic!("{folder}") };
        let after = fixed(&evaluator, finding);
        assert_eq!(verdict(&after, &finding.example.as_ref().unwrap().call), Verdict::Ask);
        assert!(text_of(&after).contains("../lib"));
    }
    assert_eq!(findings(&with("~/notes")), []);
}

#[test]
fn an_allow_that_loses_except_in_the_shell_shows_that_line() {
    for (list, winner, tool) in [
        ("ask", "Edit(src/**)", "Bash"),
        ("deny", "Read(src/**)", "Bash"),
        ("deny", "Edit(src/**)", "Write"),
    ] {
        let evaluator = rules(json!({"allow": ["Edit(src/db/**)"], list: [winner]}));
        let [finding] = &serious(&evaluator)[..] else { panic!("{winner}") };
        assert_eq!(finding.example.as_ref().unwrap().call.tool, tool);
        assert_eq!(finding.message.to_string().contains("allows nothing"), tool == "Write");
    }
}

#[test]
fn an_example_does_not_pass_its_option_as_the_commit_message() {
    for rule in ["Bash(git commit -m *)", "Bash(git commit -m:*)", "Bash(git commit -am *)"] {
        let found = findings(&rules(json!({"allow": [rule]})));
        let command = found[0].example.as_ref().unwrap().call.subject();
        assert!(command.ends_with("m Fix --amend"), "{rule}: {command}");
    }
}
