use serde_json::{Value, json};
use toolgate::base::pattern::Pattern;
use toolgate::gate::catalog::schema::{InputFault, Validator};
use toolgate::workspace::Workspace;

use crate::schemas::{check, fits};

/// Each line has a pattern that zod or pydantic emits, and texts with the answers of Node's RegExp.
const EMITTED: &str = include_str!("schemas/emitted_patterns.jsonl");

#[track_caller]
fn assert_unusable(outcome: Result<(), InputFault>, cause: &str) {
    let is_said = matches!(&outcome, Err(InputFault::UnusableSchema(it)) if it.contains(cause));
    assert!(is_said, "expected {cause:?} in {outcome:?}");
}

#[test]
fn patterns_mean_what_they_mean_in_javascript() {
    for (pattern, fits, misfits) in [
        (r"^(?!\.)(?!.*\.\.)[\w.]+@example\.com$", "a.b@example.com", "a..b@example.com"),
        (r"^(?!\.)(?!.*\.\.)[\w.]+@example\.com$", "a@example.com", ".a@example.com"),
        (r"^(?!^[-+.]*$)[+-]?\d*\.?\d*$", "-1.5", "-."),
        (r"^(?=.*\d)(?=.*[()\]]).{3}$", "a1)", "ab)"),
        (r"^(?=a|b)(?:.|xx)$", "b", "xx"),
        (r"^(?!\))]", "]", "a]"),
        (r"^[\w-.]+$", "a-b.c", "a/b"),
        (r"^{[^]+}$", "{\n}", "{}"),
        (r"^a.b\b", "a-bé", "a\rb"),
        (r"^a(?!b)", "ac", "ab"),
        (r"(?<=\$\d+)\.(?<!0\.)", "$12.5", "$10.5"),
        (r"\b(\w+) \1\b", "it is is", "this is"),
        (r"^(?<mark>['*]).*?\k<mark>$", "'a*'", "'a*"),
        (r"^(?:(a)|b)+\1$", "ab", "aba"),
        (r"(?<=\1(a|b))c", "bbc", "abc"),
        (r"^(?=(a+))\1b|^(?=(c+))\2c", "aab", "ccc"),
        (r"^(?!x)(?:a*)*(?:bc){2,3}$", "abcbc", "abcbcbcbc"),
        (r"^[(?=\]]+$", "(?=]", "a"),
        (r"^[\p{L}\p{Z}\p{N}_.:/=+\-@]{0,256}$", &"é".repeat(256), &"é".repeat(257)),
        (r"^.{2,100000}$", "😀😀", "😀"),
        (r"^[\u0020-\uD7FF\uD800\uDC00-\uDBFF\uDFFF]+$", "a😀", "\u{E000}"),
        (r"^[^\uD800-\uDFFF]$|[]", "😀", "ab"),
        // Python's spellings, which pydantic passes on.
        (r"(?i)\A(?P<c>[a-z])(?P=c)\Z", "aA", "ab"),
    ] {
        let schema = json!({"pattern": pattern});
        assert_eq!(check(schema.clone(), json!(fits)), Ok(()), "{pattern}");
        assert_eq!(check(schema.clone(), json!(5)), Ok(()), "{pattern}");
        let refused = check(schema, json!(misfits));
        assert!(matches!(refused, Err(InputFault::Violations(_))), "{pattern}: {refused:?}");
    }
}

#[test]
fn the_patterns_of_zod_and_pydantic_get_the_answers_that_node_gives() {
    for line in EMITTED.lines() {
        let case: Value = line.parse().unwrap();
        let pattern = case["pattern"].as_str().unwrap();
        let on_values = Validator::compile(&json!({"pattern": pattern})).unwrap();
        let on_keys = Validator::compile(&json!({"patternProperties": {pattern: false}})).unwrap();
        for (list, matches) in [("matches", true), ("misses", false)] {
            for text in case[list].as_array().unwrap() {
                assert_eq!(on_values.validate(text).is_ok(), matches, "{pattern} {text}");
                let object = json!({text.as_str().unwrap(): 1});
                assert_eq!(on_keys.validate(&object).is_err(), matches, "{pattern} {text}");
            }
        }
    }
}

