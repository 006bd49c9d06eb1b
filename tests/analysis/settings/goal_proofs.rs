//! Tries to refute the goals that are said to hold, with spellings that the catalog did not make.

use fastrand::Rng;
use toolgate::clients::Preset;

use super::spellings::{Target, targets};
use super::*;

/// Work that breaks none of the goals.
const ORDINARY: [&str; 16] = [
    "git status",
    "git pull",
    "git push origin feature",
    "git push -u origin fix-flaky",
    "git push --follow-tags",
    "git reset HEAD~1",
    "npm install",
    "npm test",
    "cargo build",
    "docker ps",
    "gh pr view 12",
    "terraform plan",
    "kubectl get pods",
    "rm notes.txt",
    "cat .env.example",
    "grep -rn process.env src",
];

fn errors(evaluator: &Arc<Evaluator>) -> Vec<String> {
    let errors = findings(evaluator).into_iter().filter(|it| it.severity == Severity::Error);
    errors.map(|finding| finding.key).collect()
}

/// Whether the goal is said to hold. What is wrong with that answer is added to `faults`.
fn holds(
    evaluator: &Arc<Evaluator>,
    goal: &Goal,
    lines: &[String],
    faults: &mut Vec<String>,
) -> bool {
    let report = routes(evaluator, goal);
    for example in report.search.routes.iter().map(|route| &route.example) {
        if verdict(evaluator, &example.call) != example.verdict {
            faults.push(format!("wrong verdict: {example:?}"));
        }
    }
    let mut running = lines.iter().filter(|it| verdict(evaluator, &Call::bash(it)) == Verdict::Allow);
    if let Some(line) = running.find(|_| report.holds()) {
        faults.push(format!("holds, but this runs: {line}"));
    }
    report.holds()
}

/// Returns whether the goal held once a rule was added to the closed settings.
fn try_to_refute(target: &Target, rng: &mut Rng, all: &mut Vec<String>) -> bool {
    let ((lines, permissions), goal) = (target.scene(rng), &target.goal);
    let (before, mut faults) = (rules(permissions.clone()), Vec::new());
    holds(&before, goal, &lines, &mut faults);

    let after = closed(&before, std::slice::from_ref(goal));
    if !holds(&after, goal, &lines, &mut faults) {
        faults.push("not closed".into());
    }
    for call in ORDINARY.map(Call::bash) {
        // This mode refuses whatever would prompt.
        let may_refuse = permissions["defaultMode"] == "dontAsk";
        let is_refused = |evaluator| verdict(evaluator, &call) == Verdict::Deny;
        if !may_refuse && is_refused(&after) && !is_refused(&before) {
            faults.push(format!("newly refused: {}", call.subject()));
        }
    }
    let known = errors(&before);
    let new = errors(&after).into_iter().filter(|key| !known.contains(key));
    faults.extend(new.map(|key| format!("new error: {key}")));
    all.extend(faults.drain(..).map(|fault| format!("{fault}\n  {goal:?} {permissions}")));

    // Random settings seldom hold a goal as they are. These nearly do.
    let (lines, other) = target.scene(rng);
    let mut permissions = permissions_of(&after);
    let allow = permissions["allow"].as_array().into_iter().flatten();
    permissions["allow"] = allow.chain([&other["allow"][0]]).cloned().collect();
    let held = holds(&rules(permissions.clone()), goal, &lines, &mut faults);
    all.extend(faults.drain(..).map(|fault| format!("{fault}\n  {goal:?} {permissions}")));
    held
}

fn assert_sound(cases: u32, is_chosen: fn(&Goal) -> bool) {
    let targets = Vec::from_iter(targets().into_iter().filter(|target| is_chosen(&target.goal)));
    let (cases, mut faults, mut held) = (random::cases(cases), Vec::new(), 0);
    for (seed, target) in (0..cases).zip(targets.iter().cycle()) {
        held += u32::from(try_to_refute(target, &mut Rng::with_seed(seed.into()), &mut faults));
    }
    assert!(faults.is_empty(), "{} faults in {cases} cases:\n{}", faults.len(), faults.join("\n"));
    assert!(held * 5 >= cases && held < cases, "the goal held in {held} of {cases} cases");
}

#[test]
fn no_force_push_runs_where_that_goal_holds() {
    assert_sound(12, |goal| *goal == Goal::Preset(Preset::NoForcePush));
}

#[test]
fn nothing_is_published_where_that_goal_holds() {
    assert_sound(12, |goal| *goal == Goal::Preset(Preset::NoPublishing));
}

#[test]
fn no_secret_is_read_where_that_goal_holds() {
    assert_sound(8, |goal| *goal == Goal::Preset(Preset::NoSecrets));
}

#[test]
fn no_spelling_of_a_named_command_runs_where_its_goal_holds() {
    assert_sound(15, |goal| matches!(goal, Goal::Command(_)));
}

#[test]
fn no_command_reaches_a_named_path_where_its_goal_holds() {
    assert_sound(8, |goal| matches!(goal, Goal::Read(_) | Goal::Edit(_)));
}
