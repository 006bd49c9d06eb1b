//! Guesses what kind of file a user has given, even if the file is not valid JSON.

use jsonc_parser::{Scanner, ScannerOptions, tokens::Token};

use super::Workspace;
use crate::base::encoding::Encoding;
use crate::base::{ClientKind, json};
use crate::clients::{Clients, FileOutline, Resemblance};
use crate::gate::catalog::import::Listing;

/// The top-level keys that are typical of a workspace, besides those of the clients.
const CONTENT_KEYS: [&str; 6] = ["scope_implies", "servers", "agents", "tokens", "rules", "tests"];

/// Scanning stops after this many keys, far more than a workspace or a settings file has.
const MOST_KEYS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Workspace,
    Settings(ClientKind),
    /// An MCP server's answer to `tools/list`.
    ToolList,
    /// The MCP servers that a client starts, as in `.mcp.json` or `~/.claude.json`.
    ServerList,
    /// A transcript, a log of hook events, or the gate's own log.
    History,
}

/// Whether the name alone marks a file as history, which can be too large to read at once.
pub fn has_history_name(name: &str) -> bool {
    name.ends_with(".jsonl")
}

/// Classifies a file by its content. The name, which may be empty, is used only if the content is
/// inconclusive. A file that is still in doubt counts as a workspace, because the workspace loader
/// rejects unknown keys with a clear message.
pub fn classify(name: &str, bytes: &[u8]) -> FileKind {
    let (encoding, bytes) = Encoding::of(bytes);
    // Dropping zero bytes makes the keys readable even in UTF-16 that has no byte-order mark.
    let text = &encoding.decode_lossy(bytes).replace(['\0', '\u{fffd}', '\u{feff}'], "");
    // In a workspace, a test's input may sit on a line of its own and look like a history record.
    if is_history(text) && Workspace::load(text).is_err() {
        return FileKind::History;
    }
    let keys = &outer_keys(text);
    let has = |names: &[&str]| keys.iter().any(|key| names.contains(&key.as_str()));
    let by_mcp_keys = (has(&["tools", "jsonrpc", "result"]).then_some(FileKind::ToolList))
        .or(has(&["mcpServers"]).then_some(FileKind::ServerList));
    let file = FileOutline { name, text, keys, has_mcp_keys: by_mcp_keys.is_some() };
    let content_keys = &[&CONTENT_KEYS[..], &ClientKind::ALL.map(ClientKind::key)].concat();
    let (version, content) = (file.has_key_like(&["version"]), file.has_key_like(content_keys));
    let settings = |wanted: Resemblance| {
        // Claude Code comes last, because the others' files can have keys that it has too.
        let client =
            Clients::unconfigured().iter().filter(|it| it.resemblance(&file) == wanted).last()?;
        Some(FileKind::Settings(client.kind()))
    };
    let tool_list = || Listing::resembles(text).then_some(FileKind::ToolList);
    (version && content)
        .then_some(FileKind::Workspace)
        .or_else(|| settings(Resemblance::Certain))
        .or((has(&["version"]) || has(content_keys)).then_some(FileKind::Workspace))
        // `~/.claude.json` shares some keys with settings, such as `theme`.
        .or(has(&["numStartups"]).then_some(FileKind::ServerList))
        // A schema marks a list of tools even in a file whose name suggests settings.
        .or_else(|| tool_list().filter(|_| text.contains("\"inputSchema\"")))
        .or_else(|| settings(Resemblance::Possible).filter(|_| !version && !content))
        .or_else(tool_list)
        .or(by_mcp_keys)
        .unwrap_or(FileKind::Workspace)
}

/// Whether one of the first lines is a transcript record, a hook event or an event of the gate's log.
fn is_history(text: &str) -> bool {
    let has_key = |line: &str, key: &str| {
        line.contains(key) && json::parse(line).is_ok_and(|record| record.get(key).is_some())
    };
    text.lines().take(10).any(|line| {
        has_key(line, "sessionId")
            || has_key(line, "tool_input")
            || has_key(line, "on_behalf_of")
            || line.contains("session_meta") && has_key(line, "payload")
    })
}

/// The keys of the outermost object, up to the first token that cannot be scanned.
fn outer_keys(text: &str) -> Vec<String> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let (mut keys, mut depth, mut name) = (Vec::new(), 0_isize, None);
    while keys.len() < MOST_KEYS
        && let Ok(Some(token)) = scanner.scan()
    {
        match token {
            Token::OpenBrace | Token::OpenBracket => depth += 1,
            Token::CloseBrace | Token::CloseBracket => depth -= 1,
            Token::String(string) => name = Some(string.into_owned()),
            Token::Word(word) => name = Some(word.to_owned()),
            Token::Colon if depth <= 1 => keys.extend(name.take()),
            _ => {}
        }
    }
    keys
}
