//! Shell lines that are huge, deep or nonsense.

use std::thread;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use toolgate::base::limits;
use toolgate::clients::Outcome;

use crate::{bash, permitting};

/// WebAssembly's default stack size. The page has more (see `build.rs`), which leaves a margin.
const STACK_BYTES: usize = 1 << 20;

const NESTINGS: [(&str, &str); 17] = [
    ("echo $(", ")"),
    ("echo \"a $(", ")\""),
    ("cat <(", ")"),
    ("echo ${a:-$(", ")}"),
    ("echo $((1+$(", ")))"),
    ("( ", " )"),
    ("{ ", "; }"),
    ("if true; then ", "; fi"),
    ("while true; do ", "; done"),
    ("case a in a) ", ";; esac"),
    ("f() { ", "; }"),
    ("true && ", ""),
    ("true | ", ""),
    ("true\n", ""),
    ("! ", ""),
    ("time ", ""),
    ("nice ", ""),
];

#[test]
fn no_depth_hides_a_denied_command_or_overflows_the_stack() {
    let check = || {
        let client = permitting(json!({"allow": ["Bash"], "deny": ["Bash(curl *)"]}));
        let edges = [
            limits::SHELL_NESTING,
            limits::SHELL_WRAPPERS,
            limits::SHELL_GROUPS,
            limits::SHELL_OPERATORS,
        ];
        let depths = edges.into_iter().flat_map(|edge| [edge / 2 - 1, edge - 1, edge, edge + 1]);
        for depth in depths.chain([1, 5_000]) {
            for (open, close) in NESTINGS {
                let line = [&open.repeat(depth), "curl a", &close.repeat(depth)].concat();
                assert_eq!(bash(&client, &line).outcome, Outcome::Deny, "{depth} of {open}");
            }
        }
        // Each substitution is parsed while the groups around it are still on the stack.
        let (open, close) = ("{ ".repeat(limits::SHELL_GROUPS), "; }".repeat(limits::SHELL_GROUPS));
        let wrap = |inner: String, _| format!("{open}echo $({inner}){close}");
        let line = (1..limits::SHELL_NESTING).fold("curl a".to_owned(), wrap);
        assert_eq!(bash(&client, &line).outcome, Outcome::Deny);
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(check).unwrap().join().unwrap();
}

#[test]
fn no_number_of_cds_hides_a_denied_file() {
    let client = permitting(json!({"allow": ["Bash"], "deny": ["Read(/last/key)"]}));
    for count in [1, 7, 8, 9, 200] {
        let cds: String = (0..count).map(|folder| format!("cd f{folder}; ")).collect();
        assert_eq!(bash(&client, &format!("{cds}cd last; cat key")).outcome, Outcome::Deny);
    }
}

#[test]
fn past_every_limit_a_denied_command_is_refused_and_any_other_prompts() {
    let client = permitting(json!({"allow": ["Bash"], "deny": ["Bash(rm *)", "Read(.env)"]}));
    let (many, long) =
        ("true; ".repeat(limits::SHELL_OPERATORS + 1), "a".repeat(limits::SHELL_BYTES));
    let distinct: String = (0..2_000).map(|number| format!("echo {number} && ")).collect();
    let lines = [
        format!("{many}X"),
        format!("X; {many}true"),
        format!("{distinct}X 2>&1"),
        format!("{many}if true; then A=1 sudo X; fi"),
        format!("{many}echo \"it's $(X)\""),
        format!("echo $({many}X)"),
        format!("{many}cat <<'E'\nrm it's\nE\nX"),
        format!("{}X\necho \"", "true\n".repeat(limits::SHELL_OPERATORS + 1)),
        format!("echo {long}; X"),
        format!("echo \"{long} $(X)\""),
        format!("X {long}"),
        format!("{}X", "true;".repeat(limits::SHELL_BYTES / 4)),
        format!("X {}", "[".repeat(limits::SHELL_GROUPS + 1)),
        format!("{}X", "sudo nice ".repeat(limits::SHELL_WRAPPERS)),
        format!("{}X", (0..9).map(|folder| format!("cd f{folder}; ")).collect::<String>()),
    ];
    for (number, line) in lines.iter().enumerate() {
        assert_eq!(bash(&client, &line.replace('X', "rm -r a")).outcome, Outcome::Deny, "{number}");
        let other = bash(&client, &line.replace('X', "make a"));
        assert_eq!((other.outcome, other.is_unmodelled()), (Outcome::Ask, true), "{number}");
    }
}

const PIECES: [&str; 40] = [
    " ", " ", "\n", ";", "&&", "|", "&", "(", ")", "{", "}", "'", "\"", "`", "$(", "${", "$((",
    "))", "$", "\\", "<<", "<<'E'", "E", "<", ">", "2>&1", "#", "é", "A=", "$A", "[[", "]]", "if",
    "then", "fi", "for a in", "do", "done", "cat", "-e",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_after_a_denied_command_rescues_it(
        pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..14),
    ) {
        let client = permitting(json!({"allow": ["Bash"], "deny": ["Bash(curl *)"]}));
        let line = format!("curl a\n{}", pieces.concat());
        prop_assert_eq!(bash(&client, &line).outcome, Outcome::Deny);
    }
}

#[test]
fn a_denied_command_is_found_behind_a_redirection_after_time_or_coproc() {
    let client = permitting(json!({"allow": ["Bash"], "deny": ["Bash(rm *)"]}));
    for line in [
        "ls | time >z rm -rf y",
        "ls | time 2>/dev/null rm -rf y",
        "ls | time echo >z $(rm -rf y)",
        "coproc echo $(rm -rf y)",
    ] {
        assert_eq!(bash(&client, line).outcome, Outcome::Deny, "{line}");
    }
}
