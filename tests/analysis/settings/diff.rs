use proptest::prelude::*;
use toolgate::analysis::client_diff::{Change, Changed, compare};

use super::*;

fn changes(old: &Arc<Evaluator>, new: &Arc<Evaluator>) -> Vec<Change> {
    compare(old.clone(), new.clone()).flatten().collect()
}

fn effect(changes: &[Change]) -> &'static str {
    let calls = || changes.iter().flat_map(|change| &change.calls);
    match (
        calls().any(Changed::widens),
        changes.iter().any(|change| change.unknown),
        calls().count(),
    ) {
        (true, ..) => "widens",
        (_, true, _) => "unknown",
        (_, _, 0) => "none",
        _ => "narrows",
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
        (json!({"disableBypassPermissionsMode": "disable"}), json!({}), "unknown"),
    ] {
        let found = changes(&rules(old.clone()), &rules(new.clone()));
        assert!(!found.is_empty());
        assert_eq!(effect(&found), expected, "{old} to {new}: {found:#?}");
    }
}

#[test]
fn trust_hooks_and_a_broken_file_count() {
    let settings =
        json!({"project": {"permissions": {"allow": ["WebSearch"], "deny": ["Read(.env)"]}}});
    let usual = client(json!({"settings": settings}));
    assert_eq!(changes(&usual, &usual), []);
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
fn no_widening_is_called_harmless_and_every_example_is_real() {
    let calls = random::calls();
    let edit = (random::permissions(), random::entry(), random::mode(), any::<bool>());
    let check = |(without, (list, rule), mode, adds): (Value, (&str, String), &str, bool)| {
        let mut with = without.clone();
        with[list].as_array_mut().unwrap().push(rule.into());
        let sides = if adds { [without, with] } else { [with, without] };
        let [old, new] = sides
            .map(|it| client(json!({"settings": {"project": {"permissions": it}}, "mode": mode})));
        let found = changes(&old, &new);
        for changed in found.iter().flat_map(|change| &change.calls) {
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
        assert_eq!((found.len(), effect(&found)), (1, expected), "{old}");
    }
}
