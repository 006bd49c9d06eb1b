use serde_json::{Value, json};
use toolgate::catalog::schema::{InputFault, Validator};

fn check(schema: Value, value: Value) -> Result<(), InputFault> {
    // The argument is named as a keyword is, which must not matter.
    let schema = json!({"properties": {"default": schema}});
    Validator::compile(&schema).unwrap().validate(&json!({"default": value}))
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
    ] {
        let schema = json!({"pattern": pattern});
        assert_eq!(check(schema.clone(), json!(fits)), Ok(()), "{pattern}");
        assert_eq!(check(schema.clone(), json!(5)), Ok(()), "{pattern}");
        let refused = check(schema, json!(misfits));
        assert!(matches!(refused, Err(InputFault::Violations(_))), "{pattern}: {refused:?}");
    }
}

#[test]
fn a_misfit_quotes_the_pattern_as_written_and_not_the_value() {
    let Err(InputFault::Violations(found)) = check(json!({"pattern": r"^\d+$"}), json!("hunter22"))
    else {
        panic!("it should not fit");
    };
    assert_eq!(found[0].cause, r"does not match the pattern `^\d+$`");
}

#[test]
fn a_pattern_that_cannot_be_run_refuses_only_the_text_that_meets_it() {
    for pattern in [r"^a(?!b)", r"^(?!a)b|c", r"^(?=a)?b", r"^(?!a)b)(c", r"(?<!a)b", r"(a)\1"] {
        for schema in
            [json!({"pattern": pattern}), json!({"not": {"type": "string", "pattern": pattern}})]
        {
            assert_eq!(check(schema.clone(), json!(5)), Ok(()), "{pattern}");
            let refused = check(schema, json!("c"));
            assert!(
                matches!(refused, Err(InputFault::UnusableSchema(_))),
                "{pattern}: {refused:?}"
            );
        }
    }
}

#[test]
fn data_that_looks_like_a_pattern_is_left_alone() {
    let data = json!({"pattern": r"\d"});
    assert_eq!(check(json!({"const": data}), data), Ok(()));
}
