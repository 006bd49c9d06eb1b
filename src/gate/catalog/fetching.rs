//! How a user gets a server's `tools/list` result, which the page cannot fetch by itself.

use serde_json::Value;

use crate::base::text::shell_word;
use crate::base::{Problem, json};

const INSPECTOR: &str = "npx @modelcontextprotocol/inspector --cli";

/// A command that saves the tools of a server. `configured` is the path of a client's configuration
/// and the server's name in it. Without it, the user fills in the command that starts the server.
pub fn command(configured: Option<(&str, &str)>) -> String {
    let server = match configured {
        Some((file, name)) => {
            format!("--config {} --server {}", shell_word(file), shell_word(name))
        }
        None => "YOUR-SERVER-COMMAND".to_owned(),
    };
    format!("{INSPECTOR} {server} --method tools/list > tools.json")
}

/// The names of the servers in a client's configuration, such as `.mcp.json`. Nothing else is taken
/// from it, because it often contains secrets.
pub fn configured_servers(text: &str) -> Result<Vec<String>, Problem> {
    let servers = json::parse(text)?.get("mcpServers").and_then(Value::as_object).cloned();
    Ok(servers.into_iter().flatten().map(|(name, _)| name).collect())
}
