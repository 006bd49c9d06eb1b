use serde_json::{Value, json};
use toolgate::gate::catalog::import::{Difference, Listing};

fn tool(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}})
}

#[test]
fn every_form_of_a_list_gives_the_same_tools() {
    let (a, b) = (tool("a"), tool("b"));
    let first = json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": [a], "nextCursor": ""}});
    let last = json!({"tools": [b]});
    for text in [
        json!({"result": {"tools": [a, b]}}).to_string(),
        json!([a, b]).to_string(),
        json!([first, last]).to_string(),
        format!("\u{feff}{first:#}\r\n\r\n{last}\r\n{last}"),
    ] {
        let listing = Listing::read(&text).unwrap();
        let names: Vec<_> = listing.tools.iter().map(|tool| tool.name.as_str()).collect();
        assert_eq!(
            (names, listing.is_incomplete(), Listing::resembles(&text)),
            (vec!["a", "b"], false, true)
        );
    }
    assert!(Listing::read(&first.to_string()).unwrap().is_incomplete());
    assert!(!Listing::resembles(toolgate::enforce::EXAMPLE));
}

#[test]
fn what_is_no_list_is_refused_with_its_cause() {
    let twin = json!({"name": "a", "inputSchema": {}});
    for (text, cause) in [
        (json!({"error": {"code": 1, "message": "Unauthorized"}}).to_string(), "Unauthorized"),
        (
            json!([tool("a"), {"name": "b"}]).to_string(),
            "tools[1]: the tool `b` has no `inputSchema`",
        ),
        (json!([tool("a"), twin]).to_string(), "two different tools"),
        ("{\"tools\": [\n{]}".to_owned(), "line 2"),
    ] {
        let message = Listing::read(&text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_server_cannot_choose_its_own_scope() {
    let mut sly = tool("a");
    sly["required_scope"] = json!("everyone");
    let (server, _) = Listing::read(&json!([sly]).to_string()).unwrap().merge("s", None, "s:use");
    assert_eq!(serde_json::to_value(&server.tools[0]).unwrap()["required_scope"], "s:use");
}

#[test]
fn files_without_a_cursor_are_different_servers() {
    let file = |name: &str, tool: &str, cursor: Option<&str>| {
        let page = json!({"tools": [{"name": tool, "inputSchema": {}}], "nextCursor": cursor});
        (name.to_owned(), page.to_string())
    };
    let files =
        vec![file("git", "a", None), file("hub-2", "c", None), file("hub-1", "b", Some("2"))];
    let servers = Listing::by_server(files).into_iter().map(|(name, text)| {
        json!([
            name,
            Vec::from_iter(Listing::read(&text).unwrap().tools.into_iter().map(|it| it.name))
        ])
    });
    assert_eq!(Value::from_iter(servers), json!([["git", ["a"]], ["hub-2", ["b", "c"]]]));
}

#[test]
fn a_nested_change_is_given_with_its_value_before_and_after() {
    let listing = |path: Value| {
        let schema = json!({"type": "object", "properties": {"path": path}});
        let tools = json!([{"name": "a", "inputSchema": schema}, tool("b")]);
        Listing::read(&tools.to_string()).unwrap()
    };
    let (old, _) = listing(json!({"type": "string", "maxLength": 9})).merge("s", None, "s:use");
    let (_, changes) = listing(json!({"type": "array"})).merge("s", Some(&old), "s:use");
    let at = |key: &str, before, after| Difference {
        path: format!("inputSchema.properties.path.{key}"),
        before,
        after,
    };
    let expected = vec![
        at("type", Some(json!("string")), Some(json!("array"))),
        at("maxLength", Some(json!(9)), None),
    ];
    assert_eq!(changes.changed, [("a".to_owned(), expected)]);
}

#[test]
fn a_servers_name_stays_one_word_in_the_command_that_imports_it() {
    let name = r#"it's "a" $(echo b)"#;
    // The shell prints the arguments instead of running the command.
    let script = format!(r"printf '%s\n' {}", toolgate::enforce::setup::command_for_server(name));
    let output = std::process::Command::new("bash").args(["-c", &script]).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap().lines().nth(4), Some(name));
}
