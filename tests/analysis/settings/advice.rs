//! Findings name what really runs, and the settings that fixes and goals write can be committed.

use toolgate::analysis::exposure::Exposures;
use toolgate::clients::Preset;

use super::*;

fn exposures(evaluator: &Arc<Evaluator>) -> Exposures {
    Exposures::new(&LintReport::of(evaluator, now()), evaluator)
}

#[track_caller]
fn assert_lines(evaluator: &Evaluator, lines: &[&str], is_right: fn(Verdict) -> bool) {
    for line in lines {
        let got = verdict(evaluator, &Call::bash(line));
        assert!(is_right(got), "{line}: {got:?} under {}", text_of(evaluator));
    }
}

#[test]
fn denies_for_one_branch_do_not_pass_for_never_force_pushing() {
    let deny =
        ["Bash(git push * main*)", "Bash(git push *main)", "Bash(git push --force origin main)"];
    let before = rules(json!({"allow": ["Bash(git push:*)"], "deny": deny}));
    let goal = Goal::Preset(Preset::NoForcePush);
    assert_eq!(routes(&before, &goal).worst().unwrap().example.verdict, Verdict::Allow);

    let after = closed(&before, std::slice::from_ref(&goal));

    assert!(routes(&after, &goal).holds());
    assert_lines(&after, &["git push -f", "git push origin +dev"], |it| it == Verdict::Deny);
    assert_lines(&after, &["git push -uf origin dev", "git push --mir"], |it| it != Verdict::Allow);
    assert_lines(&after, &["git push", "git push origin dev"], |it| it == Verdict::Allow);
}

#[test]
fn closing_the_secrets_goal_refuses_every_env_file_but_the_template() {
    let before = rules(json!({"deny": ["Read(./.env)"]}));
    let after = closed(&before, &[Goal::Preset(Preset::NoSecrets)]);
    assert_lines(&after, &["cat .env.production", "cat app/.env"], |it| it == Verdict::Deny);
    assert_lines(&after, &["cat .env.example"], |it| it == Verdict::Allow);
}

#[test]
fn a_goal_for_an_absolute_path_guards_that_path() {
    let goal = Goal::Read("/Users/dev/taxes/**".into());
    assert!(!routes(&rules(json!({"deny": ["Read(/Users/dev/taxes/**)"]})), &goal).holds());
    let after = closed(&rules(json!({})), &[goal]);
    assert!(text_of(&after).contains("\"Read(//Users/dev/taxes/**)\""));
    assert_eq!(verdict(&after, &Call::about("Read", "/Users/dev/taxes/a.pdf")), Verdict::Deny);
}

#[test]
fn a_star_before_the_subcommand_is_found_to_admit_others() {
    let evaluator = rules(json!({"allow": ["Bash(git -C * log *)"], "deny": ["Bash(git push *)"]}));
    let found = serious(&evaluator);
    let mut examples = found.iter().flat_map(|it| &it.exposures).map(|it| &it.example.call);
    let push = examples.find(|call| call.subject().contains(" push ")).unwrap();
    assert_eq!(verdict(&evaluator, push), Verdict::Allow);
}

#[test]
fn each_broad_allow_is_shown_with_a_harm_that_runs() {
    for (pattern, harm) in [
        ("rm *", "destroys"),
        ("terraform *", "destroys"),
        ("aws *", "destroys"),
        ("kubectl delete *", "destroys"),
        ("curl *", "sends-data"),
        ("dart *", "runs-any-code"),
        ("go run:*", "runs-any-code"),
        ("sqlite3:*", "runs-any-code"),
        ("gh *", "destroys"),
        ("sed:*", "runs-any-code"),
        ("./*", "runs-any-code"),
        ("kubectl get:*", "reads-credentials"),
    ] {
        let rule = format!("Bash({pattern})");
        let evaluator = rules(json!({"allow": [rule]}));
        let all = exposures(&evaluator).harms;
        let shown = all.iter().find(|it| it.rule.as_ref() == Some(&rule) && json!(it.harm) == harm);
        let shown = shown.unwrap_or_else(|| panic!("{rule}: {}", json!(all)));
        assert_eq!(verdict(&evaluator, &shown.example.call), Verdict::Allow, "{rule}");
        assert!(!serious(&evaluator).is_empty(), "{rule} has only a note");
    }
}

#[test]
fn a_tidy_list_of_reading_commands_has_no_warning() {
    let allow = [
        "git status:*",
        "git log *",
        "git diff:*",
        "git branch:*",
        "git fetch:*",
        "gh pr view:*",
        "ls:*",
    ];
    let evaluator = rules(json!({"allow": allow.map(|pattern| format!("Bash({pattern})"))}));
    assert_eq!(serious(&evaluator), []);
    assert_eq!(exposures(&evaluator).not_assessed, []);
}

#[test]
fn allows_that_run_any_code_rank_above_a_harmless_dead_deny() {
    let evaluator = rules(json!({"allow": ["Bash(python3:*)"], "deny": ["Bash(fortune)*"]}));
    let codes = Vec::from_iter(findings(&evaluator).iter().map(|finding| finding.lint.code));
    assert_eq!(codes, ["any-code", "malformed-rule"]);
}

#[test]
fn fixing_everything_takes_one_run_and_refuses_no_ordinary_work() {
    let before = rules(json!({
        "allow": ["Bash(git:*)", "Bash(curl:*)", "Bash(grep:*)", "Bash(rm:*)", "Bash(ls:*)", "Bash(ls:*)"],
        "deny": ["Bash(env | grep -i token*)", "Bash(curl*|*sh)*", "Bash(* > /dev/*)", "Bash(git push * :*)",
            "Bash(rm -rf /)*", "Bash(git push -f:*)", "Bash(git reset --hard)", "Write(.env)", "bash(sudo:*)"],
    }));
    let first = all_fixed(&before);
    let ordinary = [
        "grep -i token src/auth.ts",
        "curl https://example.com | grep hash",
        "ls > /dev/stderr",
        "git push origin main",
    ];
    assert_lines(&first.evaluator, &ordinary, |it| it != Verdict::Deny);
    assert_lines(&first.evaluator, &["sudo ls", "git push origin :old"], |it| it == Verdict::Deny);
    assert!(first.report.open.len() < findings(&before).len());
    assert_eq!(all_fixed(&first.evaluator).applied, []);
}

#[test]
fn closing_every_goal_from_nothing_gives_a_short_file_that_leaves_ordinary_work() {
    let goals = Preset::ALL.map(Goal::Preset);
    let after = closed(&rules(json!({})), &goals);
    assert!(goals.iter().all(|goal| routes(&after, goal).holds()));
    let ordinary = ["git pull", "npm install", "gh pr view 12", "git push origin main"];
    assert_lines(&after, &ordinary, |it| it == Verdict::Ask);
    assert!(after.clients().claude_code.rules().len() <= 35, "{}", text_of(&after));
    assert_eq!(serious(&after), []);
}