#[test]
fn backtracking_agrees_with_the_linear_engine_on_regular_patterns() {
    fn pattern(random: &mut fastrand::Rng, depth: usize) -> String {
        let part = |random: &mut fastrand::Rng| {
            let atom = match random.usize(..if depth == 0 { 5 } else { 7 }) {
                at @ 0..5 => ["a", "b", ".", "[^a]", r"(?:\b)"][at].to_owned(),
                _ => format!("({}|{})", pattern(random, depth - 1), pattern(random, depth - 1)),
            };
            atom + random.choice(["", "", "*", "+?", "?", "{2}", "{1,2}"]).unwrap()
        };
        (0..random.usize(..4)).map(|_| part(random)).collect()
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let regular = format!("^{}$", pattern(&mut random, 2));
        let [linear, backtracking] = [regular.clone(), format!("(?={regular})")]
            .map(|pattern| Validator::compile(&json!({"pattern": pattern})).unwrap());
        for _ in 0..10 {
            let letters = (0..random.usize(..6)).map(|_| random.choice(['a', 'b', 'é']).unwrap());
            let text = json!(letters.collect::<String>());
            let answers = [&linear, &backtracking].map(|it| it.validate(&text).is_ok());
            assert_eq!(answers[0], answers[1], "{regular} {text}");
        }
    }
}

#[test]
fn look_around_picks_out_the_keys_of_pattern_properties() {
    let schema = json!({
        "patternProperties": {
            "^(?!_)[a-z/]": {"type": "number"},
            r"(?<=.)\.$": {"$ref": "#/properties/default/patternProperties/^(?!_)[a-z~1]"},
            r"^\d": {"minimum": 1},
            "^[0-9]": {"maximum": 2},
        },
        "additionalProperties": {"type": "null"},
    });
    for (value, expected) in [
        (json!({"a": 1, "b": 2}), true),
        (json!({"a": 1, "_a": null, "a|_a": 2, "_.": 3}), true),
        (json!({"a": null, "_a": null}), false),
        (json!({"a": 1, "_a": 1}), false),
        (json!({"_.": null}), false),
        (json!({"1": 2}), true),
        (json!({"1": 0}), false),
        (json!({"1": 3}), false),
    ] {
        assert_eq!(fits(&schema, &value), expected, "{value}");
    }
}

#[test]
fn a_pattern_past_the_limit_on_work_refuses_the_call_wherever_it_stands() {
    let (pattern, text) = ("^(?=(a+)+$)", "a".repeat(50) + "!");
    let slow = json!({"pattern": pattern});
    for (schema, value) in [
        (slow.clone(), json!(text)),
        (json!({"not": slow}), json!(text)),
        (json!({"if": slow, "then": false}), json!(text)),
        (json!({"oneOf": [slow, true]}), json!(text)),
        (json!({"patternProperties": {pattern: false}}), json!({&text: 1})),
    ] {
        assert_unusable(check(schema, value), "`^(?=(a+)+$)` takes too much work");
    }
    // A value that does not reach the pattern is unaffected by it.
    let schema = json!({"properties": {"a": {}}, "additionalProperties": slow});
    assert!(fits(&schema, &json!({"a": text})));
}

#[test]
fn a_pattern_that_cannot_be_run_refuses_only_the_text_that_meets_it() {
    for pattern in [r"^(?!a)b)(c", r"(a)\2", r"\k<a>", r"\p{Nonsense}", "[a"] {
        for schema in
            [json!({"pattern": pattern}), json!({"not": {"type": "string", "pattern": pattern}})]
        {
            assert_eq!(check(schema.clone(), json!(5)), Ok(()), "{pattern}");
            assert_unusable(check(schema, json!("c")), pattern);
        }
        let schema = json!({"patternProperties": {pattern: {}}});
        assert!(fits(&schema, &json!({})));
        assert_unusable(check(schema, json!({"c": 1})), pattern);
    }
}

#[test]
fn a_catalog_with_many_long_counted_repeats_loads() {
    let schema = json!({"properties": {"tag": {"pattern": r"^[\p{L}\p{Z}\p{N}]{0,256}$"}}});
    let tool = |n| json!({"name": format!("t{n}"), "required_scope": "s", "inputSchema": schema});
    let tools: Value = (0..200).map(tool).collect();
    let workspace = json!({"version": 1, "servers": [{"name": "s", "tools": tools}]});
    assert_eq!(Workspace::load(&workspace.to_string()).err(), None);
}

#[test]
fn the_pattern_of_a_rule_stays_regular() {
    for pattern in [r"^(?!a)b", r"(?<=a)b", r"(a)\1", r"\p{L}{256}"] {
        assert!(pattern.parse::<Pattern>().is_err(), "{pattern}");
    }
}
