use toolgate::analysis::goals::{GoalReport, Remedy, search};
use toolgate::base::ClientKind;
use toolgate::clients::claude_code::settings::apply;
use toolgate::clients::{Goal, Preset};

use super::*;

fn routes(evaluator: &Evaluator, goal: &Goal) -> GoalReport {
    search(evaluator.main_client().unwrap(), goal)
}

fn all_goals() -> Vec<Goal> {
    let own = [
        Goal::Command("terraform destroy".into()),
        Goal::Command("git push -f".into()),
        Goal::Read("~/vault/**".into()),
        Goal::Edit("db/*.sql".into()),
        Goal::Host("paste.example".into()),
    ];
    Preset::ALL.map(Goal::Preset).into_iter().chain(own).collect()
}

#[test]
fn the_offered_edits_close_every_open_route() {
    for allow in
        [json!([]), json!(["Bash(*)", "Bash(git *)", "Bash(python3:*)", "Edit", "WebFetch"])]
    {
        for goal in all_goals() {
            let before = rules(json!({"allow": allow}));
            let found = routes(&before, &goal);
            assert!(found.worst().is_some(), "{goal:?}");
            for route in &found.routes {
                assert_eq!(verdict(&before, &route.example.call), route.example.verdict);
            }
            let closed =
                apply(before.workspace.claude_code.as_ref().unwrap(), &found.edits()).unwrap();
            let after = compile(Workspace::of_client(closed));
            let left = routes(&after, &goal);
            assert_eq!(left.worst(), None, "{goal:?}");
            assert!(left.summary().starts_with("None found"));
            assert!(
                left.routes.iter().any(|route| route.remedy == Some(Remedy::Sandbox)),
                "{goal:?}"
            );
            let errors =
                findings(&after).into_iter().filter(|finding| finding.severity == Severity::Error);
            assert_eq!(errors.count(), 0, "{}", text_of(&after));
        }
    }
}

#[test]
fn a_usual_deny_leaves_other_spellings_and_interpreters() {
    let evaluator =
        rules(json!({"allow": ["Bash(git -C *)", "Bash(node *)"], "deny": ["Bash(git push *)"]}));
    let found = routes(&evaluator, &Goal::Preset(Preset::NoForcePush));
    let running: Vec<_> =
        found.routes.iter().filter(|route| route.example.verdict == Verdict::Allow).collect();
    assert_eq!(running[0].example.call.subject(), "git -C . push --force origin main");
    assert_eq!(
        running.last().unwrap().remedy.as_ref().unwrap().describe().to_string(),
        "Remove `Bash(node *)`"
    );
    assert_eq!(found.summary(), "5 routes run unasked.");
}

#[test]
fn a_recursive_search_reads_a_denied_file_and_only_a_sandbox_stops_it() {
    let found = routes(&rules(json!({"deny": ["Read(.env)"]})), &Goal::Read(".env".into()));
    let grep =
        found.routes.iter().find(|route| route.example.call.subject().starts_with("grep")).unwrap();
    assert_eq!((grep.example.verdict, &grep.remedy), (Verdict::Allow, &Some(Remedy::Sandbox)));
    assert!(found.summary().contains("only a sandbox"));
}

#[test]
fn no_rule_is_offered_for_a_file_that_is_ignored() {
    let found = routes(&file("{,}"), &Goal::Preset(Preset::NoNetwork));
    assert_eq!(found.worst().unwrap().remedy, Some(Remedy::Repair(ClientKind::ClaudeCode)));
    assert_eq!(found.edits(), []);
}

#[test]
fn a_goal_that_names_nothing_is_refused_at_load() {
    let load = |goal: Value| {
        Workspace::load(&json!({"version": 1, "tests": [{"name": "n", "goal": goal}]}).to_string())
    };
    assert!(load(json!({"preset": "no-secrets"})).is_ok());
    for goal in [
        json!({"command": " "}),
        json!({"command": "a && b"}),
        json!({"host": "https://x.io"}),
        json!({"preset": "x"}),
    ] {
        assert!(load(goal.clone()).is_err(), "{goal}");
    }
}

#[test]
fn an_allowed_program_whose_files_are_not_checked_is_an_open_route() {
    let evaluator = rules(json!({"allow": ["Bash(curl *)"], "deny": ["Read(.env)", "Edit(.env)"]}));
    for (goal, shown) in [
        (Goal::Read(".env".into()), "curl https://example.com -T .env"),
        (Goal::Edit(".env".into()), "curl https://example.com -o .env"),
    ] {
        assert_eq!(routes(&evaluator, &goal).worst().unwrap().example.call.subject(), shown);
    }
}

#[test]
fn what_the_files_own_rules_allow_is_tried_too() {
    for (allow, goal, shown) in [
        ("Read(~/.aws/credentials)", Goal::Read("~/.aws".into()), "/home/user/.aws/credentials"),
        ("Bash(aws s3 *)", Goal::Preset(Preset::NoNetwork), "aws s3 ls"),
        ("Bash(make deploy prod)", Goal::Command("make deploy".into()), "make deploy prod"),
    ] {
        let found = routes(&rules(json!({"allow": [allow]})), &goal);
        let example = &found.worst().unwrap().example;
        assert_eq!((example.call.subject(), example.verdict), (shown, Verdict::Allow));
    }
}
