use proptest::prelude::*;
use toolgate::analysis::diff::Diff;
use toolgate::base::ClientKind;

use super::*;

fn changes(old: &Arc<Evaluator>, new: &Arc<Evaluator>) -> Diff {
    Diff::of(old, new, now())
}

fn effect(diff: &Diff) -> &'static str {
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
            "unknown",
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
        (json!({}), json!({"allow": ["Read(src/**)"]}), "unknown"),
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
        (json!({"disableBypassPermissionsMode": "disable"}), json!({}), "unknown"),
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
    let [unknown] = &changes(&old, &new).unknown[..] else { panic!("one doubt") };
    let shown = "In the mode `auto`, `python -m pytest` goes from ask to allow.";
    assert!(unknown.message.to_string().ends_with(shown), "{}", unknown.message);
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

#[test]
fn no_widening_is_called_harmless_and_every_example_is_real() {
    let calls = random::calls();
    let ways = (any::<bool>(), prop::bool::weighted(0.3));
    let edit = (random::permissions(), random::entry(), random::mode(), ways);
    let check = |edit: (Value, (&str, String), &str, (bool, bool))| {
        let (mut without, (list, rule), mode, (adds, beside_bare_rule)) = edit;
        without["allow"].as_array_mut().unwrap().extend(beside_bare_rule.then(|| "Bash".into()));
        let mut with = without.clone();
        with[list].as_array_mut().unwrap().push(rule.into());
        let sides = if adds { [without, with] } else { [with, without] };
        let [old, new] = sides
            .map(|it| client(json!({"settings": {"project": {"permissions": it}}, "mode": mode})));
        let found = changes(&old, &new);
        for changed in found.widened.iter().chain(&found.narrowed) {
            prop_assert_eq!(
                (verdict(&old, &changed.call), verdict(&new, &changed.call)),
                (changed.before, changed.after)
            );
        }
        if matches!(effect(&found), "none" | "narrows") {
            prop_assert_eq!(
                calls.iter().find(|call| verdict(&new, call) < verdict(&old, call)),
                None
            );
        }
        Ok(())
    };
    random::seeded(250).run(&edit, check).unwrap();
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
