//! Whole commands, as processes: how their time grows with the rules, and the hook on a large catalog.
//! Words after `--` choose the shapes whose names contain them.
#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

#[allow(dead_code, reason = "shared with the other benchmarks")]
#[path = "support/measure.rs"]
mod measure;
#[path = "support/shapes.rs"]
mod shapes;

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

use measure::{Target, as_time, row, seconds};
use shapes::{SHAPES, Shape};

const HISTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/history.jsonl");

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let chosen = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let is_chosen = |name: &str| chosen.iter().all(|word| name.contains(word));
    SHAPES.iter().filter(|it| is_chosen(it.name)).for_each(|shape| growth(shape, folder.path()));
    if is_chosen("hook") {
        hook(folder.path());
    }
}

fn run(folder: &Path, words: &[&str], input: Stdio) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolgate"));
    command.args(words).current_dir(folder).env("HOME", folder);
    let status = command.stdin(input).stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
    assert!(matches!(status.code(), Some(0 | 1)), "{words:?}");
}

/// Prints the command that grows the most, and the others that miss the target.
fn growth(shape: &Shape, folder: &Path) {
    let files = [2_000, 200].map(|count| {
        let names = ["old", "new"].map(|it| format!("{it}-{count}.{}", shape.extension));
        names
            .iter()
            .zip((shape.versions)(count))
            .for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
        names
    });
    let commands = files.each_ref().map(|[old, new]| {
        let own = match shape.other_client {
            None => vec![vec!["test", old], vec!["check", old, "--agent", "a", "--tool", "t"]],
            Some(other) => vec![
                vec!["check", old, "--bash", "make --all"],
                vec!["goal", old, "no-force-push", "no-secrets"],
                vec!["tidy", old],
                vec!["convert", old, "--to", other],
                vec!["replay", old, HISTORY],
            ],
        };
        [vec![vec!["diff", old, new], vec!["lint", old]], own].concat()
    });
    // The best of five runs, or of as many as fit into half a second.
    let time = |words: &Vec<&str>| {
        let start = Instant::now();
        let once = |_| {
            let start = Instant::now();
            run(folder, words, Stdio::null());
            start.elapsed().as_secs_f64()
        };
        (0..5).take_while(|_| start.elapsed().as_millis() < 500).map(once).fold(f64::MAX, f64::min)
    };
    let mut times = Vec::from_iter(
        commands[0]
            .iter()
            .zip(&commands[1])
            .map(|(large, small)| (large[0], [time(large), time(small)])),
    );
    times.sort_by(|(_, a), (_, b)| (b[0] / b[1]).total_cmp(&(a[0] / a[1])));
    let missed = times.iter().filter(|(_, [large, small])| large / small > 15.0).count();
    for (command, times) in times.into_iter().take(missed.max(1)) {
        row(
            &format!("`{command}` on {}: 2,000 rules, 200", shape.name),
            times,
            as_time,
            Target::AtMost(15.0),
        );
    }
}

/// The small policy has the size of one for GitHub's server: 26 tools, each of about a kilobyte.
fn hook(folder: &Path) {
    let property = |name| {
        (
            name,
            json!({"type": "string", "description": format!("The {name} of the repository that the call is about")}),
        )
    };
    let properties = Value::from_iter(["owner", "repo", "title", "body", "branch"].map(property));
    let schema = json!({"type": "object", "properties": properties, "required": ["owner", "repo"], "additionalProperties": false});
    let tool = |n| json!({"name": format!("tool{n}"), "description": "Does one thing in a repository.", "required_scope": "use", "inputSchema": schema});
    for (name, tools, rules) in [("large.json", 490, 500), ("small.json", 26, 20)] {
        let rule = |n| json!({"id": n, "priority": n, "effect": "allow", "tool": format!("tool{}", n % tools), "constraints": [{"arg": "owner", "equals": "acme"}]});
        let workspace = json!({
            "version": 1,
            "agents": [{"id": "a", "scopes": ["use"], "default_mode": "deny"}],
            "rules": Value::from_iter((0..rules).map(rule)),
            "servers": [{"name": "s", "tools": Value::from_iter((0..tools).map(tool))}],
        });
        fs::write(folder.join(name), format!("{workspace:#}")).unwrap();
    }
    let event =
        json!({"tool_name": "mcp__s__tool1", "tool_input": {"owner": "acme", "repo": "shop"}});
    fs::write(folder.join("event.json"), event.to_string()).unwrap();
    let answer = |policy| {
        run(
            folder,
            &["hook", policy, "--agent", "a"],
            File::open(folder.join("event.json")).unwrap().into(),
        )
    };
    let times = seconds([&mut || answer("large.json"), &mut || answer("small.json")]);
    row(
        "The hook: 490 tools and 500 rules, 26 tools and 20 rules",
        times,
        as_time,
        Target::AtMost(3.0),
    );
}
