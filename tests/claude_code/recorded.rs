//! Compares the model with every decision recorded from the real client.

use std::{env, fs};

use serde_json::{Map, Value, json};
use toolgate::base::{Call, Layer, Verdict};
use toolgate::clients::claude_code::ClaudeCode;
use toolgate::clients::claude_code::settings::{FileStatus, add_rule};
use toolgate::clients::{Outcome, Session};
use toolgate::decision::{Context, Decision, Evaluator, Options, Principal, Traced};
use toolgate::workspace::Workspace;

struct Scenario {
    id: Value,
    refuses_to_start: bool,
    shell_folder: Value,
    /// Evaluates a workspace whose `claude_code` key is the scenario.
    evaluator: Evaluator,
    calls: Vec<Value>,
}

impl Scenario {
    fn read(line: &str) -> Self {
        let mut client: Map<String, Value> = serde_json::from_str(line).unwrap();
        let [id, calls, refuses, shell_folder, ..] = [
            "id",
            "calls",
            "refuses_to_start",
            "shell_folder",
            "topic",
            "files",
            "texts",
            "details",
        ]
        .map(|key| client.remove(key).unwrap_or_default());
        let workspace = Workspace::load(&json!({"version": 1, "claude_code": client}).to_string());
        let mut calls: Vec<Value> = serde_json::from_value(calls).unwrap();
        calls.retain(|call| call["expect"] != "error");
        let evaluator = Evaluator::new(workspace.unwrap());
        Self { id, refuses_to_start: refuses == true, shell_folder, evaluator, calls }
    }

    fn session(&self) -> Session<'_> {
        Session { shell_folder: self.shell_folder.as_str(), ..Session::default() }
    }

    fn decide(&self, recorded: &Value) -> (Call, Decision) {
        let call = Call::new(None, recorded["tool"].as_str().unwrap(), recorded["input"].clone());
        let context = Context::at("2030-01-01T00:00:00Z".parse().unwrap());
        let options = Options { session: self.session(), ..Options::default() };
        let decision =
            self.evaluator.judge(Principal::Anonymous, &context.request(&call), &options).unwrap();
        (call, decision)
    }
}

/// Reads the recordings. Set `CLAUDE_CODE_CASES` to a file to use another recording.
fn scenarios() -> Vec<Scenario> {
    let ours = || ["cases", "probes"].map(|name| format!("tests/claude_code/{name}.jsonl")).into();
    let files: Vec<String> =
        env::var("CLAUDE_CODE_CASES").map_or_else(|_| ours(), |file| vec![file]);
    let read =
        |file| fs::read_to_string(file).unwrap().lines().map(Scenario::read).collect::<Vec<_>>();
    files.iter().flat_map(read).collect()
}

/// A call marked `missed` is a known disagreement, and must still disagree so that stale marks are
/// noticed. Even for a marked call, Toolgate must never allow what the real client did not.
#[test]
fn the_model_agrees_with_the_recorded_client() {
    let (mut wrong, mut total) = (Vec::new(), 0);
    for scenario in scenarios() {
        let (id, mut files) =
            (&scenario.id, scenario.evaluator.clients().claude_code.files().values());
        let refuses = files.any(|file| matches!(file.status, FileStatus::RefusesToStart(_)));
        assert_eq!(refuses, scenario.refuses_to_start, "{id}: refuses to start");
        for recorded in &scenario.calls {
            let (call, decision) = scenario.decide(recorded);
            let got = decision.client.as_ref().unwrap().outcome.as_str();
            assert_eq!(decision.reason.to_string(), format!("client_{got}"));
            let agrees = recorded["expect"] == got;
            if agrees == (recorded["missed"] == true) || (!agrees && got == "allow") {
                let traced =
                    Traced { evaluator: &scenario.evaluator, call: &call, decision: &decision };
                let is_unmodelled = decision.client.as_ref().unwrap().is_unmodelled;
                let label = if is_unmodelled { " (not modelled)" } else { "" };
                wrong.push(format!("{id} {recorded}\n  {}{label}", traced.explain().headline));
            }
            total += 1;
        }
    }
    assert!(total > 0, "no call was compared");
    assert!(wrong.is_empty(), "{}\n{} of {total} calls disagree", wrong.join("\n"), wrong.len());
}

#[test]
fn a_trace_places_each_part_and_never_contradicts_its_verdict() {
    for scenario in scenarios() {
        for recorded in scenario.calls.iter().filter(|call| call["tool"] == "Bash") {
            let line = recorded["input"]["command"].as_str().unwrap();
            let client = &scenario.evaluator.clients().claude_code;
            let ruling = client.trace_in(scenario.session(), "Bash", &recorded["input"]);
            for part in &ruling.parts {
                assert!(line.get(part.span.clone()).is_some(), "{line}: {part:?}");
                assert!(part.verdict <= ruling.outcome.verdict(), "{line}: {part:?}");
            }
        }
    }
}

#[test]
fn advised_rules_end_the_prompt_and_are_read_back_from_a_settings_file() {
    let mut advised = 0;
    for scenario in scenarios() {
        let (client, workspace) =
            (&scenario.evaluator.clients().claude_code, &scenario.evaluator.workspace);
        if client.files().get(&Layer::Local).is_some_and(|file| file.status != FileStatus::Read) {
            continue;
        }
        for recorded in scenario.calls.iter().filter(|call| call["expect"] == "ask").step_by(7) {
            let (tool, input) = (recorded["tool"].as_str().unwrap(), &recorded["input"]);
            let rules = client
                .advise(scenario.session(), tool, input)
                .map_or(Vec::new(), |advice| advice.rules);
            let mut config = workspace.claude_code.clone().unwrap();
            let layer = Layer::Local;
            for rule in &rules {
                let text = config.text(layer).unwrap_or_default();
                config.set_text(layer, add_rule(&text, Verdict::Allow, rule));
            }
            if !rules.is_empty() {
                let outcome =
                    ClaudeCode::new(&config).trace_in(scenario.session(), tool, input).outcome;
                assert_eq!(outcome, Outcome::Allow, "{} {input}: {rules:?}", scenario.id);
                advised += 1;
            }
        }
    }
    assert!(advised > 0, "no rule was advised");
}
