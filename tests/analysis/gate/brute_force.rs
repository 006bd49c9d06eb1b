//! The prover against brute force, on random policies of a dozen rules that use every operator.
//!
//! `POLICIES=1000 cargo test --test analysis brute_force -- --nocapture` tries more of them.

use std::sync::Arc;

use serde_json::json;
use toolgate::analysis::diff::{Change, Diff};
use toolgate::analysis::lints::LintReport;
use toolgate::analysis::matrix::{self, Cell};
use toolgate::analysis::testing::{self, TestStatus};
use toolgate::base::{Call, Verdict};
use toolgate::decision::Evaluator;
use toolgate::gate::policy::Evaluation;
use toolgate::workspace::Check;

use super::random::{Generator, TOOLS};
use super::{load, now, verdict};

fn policies() -> u64 {
    std::env::var("POLICIES").map_or(100, |count| count.parse().unwrap())
}

fn calls(random: &mut Generator, evaluator: &Evaluator) -> Vec<Call> {
    let mut calls = Vec::new();
    for input in (0..60).map(|_| random.input()) {
        for identity in evaluator.gate.directory.identities() {
            calls.extend(TOOLS.map(|tool| Call::new(Some(identity.caller()), tool, input.clone())));
        }
    }
    calls
}

fn same_place(a: &Call, b: &Call) -> bool {
    (&a.agent, &a.token, &a.tool) == (&b.agent, &b.token, &b.tool)
}

/// Checks random diffs against random calls, and returns how many diffs had an unknown.
fn check_diffs(mixes_types: bool) -> u64 {
    let (mut unknown, mut changed) = (0, 0);
    for seed in 0..policies() {
        let mut random = Generator::new(seed, mixes_types);
        let before = random.workspace();
        let mut after = before.clone();
        (0..=random.below(3)).for_each(|edit| random.edit(&mut after, 100 + edit));
        let (old, new) = (load(&before), load(&after));
        let (diff, back) = (Diff::of(&old, &new, now()), Diff::of(&new, &old, now()));
        for Change { call, before, after, .. } in diff.widened.iter().chain(&diff.narrowed) {
            assert_eq!(
                (verdict(&old, call), verdict(&new, call)),
                (*before, *after),
                "seed {seed}"
            );
        }
        // Also try the examples of the reverse diff. They are changed calls too, and often ones
        // that random inputs miss.
        let reversed = back.widened.into_iter().chain(back.narrowed).map(|change| change.call);
        for call in calls(&mut random, &old).into_iter().chain(reversed) {
            let (was, is) = (verdict(&old, &call), verdict(&new, &call));
            let listed = if is < was { &diff.widened } else { &diff.narrowed };
            let is_unknown = diff.unknown.iter().any(|it| {
                (&it.agent, &it.token, it.tool.as_ref())
                    == (&call.agent, &call.token, Some(&call.tool))
            });
            let is_listed =
                is_unknown || listed.iter().any(|change| same_place(&change.call, &call));
            assert!(was == is || is_listed, "seed {seed} misses {call:?}\n{before}\n{after}");
        }
        changed += u64::from(!diff.widened.is_empty());
        unknown += u64::from(!diff.unknown.is_empty());
    }
    println!(
        "mixed types {mixes_types}: of {} diffs, {changed} widen and {unknown} have an unknown",
        policies()
    );
    assert!(changed > policies() / 5 && changed < policies() * 4 / 5, "the edits tell too little");
    unknown
}

#[test]
fn a_diff_lists_every_change_and_only_real_ones() {
    assert!(check_diffs(false) * 50 < policies());
}

#[test]
fn a_diff_is_exact_with_any_operator_on_any_argument() {
    assert!(check_diffs(true) * 50 < policies());
}

#[test]
fn no_call_refutes_a_proved_never_test_or_leaves_its_matrix_cell() {
    let mut proved = 0;
    for seed in 0..policies() {
        let mut random = Generator::new(seed, seed % 2 == 0);
        let mut workspace = random.workspace();
        let (tool, constraints) = (random.pick(&TOOLS), random.constraints());
        let never = json!({"tool": tool, "agent": "bob", "constraints": constraints});
        workspace["tests"] = json!([{"name": "never", "never": never}]);
        let gate = load(&workspace);
        let Check::Never(never) = &gate.workspace.tests[0].check else { panic!() };
        let refutes = |call: &Call| {
            let identity = gate.gate.directory.find(call.caller().unwrap().unwrap()).unwrap();
            never.tool.is_only(&call.tool)
                && identity.agents.iter().any(|agent| agent.id == "bob")
                && never.as_rule().outcome(call.input.arguments().unwrap()) != Evaluation::Violated
                && verdict(&gate, call) == Verdict::Allow
        };
        let result = testing::run(gate.clone(), now()).flatten().next().unwrap();
        assert!(result.example.is_none_or(|example| refutes(&example.call)), "seed {seed}");
        proved += u64::from(result.status == TestStatus::Proved);
        let rows: Vec<Vec<Cell>> = matrix::rows(gate.clone(), now()).flatten().collect();
        for call in calls(&mut random, &gate) {
            assert!(
                result.status != TestStatus::Proved || !refutes(&call),
                "seed {seed}: {call:?}"
            );
            let identity = gate.gate.directory.find(call.caller().unwrap().unwrap()).unwrap().id;
            let got = verdict(&gate, &call);
            let is_shown =
                match rows[gate.gate.catalog.resolve(&call.tool).unwrap().id.0][identity.0] {
                    Cell::NoAccess => got == Verdict::Deny,
                    Cell::Always(always) => got == always,
                    Cell::Depends(occurs) => occurs[got as usize],
                    Cell::Unknown => true,
                };
            assert!(is_shown, "seed {seed}: {call:?}");
        }
    }
    assert!(proved > policies() / 10);
}

#[test]
fn every_example_of_a_finding_is_real_and_a_safe_fix_changes_nothing() {
    let mut safe_fixes = 0;
    for seed in 0..policies() / 4 {
        let mut random = Generator::new(seed, false);
        let gate = load(&random.workspace());
        let calls = calls(&mut random, &gate);
        for finding in LintReport::of(&gate, now()).open {
            assert!(
                finding.example.is_none_or(|it| verdict(&gate, &it.call) == it.verdict),
                "seed {seed}"
            );
            let Some(fix) = finding.fix.filter(|fix| fix.safe) else { continue };
            let fixed = Arc::new(Evaluator::new(gate.workspace.with_fix(&fix).unwrap()));
            let changed = calls.iter().find(|call| verdict(&gate, call) != verdict(&fixed, call));
            assert_eq!(changed, None, "seed {seed}: {}", finding.message);
            safe_fixes += 1;
        }
    }
    assert!(safe_fixes > policies() / 4);
}
