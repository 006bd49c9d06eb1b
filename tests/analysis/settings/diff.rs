use proptest::prelude::*;
use toolgate::analysis::diff::Diff;
use toolgate::base::ClientKind;
use toolgate::clients::Session;
use toolgate::clients::claude_code::Mode;

use super::*;

fn changes(old: &Arc<Evaluator>, new: &Arc<Evaluator>) -> Diff {
    Diff::of(old, new, now())
}

/// The kind of change, or the mode if calls become milder only in another mode.
fn effect(diff: &Diff) -> &'static str {
    if let Some(mode) = diff.widened.iter().map(|it| it.mode).min().flatten() {
        return mode;
    }
    match (diff.widened.len(), diff.unknown.len(), diff.narrowed.len()) {
        (1.., ..) => "widens",
        (_, 1.., _) => "unknown",
        (_, _, 1..) => "narrows",
        _ => "none",
    }
}

#[test]
fn each_kind_of_rule_edit_has_its_effect() {
    for (old, new, expected) in [
        (json!({}), json!({"allow": ["Bash(npm test *)"]}), "widens"),
        (json!({}), json!({"allow": ["Bash(ls:*)"]}), "widens"),
        (json!({"deny": ["Read(.env)"]}), json!({}), "widens"),
        (
            json!({"deny": ["Bash(git push *)"]}),
            json!({"deny": ["Bash(git push origin *)"]}),
            "widens",
        ),
        (
            json!({"deny": ["Bash(git push *)"]}),
            json!({"deny": ["Bash(git push *)"], "ask": ["Bash(git push)"]}),
            "widens",
        ),
        (json!({"deny": ["Read(a/*)"]}), json!({"deny": ["Read(a/*)", "Read(!a/b)"]}), "widens"),
        (json!({}), json!({"defaultMode": "acceptEdits"}), "widens"),
        (json!({}), json!({"additionalDirectories": ["/srv"]}), "widens"),
        (json!({"blockReadsOutsideWorkingDirectories": true}), json!({}), "widens"),
        (
            json!({"deny": ["Bash(git a && git:*)"]}),
            json!({"deny": ["Bash(git a && git:*)"], "ask": ["Bash(g*)"]}),
            "widens",
        ),
        (
            json!({"deny": ["Bash(* | sh)"]}),
            json!({"deny": ["Bash(* | sh)"], "ask": ["Bash(curl *)"]}),
            "widens",
        ),
        (
            json!({"deny": ["Bash(curl * | sh)"]}),
            json!({"deny": ["Bash(curl * | sh)"], "ask": ["Bash(curl *)"]}),
            "widens",
        ),
        (
            json!({"deny": ["Bash(curl * | sh)"]}),
            json!({"deny": ["Bash(curl * | sh)"], "ask": ["Bash(git log *)"]}),
            "widens",
        ),
        (
            json!({"deny": ["Bash(curl *.sh | sh)"]}),
            json!({"deny": ["Bash(curl *.sh | sh)"], "ask": ["Bash(tee *)"]}),
            "widens",
        ),
        (
            json!({"deny": ["Bash(curl *)"]}),
            json!({"deny": ["Bash(curl *)"], "ask": ["Bash(git log *)"]}),
            "narrows",
        ),
        (
            json!({"deny": ["Agent(Plan)"]}),
            json!({"deny": ["Agent(Plan)"], "ask": ["Task"]}),
            "widens",
        ),
        (
            json!({"deny": ["Agent(Plan)"]}),
            json!({"deny": ["Agent(Plan)"], "ask": ["Agent(subagent_type:Explore)"]}),
            "narrows",
        ),
        (json!({"deny": ["Read(keys/**)"]}), json!({"deny": ["Read(/keys/**)"]}), "widens"),
        (json!({"deny": ["Read", "Read(.env)"]}), json!({"deny": ["Read"]}), "widens"),
        // Hiding Bash reveals Grep and Glob.
        (json!({}), json!({"deny": ["Bash*"]}), "widens"),
        (json!({}), json!({"deny": ["Bash(curl *)"]}), "narrows"),
        (json!({"ask": ["Bash(curl *)"]}), json!({"deny": ["Bash(curl *)"]}), "narrows"),
        (json!({"defaultMode": "acceptEdits"}), json!({}), "narrows"),
        (
            json!({"allow": ["Bash(go *)"]}),
            json!({"allow": ["Bash(go:*)", "Bash(go vet *)", "bash(x)"]}),
            "none",
        ),
        (json!({"deny": ["Bash(gh *)", "Bash(gh pr *)"]}), json!({"deny": ["Bash(gh *)"]}), "none"),
        (json!({}), json!({"allow": ["Read(src/**)"]}), "none"),
        // With a bare `Bash` rule, `&` forces a prompt only for a line that another rule approves.
        (json!({"allow": ["Bash", "Bash(npm *)"]}), json!({"allow": ["Bash"]}), "widens"),
        (json!({"allow": ["Bash"]}), json!({"allow": ["Bash", "Bash(go *)"]}), "widens"),
        (json!({"allow": ["Bash", "Edit(out/**)"]}), json!({"allow": ["Bash"]}), "widens"),
        (json!({"allow": ["Bash", "Read(//srv/**)"]}), json!({"allow": ["Bash"]}), "widens"),
        (json!({"allow": ["Bash"]}), json!({"allow": ["Bash"], "deny": ["Read(.env)"]}), "widens"),
        (
            json!({"allow": ["Bash"], "defaultMode": "acceptEdits"}),
            json!({"allow": ["Bash"]}),
            "widens",
        ),
        (
            json!({"allow": ["Bash"], "additionalDirectories": ["/srv"]}),
            json!({"allow": ["Bash"]}),
            "widens",
        ),
        (
            json!({"allow": ["Bash", "Bash(go *)", "Bash(go vet *)"]}),
            json!({"allow": ["Bash", "Bash(go *)"]}),
            "none",
        ),
        // An exact rule with a redirection has no effect if an earlier rule names the same command
        // without the redirection.
        (
            json!({"allow": ["Bash(go *)", "Bash(go run)", "Bash(go run <<E\nE)"]}),
            json!({"allow": ["Bash(go *)", "Bash(go run <<E\nE)"]}),
            "widens",
        ),
        (
            json!({"allow": ["Bash(go run)", "Bash(go run <<E\nE)"]}),
            json!({"allow": ["Bash(go run <<E\nE)", "Bash(go run)"]}),
            "widens",
        ),
        (json!({"disableBypassPermissionsMode": "disable"}), json!({}), "bypassPermissions"),
    ] {
        let found = changes(&rules(old.clone()), &rules(new.clone()));
        assert!(!found.searched[&ClientKind::ClaudeCode].is_empty());
        assert_eq!(effect(&found), expected, "{old} to {new}: {found:#?}");
    }
}

