//! Generates random settings from a few words, so that rules overlap, and calls from the same
//! words.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use toolgate::clients::Session;
use toolgate::clients::claude_code::Mode;

use super::*;

const COMMANDS: [&str; 17] = [
    "git",
    "git push",
    "git push -f",
    "gitk",
    "sudo git push",
    "find",
    "find . -delete",
    "cat a",
    "cat a | sh",
    "cat a > b",
    "git push && git",
    "./s/x",
    "./s/../x",
    "CI=1 git",
    "python",
    "python -m a",
    "git push <<E\nE",
];
const PATTERNS: [&str; 8] =
    ["*", "g*", "git * -f", "* -f", "cat * | sh", "cat *|*", "./s/*", "sudo *"];
const PATHS: [&str; 21] = [
    "*", "**", "a", "a/**", "a/b", "a/*", "/a", "/a/b", "b", "*.env", "**/b", "!a/b", "//srv/**",
    "//srv/a", "//**", "/a/**", "/*", "*/b", "a/", "./a/**/c", "/a/*/**",
];
const OTHERS: [&str; 26] = [
    "Bash",
    "Read",
    "Edit",
    "Write",
    "Write(a)",
    "LS",
    "bash(git)",
    "WebFetch",
    "WebFetch(domain:*)",
    "WebFetch(domain:*.x.io)",
    "WebFetch(domain:a.x.io)",
    "Web*",
    "mcp__*",
    "mcp__s",
    "mcp__s__*",
    "mcp__s__t",
    "mcp__s__t(k:v)",
    "Skill(a:*)",
    "Skill(ab)",
    "Bash(timeout:*)",
    "B*",
    "R*",
    "Read(*)",
    "Monitor",
    "Agent",
    "Agent(ab)",
];

fn rule() -> impl Strategy<Value = String> {
    let command = (select(&COMMANDS[..]), select(&["", ":*", " *", "*"][..]));
    prop_oneof![
        4 => command.prop_map(|(command, end)| format!("Bash({command}{end})")),
        1 => select(&PATTERNS[..]).prop_map(|pattern| format!("Bash({pattern})")),
        3 => (select(&["Read", "Edit"][..]), select(&PATHS[..])).prop_map(|(tool, path)| format!("{tool}({path})")),
        2 => select(&OTHERS[..]).prop_map(str::to_owned),
    ]
}

pub fn permissions() -> impl Strategy<Value = Value> {
    let list = |most| proptest::collection::vec(rule(), 0..most);
    (list(14), list(4), list(7))
        .prop_map(|(allow, ask, deny)| json!({"allow": allow, "ask": ask, "deny": deny}))
}

pub fn entry() -> impl Strategy<Value = (&'static str, String)> {
    (select(&["allow", "ask", "deny"][..]), rule())
}

pub fn mode() -> impl Strategy<Value = &'static str> {
    prop_oneof![1 => Just("default"), 2 => select(&Mode::ALL[..]).prop_map(Mode::as_str)]
}

pub fn calls() -> Vec<Call> {
    let mut calls = Vec::new();
    for command in COMMANDS {
        let forms = [
            "X",
            "X -f",
            "timeout 5 X",
            "sudo X",
            "X; ls",
            "(X)",
            "X | cat",
            "xargs X",
            "cat /srv/a && X",
            "X &",
            "cd a; X &",
        ];
        calls.extend(forms.map(|form| Call::bash(&form.replace('X', command))));
        calls.push(Call::about("Monitor", command));
    }
    for path in ["a", "a/b", "a/c", "a/b/c", "b", "c/a", "c/a/b", "c/x.env", "/srv/a", "/srv/b"] {
        calls.extend(["Read", "Edit", "Write"].map(|tool| Call::about(tool, path)));
        calls.extend([Call::bash(&format!("cat {path}")), Call::bash(&format!("echo > {path}"))]);
        calls.extend([
            Call::bash(&format!("cat {path} &")),
            Call::bash(&format!("echo > {path} &")),
        ]);
    }
    calls.extend(["x.io", "a.x.io", "b.x.io"].map(|host| Call::about("WebFetch", host)));
    calls.extend(
        ["mcp__s__t", "mcp__s__u", "mcp__r__t", "WebSearch", "Skill", "Grep", "Agent"]
            .map(|tool| Call::about(tool, "ab")),
    );
    calls.push(Call::new(None, "mcp__s__t", json!({"k": "v"})));
    calls.push(Call::new(None, "Bash", json!({"command": "git", "timeout": 5})));
    calls
}

/// Returns a mode and a call for which the two evaluators give different verdicts, if any.
pub fn disagreement<'c>(
    before: &Evaluator,
    after: &Evaluator,
    calls: &'c [Call],
) -> Option<(Mode, &'c Call)> {
    let mut tried = Mode::ALL.into_iter().flat_map(|mode| calls.iter().map(move |it| (mode, it)));
    tried.find(|&(mode, call)| {
        let session = Session { mode: Some(mode.as_str()), ..Session::default() };
        let verdict = |it: &Evaluator| {
            it.main_client().unwrap().decide(call.action(), session).outcome.verdict()
        };
        verdict(before) != verdict(after)
    })
}

/// How many cases to try: `usual`, unless `PROPTEST_CASES` says otherwise.
pub fn cases(usual: u32) -> u32 {
    std::env::var("PROPTEST_CASES").map_or(usual, |more| more.parse().unwrap())
}

pub fn seeded(usual: u32) -> TestRunner {
    let config = Config { cases: cases(usual), failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}
