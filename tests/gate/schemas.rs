use serde_json::{Value, json};
use toolgate::gate::catalog::schema::{InputFault, Validator};

const DIALECTS: [&str; 5] = [
    "http://json-schema.org/draft-04/schema#",
    "http://json-schema.org/draft-06/schema#",
    "http://json-schema.org/draft-07/schema#",
    "https://json-schema.org/draft/2019-09/schema",
    "https://json-schema.org/draft/2020-12/schema",
];

pub fn check(schema: Value, value: Value) -> Result<(), InputFault> {
    // The argument has the same name as a schema keyword, which must not matter.
    let schema = json!({"properties": {"default": schema}});
    Validator::compile(&schema).unwrap().validate(&json!({"default": value}))
}

/// Panics if the schema cannot be run, so that a `false` is always a violation.
pub fn fits(schema: &Value, value: &Value) -> bool {
    match check(schema.clone(), value.clone()) {
        Err(InputFault::UnusableSchema(cause)) => panic!("{schema}: {cause}"),
        outcome => outcome.is_ok(),
    }
}

fn in_each_dialect(schema: Value) -> [Validator; 5] {
    DIALECTS.map(|dialect| {
        let mut schema = schema.clone();
        schema["$schema"] = dialect.into();
        Validator::compile(&schema).unwrap()
    })
}

#[test]
fn multiple_of_compares_decimals() {
    for (unit, multiples, others) in [
        ("0.01", "19.99 -0.07 0 -0.0 5 1e2 1234567890123.45 1e308", "19.995 1e-3 5e-324"),
        ("0.1", "0.3 1.1", "0.30000000000000004"),
        ("2.5", "7.5 10 1e21", "6 0.25"),
        ("1e-300", "3e-300 1.5e-299 1e300", "1.5e-300"),
        ("3", "9007199254740993 18446744073709551615 3e100 6.0", "9007199254740992 1e100"),
        ("1e22", "3e22 0", "1e21 15e21"),
        ("9223372036854775808", "1e63 -9223372036854775808", "1e62"),
    ] {
        let schema = json!({"multipleOf": unit.parse::<Value>().unwrap()});
        for (numbers, expected) in [(multiples, true), (others, false)] {
            for number in numbers.split(' ') {
                assert_eq!(fits(&schema, &number.parse().unwrap()), expected, "{number} {unit}");
            }
        }
    }
    for unit in [json!(0), json!(-1), json!("2")] {
        assert!(Validator::compile(&json!({"multipleOf": unit})).is_err(), "{unit}");
    }
}

#[test]
fn a_check_of_our_own_holds_wherever_it_stands() {
    for (own, good, bad) in [
        (json!({"multipleOf": 0.01}), json!(19.99), json!(19.995)),
        (json!({"pattern": "a(?!b)"}), json!("ac"), json!("ab")),
    ] {
        let elsewhere = json!({"$ref": "#/properties/default/x/default", "x": {"default": own}});
        let anchored = json!({"$ref": "#a", "$defs": {"a": {"$anchor": "a", "allOf": [own]}}});
        for (schema, taken, refused) in [
            (elsewhere, json!(good), json!(bad)),
            (anchored, json!(good), json!(bad)),
            (json!({"anyOf": [{"type": "null"}, own]}), json!(good), json!(bad)),
            (json!({"not": own}), json!(bad), json!(good)),
            (json!({"oneOf": [own, true]}), json!(bad), json!(good)),
            (json!({"if": own, "then": false}), json!(bad), json!(good)),
            (json!({"items": own}), json!([good, null]), json!([good, bad])),
            (json!({"prefixItems": [{"not": own}, own]}), json!([bad, good]), json!([good, bad])),
            (json!({"contains": own, "maxContains": 1}), json!([bad, good]), json!([good, good])),
            (json!({"unevaluatedProperties": own}), json!({"a": good}), json!({"a": bad})),
        ] {
            assert!(fits(&schema, &taken) && !fits(&schema, &refused), "{schema}");
        }
    }
}

#[test]
fn one_call_does_not_change_the_answer_to_the_next() {
    for validator in in_each_dialect(json!({"items": {"not": {"type": "number", "multipleOf": 2}}}))
    {
        for _ in 0..2 {
            for (list, expected) in [("[1]", true), ("[2]", false), ("[3, 3.0, 2]", false)] {
                match validator.validate(&list.parse().unwrap()) {
                    Err(InputFault::UnusableSchema(cause)) => panic!("{list}: {cause}"),
                    outcome => assert_eq!(outcome.is_ok(), expected, "{list}"),
                }
            }
        }
    }
}

#[test]
fn formats_and_encodings_are_annotations_in_every_dialect() {
    let mut forms = vec![
        json!({"contentEncoding": "base64", "contentMediaType": "application/json"}),
        json!({"format": 5}),
        json!({"$ref": "#/definitions/Page<Zürich [1]>"}),
        json!({"$id": "my schema", "format": "uri"}),
    ];
    forms.extend(["uri", "email", "date-time", "regex", "ipv4"].map(|it| json!({"format": it})));
    let schema = json!({"allOf": forms, "definitions": {"Page<Zürich [1]>": {"type": "string"}}});
    for validator in in_each_dialect(schema) {
        assert_eq!(validator.validate(&json!("( Zürich")), Ok(()));
        assert!(validator.validate(&json!(5)).is_err());
    }
}

