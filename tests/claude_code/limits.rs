//! Shell lines that are huge, deep or nonsense.

use std::thread;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use toolgate::claude_code::Outcome;
use toolgate::limits;

use crate::{bash, permitting};

/// The stack of a page's WebAssembly.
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
                assert_ne!(bash(&client, &line).outcome, Outcome::Allow, "{depth} of {open}");
            }
        }
        // Each substitution is parsed while the groups around it are still on the stack.
        let (open, close) = ("{ ".repeat(limits::SHELL_GROUPS), "; }".repeat(limits::SHELL_GROUPS));
        let wrap = |inner: String, _| format!("{open}echo $({inner}){close}");
        let line = (1..limits::SHELL_NESTING).fold("curl a".to_owned(), wrap);
        assert_ne!(bash(&client, &line).outcome, Outcome::Allow);
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(check).unwrap().join().unwrap();
}

#[test]
fn no_number_of_cds_hides_a_denied_file() {
    let client = permitting(json!({"allow": ["Bash"], "deny": ["Read(/last/key)"]}));
    for count in [1, 7, 8, 9, 200] {
        let cds: String = (0..count).map(|folder| format!("cd f{folder}; ")).collect();
        assert_ne!(bash(&client, &format!("{cds}cd last; cat key")).outcome, Outcome::Allow);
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
