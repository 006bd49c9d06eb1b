use proptest::prelude::*;
use proptest::sample::select;
use toolgate::findings::Fix;

use super::*;

#[track_caller]
fn assert_fixed(before: &str, after: &str) {
    let evaluator = file(before);
    let finding = &findings(&evaluator)[0];
    assert_eq!(text_of(&fixed(&evaluator, finding)), after);
}

#[test]
fn a_fix_keeps_the_rest_of_the_text() {
    let around = |rules: &str| {
        format!(
            "\u{feff}{{\r\n\t\"é\" :1,\r\n\t\"permissions\": {{\"deny\": [\r\n\t\t{rules}\r\n\t]}}\r\n}}"
        )
    };
    assert_fixed(
        &around("\"Write(a/**)\",\r\n\t\t\"WebSearch\""),
        &around("\"Edit(a/**)\",\r\n\t\t\"WebSearch\""),
    );
    assert_fixed(&around("\"Read(*.{a,b})\""), &around("\"Read(*.a)\",\r\n\t\t\"Read(*.b)\""));
    assert_fixed(&around("\"WebSearch\",\r\n\t\t\"WebSearch\""), &around("\"WebSearch\""));
    assert_fixed(&around("7,\r\n\t\t\"WebSearch\""), &around("\"WebSearch\""));
}

#[test]
fn an_entry_goes_with_its_comma_wherever_it_stands() {
    let list = |rules: &str| format!(r#"{{"permissions": {{"allow": [{rules}]}}}}"#);
    for before in [r#"7, "Agent", "Skill""#, r#""Agent", 7, "Skill""#, r#""Agent", "Skill", 7"#] {
        assert_fixed(&list(before), &list(r#""Agent", "Skill""#));
    }
    assert_fixed(&list("\n  7\n"), &list(""));
}

#[test]
fn a_misplaced_key_is_moved_with_its_rules() {
    for text in [
        r#"{"deny": ["Read(.env)"]}"#,
        r#"{"Permissions": {"deny": ["Read(.env)"]}}"#,
        r#"{"permissions": {"Deny": ["Read(.env)"]}}"#,
        r#"{"permissions": {"deny": ["WebSearch"]}, "disallowedTools": ["Read(.env)"]}"#,
        r#"{"permissions": {"deny": ["Read(.env)"], "deny": ["WebSearch"]}}"#,
        r#"{"permissions": {"deny": ["Read(.env)"]}, "permissions": {"allow": ["WebSearch"]}}"#,
        r#"{"permissions": {"permissions": {"deny": ["Read(.env)"]}}}"#,
        r#"{"permissions.deny": ["Read(.env)"]}"#,
        r#"{"permissions": {"tools": {"deny": ["Read(.env)"]}}}"#,
        r#"{"permissions": {"denyRules": ["Read(.env)"]}}"#,
        r#"{"claude": {"permissions": {"deny": ["Read(.env)"]}}}"#,
        r#"{"blockReadsOutsideWorkingDirectories": true}"#,
    ] {
        let evaluator = file(text);
        let [finding] = &findings(&evaluator)[..] else { panic!("{text}") };
        assert_eq!((finding.lint.code, finding.severity), ("misplaced-key", Severity::Error));
        let after = fixed(&evaluator, finding);
        assert_eq!(
            verdict(&after, &finding.example.as_ref().unwrap().call),
            Verdict::Deny,
            "{text}"
        );
        assert!(findings(&after).is_empty(), "{}", text_of(&after));
    }
}

#[test]
fn a_fix_made_for_another_text_is_not_applied() {
    let finding = findings(&rules(json!({"deny": ["Write(a/**)"]}))).remove(0);
    assert_eq!(
        rules(json!({"deny": ["Edit(bb/**)"]})).workspace.with_fix(&finding.fix.unwrap()),
        None
    );
}

#[test]
fn a_fix_that_is_called_safe_changes_no_verdict_in_any_mode_or_layer() {
    let calls = random::calls();
    let layer = select(&Layer::ALL[..]).prop_map(Layer::as_str);
    let check = |(permissions, layer): (Value, &str)| {
        let before = client(json!({"settings": {layer: {"permissions": permissions}}}));
        let mut safe = findings(&before);
        safe.retain(|finding| finding.fix.as_ref().is_some_and(|fix| fix.safe));
        let after = compile(before.workspace.with_fix(&Fix::all(&safe)).unwrap());
        prop_assert_eq!(random::disagreement(&before, &after, &calls), None);
        Ok(())
    };
    random::seeded(12).run(&(random::permissions(), layer), check).unwrap();
}

#[test]
fn no_dead_entry_is_safe_to_remove_where_it_holds_back_a_managed_file() {
    for deny in [json!(["// none yet"]), json!(["Bash()"]), json!(["Glob(a)", "bash(a)"])] {
        let permissions = json!({"allow": ["WebSearch"], "deny": deny});
        let evaluator = client(json!({"settings": {"managed": {"permissions": permissions}}}));
        let mut fixes = findings(&evaluator).into_iter().filter_map(|finding| finding.fix);
        assert!(!fixes.any(|fix| fix.safe), "{deny}");
    }
}

#[test]
fn fixing_a_second_time_changes_nothing() {
    let applied = std::cell::Cell::new(0);
    let check = |(permissions, mode): (Value, &str)| {
        let before =
            client(json!({"settings": {"project": {"permissions": permissions}}, "mode": mode}));
        let first = all_fixed(&before);
        applied.set(applied.get() + first.applied.len());
        let at_once = before.workspace.with_fix(&first.fix).unwrap();
        prop_assert_eq!(text_of(&compile(at_once)), text_of(&first.evaluator));
        let second = all_fixed(&first.evaluator);
        prop_assert_eq!(text_of(&second.evaluator), text_of(&first.evaluator));
        prop_assert!(!second.report.open.iter().any(Finding::is_fixable));
        Ok(())
    };
    random::seeded(5).run(&(random::permissions(), random::mode()), check).unwrap();
    assert!(applied.get() >= 5, "only {} findings were fixed", applied.get());
}
