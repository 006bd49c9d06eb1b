//! Good input for each parser, from the worked cases and the examples, for mutation to start from.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use toolgate::workspace::Workspace;
use toolgate::workspace::link::Link;

use super::targets::signed_token;

const EXAMPLE: &str = include_str!("../../../examples/payments.json");

fn parse(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn gate_cases() -> Vec<Value> {
    parse(include_str!("../../gate/cases.jsonl"))
}

fn client_cases() -> Vec<Value> {
    parse(include_str!("../../claude_code/cases.jsonl"))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

pub fn workspaces() -> Vec<String> {
    let cases = gate_cases().into_iter().map(|case| case["workspace"].to_string());
    cases.chain([EXAMPLE.to_owned()]).collect()
}

pub fn constraints() -> Vec<String> {
    let mut seeds = Vec::new();
    for case in gate_cases() {
        for constraint in
            items(&case["workspace"]["rules"]).flat_map(|it| items(&it["constraints"]))
        {
            let inputs = items(&case["cases"]).map(|it| &it["call"]["input"]);
            seeds.extend(inputs.take(8).map(|input| format!("{constraint}\n{input}")));
        }
    }
    seeds
}

pub fn patterns() -> Vec<String> {
    owned(&[
        "^[\\w.+-]+@acme\\.example$\na.b@acme.example",
        "(?i)\\b(?:drop|delete)\\s+\\S{1,9}\\B\nDROP tablé",
        "(?s:.)[^\\d\\u00e9-\\u{1F600}]\\x41\\cJ?\\p{L}*?[[:alpha:]]|(?<n>a{2,})\néxAb",
    ])
}

pub fn schemas() -> Vec<String> {
    let list = json!({"type": "array", "items": {"$ref": "#"}, "uniqueItems": true});
    let word = json!({"$anchor": "w", "$id": "word", "pattern": "^\\w+$", "enum": ["a"]});
    let schemas = [
        json!({"properties": {"a": {"anyOf": [list, {"$ref": "word#w"}]}}, "$defs": {"w": word}}),
        json!({"propertyNames": {"$dynamicRef": "#n"}, "$dynamicAnchor": "n", "required": ["a"]}),
        json!({"$schema": "http://json-schema.org/draft-07/schema#", "additionalProperties":
            {"items": {"format": "date-time", "minimum": 1, "multipleOf": 2}}}),
    ];
    schemas
        .iter()
        .map(|schema| format!("{schema}\n{}", json!({"a": [{"a": "b"}, "c", 3]})))
        .collect()
}

pub fn settings() -> Vec<String> {
    let text = |case: Value| match case["settings_text"]["project"].as_str() {
        Some(text) => Some(text.to_owned()),
        None => case["settings"].get("project").map(Value::to_string),
    };
    let loose = "// mine\n{permissions: {'deny': [\"Read(C:\\x)\", \"Bash(TOKEN=abcd1234 x)\",]}}";
    client_cases().into_iter().filter_map(text).chain([loose.to_owned()]).collect()
}

pub fn rules() -> Vec<String> {
    let mut seeds = Vec::new();
    for case in client_cases() {
        let permissions = &case["settings"]["project"]["permissions"];
        let rules = items(&permissions["allow"]).chain(items(&permissions["deny"]));
        for (rule, call) in rules.filter_map(Value::as_str).zip(items(&case["calls"])) {
            let first = call["input"].as_object().and_then(|input| input.values().next()?.as_str());
            seeds.push(format!("{rule}\n{}", first.unwrap_or_default()));
        }
    }
    seeds
}

pub fn shell_lines() -> Vec<String> {
    let cases = client_cases();
    let calls = cases.iter().flat_map(|case| items(&case["calls"]));
    let commands = calls.filter_map(|call| call["input"]["command"].as_str());
    commands.filter(|command| command.len() < 300).map(str::to_owned).collect()
}

/// The texts of the files with this ending in the recordings of Codex and opencode.
pub fn files(ending: &str) -> Vec<String> {
    let all = [
        include_str!("../../codex/cases.jsonl"),
        include_str!("../../codex/probes.jsonl"),
        include_str!("../../opencode/cases.jsonl"),
        include_str!("../../opencode/probes.jsonl"),
    ];
    let scenarios = Vec::from_iter(all.into_iter().flat_map(parse));
    let files = scenarios.iter().filter_map(|it| it["files"].as_object()).flatten();
    let texts =
        files.filter(|(name, _)| name.ends_with(ending)).filter_map(|(_, text)| text.as_str());
    BTreeSet::from_iter(texts).into_iter().map(str::to_owned).collect()
}

pub fn tokens() -> Vec<String> {
    vec![signed_token().2.clone()]
}

pub fn links() -> Vec<String> {
    let pack =
        |text: &String| Link { workspace: Workspace::load(text).unwrap(), call: None }.pack();
    workspaces().iter().take(3).map(pack).collect()
}

pub fn listings() -> Vec<String> {
    let tool = json!({"name": "a", "annotations": {"readOnlyHint": true}, "inputSchema": {}});
    let page = json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": [tool], "nextCursor": "2"}});
    vec![
        json!([tool]).to_string(),
        format!("{page}\n{page}"),
        format!("event: message\ndata: {page}\n\n"),
    ]
}

pub fn histories() -> Vec<String> {
    let event = r#"{"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"file_path":"/é"},"cwd":"/a","permission_mode":"plan"}"#;
    let records = include_str!("../../../examples/history.jsonl").lines().take(30);
    let codex =
        include_str!("../../codex/session.jsonl").lines().filter(|it| it.contains("call_id"));
    records.chain(codex).map(|record| format!("{record}\n{event}\n{{\"tool\":\"Bash\"}}")).collect()
}

pub fn servers() -> Vec<String> {
    owned(&[
        r#"{"mcpServers": {"a": {"command": "${A:-a}", "env": {"K": "v"}}, "b": {"command": "b", "args": ["c"]}}}"#,
        r#"{"mcp": {"a": {"type": "local", "command": ["{env:A}", "b"]}, "b": {"url": "c"},}} // mine"#,
        "[mcp_servers]\na = { command = 'a' }\nb.command = \"b\"\n[mcp_servers.c]\ncommand = 'c'\nargs = []\n",
    ])
}
