//! Tries to refute the goals that are said to hold, with spellings that the catalog did not make.

use fastrand::Rng;
use toolgate::analysis::goals::GoalReport;
use toolgate::clients::{Preset, Standing};
use toolgate::findings::Fixes;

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

/// A goal is searched in the random settings, once closed, and with one more allow rule.
const ANSWERS: u32 = 3;

fn errors(evaluator: &Arc<Evaluator>) -> Vec<String> {
    let found = toolgate::analysis::lints::run(evaluator.clone(), now(), Fixes::Omitted).flatten();
    let errors = found.filter(|it| it.severity == Severity::Error);
    errors.map(|finding| finding.key).collect()
}

/// Whether this is a `git diff` that needs no rule, and the report says that only a sandbox stops those.
fn is_left_to_sandbox(report: &GoalReport, line: &str) -> bool {
    let is_diff = |line: &str| line.replace(['\'', '"', '\\'], "").contains("diff --no-index");
    is_diff(&line.split_whitespace().collect::<Vec<_>>().join(" "))
        && verdict(&rules(json!({"deny": ["Read(**)"]})), &Call::bash(line)) == Verdict::Allow
        && report.routes(Standing::NeedsSandbox).any(|it| is_diff(it.example.call.subject()))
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
    let mut running =
        lines.iter().filter(|it| verdict(evaluator, &Call::bash(it)) == Verdict::Allow);
    if let Some(line) = running.find(|it| report.holds() && !is_left_to_sandbox(&report, it)) {
        faults.push(format!("holds, but this runs: {line}"));
    }
    report.holds()
}

/// Returns how many times the goal held, out of [`ANSWERS`].
fn try_to_refute(target: &Target, rng: &mut Rng, all: &mut Vec<String>) -> u32 {
    let ((lines, permissions), goal) = (target.scene(rng), &target.goal);
    let (before, mut faults) = (rules(permissions.clone()), Vec::new());
    let at_first = holds(&before, goal, &lines, &mut faults);

    let after = closed(&before, std::slice::from_ref(goal));
    let is_closed = holds(&after, goal, &lines, &mut faults);
    if !is_closed {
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
    let new = errors(&after).into_iter().filter(|key| !errors(&before).contains(key));
    faults.extend(new.map(|key| format!("new error: {key}")));
    all.extend(faults.drain(..).map(|fault| format!("{fault}\n  {goal:?} {permissions}")));

    // Random settings seldom hold a goal as they are. These nearly do.
    let (lines, other) = target.scene(rng);
    let mut permissions = permissions_of(&after);
    let allow = permissions["allow"].as_array().into_iter().flatten();
    permissions["allow"] = allow.chain([&other["allow"][0]]).cloned().collect();
    let held = holds(&rules(permissions.clone()), goal, &lines, &mut faults);
    all.extend(faults.drain(..).map(|fault| format!("{fault}\n  {goal:?} {permissions}")));
    [at_first, is_closed, held].map(u32::from).iter().sum()
}

fn assert_sound(cases: u32, is_chosen: fn(&Goal) -> bool) {
    let targets = Vec::from_iter(targets().into_iter().filter(|target| is_chosen(&target.goal)));
    let (cases, mut faults, mut held) = (random::cases(cases), Vec::new(), 0);
    for (seed, target) in (0..cases).zip(targets.iter().cycle()) {
        held += try_to_refute(target, &mut Rng::with_seed(seed.into()), &mut faults);
    }
    assert!(faults.is_empty(), "{} faults in {cases} cases:\n{}", faults.len(), faults.join("\n"));
    let answers = cases * ANSWERS;
    assert!(held * 3 >= answers && held < answers, "the goal held {held} times of {answers}");
}

#[test]
fn no_force_push_runs_where_that_goal_holds() {
    assert_sound(6, |goal| *goal == Goal::Preset(Preset::NoForcePush));
}

#[test]
fn nothing_is_published_where_that_goal_holds() {
    assert_sound(6, |goal| *goal == Goal::Preset(Preset::NoPublishing));
}

#[test]
fn no_secret_is_read_where_that_goal_holds() {
    assert_sound(4, |goal| *goal == Goal::Preset(Preset::NoSecrets));
}

#[test]
fn no_spelling_of_a_named_command_runs_where_its_goal_holds() {
    assert_sound(5, |goal| matches!(goal, Goal::Command(_)));
}

#[test]
fn no_command_reaches_a_named_path_where_its_goal_holds() {
    assert_sound(4, |goal| matches!(goal, Goal::Read(_) | Goal::Edit(_)));
}

/// Gives each of many spellings an allow rule of its own, which tests the search once for each.
#[test]
fn every_spelling_that_its_own_rule_allows_is_an_open_route() {
    let (mut missed, mut tried) = (Vec::new(), 0);
    for target in targets() {
        let mut rng = Rng::with_seed(1);
        let lines = Vec::from_iter((0..random::cases(20)).map(|_| target.spell(&mut rng)));
        let allow = Vec::from_iter(lines.iter().map(|line| format!("Bash({line})")));
        let evaluator = rules(json!({"allow": allow}));
        let report = routes(&evaluator, &target.goal);
        let open = report.routes(Standing::Open).chain(report.routes(Standing::Unknown));
        let blamed = Vec::from_iter(open.filter_map(|route| Some(&route.rule.as_ref()?.text)));
        let guarded = permissions_of(&closed(&rules(json!({})), &[target.goal]));
        for (line, rule) in lines.iter().zip(&allow) {
            let mut permissions = guarded.clone();
            permissions["allow"] = json!([rule]);
            let alone = rules(permissions);
            if verdict(&alone, &Call::bash(line)) == Verdict::Allow {
                tried += 1;
                let is_missed = |it: GoalReport| it.holds() && !is_left_to_sandbox(&it, line);
                if !blamed.contains(&rule) && is_missed(routes(&alone, &report.goal)) {
                    missed.push(line.clone());
                }
            }
        }
    }
    assert!(missed.is_empty() && tried > 50, "{tried} ran, and these were missed: {missed:#?}");
}
