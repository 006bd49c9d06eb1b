//! `init`, `schema`, `completions` and `--help`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Scratch, checkout};

#[test]
fn init_writes_a_working_workspace_and_never_overwrites() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run("init --json").json(0), json!({"created": "toolgate.json"}));
    let check = "check toolgate.json --agent billing --tool read_inbox --json";
    assert_eq!(scratch.run(check).json(0)["decision"], "allow");

    scratch.write("toolgate.json", "mine").run("init").assert_refused("already exists");
    assert_eq!(scratch.read("toolgate.json"), "mine");
}

#[test]
fn the_published_schema_is_current() {
    let published = fs::read_to_string(checkout("site/workspace.schema.json")).unwrap();
    assert!(
        Scratch::new().run("schema").stdout.lines().eq(published.lines()),
        "run: cargo run -q -- schema > site/workspace.schema.json"
    );
}

#[test]
fn the_schema_accepts_the_examples_and_refuses_mistakes() {
    let scratch = Scratch::new();
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:workspace", scratch.run("schema").json(0)).unwrap();
    let schema = compiler.compile("urn:workspace", &mut schemas).unwrap();
    for name in ["examples/payments.json", "examples/enforced.json"] {
        let example: Value = serde_json::from_str(&scratch.read(name)).unwrap();
        schemas.validate(&example, schema).unwrap();
    }
    for mistake in [
        json!({"version": 2}),
        json!({"version": 1, "agents": [{"id": "a", "scopes": []}]}),
        json!({"version": 1, "rules": [
            {"id": 1, "effect": "allow", "tool": "*", "priority": 1, "contraints": []}]}),
    ] {
        assert!(schemas.validate(&mistake, schema).is_err(), "{mistake}");
    }
}

#[test]
fn bash_completes_a_command() {
    let script = "source <(toolgate completions bash); COMP_WORDS=(toolgate ho); COMP_CWORD=1
        _toolgate toolgate ho toolgate; echo ${COMPREPLY[@]}";
    assert_eq!(Scratch::new().shell(script, "").stdout, "hook\n");
}

#[test]
fn every_command_shows_examples() {
    let scratch = Scratch::new();
    let help = scratch.run("--help").stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"check"), "{help}");
    for command in commands.iter().filter(|command| **command != "help") {
        let help = scratch.run(&format!("{command} --help")).stdout;
        assert!(help.contains(&format!("Examples:\n  toolgate {command}")), "{help}");
    }
}

#[test]
fn a_reader_that_leaves_early_gets_no_complaint() {
    let script = r#"yes '{"agent": "billing", "tool": "read_inbox"}' |
        toolgate check examples/payments.json --calls - | head -n 1; exit ${PIPESTATUS[1]}"#;
    let ran = Scratch::new().shell(script, "");
    assert_eq!((ran.status, ran.stdout.lines().count()), (2, 1));
    assert!(!ran.stderr.contains("error"), "{ran:?}");
}
