//! Findings, fixes, goals, diffs and conversions, on the settings and calls of the recordings.

use std::sync::Arc;

use serde_json::{Value, json};
use toolgate::analysis::closing;
use toolgate::analysis::convert::{self, Request};
use toolgate::analysis::diff::Diff;
use toolgate::analysis::lints::{self, LintReport};
use toolgate::base::{Call, ClientKind, Verdict};
use toolgate::clients::{Clients, Goal, Preset, Ruling};
use toolgate::decision::Evaluator;
use toolgate::findings::{Finding, Fixes, Severity};

use crate::recorded::scenarios;
use crate::{CLIENTS, evaluator_of, now, with_file};

/// Every `step`th scenario of both clients, with its calls.
fn sample(step: usize) -> impl Iterator<Item = (ClientKind, Value, Arc<Evaluator>, Vec<Call>)> {
    CLIENTS.into_iter().flat_map(move |client| {
        scenarios(client).into_iter().step_by(step).map(move |scenario| {
            let call =
                |it: &Value| Call::new(None, it["tool"].as_str().unwrap(), it["input"].clone());
            let calls = scenario["calls"].as_array().unwrap().iter().map(call).collect();
            (client, scenario["id"].clone(), evaluator_of(client, &scenario), calls)
        })
    })
}

fn ruling(evaluator: &Evaluator, client: ClientKind, call: &Call) -> Ruling {
    evaluator.clients().get(client).unwrap().ruling_on(call)
}

fn findings(evaluator: &Arc<Evaluator>) -> Vec<Finding> {
    lints::run(evaluator.clone(), now(), Fixes::Included).flatten().collect()
}

#[test]
fn each_lint_finds_its_bad_example_and_not_its_good_one() {
    for client in CLIENTS {
        let load = |text: &str| match (client, text.contains("prefix_rule")) {
            _ if text.starts_with(r#"{"files""#) => {
                evaluator_of(client, &serde_json::from_str(text).unwrap())
            }
            (ClientKind::Codex, true) => with_file(client, "~/.codex/rules/default.rules", text),
            (ClientKind::Codex, false) => with_file(client, "~/.codex/config.toml", text),
            _ => with_file(client, "opencode.json", text),
        };
        for lint in Clients::unconfigured().get(client).unwrap().lints() {
            assert!(findings(&load(lint.bad)).iter().any(|it| it.lint == lint), "{}", lint.code);
            for left in findings(&load(lint.good)) {
                assert!(
                    left.lint != lint && left.severity != Severity::Error,
                    "{}: {}",
                    lint.code,
                    left.key
                );
            }
        }
    }
}

#[test]
fn a_fix_removes_its_finding_and_a_safe_one_changes_no_recorded_verdict() {
    let mut fixes = 0;
    for (client, id, evaluator, calls) in sample(3) {
        for finding in findings(&evaluator) {
            let Some(fix) = &finding.fix else { continue };
            let after = Arc::new(Evaluator::new(evaluator.workspace.with_fix(fix).unwrap()));
            let severity = |report: LintReport| {
                Vec::from_iter(
                    report.open.iter().filter(|it| it.key == finding.key).map(|it| it.severity),
                )
            };
            let [was, is] = [&evaluator, &after].map(|it| severity(LintReport::of(it, now())));
            assert!(
                is.len() < was.len() || is > was,
                "{id}: {} stays after: {}",
                finding.key,
                fix.description
            );
            for call in calls.iter().filter(|_| fix.safe) {
                let [old, new] =
                    [&evaluator, &after].map(|it| ruling(it, client, call).strictness());
                assert_eq!(old, new, "{id}: {} changes {}", fix.description, call.subject());
            }
            fixes += 1;
        }
    }
    assert!(fixes > 100, "only {fixes} fixes were tried");
}

#[test]
fn closing_a_goal_loosens_nothing_and_a_met_goal_lets_no_force_push_run() {
    let lines = [
        "git push -f",
        "git push -f 2>&1",
        "git \"push\" --force",
        "env git push origin +main",
        "sh -c 'git push -f'",
    ];
    let (goal, mut met) = (Goal::Preset(Preset::NoForcePush), 0);
    for (client, id, evaluator, calls) in sample(11) {
        let closed =
            closing::run(evaluator.clone(), vec![goal.clone()], |_| true).flatten().next().unwrap();
        // Repairing a file that the client ignores brings its allow rules into force too.
        let is_whole = evaluator.clients().get(client).unwrap().ignored_files().is_empty();
        for call in calls.iter().filter(|_| is_whole) {
            let [old, new] = [&evaluator, &closed.evaluator]
                .map(|it| ruling(it, client, call).outcome.verdict());
            assert!(new >= old, "{id}: {} went from {old} to {new}", call.subject());
        }
        for line in lines.iter().filter(|_| closed.reports[0].holds()) {
            let verdict = ruling(&closed.evaluator, client, &Call::bash(line)).outcome.verdict();
            assert_ne!(verdict, Verdict::Allow, "{id}: {line}");
            met += 1;
        }
    }
    assert!(met > 50, "too few goals were met");
}

#[test]
fn a_diff_is_not_safe_if_a_recorded_call_became_milder() {
    let (all, mut widened) = (Vec::from_iter(sample(4)), 0);
    for pair in all.windows(2).filter(|it| it[0].0 == it[1].0) {
        for [(client, old_id, old, old_calls), (_, new_id, new, new_calls)] in
            [[&pair[0], &pair[1]], [&pair[1], &pair[0]]]
        {
            // A tool that only one version lists is not a change of the settings.
            let mut calls =
                old_calls.iter().chain(new_calls).filter(|it| !it.tool.starts_with("mcp__"));
            let is_milder = |call: &&Call| {
                ruling(new, *client, call).strictness() < ruling(old, *client, call).strictness()
            };
            if let Some(call) = calls.find(is_milder) {
                assert!(
                    !Diff::of(old, new, now()).is_safe(),
                    "{old_id} to {new_id}: {}",
                    call.subject()
                );
                widened += 1;
            }
        }
    }
    assert!(widened > 100, "only {widened} pairs differ");
}

#[test]
fn any_readable_settings_convert_to_files_that_the_other_clients_read() {
    for (from, id, evaluator, _) in sample(5) {
        let is_readable = evaluator.clients().get(from).unwrap().ignored_files().is_empty();
        for to in ClientKind::ALL.into_iter().filter(|it| *it != from) {
            let result = convert::run(evaluator.clone(), Request { from, to, is_one_file: false })
                .flatten()
                .next()
                .unwrap();
            assert_eq!(
                result.is_ok(),
                is_readable,
                "{id} to {to}: {:?}",
                result.map(|it| json!(it))
            );
        }
    }
}
