use serde_json::{Value, json};
use toolgate::base::Call;
use toolgate::clients::Session;
use toolgate::clients::claude_code::{Advice, Defect, Miss};

use crate::permitting;

fn advise(allow: &str, tool: &str, input: Value) -> Advice {
    permitting(json!({"allow": [allow]})).advise(Session::default(), tool, &input).unwrap()
}

#[test]
fn the_nearest_rule_says_why_it_missed() {
    for (rule, command, why) in [
        ("Bash(npm test)", "npm test --watch", Miss::ExactOnly),
        ("Bash(npm run test:*)", "npm run test:unit", Miss::WordBoundary),
        ("Bash(npm test *)", "DEBUG=1 npm test", Miss::Prefixed),
        ("Bash(make 'all' *)", "make all", Miss::Quotes),
        ("Bash(Make all)", "make all", Miss::LetterCase),
        ("Bash(npm test *)", "npm test > out.txt", Miss::Overruled),
        ("bash(npm test *)", "npm test", Miss::Defect(Defect::BadToolName)),
    ] {
        let advice = advise(rule, "Bash", json!({"command": command}));
        let found: Vec<_> = advice.near_misses.into_iter().map(|miss| miss.why).collect();
        assert_eq!(found, [why], "{rule}");
    }
}

#[test]
fn a_dead_rule_for_another_command_is_no_near_miss() {
    let advice = advise("bash(git cherry-pick *)", "Bash", json!({"command": "git push"}));
    assert_eq!(advice.near_misses, []);
}

#[test]
fn a_path_rule_that_missed_shows_where_it_points() {
    let advice = advise("Read(/srv/**)", "Read", json!({"file_path": "/srv/a.txt"}));
    assert_eq!(advice.near_misses[0].why, Miss::OtherPath("/home/user/project/srv/**".into()));
    assert_eq!(advice.rules, ["Read(//srv/a.txt)"]);
}

#[test]
fn the_narrowest_rules_cover_only_what_lacks_approval() {
    for (command, rules) in [
        ("npm test && make all | head", vec!["Bash(make all)"]),
        ("make > out.txt", vec!["Edit(/out.txt)", "Bash(make)"]),
        ("npm run $TASK", vec!["Bash(npm run $TASK)"]),
        ("git commit -m \"$(cat <<'E'\nFix\n\nMore\nE\n)\"", vec!["Bash(git commit -m *)"]),
        ("./x \"$(cat <<'E'\na\nb\nE\n)\"", vec!["Bash(./x '\n__CMDSUB_OUTPUT__')"]),
        ("n=$(npm -v) && ./x \"v: $n\"", vec!["Bash(./x 'v: __CMDSUB_OUTPUT__')"]),
        ("npm start &", vec![]),
        ("rm -rf ~", vec![]),
    ] {
        assert_eq!(advise("Bash(npm *)", "Bash", json!({"command": command})).rules, rules);
    }
}

#[test]
fn a_call_that_a_broken_rule_was_meant_to_stop_gets_that_rule_and_no_allow() {
    #[rustfmt::skip]
    let cases = [
        ("Read(/home/user/.ssh/**)", "Read", "~/.ssh/config", "single leading slash", Some("Read(//home/user/.ssh/**)")),
        ("Read($HOME/.ssh/**)", "Bash", "cat ~/.ssh/config", "not expanded", Some("Read(~/.ssh/**)")),
        ("Read(**/.aws/credentials)", "Read", "~/.aws/credentials", "working directories", Some("Read(//**/.aws/credentials)")),
        ("Read(/vault/**)", "Read", "/vault/key", "project/vault", Some("Read(//vault/**)")),
        ("Write(db/**)", "Write", "db/seed.sql", "not `Write` rules", Some("Edit(db/**)")),
        ("Bash(make deploy)*", "Bash", "make deploy", "parenthesis", Some("Bash(make deploy*)")),
        ("Bash(npm run deploy:*)", "Bash", "npm run deploy:prod", "space", Some("Bash(npm run deploy*)")),
        ("Bash(make a && make b*)", "Bash", "make a && make b", "splits the line into commands", None),
    ];
    for (rule, tool, subject, why, meant) in cases {
        let client = permitting(json!({"deny": [rule]}));
        let advise = |call: Call| client.advise(Session::default(), tool, call.action().input);
        let advice = advise(Call::about(tool, subject)).unwrap();
        let missed = advice.missed_restriction.unwrap_or_else(|| panic!("{rule}"));
        assert_eq!((missed.rule.text.as_str(), missed.meant.as_deref()), (rule, meant));
        assert!(missed.why.to_string().contains(why) && advice.rules.is_empty(), "{}", missed.why);
        assert_ne!(advise(Call::about(tool, "/srv/other")).unwrap().rules, [""; 0], "{rule}");
    }
}