#[test]
fn formats_are_annotations_in_a_metaschema_that_is_referred_to() {
    for dialect in DIALECTS {
        let schema = json!({"$ref": dialect});
        let mut value = json!({"items": {"pattern": "(?=a)"}, "patternProperties": {"(?!a)": {}}});
        assert!(fits(&schema, &value), "{dialect}");
        value["items"]["type"] = json!(5);
        assert!(!fits(&schema, &value), "{dialect}");
    }
}

#[test]
fn names_and_data_that_look_like_keywords_are_left_alone() {
    let data = json!({"id": "a b", "format": "uri", "pattern": "(", "multipleOf": 0.5});
    let (text, number) = (json!({"type": "string"}), json!({"type": "number"}));
    let schema = json!({
        "properties": {"format": text, "pattern": text, "multipleOf": number, "next": {"$ref": "#"}},
        "dependencies": {"format": ["pattern"]},
        "default": data,
        "examples": [data],
    });
    for validator in in_each_dialect(schema) {
        assert_eq!(validator.unusable_pattern(), None);
        assert_eq!(validator.validate(&data), Ok(()));
        for wrong in [json!({"format": "a"}), json!({"pattern": 1}), json!({"multipleOf": "a"})] {
            assert!(validator.validate(&wrong).is_err(), "{wrong}");
        }
    }
    for schema in [json!({"const": data}), json!({"enum": [data]})] {
        assert!(fits(&schema, &data) && !fits(&schema, &json!({"id": "a b"})), "{schema}");
    }
}

#[test]
fn a_violation_says_what_the_schema_wants_and_never_quotes_the_value() {
    let (text, number) = (json!("hunter22"), json!(4321));
    let (list, object) = (json!([text, text]), json!({"a": text}));
    for (schema, value, expected) in [
        (json!({"pattern": r"^\d+$"}), &text, r"does not match the pattern `^\d+$`"),
        (json!({"pattern": r"^(?=\d)"}), &text, r"does not match the pattern `^(?=\d)`"),
        (json!({"type": "null"}), &text, "must be of type null, not string"),
        (json!({"const": "a"}), &text, r#"must be "a""#),
        (json!({"enum": ["a", 1]}), &text, r#"must be one of "a", 1"#),
        (json!({"minLength": 9}), &text, "must have at least 9 characters"),
        (json!({"maxLength": 1}), &text, "must have at most 1 character"),
        (
            json!({"oneOf": [{}, {}]}),
            &text,
            "must fit exactly one of the alternatives in the schema, but fits several",
        ),
        (
            json!({"anyOf": [{"const": 1}, {"enum": [2]}]}),
            &text,
            "fits none of the alternatives in the schema",
        ),
        (json!(false), &text, "is not allowed by the schema"),
        (json!({"minimum": 5000}), &number, "must be at least 5000"),
        (json!({"maximum": 5}), &number, "must be at most 5"),
        (json!({"exclusiveMinimum": 5000}), &number, "must be more than 5000"),
        (json!({"exclusiveMaximum": 5}), &number, "must be less than 5"),
        (json!({"multipleOf": 2.5}), &number, "must be a multiple of 2.5"),
        (json!({"uniqueItems": true}), &list, "must not contain the same item twice"),
        (json!({"maxItems": 1}), &list, "must have at most 1 item"),
        (
            json!({"contains": false}),
            &list,
            "must have at least 1 item of the kind that the schema's `contains` describes",
        ),
        (json!({"minProperties": 2}), &object, "must have at least 2 keys"),
        (json!({"dependentRequired": {"a": ["b"]}}), &object, "is required when `a` is given"),
    ] {
        let Err(InputFault::Violations(found)) = check(schema.clone(), value.clone()) else {
            panic!("{value} should not fit {schema}");
        };
        assert_eq!(found.iter().map(|it| &it.cause).collect::<Vec<_>>(), [expected]);
        assert!(found[0].argument.starts_with("default"), "{found:?}");
    }
}

#[test]
fn a_key_that_does_not_fit_is_named() {
    let schema = json!({"propertyNames": {"pattern": "^(?!_)"}});
    let Err(InputFault::Violations(found)) = check(schema, json!({"a": 1, "_b": 2})) else {
        panic!("it should not fit");
    };
    assert_eq!(found[0].cause, "has the key `_b`, which does not match the pattern `^(?!_)`");
}

#[test]
fn a_reference_that_loops_is_no_pass_under_not() {
    let schema = json!({"not": {"$ref": "#/$defs/a"}, "$defs": {"a": {"$ref": "#/$defs/a"}}});
    let validator = toolgate::gate::catalog::schema::Validator::compile(&schema);
    assert!(validator.ok().is_none_or(|it| it.validate(&json!({})).is_err()));
}
