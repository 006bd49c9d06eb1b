use std::cell::Cell;

use proptest::prelude::*;
use toolgate::analysis::tidy::Tidy;
use toolgate::findings::Fix;

use super::*;

fn tidied<'a>(
    evaluator: &Evaluator,
    chosen: impl IntoIterator<Item = &'a Finding>,
) -> Arc<Evaluator> {
    let chosen = Vec::from_iter(chosen.into_iter().cloned());
    compile(evaluator.workspace.with_fix(&Fix::all(&chosen)).unwrap())
}

#[test]
fn edits_that_change_a_verdict_are_kept_apart() {
    let evaluator = rules(json!({
        "allow": ["Bash(go test:*)", "Bash(go *)", "Bash(go *)", "LS", "// tools", "Bash(find *)", "Bash(find . -delete)",
            "Bash(curl https://example.com/a)"],
        "deny": ["Bash()", "Bash(x) y)z", "7zip"],
    }));
    let tidy = Tidy::of(&evaluator);
    let after: Value = serde_json::from_str(&text_of(&tidied(&evaluator, &tidy.safe))).unwrap();
    let kept = [
        "Bash(go *)",
        "// tools",
        "Bash(find *)",
        "Bash(find . -delete)",
        "Bash(curl https://example.com/a)",
    ];
    assert_eq!(after["permissions"]["allow"], json!(kept));
    assert_eq!(
        after["permissions"]["deny"].as_array().unwrap().len(),
        3,
        "a broken protection is not clutter"
    );
    let reviewed: Vec<&str> = tidy.to_review.iter().map(|finding| finding.lint.code).collect();
    assert_eq!(reviewed, ["malformed-rule", "covered-rule", "one-off"]);
}

#[test]
fn a_covered_rule_stays_where_it_counts_in_some_mode_or_for_another_line() {
    for allow in [
        json!(["Bash(python *)", "Bash(python -m pytest)"]),
        json!(["Bash(* --version)", "Bash(go --version)"]),
        json!(["Bash", "Bash(npm *)"]),
        json!(["Bash(psql *)", "Bash(psql -q)", "Bash(psql -q <<E\nselect 1\nE)"]),
    ] {
        let tidy = Tidy::of(&rules(json!({"allow": allow})));
        assert_eq!(tidy.safe, [], "{allow}");
        assert!(tidy.to_review.iter().any(|it| it.lint.code == "covered-rule"), "{allow}");
    }
}

#[test]
fn a_garbled_rule_is_reported_and_never_removed() {
    let evaluator = rules(json!({"allow": ["Edit([k**^?)"], "deny": ["Read([k**^?)"]}));
    let codes = Vec::from_iter(serious(&evaluator).into_iter().map(|finding| finding.lint.code));
    assert_eq!(codes, ["taken-literally"; 2]);
    assert_eq!(Tidy::of(&evaluator), Tidy::default());
}

#[test]
fn a_shared_rule_stays_although_a_personal_one_covers_it() {
    let allow = |rule| json!({"permissions": {"allow": [rule]}});
    let layered = |project, local| {
        Tidy::of(&client(json!({"settings": {"project": allow(project), "local": allow(local)}})))
    };
    assert!(layered("Bash(go test *)", "Bash(go *)").safe.is_empty());
    assert_eq!(layered("Bash(go *)", "Bash(go test *)").safe[0].layer(), Some(Layer::Local));
}

#[test]
fn safe_edits_change_no_verdict_in_any_mode_whichever_of_them_are_made() {
    let (calls, removed) = (random::calls(), Cell::new(0));
    let settings = (random::permissions(), random::permissions(), random::mode(), any::<u64>());
    let check = |(project, local, mode, choice): (Value, Value, &str, u64)| {
        let layers = json!({"project": {"permissions": project}, "local": {"permissions": {"allow": local["allow"]}}});
        let before = client(json!({"settings": layers, "mode": mode}));
        let safe = Tidy::of(&before).safe;
        removed.set(removed.get() + safe.len());
        let some = safe
            .iter()
            .enumerate()
            .filter(|(at, _)| choice >> at & 1 == 1)
            .map(|(_, finding)| finding);
        for after in [tidied(&before, &safe), tidied(&before, some)] {
            prop_assert_eq!(random::disagreement(&before, &after, &calls), None);
        }
        Ok(())
    };
    random::seeded(20).run(&settings, check).unwrap();
    assert!(removed.get() > 30, "only {} rules were removed", removed.get());
}

#[test]
fn no_rule_goes_on_account_of_a_file_that_does_not_go_with_its_own() {
    let own = json!({"allow": ["Bash(curl *)"], "deny": ["Write(db/**)"]});
    let other = json!({"deny": ["Bash(curl *)", "Edit(db/**)"]});
    for (layer, beside, removed, severities) in [
        ("project", "local", 0, &[Severity::Error][..]),
        ("project", "user", 0, &[Severity::Error][..]),
        ("user", "project", 0, &[Severity::Error][..]),
        // A session in a subfolder loads the local file's dead deny rule, but not the project's
        // working one.
        ("local", "project", 1, &[Severity::Error, Severity::Warning]),
        ("local", "user", 2, &[Severity::Warning]),
    ] {
        let layers = json!({layer: {"permissions": own}, beside: {"permissions": other}});
        let evaluator = client(json!({"settings": layers}));
        assert_eq!(Tidy::of(&evaluator).safe.len(), removed, "{layer} beside {beside}");
        let serious = Vec::from_iter(serious(&evaluator).into_iter().map(|it| it.severity));
        assert_eq!(serious, severities, "{layer} beside {beside}");
    }
}
