//! Files at and past each limit must get an answer or an error, and never crash, with memory capped
//! at 512 MB.

use serde_json::{Map, Value, json};
use toolgate::base::limits;

use crate::support::{Ran, Scratch};

/// Only Linux enforces a cap on address space.
const CAP: &str = if cfg!(target_os = "linux") { "ulimit -v 500000;" } else { "" };

/// Decides one call of the agent `bot` to the tool `t`.
fn check(workspace: impl ToString, input: impl ToString) -> Ran {
    let call = format!(r#"{{"agent": "bot", "tool": "t", "input": {}}}"#, input.to_string());
    let scratch = Scratch::new();
    scratch.write("w.json", workspace.to_string());
    scratch.shell(&format!("{CAP} toolgate check w.json --calls - --json"), call)
}

/// A workspace that allows by default, so that a check which gave up silently would show as an
/// allow.
fn open_with(key: &str, value: Value) -> Value {
    let mut workspace = json!({
        "version": 1,
        "servers": [{"name": "s", "tools": [tool("t", json!({}))]}],
        "agents": [{"id": "bot", "scopes": ["use"], "default_mode": "allow"}],
    });
    workspace[key] = value;
    workspace
}

fn tool(name: &str, schema: Value) -> Value {
    json!({"name": name, "required_scope": "use", "inputSchema": schema})
}

fn with_schema(schema: Value) -> Value {
    open_with("servers", json!([{"name": "s", "tools": [tool("t", schema)]}]))
}

fn with_denies(count: usize, constraint: Value) -> Value {
    let rule = |id| json!({"id": id, "effect": "deny", "tool": "*", "priority": 1, "constraints": [constraint]});
    open_with("rules", (0..count).map(rule).collect())
}

fn with_chain(tokens: usize) -> Value {
    let token = |n: usize| {
        let parent = n.checked_sub(1).map(|above| format!("t{above}"));
        json!({"id": format!("t{n}"), "from": "bot", "to": "bot", "parent": parent, "scopes": []})
    };
    open_with("tokens", (0..tokens).map(token).collect())
}

/// A schema with a chain of `count` definitions. `step` links each to the next, and the last
/// accepts anything.
fn with_references(count: usize, step: fn(Value) -> Value) -> Value {
    let next = |n: usize| (n.to_string(), step(json!({"$ref": format!("#/$defs/{}", n + 1)})));
    let all: Map<_, _> = (0..count).map(next).chain([(count.to_string(), json!({}))]).collect();
    with_schema(json!({"$ref": "#/$defs/0", "$defs": all}))
}

fn list_of(item: &str, count: usize) -> String {
    format!("[{}{item}]", format!("{item},").repeat(count - 1))
}

fn nested(levels: usize) -> String {
    "[".repeat(levels) + &"]".repeat(levels)
}

#[track_caller]
fn assert_denied(ran: Ran, cause: &str) {
    let answer = ran.json(0);
    assert_eq!(
        (&answer["decision"], &answer["reason"]),
        (&json!("deny"), &json!("invalid_arguments"))
    );
    let headline = answer["trace"]["headline"].to_string();
    assert!(headline.contains(cause), "expected {cause:?} in {headline}");
}

#[test]
fn a_file_too_large_deep_or_crowded_is_refused() {
    let tiny_values = list_of("0", limits::FILE_BYTES / 2 - 100);
    let tiny_objects = list_of(r#"{"a":[0]}"#, limits::FILE_BYTES / 10 - 100);
    for (value, cause) in [
        (" ".repeat(limits::FILE_BYTES), "limit of 16 MiB"),
        (nested(100_000), "limit of 100 levels"),
        (tiny_values, "more values than the limit"),
        (tiny_objects, "than the limit"),
    ] {
        check(format!(r#"{{"version": 1, "tests": {value}}}"#), "{}").assert_refused(cause);
        check(format!(r#"{{"permissions": {{"deny": {value}}}}}"#), "{}").assert_refused(cause);
    }
}

#[test]
fn settings_past_a_limit_are_refused_wherever_they_come_from() {
    let settings = format!(r#"{{"permissions": {{"deny": ["Bash"]}}, "x": {}}}"#, nested(1_000));
    let workspace = open_with("claude_code", json!({"settings_text": {"local": settings}}));
    check(workspace, "{}").assert_refused("in the local settings, the JSON is nested deeper than");
    let scratch = Scratch::new();
    scratch
        .write(".claude/settings.json", settings)
        .run("check . --bash ls")
        .assert_refused("nested deeper than");
}

#[test]
fn arguments_too_deep_or_crowded_are_denied() {
    let open = open_with("name", json!("open"));
    assert_denied(check(&open, format!(r#"{{"a": {}}}"#, nested(100_000))), "100 levels");
    let crowded = list_of("0", limits::JSON_VALUES);
    assert_denied(check(&open, format!(r#"{{"a": {crowded}}}"#)), "more values");
}

#[test]
fn a_crowded_transcript_line_is_counted_as_unreadable() {
    let blocks = list_of("{}", limits::FILE_BYTES / 3 - 100);
    let line =
        format!(r#"{{"type": "assistant", "message": {{"x": "tool_use", "content": {blocks}}}}}"#);
    let history = format!("{line}\n{}", json!({"tool": "Bash"}));
    let scratch = Scratch::new();
    let ran =
        scratch.shell(&format!("{CAP} toolgate replay examples/settings.json - --json"), history);
    assert_eq!(ran.json(0)["skipped"]["unreadable_lines"], 1);
}

#[test]
fn rules_load_up_to_their_limit() {
    let condition = json!({"arg": "a", "max": 0});
    let ran = check(with_denies(limits::RULES, condition.clone()), json!({"a": 0}));
    assert_eq!(ran.json(0)["reason"], "rule_deny");
    check(with_denies(limits::RULES + 1, condition), "{}")
        .assert_refused("number of rules is over the limit");
}

#[test]
fn a_chain_loads_up_to_its_limit() {
    assert_eq!(check(with_chain(limits::CHAIN_LENGTH), "{}").json(0)["decision"], "allow");
    check(with_chain(limits::CHAIN_LENGTH + 1), "{}").assert_refused("limit of 32 tokens");
}

#[test]
fn parts_whose_product_is_too_large_are_refused() {
    let mut workspace = with_denies(4_000, json!({"arg": "a", "max": 0}));
    workspace["servers"][0]["tools"] =
        (0..4_000).map(|n| tool(&format!("t{n}"), json!({}))).collect();
    check(workspace, "{}").assert_refused("combinations of a tool and a rule");

    let token = |n| json!({"id": format!("t{n}"), "from": "bot", "to": "bot", "scopes": ["s0"]});
    let mut workspace = open_with("tokens", (0..2_000).map(token).collect());
    workspace["scope_implies"] =
        (0..2_000).map(|n| (format!("s{n}"), json!([format!("s{}", n + 1)]))).collect();
    check(workspace, "{}").assert_refused("multiplied by the number of implied scopes");
}

#[test]
fn patterns_too_large_alone_or_together_are_refused() {
    for (count, pattern, cause) in [
        (1, "a".repeat(limits::REGEX_CHARS + 1), "limit of 4096 characters"),
        (
            1,
            "((a{1000}){1000}){1000}".into(),
            "is over the size limit when its repeats are expanded",
        ),
        (1, "(".repeat(1_000) + &")".repeat(1_000), "nested"),
        (1, format!("(?i){}", r"\p{Any}".repeat(500)), "too many Unicode classes"),
        (10_000, r"\p{L}".repeat(100), "together are over the size limit"),
    ] {
        let workspace = with_denies(count, json!({"arg": "a", "matches": pattern}));
        check(workspace, "{}").assert_refused(cause);
    }
}

#[test]
fn a_pattern_that_backtracking_would_never_finish_is_decided() {
    let workspace = with_denies(1, json!({"arg": "a", "matches": "^(a+)+$"}));
    let ran = check(workspace, json!({"a": "a".repeat(1_000_000) + "!"}));
    assert_eq!(ran.json(0)["reason"], "default_allow");
}

#[test]
fn a_pattern_with_too_many_states_to_remember_is_still_decided() {
    let mut random = fastrand::Rng::with_seed(1);
    let text: String = (0..40_000).map(|_| if random.bool() { 'a' } else { 'b' }).collect();
    let workspace = with_denies(1, json!({"arg": "a", "matches": "a[ab]{24}!"}));
    for (end, reason) in [("a", "rule_deny"), ("b", "default_allow")] {
        let ran = check(&workspace, json!({"a": format!("{text}{}!", end.repeat(25))}));
        assert_eq!(ran.json(0)["reason"], reason);
    }
}

#[test]
fn a_long_list_is_decided_against_a_long_list() {
    let workspace = with_denies(1, json!({"arg": "a[]", "in": (0..50_000).collect::<Value>()}));
    for (first, reason) in [(49_999, "rule_deny"), (50_000, "default_allow")] {
        let ran = check(&workspace, json!({"a": (first..100_000).collect::<Value>()}));
        assert_eq!(ran.json(0)["reason"], reason);
    }
}

#[test]
fn many_rules_on_large_arguments_are_denied() {
    let workspace = with_denies(10_000, json!({"arg": "a[]", "max": 0}));
    let cause = "Refused: checking these arguments against the rules takes too much work";
    assert_denied(check(workspace, json!({"a": vec![1; 100_000]})), cause);
}

#[test]
fn schemas_too_large_deep_or_branching_deny_the_call() {
    let long_list = json!({"a": vec![0; 50_000]});
    let many_forms =
        json!({"properties": {"a": {"items": {"anyOf": vec![json!({"type": "null"}); 1_000]}}}});
    let by_anchor = |n: usize| json!({"$anchor": format!("n{n}"), "allOf": vec![json!({"$ref": format!("#n{}", n + 1)}); 2 * usize::from(n < 60)]});
    let anchors: Map<_, _> = (0..=60)
        .map(|n| (n.to_string(), if n < 60 { by_anchor(n) } else { json!({"$anchor": "n60"}) }))
        .collect();
    for (workspace, input, cause) in [
        (
            with_schema(json!({"enum": (0..limits::SCHEMA_VALUES).collect::<Value>()})),
            json!({}),
            "limit of 20000 JSON values",
        ),
        (with_schema(json!({"$ref": "#"})), json!({}), "leads back to itself"),
        (with_references(1_000, |next| next), json!({}), "limit of 400 levels"),
        (with_references(60, |next| json!({"allOf": [next, next]})), json!({}), "too much work"),
        (with_schema(json!({"$ref": "#n0", "$defs": anchors})), json!({}), "too much work"),
        (with_schema(many_forms), long_list, "too much work"),
        (
            with_schema(json!({"properties": {"a": {"pattern": r"\d".repeat(100_000)}}})),
            json!({"a": "1"}),
            "limit of 4096 characters",
        ),
    ] {
        assert_denied(check(workspace, input), cause);
    }
}

#[test]
fn a_schema_with_many_large_patterns_is_decided() {
    let large = |n| (format!("p{n}"), json!({"pattern": format!("^.{{0,2400}}{n}$")}));
    let workspace = with_schema(json!({"properties": (0..135).map(large).collect::<Map<_, _>>()}));
    assert_eq!(check(&workspace, json!({"p0": "a0", "p134": "a134"})).json(0)["decision"], "allow");
    assert_denied(check(&workspace, json!({"p134": "a"})), "does not match the pattern");
}

#[test]
fn a_schema_pattern_that_would_fill_memory_with_ways_to_go_back_denies_the_call() {
    let workspace = with_schema(json!({"properties": {"a": {"pattern": "^(?!b)(?:a|bc)*$"}}}));
    assert_denied(check(workspace, json!({"a": "a".repeat(10_000_000)})), "too much work");
}

#[test]
fn a_recursive_schema_takes_the_deepest_arguments() {
    let tree =
        json!({"anyOf": [{"type": "null"}, {"type": "array", "items": {"$ref": "#/$defs/tree"}}]});
    let schema = json!({"properties": {"a": {"$ref": "#/$defs/tree"}}, "$defs": {"tree": tree}});
    let ran = check(with_schema(schema), format!(r#"{{"a": {}}}"#, nested(limits::JSON_DEPTH - 1)));
    assert_eq!(ran.json(0)["decision"], "allow");
}

#[test]
fn a_shell_line_past_a_limit_is_never_allowed() {
    let scratch = Scratch::new();
    scratch.write("s.json", r#"{"permissions": {"allow": ["Bash"], "deny": ["Bash(rm *)"]}}"#);
    let around = |open: &str, close: &str| open.repeat(10_000) + "rm x" + &close.repeat(10_000);
    for command in [
        around("echo $(", ")"),
        around("( ", " )"),
        around("{ ", "; }"),
        around("if true; then ", "; fi"),
        around("true && ", ""),
        around("! ", ""),
        around("nice ", ""),
        " ".repeat(limits::SHELL_BYTES) + "ls; rm x",
    ] {
        let call = json!({"tool": "Bash", "input": {"command": command}}).to_string();
        let ran = scratch.shell(&format!("{CAP} toolgate check s.json --calls - --json"), call);
        assert_ne!(ran.json(0)["decision"], "allow", "{command:.40}");
    }
}
