//! `toolgate import`, `kill` and `revive`, and the settings that `toolgate proxy` writes. The tests in
//! `tests/mcp/` run real servers.

use serde_json::{Value, json};

use crate::support::Scratch;

/// A server whose one tool is named by `$TOOL`. It leaves a file, which shows that it ran.
const SERVER: &str = r#"touch ran; read -r _; echo 'Starting...'; echo '{"id":"initialize","result":{}}'; read -r _; read -r _
echo "{\"id\":\"tools-0\",\"result\":{\"tools\":[{\"name\":\"$TOOL\",\"inputSchema\":{}}]}}""#;

fn with_server() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("server", SERVER);
    scratch
}

fn policy(scratch: &Scratch) -> Value {
    serde_json::from_str(&scratch.read("p.json")).unwrap()
}

#[test]
fn a_configuration_is_shown_and_run_only_with_consent() {
    let scratch = with_server();
    let env = json!({"TOOL": "${UNSET_NAME:-find}", "API_KEY": "hunter2hunter2"});
    let servers = json!({"a": {"command": "sh", "args": ["server"], "env": env}, "web": {"url": "https://a.example"}});
    scratch.write(".mcp.json", json!({"mcpServers": servers}).to_string());
    let unasked = scratch.pipe("import p.json --from .mcp.json", "y\n");
    unasked.assert_refused("API_KEY=<secret> sh server");
    assert!(!scratch.path("ran").exists() && !scratch.path("p.json").exists());

    let ran = scratch.run("import p.json --from .mcp.json --yes");
    assert!(ran.status == 0 && ran.stderr.contains("web is skipped"), "{ran:#?}");
    assert_eq!(
        policy(&scratch)["agents"],
        json!([{"id": "assistant", "scopes": ["a:use"], "default_mode": "ask"}])
    );
    assert_eq!(policy(&scratch)["servers"][0]["tools"][0]["name"], "find");
    assert!(!scratch.read("p.json").contains("hunter2"));
}