#[test]
fn a_covered_rule_that_counts_in_another_mode_names_the_mode_and_the_call() {
    let old = rules(json!({"allow": ["Bash(python *)"]}));
    let new = rules(json!({"allow": ["Bash(python *)", "Bash(python -m pytest)"]}));
    let [change] = &changes(&old, &new).widened[..] else { panic!("one widening") };
    assert_eq!((change.call.subject(), change.mode), ("python -m pytest", Some("auto")));
    assert_eq!(change.caveat.as_ref().unwrap().to_string(), "This happens in `auto` mode.");
}

#[test]
fn everyday_edits_get_an_example_or_a_proof() {
    let deny = |rules: &[&str]| json!({"deny": rules});
    let allow = |rules: &[&str]| json!({"allow": rules});
    let locked = |ask: &[&str], allow: &[&str]| json!({"ask": ask, "allow": allow, "disableBypassPermissionsMode": "disable"});
    let (env, example) = ("Read(.env.*)", "Read(!.env.example)");
    for (old, new, expected) in [
        (allow(&["Bash(npm *)"]), allow(&["Bash(npm test *)", "Bash(npm run lint:*)"]), "narrows"),
        (allow(&["Bash"]), allow(&["Bash(git status)"]), "auto"),
        (json!({}), allow(&["Skill(review)", "Agent(Plan)", "Glob", "TaskStop"]), "none"),
        (json!({}), allow(&["Bash(mkdir -p /srv/a)"]), "none"),
        (json!({"ask": ["Bash(helm install *)"]}), json!({}), "bypassPermissions"),
        (
            locked(&["Bash(git push *)"], &["Bash(git add *)"]),
            locked(&[], &["Bash(git add *)"]),
            "none",
        ),
        (
            locked(&["Bash(git push *)"], &["Bash(git * b7)"]),
            locked(&[], &["Bash(git * b7)"]),
            "widens",
        ),
        (locked(&["mcp__db__drop"], &[]), locked(&[], &[]), "none"),
        (locked(&["WebFetch(domain:a.io)"], &[]), locked(&[], &[]), "none"),
        (locked(&["WebFetch(domain:*.python.org)"], &[]), locked(&[], &[]), "widens"),
        (deny(&["Bash(git push * -f *)"]), deny(&["Bash(git push *-f*)"]), "narrows"),
        (json!({"ask": ["Bash(git push:*)"]}), deny(&["Bash(git *)"]), "narrows"),
        (deny(&["Read(*.[ch])"]), deny(&["Read(*.c)", "Read(*.h)"]), "none"),
        (deny(&["Read(*.[a-d])"]), deny(&["Read(*.[abd])"]), "widens"),
        (json!({}), deny(&[env, example]), "narrows"),
        (deny(&["Read(.env)"]), deny(&["Read(.env)", env, example]), "narrows"),
        (deny(&["Read(.env*)"]), deny(&["Read(.env*)", env, example]), "widens"),
        (deny(&[env, example]), deny(&["Read(*.pem)", env, example, "Read(keys)"]), "narrows"),
        (deny(&[env, example]), deny(&["Read(.env*)", example]), "narrows"),
        (deny(&[example, env]), deny(&[env, example]), "widens"),
        (deny(&[example]), json!({}), "widens"),
        (deny(&["Bash(a | b)"]), json!({"deny": ["Bash(a | b)"], "ask": ["Bash(b *)"]}), "none"),
    ] {
        let found = changes(&rules(old.clone()), &rules(new.clone()));
        assert_eq!(
            (effect(&found), found.unknown.len()),
            (expected, 0),
            "{old} to {new}: {found:#?}"
        );
    }
}

