//! Settings as text: reading, editing and repairing it.

use toolgate::base::{Layer, Verdict};
use toolgate::clients::claude_code::settings::{self, FileFault, FileStatus, RepairStep, Settings};

fn read(text: &str) -> Settings {
    Settings::read(Layer::Project, text)
}

#[test]
fn an_ignored_file_says_where_and_why() {
    let bad_value =
        FileFault::BadValue { key: "permissions.deny".into(), expected: "a list".into() };
    for (text, line, column, fault) in [
        ("{\n  // é\n}", 2, 3, FileFault::Comment),
        ("\u{feff}{\"é\": [1,]}", 1, 9, FileFault::TrailingComma),
        ("{\r\n\"a\": 'b'}", 2, 6, FileFault::SingleQuotes),
        ("\n[]", 2, 1, FileFault::NotAnObject),
        ("{\"PreToolUse\": [{}]}", 1, 2, FileFault::MisplacedHook("PreToolUse".into())),
        ("{\"permissions\": {\n\"deny\": \"Bash\"}}", 2, 9, bad_value),
    ] {
        let FileStatus::Ignored(flaw) = read(text).status else { panic!("{text} is read") };
        assert_eq!((flaw.line, flaw.column, flaw.fault), (line, column, fault), "{text}");
    }
}

#[test]
fn a_repair_changes_only_what_is_wrong() {
    for (broken, repaired, change) in [
        (
            "{\n  // mine\n  \"a\": \"//b\"\n}",
            "{\n  \"$comment\": [\n    \"mine\"\n  ],\n  \"a\": \"//b\"\n}",
            RepairStep::MovedComments,
        ),
        (r#"{"a": [",]",], }"#, r#"{"a": [",]"] }"#, RepairStep::RemovedTrailingCommas),
        ("{\"a\": 1\r\n\"b\": 2}", "{\"a\": 1,\r\n\"b\": 2}", RepairStep::AddedCommas),
        (r#"{a: 'say "b"'}"#, r#"{"a": "say \"b\""}"#, RepairStep::DoubleQuoted),
        (r#"{"a": "C:\new\x"}"#, r#"{"a": "C:\\new\\x"}"#, RepairStep::EscapedBackslashes),
        (r#"{"a": {"b": 1}"#, r#"{"a": {"b": 1}}"#, RepairStep::ClosedBrackets),
        (
            r#"{"permissions": {"deny": "Bash"}}"#,
            r#"{"permissions": {"deny": ["Bash"]}}"#,
            RepairStep::Converted("permissions.deny".into()),
        ),
        (
            r#"{"permissions": {"defaultMode": "accept-edits"}}"#,
            r#"{"permissions": {"defaultMode": "acceptEdits"}}"#,
            RepairStep::Converted("permissions.defaultMode".into()),
        ),
        (r#"{"a": 1, "model": null}"#, r#"{"a": 1}"#, RepairStep::Removed("model".into())),
    ] {
        let repair = settings::repair(broken).unwrap();
        assert_eq!((repair.text.as_str(), repair.changes), (repaired, vec![change]));
        assert_eq!(read(repaired).status, FileStatus::Read);
    }
}

#[test]
fn no_repair_is_offered_where_rules_could_be_lost_or_none_is_needed() {
    for text in [r#"{"permissions": {"deny": ["Bash""#, r#"{"permissions": ["Bash"]}"#, "[]", "{}"]
    {
        assert_eq!(settings::repair(text), None, "{text}");
    }
}

#[test]
fn a_rule_is_added_in_the_layout_of_its_neighbours() {
    for (before, after) in [
        ("", "{\n  \"permissions\": {\n    \"deny\": [\n      \"Edit\"\n    ]\n  }\n}\n"),
        (
            r#"{"permissions": {"deny": ["Read"]}}"#,
            r#"{"permissions": {"deny": ["Read", "Edit"]}}"#,
        ),
        (r#"{"permissions": {"deny": ["Edit"]}}"#, r#"{"permissions": {"deny": ["Edit"]}}"#),
        (r#"{"z": 1.0}"#, r#"{"z": 1.0, "permissions": {"deny": ["Edit"]}}"#),
        (
            "\u{feff}{\"permissions\": {\"deny\": [\r\n\t\"Read\"\r\n]}}",
            "\u{feff}{\"permissions\": {\"deny\": [\r\n\t\"Read\",\r\n\t\"Edit\"\r\n]}}",
        ),
    ] {
        assert_eq!(settings::add_rule(before, Verdict::Deny, "Edit").unwrap(), after);
    }
}

#[test]
fn a_rule_is_removed_with_its_comma_and_its_line() {
    let file = |list: &str| format!("{{\"permissions\": {{\"allow\": [{list}]}}}}");
    for (before, position, after) in [
        (r#""A", "B""#, 0, r#""B""#),
        (r#""A", "B""#, 1, r#""A""#),
        (r#""A""#, 0, ""),
        ("\n \"A\",\n \"B\",\n \"C\"\n", 1, "\n \"A\",\n \"C\"\n"),
        ("\r\n \"A\",\r\n \"B\"\r\n", 1, "\r\n \"A\"\r\n"),
    ] {
        let span = read(&file(before)).rules[position].span.clone();
        assert_eq!(
            toolgate::base::json::edit::remove_member(&file(before), span).unwrap(),
            file(after)
        );
    }
}

#[test]
fn files_of_one_layer_merge_without_those_that_are_ignored() {
    let texts = [
        r#"{"permissions": {"deny": ["Read"]}}"#,
        r#"{"permissions": {"deny": ["Bash",]}}"#,
        r#"{"permissions": {"deny": ["Edit"]}}"#,
    ]
    .map(String::from);
    let rules = read(&settings::merge(Layer::Local, &texts).0).rules;
    assert_eq!(rules.iter().map(|rule| &rule.text).collect::<Vec<_>>(), ["Read", "Edit"]);
    assert_eq!(settings::merge(Layer::Managed, &texts).0, texts[1]);
}
