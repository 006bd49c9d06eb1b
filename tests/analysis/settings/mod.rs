//! The audit, goals, tidying and the diff of Claude Code's settings.

mod advice;
mod diff;
mod fixes;
mod goal_proofs;
mod goals;
mod lints;
mod random;
mod repairs;
mod spellings;
mod tidy;

use std::sync::Arc;

use serde_json::{Value, json};
use toolgate::analysis::fixing::{self, Fixed};
use toolgate::analysis::goals::{GoalReport, run};
use toolgate::analysis::lints::LintReport;
use toolgate::base::{Call, Layer, Timestamp, Verdict};
use toolgate::clients::Goal;
use toolgate::decision::{Context, Evaluator};
use toolgate::findings::{Finding, Severity};
use toolgate::workspace::Workspace;

fn now() -> Timestamp {
    Timestamp::from_unix_millis(0)
}

fn client(claude_code: Value) -> Arc<Evaluator> {
    compile(
        Workspace::load(&json!({"version": 1, "claude_code": claude_code}).to_string()).unwrap(),
    )
}

fn compile(workspace: Workspace) -> Arc<Evaluator> {
    Arc::new(Evaluator::new(workspace))
}

fn file(text: &str) -> Arc<Evaluator> {
    client(json!({"settings_text": {"project": text}}))
}

fn rules(permissions: Value) -> Arc<Evaluator> {
    client(json!({"settings": {"project": {"permissions": permissions}}}))
}

fn text_of(evaluator: &Evaluator) -> String {
    evaluator.workspace.claude_code.as_ref().unwrap().text(Layer::Project).unwrap().into_owned()
}

fn findings(evaluator: &Arc<Evaluator>) -> Vec<Finding> {
    LintReport::of(evaluator, now()).open
}

fn serious(evaluator: &Arc<Evaluator>) -> Vec<Finding> {
    findings(evaluator).into_iter().filter(|finding| finding.severity != Severity::Note).collect()
}

fn fixed(evaluator: &Evaluator, finding: &Finding) -> Arc<Evaluator> {
    let fix = finding.fix.as_ref().unwrap_or_else(|| panic!("no fix for {}", finding.key));
    compile(evaluator.workspace.with_fix(fix).unwrap())
}

fn verdict(evaluator: &Evaluator, call: &Call) -> Verdict {
    evaluator.decide(call, &Context::at(now())).unwrap().verdict
}

fn permissions_of(evaluator: &Evaluator) -> Value {
    serde_json::from_str::<Value>(&text_of(evaluator)).unwrap()["permissions"].take()
}

fn routes(evaluator: &Arc<Evaluator>, goal: &Goal) -> GoalReport {
    run(evaluator.clone(), vec![goal.clone()]).flatten().next().unwrap()
}

fn closed(evaluator: &Arc<Evaluator>, goals: &[Goal]) -> Arc<Evaluator> {
    toolgate::analysis::closing::run(evaluator.clone(), goals.to_vec(), |_| true)
        .flatten()
        .next()
        .unwrap()
        .evaluator
}

fn all_fixed(evaluator: &Arc<Evaluator>) -> Fixed {
    fixing::run(evaluator.clone(), now(), |_| true).flatten().next().unwrap()
}
