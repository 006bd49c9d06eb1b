//! Telling what kind of file a user has handed over, even if the file is broken.

use jsonc_parser::{Scanner, ScannerOptions, tokens::Token};

use crate::base::encoding::Encoding;
use crate::base::{ClientKind, json};
use crate::clients::{Clients, FileOutline, Resemblance};
use crate::gate::catalog::import::Listing;

/// The keys that give a workspace its content.
const CONTENT_KEYS: [&str; 7] =
    ["scope_implies", "servers", "agents", "tokens", "rules", "claude_code", "tests"];

/// Far more than either kind of file has.
const MOST_KEYS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Workspace,
    Settings(ClientKind),
    /// An MCP server's answer to `tools/list`.
    ToolList,
    /// The MCP servers that a client starts, as in `.mcp.json`.
    ServerList,
    /// A transcript, or a log of hook events.
    History,
}

/// Whether the name alone marks a file as history, which can be too large to read at once.
pub fn has_history_name(name: &str) -> bool {
    name.ends_with(".jsonl")
}

/// The content decides. The name, which may be empty, counts only if the content does not.
/// A doubtful file is taken for a workspace, because that loader refuses what it does not know.
pub fn classify(name: &str, bytes: &[u8]) -> FileKind {
    let (encoding, bytes) = Encoding::of(bytes);
    // UTF-16 without a byte-order mark still shows its keys between the zero bytes.
    let text = &encoding.decode_lossy(bytes).replace(['\0', '\u{fffd}', '\u{feff}'], "");
    if is_history(text) {
        return FileKind::History;
    }
    let keys = &outer_keys(text);
    let has = |names: &[&str]| keys.iter().any(|key| names.contains(&key.as_str()));
    let by_mcp_keys = (has(&["tools", "jsonrpc", "result"]).then_some(FileKind::ToolList))
        .or(has(&["mcpServers"]).then_some(FileKind::ServerList));
    let file = FileOutline { name, text, keys, has_mcp_keys: by_mcp_keys.is_some() };
    let (version, content) = (file.has_key_like(&["version"]), file.has_key_like(&CONTENT_KEYS));
    let settings = |wanted: Resemblance| {
        let client = Clients::unconfigured().iter().find(|it| it.resemblance(&file) == wanted)?;
        Some(FileKind::Settings(client.kind()))
    };
    (version && content)
        .then_some(FileKind::Workspace)
        .or_else(|| settings(Resemblance::Certain))
        .or((has(&["version"]) || has(&CONTENT_KEYS)).then_some(FileKind::Workspace))
        .or_else(|| Listing::resembles(text).then_some(FileKind::ToolList))
        .or_else(|| settings(Resemblance::Possible).filter(|_| !version && !content))
        .or(by_mcp_keys)
        .unwrap_or(FileKind::Workspace)
}

fn is_history(text: &str) -> bool {
    let has_key = |line: &str, key: &str| {
        line.contains(key) && json::parse(line).is_ok_and(|record| record.get(key).is_some())
    };
    text.lines().take(10).any(|line| has_key(line, "sessionId") || has_key(line, "tool_input"))
}

/// The keys of the outermost object, as far as the text can be followed.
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
