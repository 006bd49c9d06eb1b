//! How time grows: with unrelated rules, with the size of a policy, and with a history's length.
//! Words after `--` choose parts: `decision`, `scale`, `replay`, `command`.
#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

mod support;

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use toolgate::base::json;

use support::history;
use support::jobs::{self, Files, JOBS};
use support::measure::{Target, as_time, row, seconds};
use support::policies::{self, AGENTS, Rule, TOOLS};

const CALLS: usize = 100_000;

fn main() {
    let chosen: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let parts: [(&str, fn()); 4] =
        [("decision", decision), ("scale", scale), ("replay", replay), ("command", command)];
    for (name, run) in parts {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            run();
        }
    }
}

/// Times a decision with and without 10,000 unrelated rules. The calls use only the first half of
/// the agents and tools, and each added rule names an agent or a tool from the second half.
fn decision() {
    let own = |rule: Rule| Rule { agent: rule.agent / 2, tool: rule.tool.map(|n| n / 2), ..rule };
    let few: Vec<Rule> = policies::rules(1_000).into_iter().map(own).collect();
    let mut requests = policies::requests(&few, 1_000);
    requests.retain(|request| request.tool < TOOLS / 2);
    let unrelated = policies::rules(10_000).into_iter().map(|rule| match rule.tool {
        Some(tool) if tool >= TOOLS / 2 => rule,
        _ => Rule { agent: AGENTS / 2 + rule.agent / 2, ..rule },
    });
    let many: Vec<Rule> = few.iter().cloned().chain(unrelated).collect();
    let calls: Vec<_> = requests.iter().map(policies::call).collect();
    let [few, many] = [few, many].map(|rules| policies::load(&policies::workspace(&rules)));
    assert_eq!(policies::verdicts(&few, &calls), policies::verdicts(&many, &calls));
    let times = seconds([&mut || drop(black_box(policies::verdicts(&many, &calls))), &mut || {
        drop(black_box(policies::verdicts(&few, &calls)))
    }]);
    let measure = "A decision at 1,000 rules: with 10,000 unrelated ones, without";
    row(measure, times.map(|all| all / calls.len() as f64), as_time, Target::AtMost(1.5));
}

fn scale() {
    let [large, small] = [10_000, 1_000].map(Files::one_edit_apart);
    for job in JOBS {
        let times = seconds([&mut || (job.run)(&large), &mut || (job.run)(&small)]);
        let target = if job.has_target { Target::AtMost(15.0) } else { Target::None };
        row(&format!("{}: 10,000 rules, 1,000", job.name), times, as_time, target);
    }
    let rules = policies::rules(2_000);
    let unrelated = Files::of(&rules[..1_000], &rules[1_000..]);
    let times = seconds([&mut || drop(jobs::diff(&unrelated)), &mut || drop(jobs::diff(&small))]);
    row(
        "Load and diff 1,000 rules: two unrelated policies, one edit",
        times,
        as_time,
        Target::None,
    );
}

fn replay() {
    let (settings, transcript) =
        (history::settings(), history::transcript(CALLS).collect::<String>());
    let replay = || history::replay(&settings, transcript.as_bytes().chunks(256 * 1024));
    assert_eq!(replay().calls, CALLS);
    let times = seconds([&mut || drop(black_box(replay())), &mut || parse(&transcript)]);
    row("100,000 transcript calls: replaying, only parsing", times, as_time, Target::AtMost(3.0));
}

/// Times `toolgate check --calls` as a process, including startup and output.
fn command() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let rules = policies::rules(1_000);
    let requests = policies::requests(&rules, CALLS);
    let calls: String =
        requests.iter().map(|it| json::compact(&policies::call(it)) + "\n").collect();
    fs::write(folder.join("calls.jsonl"), &calls).unwrap();
    // `typing.spec.ts` also reads these files.
    for count in [10, 1_000] {
        let workspace = policies::workspace(&policies::rules(count));
        fs::write(folder.join(format!("rules-{count}.json")), workspace).unwrap();
    }
    let mut check = Command::new(env!("CARGO_BIN_EXE_toolgate"));
    check.args(["check", "rules-1000.json", "--calls", "calls.jsonl", "--json", "--no-trace"]);
    check.current_dir(folder).stdout(Stdio::null());
    let times =
        seconds([&mut || assert!(check.status().unwrap().success()), &mut || parse(&calls)]);
    let measure = "100,000 calls at 1,000 rules: `check --calls --no-trace`, only parsing";
    row(measure, times, as_time, Target::None);
}

fn parse(lines: &str) {
    for line in lines.lines() {
        black_box(serde_json::from_str::<Value>(line).unwrap());
    }
}
