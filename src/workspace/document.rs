//! Reading a file that holds a policy: a workspace, or a client's settings.

use std::path::Path;

use super::{FileKind, Workspace, classify};
use crate::base::{ClientKind, Layer, Problem, json, limits, text};
use crate::clients::{Client, Clients, Discovery, FileError, FileSystem};

#[derive(Clone, Debug, PartialEq)]
pub enum Document {
    Workspace(Box<Workspace>),
    /// A settings file's text, decoded as the client would. The text need not be valid settings.
    Settings(ClientKind, String),
}

impl Document {
    /// `name` is the file's name, or empty if it has none.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, Problem> {
        Self::read_with(name, bytes, |client| Ok(client.decode(bytes)))
    }

    /// Like [`Document::read`], but fails if decoding would lose a character. Use this for a file
    /// that may be saved again.
    pub fn read_whole(name: &str, bytes: &[u8]) -> Result<Self, Problem> {
        Self::read_with(name, bytes, |client| client.decode_whole(bytes))
    }

    fn read_with(
        name: &str,
        bytes: &[u8],
        decode: impl Fn(&dyn Client) -> Result<String, Problem>,
    ) -> Result<Self, Problem> {
        text::check_size(bytes.len())?;
        let (kind, help) = match classify(name, bytes) {
            FileKind::Workspace => {
                return Ok(Self::Workspace(Box::new(Workspace::load(&text::decode(bytes)?)?)));
            }
            FileKind::Settings(client) => {
                let text = decode(Clients::unconfigured().require(client)?)?;
                if client != ClientKind::Codex {
                    json::check_bounds(&text, limits::SETTINGS_VALUES)?;
                }
                return Ok(Self::Settings(client, text));
            }
            FileKind::ToolList => (
                "an MCP server's list of tools",
                "to write rules for these tools, use `toolgate import --from`, or choose Open your file in the Toolgate page",
            ),
            FileKind::ServerList => (
                "a client's configuration of MCP servers",
                "Claude Code's permission rules are in `.claude/settings.json` and `~/.claude/settings.json`, \
                 so use one of those. To write rules for a server, import its tools with `toolgate import --from`",
            ),
            FileKind::History => (
                "a transcript of calls",
                "to check these calls against your rules, use `toolgate replay` or the page's Replay tab",
            ),
        };
        Err(Problem::new(format!("this is {kind}, not a workspace or a settings file")).help(help))
    }
}

/// Whether a file could as well be any client's: it is blank, or it has no key that says whose it is.
fn is_unclear(name: &str, bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let has_owner = ["\"version\"", "\"permissions\""].iter().any(|key| text.contains(key));
    !has_owner
        && matches!(
            classify(name, bytes),
            FileKind::Workspace | FileKind::Settings(ClientKind::ClaudeCode)
        )
}

impl Workspace {
    /// Opens a workspace file, a settings file or a project folder. A settings file is read as
    /// `layer`, if that is given. A folder stands for each client that has files in it and for
    /// `client`, and a file that is not plainly anything else is taken for that client's.
    pub fn open(
        disk: &mut dyn FileSystem,
        path: &Path,
        layer: Option<Layer>,
        client: Option<ClientKind>,
    ) -> Result<(Self, Discovery), FileError> {
        let (mut workspace, mut found) = (Self::empty(""), Discovery::default());
        if disk.is_folder(path) {
            let is_used = |kind: &ClientKind| {
                Self::empty("").config_mut(*kind).is_some_and(|it| it.is_used_in(disk, path))
            };
            let used = client.map_or_else(
                || ClientKind::ALL.into_iter().filter(is_used).collect(),
                |it| vec![it],
            );
            for client in if used.is_empty() { vec![ClientKind::ClaudeCode] } else { used } {
                let Some(config) = workspace.config_mut(client) else { continue };
                let own = config.read_project(disk, path)?;
                found.files.extend(own.files);
                found.missing.extend(own.missing);
                found.warnings.extend(own.warnings);
            }
            workspace.check_size().map_err(|problem| FileError::new(path, problem))?;
            return Ok((workspace, found));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let bytes = disk.read(path)?;
        let document = match client
            .filter(|it| *it != ClientKind::ClaudeCode)
            .and_then(|it| Clients::unconfigured().get(it))
        {
            Some(client) if is_unclear(&name, &bytes) => {
                Ok(Document::Settings(client.kind(), client.decode(&bytes)))
            }
            _ => Document::read(&name, &bytes),
        };
        match document.map_err(|it| FileError::new(path, it))? {
            Document::Workspace(whole) => workspace = *whole,
            Document::Settings(client, text) => {
                if let Some(config) = workspace.config_mut(client) {
                    found.files.push(config.read_file(disk, path, text, layer)?);
                }
            }
        }
        Ok((workspace, found))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_known_even_when_broken() {
        for text in [
            "{}",
            r#"{"permissions": {"allow": ["Read",]}}"#,
            "// mine\n{permissions: {'deny': []}}",
            r#"{"version": "2.0", "permissions": {}}"#,
            r#"{"permisions": {"deny": ["Read(C:\x)"]}}"#,
            r#"{"model": "opus"}"#,
            r#"{"defaultMode": "plan"}"#,
            r#"{"allowedTools": ["Bash"]}"#,
            r#"{"permissions.deny": ["Bash"]}"#,
            r#"{"claude": {"permissions": {}}}"#,
        ] {
            assert_eq!(
                Document::read("a.json", text.as_bytes()),
                Ok(Document::Settings(ClientKind::ClaudeCode, text.into()))
            );
        }
        for text in ["[]", r#"{"tools": ["Read"]}"#] {
            assert!(matches!(classify("settings.json", text.as_bytes()), FileKind::Settings(_)));
        }
        let tools = br#"{"tools": [{"name": "a", "inputSchema": {}}]}"#;
        assert_eq!(classify("settings-server.json", tools), FileKind::ToolList);
    }

    #[test]
    fn a_workspace_with_a_line_like_a_history_record_is_read() {
        let text = r#"{"version": 1, "tests": [{"name": "n", "expect": "deny",
            "call": {"agent": "a", "tool": "t", "input":
            {"sessionId": "s"}
        }}]}"#;
        assert!(matches!(Document::read("", text.as_bytes()), Ok(Document::Workspace(_))));
    }

    #[test]
    fn a_workspace_with_a_mistake_is_refused_whatever_its_name() {
        for text in [
            r#"{"verison": 1}"#,
            r#"{"rules": []}"#,
            r#"{"version": 1, "rules": [],}"#,
            r#"{"version": 1, "rules": [], "permissions": {}}"#,
            r#"{"name": "C:\x", "version": 1}"#,
            r#"{"claude-code": {"settings": {"project": {"permissions": {}}}}}"#,
        ] {
            assert!(Document::read("settings.json", text.as_bytes()).is_err(), "{text}");
        }
        assert!(Document::read("toolgate.json", b"").is_err());
        assert_eq!(
            classify("a.json", br#"{"tools": [{"name": "permissions"}]}"#),
            FileKind::ToolList
        );
    }
}