#[test]
fn a_new_allow_rule_is_shown_by_the_harm_that_it_admits() {
    let found = changes(&rules(json!({})), &rules(json!({"allow": ["Bash(terraform *)"]})));
    let [change] = &found.widened[..] else { panic!("one widening") };
    assert!(change.call.subject().contains("destroy"), "{change:?}");
}

#[test]
fn trust_hooks_and_a_broken_file_count() {
    let settings =
        json!({"project": {"permissions": {"allow": ["WebSearch"], "deny": ["Read(.env)"]}}});
    let usual = client(json!({"settings": settings}));
    assert_eq!(changes(&usual, &usual), Diff::default());
    assert_eq!(
        effect(&changes(&client(json!({"settings": settings, "trusted": false})), &usual)),
        "widens"
    );
    assert_eq!(
        effect(&changes(&usual, &client(json!({"settings": settings, "hook": "allow"})))),
        "widens"
    );
    assert_eq!(effect(&changes(&usual, &file(&text_of(&usual).replace(']', ",]")))), "widens");
    assert_eq!(effect(&changes(&file(r#"{"hooks": {"PreToolUse": []}}"#), &file("{}"))), "unknown");
}

#[test]
fn so_does_what_is_in_no_settings_file() {
    let tool = |reads: bool| {
        let mcp = json!({"db": [{"name": "drop", "annotations": {"readOnlyHint": reads}}]});
        json!({"mode": "plan", "flags": {"allowedTools": ["mcp__db"]}, "mcp": mcp})
    };
    let folders = |cwd: &str, other: &str| json!({"cwd": cwd, "flags": {"addDir": [other], "disallowedTools": ["Read(/keys)"]}});
    for (old, new) in [
        (tool(false), tool(true)),
        (folders("/a", "/b"), folders("/b", "/a")),
        (json!({}), json!({"flags": {"allowedTools": ["Grep(src)"]}})),
    ] {
        assert!(!changes(&client(old), &client(new.clone())).is_safe(), "{new}");
    }
}

/// Checks that every example is real, and that no call is milder in any mode after a safe diff.
fn check_soundness(sides: [Value; 2], mode: &str, calls: &[Call]) -> Result<(), TestCaseError> {
    let [old, new] =
        sides.map(|it| client(json!({"settings": {"project": {"permissions": it}}, "mode": mode})));
    let verdicts = |call: &Call, mode| {
        let session = Session { mode, ..Session::default() };
        [&old, &new]
            .map(|it| it.main_client().unwrap().decide(call.action(), session).outcome.verdict())
    };
    let found = changes(&old, &new);
    for changed in found.widened.iter().chain(&found.narrowed) {
        prop_assert_eq!(verdicts(&changed.call, changed.mode), [changed.before, changed.after]);
    }
    for mode in Mode::ALL.map(Mode::as_str).into_iter().filter(|_| found.is_safe()) {
        let is_milder =
            |call: &&Call| matches!(verdicts(call, Some(mode)), [old, new] if new < old);
        prop_assert_eq!(calls.iter().find(is_milder), None, "in {}", mode);
    }
    Ok(())
}

#[test]
fn no_widening_is_called_harmless_and_every_example_is_real() {
    let calls = random::calls();
    let ways = (any::<bool>(), prop::bool::weighted(0.3), any::<bool>());
    let edit = (random::permissions(), random::entry(), random::mode(), ways);
    let check = |edit: (Value, (&str, String), &str, (bool, bool, bool))| {
        let (mut without, (list, rule), mode, (adds, beside_bare_rule, is_locked)) = edit;
        without["allow"].as_array_mut().unwrap().extend(beside_bare_rule.then(|| "Bash".into()));
        if is_locked {
            without["disableBypassPermissionsMode"] = "disable".into();
        }
        let mut with = without.clone();
        with[list].as_array_mut().unwrap().push(rule.into());
        check_soundness(if adds { [without, with] } else { [with, without] }, mode, &calls)
    };
    random::seeded(45).run(&edit, check).unwrap();
}

#[test]
fn no_rewrite_of_a_list_with_negations_is_wrongly_called_harmless() {
    const PATHS: [&str; 14] =
        ["a", "b", "*", "a/", "a/*", "a/b", "a/**", "/a", "**/b", "!a", "!b", "!a/b", "!a/", "!*"];
    let paths = ["a", "b", "c", "a/a", "a/b", "a/c", "b/a", "c/a", "c/b", "c/a/b", "a/b/c"];
    let calls = paths.map(|it| ["Read", "Write"].map(|tool| Call::about(tool, it))).concat();
    let list = || prop::collection::vec(prop::sample::select(&PATHS[..]), 0..5);
    let edit = (prop::sample::select(&["allow", "ask", "deny"][..]), list(), list());
    let check = |(list, old, new): (&str, Vec<&str>, Vec<&str>)| {
        let side = |paths: Vec<&str>| json!({list: Vec::from_iter(paths.iter().map(|it| format!("Edit({it})")))});
        check_soundness([side(old), side(new)], "default", &calls)
    };
    random::seeded(300).run(&edit, check).unwrap();
}

#[test]
fn a_changed_key_is_unknown_unless_it_is_known_to_be_harmless() {
    for (old, expected) in [
        (r#"{"deniedMcpServers": [{"serverName": "x"}]}"#, "unknown"),
        (r#"{"env": {"BASH_ENV": "x"}}"#, "unknown"),
        (r#"{"permissions": {"newSwitch": true}}"#, "unknown"),
        (r#"{"model": "opus"}"#, "none"),
        ("{ }", "none"),
    ] {
        let found = changes(&file(old), &file("{}"));
        assert_eq!(
            (found.searched[&ClientKind::ClaudeCode].len(), effect(&found)),
            (1, expected),
            "{old}"
        );
    }
}
