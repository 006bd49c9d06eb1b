//! Compares the models with every decision recorded from the real clients.

use std::{env, fs};

use serde_json::{Value, json};
use toolgate::base::{Call, ClientKind};
use toolgate::decision::{Context, Traced};

use crate::{evaluator_of, now};

/// Reads the recordings. Set `CODEX_CASES` or `OPENCODE_CASES` to a file to use another one.
pub fn scenarios(client: ClientKind) -> Vec<Value> {
    let key = client.key();
    let ours = ["cases", "probes"].map(|name| format!("tests/{key}/{name}.jsonl")).into();
    let files: Vec<String> =
        env::var(format!("{}_CASES", key.to_uppercase())).map_or(ours, |file| vec![file]);
    let text = String::from_iter(files.iter().map(|file| fs::read_to_string(file).unwrap()));
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A call marked `missed` is a known disagreement, and must still disagree so that stale marks are
/// noticed. Even for a marked call, Toolgate must never allow what the real client did not.
fn check(client: ClientKind) {
    let (mut wrong, mut total) = (Vec::new(), 0);
    let context = Context::at(now());
    for scenario in scenarios(client) {
        let (id, evaluator) = (&scenario["id"], evaluator_of(client, &scenario));
        let ignored = evaluator.clients().get(client).unwrap().ignored_files();
        let refusal = ignored.iter().find(|it| it.effect.to_string().contains("from starting"));
        if refusal.is_some() != (scenario["refuses_to_start"] == true) {
            wrong.push(format!(
                "{id} refuses to start: {:?}",
                refusal.map(|it| it.effect.to_string())
            ));
        }
        for recorded in
            scenario["calls"].as_array().unwrap().iter().filter(|it| it["expect"] != "error")
        {
            let call =
                Call::new(None, recorded["tool"].as_str().unwrap(), recorded["input"].clone());
            let decision = evaluator.decide(&call, &context).unwrap();
            let traced = Traced { evaluator: &evaluator, call: &call, decision: &decision };
            let got = json!(traced.report(false));
            let agrees =
                got["client"] == recorded["expect"] && got["sandboxed"] == recorded["sandboxed"];
            if agrees == (recorded["missed"] == true) || (!agrees && got["client"] == "allow") {
                wrong.push(format!("{id} {recorded}\n  {}", traced.explain().headline));
            }
            total += 1;
        }
    }
    assert!(total > 0, "no call was compared");
    assert!(wrong.is_empty(), "{}\n{} of {total} calls disagree", wrong.join("\n"), wrong.len());
}

#[test]
fn the_model_agrees_with_codex() {
    check(ClientKind::Codex);
}

#[test]
fn the_model_agrees_with_opencode() {
    check(ClientKind::Opencode);
}