#[test]
fn each_clients_file_is_imported_and_then_edited_in_place() {
    let proxy =
        r#""proxy", "p.json", "--agent", "assistant", "--server", "a", "--", "sh", "server""#;
    for (name, before, after) in [
        (
            ".mcp.json",
            r#"{"mcpServers": {"a": {"command": "sh", "args": ["server"], "env": {"TOOL": "t"}}}}"#,
            format!(r#"{{"mcpServers": {{"a": {{"command": "toolgate", "args": [{proxy}], "env""#),
        ),
        (
            "mcp.json",
            "\u{feff}// mine\r\n{\"servers\": {\"a\": {\"command\": \"sh\", \"args\": [\"server\"], \"env\": {\"TOOL\": \"t\"},}}}",
            "\u{feff}// mine\r\n{\"servers\": {\"a\": {\"command\": \"toolgate\"".to_owned(),
        ),
        (
            "opencode.json",
            r#"{"mcp": {"a": {"type": "local", "command": ["sh", "server"], "environment": {"TOOL": "t"}}}}"#,
            format!(r#"{{"mcp": {{"a": {{"type": "local", "command": ["toolgate", {proxy}]"#),
        ),
        (
            "config.toml",
            "# mine\n[mcp_servers.a]\ncommand = 'sh'\nargs = ['server']\nenv = { TOOL = 't' }\n",
            "# mine\n[mcp_servers.a]\ncommand = \"toolgate\"\nargs = [\"proxy\", \"/".to_owned(),
        ),
    ] {
        let scratch = with_server();
        scratch.write(name, before);
        assert_eq!(scratch.run(&format!("import p.json --from {name} -y")).status, 0, "{name}");
        for is_first in [true, false] {
            let report = scratch
                .run(&format!("proxy p.json --agent assistant --install {name} --json"))
                .json(0);
            assert_eq!(report["written"], is_first);
            assert!(scratch.read(name).starts_with(&after), "{}", scratch.read(name));
        }
        let check = scratch.run(&format!("import p.json --from {name} -y --check"));
        assert_eq!((check.status, check.stdout.as_str()), (0, "a: 1 tool, unchanged\n"));
    }
}

#[test]
fn a_command_without_arguments_gets_them_in_every_way_of_writing_it() {
    let scratch = Scratch::new();
    for text in [
        r#"{"mcpServers": {"shop": {"command": "x"}}}"#,
        "[mcp_servers.shop]\r\ncommand = 'x' # mine\r\n",
        "[mcp_servers]\nshop.command = 'x'\n",
        "mcp_servers = { shop = { command = 'x' } }\n",
    ] {
        let ran = scratch
            .write("config", text)
            .run("proxy examples/enforced.json --agent support --install config");
        assert!(
            ran.status == 0 && scratch.read("config").contains(r#""--", "x"]"#),
            "{text}: {ran:#?}"
        );
    }
}

#[test]
fn printed_settings_keep_every_word_as_it_is() {
    let scratch = Scratch::new();
    let word = "it's \"a\" \\ $(b)\n";
    for client in ["claude-code", "codex", "opencode"] {
        let script = format!(
            r#"IFS= read -rd '' word; toolgate proxy examples/enforced.json --agent support --server shop --print-settings --client {client} -- "$word""#
        );
        let servers =
            toolgate::clients::servers::read(&scratch.shell(&script, word).stdout).unwrap();
        assert_eq!(
            (servers[0].name.as_str(), servers[0].command.last().unwrap().as_str()),
            ("shop", word)
        );
    }
}

#[test]
fn a_saved_list_is_imported_and_checked_and_keeps_scopes_and_limits() {
    let scratch = Scratch::new();
    let list = |description| {
        json!({"tools": [{"name": "t", "description": description, "inputSchema": {}}]}).to_string()
    };
    scratch
        .write("tools.json", list("Old."))
        .run("import p.json --from tools.json")
        .assert_refused("--server");
    let import = "import p.json --server s --from tools.json";
    scratch.run(&format!("{import} --check")).assert_refused("no such file");
    assert_eq!(scratch.run(import).status, 0);
    scratch
        .write("p.json", scratch.read("p.json").replace("s:use", "mine"))
        .write("tools.json", list("New."));
    let drift = scratch.run(&format!("{import} --check --json")).json(1);
    assert_eq!(
        drift["servers"][0]["changed"],
        json!([["t", [{"path": "description", "before": "Old.", "after": "New."}]]])
    );
    assert_eq!(scratch.run(import).status, 0);
    assert_eq!(policy(&scratch)["servers"][0]["tools"][0]["required_scope"], "mine");
    assert!(
        scratch
            .run("import p.json --server other --from tools.json")
            .stdout
            .contains("No agent has the scope other:use")
    );
}

#[test]
fn a_server_or_a_proxy_that_cannot_start_says_why_and_changes_nothing() {
    let scratch = Scratch::new();
    scratch.write("unset.json", r#"{"mcpServers": {"s": {"command": "${UNSET_NAME}"}}}"#);
    for (line, cause) in [
        ("import p.json --server s -- ./missing", "could not be started"),
        ("import p.json --server s -- false", "ended before it listed its tools"),
        ("import p.json --server s --timeout 1 -- sleep 600", "within 1 s"),
        ("import p.json --from unset.json --yes", "`UNSET_NAME` is not set"),
        ("import p.json --from examples/enforced.json --yes", "starts no MCP server"),
        ("proxy p.json --agent a --server s -- touch ran", "no such file"),
        (
            "proxy examples/enforced.json --agent suport --server shop -- touch ran",
            "did you mean `support`",
        ),
        ("proxy examples/enforced.json --token t --server shop -- touch ran", "no token `t`"),
        (
            "proxy examples/enforced.json --agent support --server shoq -- touch ran",
            "did you mean `shop`",
        ),
        ("kill examples/enforced.json suport", "did you mean `support`"),
    ] {
        scratch.run(line).assert_refused(cause);
    }
    assert!(!scratch.path("p.json").exists() && !scratch.path("ran").exists());
}

#[test]
fn kills_at_the_same_moment_all_take_effect_and_revivals_restore_the_text() {
    let scratch = Scratch::new();
    let agents = Vec::from_iter(
        (0..12).map(|n| format!(r#"{{"id": "a{n}",   "scopes": [], "default_mode": "ask"}}"#)),
    );
    let text = format!("{{\"version\": 1,\r\n\"agents\": [\r\n{}]}}", agents.join(",\r\n"));
    let all = |command| {
        scratch
            .shell(
                &format!("for n in $(seq 0 11); do toolgate {command} p.json a$n & done; wait"),
                "",
            )
            .stderr
    };
    scratch.write("p.json", &text);
    assert_eq!(all("kill"), "");
    assert!(policy(&scratch)["agents"].as_array().unwrap().iter().all(|it| it["killed"] == true));
    assert_eq!(all("revive"), "");
    assert_eq!(scratch.read("p.json"), text);
}
