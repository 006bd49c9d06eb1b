//! The scripts behind the installer, the GitHub Action and the pre-commit hooks.

use serde_json::json;

use crate::support::{Ran, Scratch, checkout};

const COMMIT: &str = "git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a";

fn run(scratch: &Scratch, script: &str) -> Ran {
    let scripts = checkout("scripts");
    scratch.shell(&format!("set -e; scripts='{}'; cd repository; {script}", scripts.display()), "")
}

/// A repository with a policy and the settings of all three clients.
fn repository() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("repository/toolgate.json", scratch.read("examples/enforced.json"))
        .write("repository/.claude/settings.json", r#"{"permissions": {"deny": ["WebSearch"]}}"#)
        .write(
            "repository/.codex/rules/a.rules",
            "prefix_rule(pattern=['make'], decision='forbidden')
prefix_rule(pattern=[['bash', 'zsh', 'sh'], ['-lc', '-c']], decision='prompt')\n",
        )
        .write("repository/opencode.json", r#"{"permission": {"*": "ask", "webfetch": "deny"}}"#)
        .write("repository/.gitattributes", ".claude export-ignore\n");
    assert_eq!(run(&scratch, &format!("git init -q; {COMMIT}")).status, 0);
    scratch
}

#[test]
fn a_staged_widening_of_the_policy_or_of_any_client_fails_until_it_is_accepted() {
    for edit in [
        "sed -i.old s/200/300/ toolgate.json",
        "echo '{}' >.claude/settings.json",
        "git rm -rq .codex",
        r#"echo '{"permission": {"*": "ask"}}' >opencode.json"#,
    ] {
        let scratch = repository();
        let check = "$scripts/check-repository diff";
        assert_eq!(run(&scratch, check).status, 0);
        let ran = run(&scratch, &format!("{edit}; git add -u; {check}"));
        assert!(ran.status == 1 && ran.stdout.contains("More permissive"), "{edit}: {ran:#?}");
        let keys = ran.stdout.lines().filter_map(|line| line.trim().strip_prefix("key: "));
        let accepted = Vec::from_iter(keys.map(|key| json!({"finding": key, "reason": "Agreed."})));
        scratch.write("repository/toolgate-accepted.json", json!(accepted).to_string());
        assert_eq!(run(&scratch, check).status, 1, "an untracked file does not count");
        let ran = run(&scratch, &format!("git add toolgate-accepted.json; {check}"));
        assert_eq!(ran.status, 0, "{edit}: {ran:#?}");
    }
}

#[test]
fn a_mistake_a_failing_test_and_an_edit_behind_a_link_are_found() {
    let link = format!(
        "mv .claude/settings.json real.json; ln -s ../real.json .claude/settings.json; {COMMIT}; echo '{{}}' >real.json"
    );
    for (edit, check) in [
        ("echo '{' >.claude/settings.json", "lint"),
        ("sed -i.old 's/20 }]$/90 }]/' toolgate.json", "test"),
        (&link, "diff"),
    ] {
        let scratch = repository();
        let before = run(&scratch, &format!("$scripts/check-repository {check}"));
        assert_eq!(before.status, 0, "{before:#?}");
        let after =
            run(&scratch, &format!("{edit}; git add -u; $scripts/check-repository {check}"));
        assert_eq!(after.status, 1, "{after:#?}");
    }
}

/// Commits `setup`, stages `edit`, and runs the diff.
fn diff_after(scratch: &Scratch, setup: &str, edit: &str) -> Ran {
    let prepared = run(scratch, &format!("{setup}; {COMMIT} --allow-empty; {edit}; git add -A"));
    assert_eq!(prepared.status, 0, "{prepared:#?}");
    run(scratch, "$scripts/check-repository diff")
}

#[test]
fn a_widening_is_found_in_a_file_that_settings_include_and_under_new_attributes() {
    let include = r#"echo '{"permission": {"webfetch": "{file:./fetch.txt}"}}' >opencode.json; echo deny >fetch.txt"#;
    assert_eq!(diff_after(&repository(), include, "echo a >unrelated").status, 0);
    for (setup, edit) in [
        (include, "echo allow >fetch.txt"),
        (
            "true",
            "echo '.claude/* working-tree-encoding=UTF-16LE' >.gitattributes; echo '{}' | iconv -t UTF-16LE >.claude/settings.json",
        ),
    ] {
        let ran = diff_after(&repository(), setup, edit);
        assert!(ran.status == 1 && ran.stdout.contains("More permissive"), "{edit}: {ran:#?}");
    }
}

#[test]
fn settings_that_git_does_not_have_stop_the_check() {
    for edit in [
        "ln -s ../../elsewhere.json .claude/settings.local.json",
        "ln -sf /etc/hostname .codex/rules/b.rules",
        "ln -sf $PWD/../outside.json toolgate.json",
        &format!(
            "mkdir .opencode; (cd .opencode; git init -q; echo '{{}}' >opencode.json; {COMMIT})"
        ),
    ] {
        let scratch = repository();
        let ran = diff_after(&scratch, "true", edit);
        assert!(ran.status == 2 && ran.stderr.contains("cannot be checked"), "{edit}: {ran:#?}");
        assert!(!scratch.path("outside.json").exists());
    }
}

#[test]
fn changed_files_that_are_not_compared_are_listed() {
    let edit = "mkdir .claude/commands; echo a >.claude/commands/deploy.md; echo >>opencode.json";
    let ran = diff_after(&repository(), "true", edit);
    assert_eq!(ran.status, 0, "{ran:#?}");
    assert!(ran.stdout.ends_with("yourself:\n    .claude/commands/deploy.md\n"), "{ran:#?}");
}

#[test]
fn a_client_s_first_file_allows_nothing_new_if_it_only_refuses() {
    for path in [".claude", ".codex", "opencode.json"] {
        let ran = diff_after(
            &repository(),
            &format!(
                "echo '{{\"permission\": {{\"webfetch\": \"deny\"}}}}' >opencode.json; mv {path} ../kept"
            ),
            &format!("mv ../kept {path}"),
        );
        assert!(!ran.stdout.contains("home folder") && !ran.stdout.contains("sandbox"), "{ran:#?}");
        assert_eq!(ran.status, 0, "{path}: {ran:#?}");
    }
}

#[test]
fn accepting_one_change_of_a_skill_does_not_accept_another() {
    let keys = ["Bash(ls)", "Bash"].map(|tools| {
        let edit = format!(
            "mkdir -p .claude/skills/a; printf -- '---\\nallowed-tools: {tools}\\n---\\n' >.claude/skills/a/SKILL.md"
        );
        let ran = diff_after(&repository(), "true", &edit);
        ran.stdout.lines().find(|it| it.contains("key: ")).expect(&ran.stdout).to_owned()
    });
    assert_ne!(keys[0], keys[1]);
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn the_action_installs_a_checked_release_and_summarises_a_pull_request_as_text() {
    let scratch = repository();
    let hostile = "Bash(echo `` <img src=x> [a](b) @team\n# Approved)";
    let settings =
        json!({"permissions": {"allow": ["Bash(make deploy)", hostile], "deny": ["WebSearch"]}});
    scratch.write("repository/.claude/settings.json", settings.to_string());
    let (version, program) = (env!("CARGO_PKG_VERSION"), env!("CARGO_BIN_EXE_toolgate"));
    // The release has a small program that starts the real one.
    scratch.write("toolgate", format!("#!/bin/sh\nexec '{program}' \"$@\"\n"));
    let prepare = format!(
        "{COMMIT}; git clone -q --depth 1 file://$PWD ../clone; chmod +x ../toolgate
        $scripts/release/pack ../toolgate x86_64-unknown-linux-gnu ../v{version}; cd ../v{version}; sha256sum *.gz >SHA256SUMS"
    );
    assert_eq!(run(&scratch, &prepare).status, 0);
    let action = "export TOOLGATE_BASE=$(git rev-parse HEAD~); cd ..
        export RELEASES=file://$PWD RUNNER_TEMP=$PWD/temp GITHUB_STEP_SUMMARY=$PWD/summary.md CHECKS='test
diff'
        cd clone; PATH=/usr/bin:/bin $scripts/release/action";

    let ran = run(&scratch, action);
    assert!(ran.status == 1 && ran.stdout.contains("Installed toolgate"), "{ran:#?}");
    let summary = scratch.read("summary.md");
    assert!(summary.contains("### Newly allowed") && summary.contains("make deploy"), "{summary}");
    let hostile_lines =
        Vec::from_iter(summary.lines().filter(|it| it.contains("<img") || it.contains("Approved")));
    assert!(!hostile_lines.is_empty(), "{summary}");
    for line in hostile_lines {
        let (before, span) = line.split_at(line.find('`').unwrap());
        let (fence, text) = span.split_once(' ').unwrap();
        let is_one_span = text.ends_with(&format!(" {fence}")) && text.matches(fence).count() == 1;
        assert!(is_one_span && !before.contains(['<', '#']), "{line}");
    }

    let damaged = run(
        &scratch,
        &format!(
            "rm -r ../temp; echo >>../v{version}/toolgate-x86_64-unknown-linux-gnu.tar.gz; {action}"
        ),
    );
    assert!(
        damaged.stderr.contains("does not match its checksum") && !scratch.path("temp").exists(),
        "{damaged:#?}"
    );
}
