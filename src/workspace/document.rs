//! Telling a workspace from a Claude Code settings file, even where either is broken.

use jsonc_parser::{Scanner, ScannerOptions, tokens::Token};

use super::Workspace;
use crate::base::problem::Problem;
use crate::base::{json, limits, text};
use crate::clients::claude_code::settings;

/// The keys that give a workspace its content.
const CONTENT_KEYS: [&str; 7] =
    ["scope_implies", "servers", "agents", "tokens", "rules", "claude_code", "tests"];

/// Far more than either kind of file has.
const MOST_KEYS: usize = 10_000;

/// A file that a user hands over.
#[derive(Clone, Debug, PartialEq)]
pub enum Document {
    Workspace(Box<Workspace>),
    /// The text as the client gets it. Whether the client then reads it is for the client to say.
    Settings(String),
}

impl Document {
    /// The content decides. `name`, which may be empty, counts only where that says nothing.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, Problem> {
        text::check_size(bytes.len())?;
        let as_settings = settings::decode(bytes);
        if Self::is_settings(name, &as_settings) {
            json::check_bounds(&as_settings, limits::SETTINGS_VALUES)?;
            return Ok(Self::Settings(as_settings));
        }
        if let Some(problem) = other_kind(&outer_keys(&as_settings)) {
            return Err(problem);
        }
        Ok(Self::Workspace(Box::new(Workspace::load(&text::decode(bytes)?)?)))
    }

    /// As [`Document::read`], for a file that is kept and may be saved again.
    pub fn read_whole(name: &str, bytes: &[u8]) -> Result<Self, Problem> {
        match Self::read(name, bytes)? {
            Self::Settings(_) => settings::decode_whole(bytes).map(Self::Settings),
            workspace => Ok(workspace),
        }
    }

    /// What is in doubt is taken for a workspace, whose loader refuses what it does not know.
    pub fn is_settings(name: &str, text: &str) -> bool {
        // UTF-16 that the client cannot read still shows its keys between the zero bytes.
        let text = text.replace(['\0', '\u{fffd}', '\u{feff}'], "");
        let keys = outer_keys(&text);
        let has = |known: &[&str]| {
            keys.iter().any(|key| text::near_miss(key, known.iter().copied()).is_some())
        };
        let (version, content) = (has(&["version"]), has(&CONTENT_KEYS));
        if keys.iter().any(|key| key == "permissions") {
            return !(version && content);
        }
        let known = |key: &String| settings::top_level_keys().any(|known| known == key);
        if version || (content && !keys.iter().all(known)) {
            return false;
        }
        keys.iter().any(known)
            || has(&[
                "permissions",
                "allow",
                "deny",
                "defaultMode",
                "allowedTools",
                "disallowedTools",
                "additionalDirectories",
                "disableBypassPermissionsMode",
                "PreToolUse",
            ])
            || (!keys.is_empty() && other_kind(&keys).is_none() && text.contains("\"permissions"))
            || text.split_whitespace().flat_map(str::chars).eq("{}".chars())
            || text.contains("claude-code-settings.json")
            || (name.to_lowercase().contains("settings") && !text.contains("\"version\""))
    }
}

/// Names the MCP files that people hand over in place of a workspace.
fn other_kind(keys: &[String]) -> Option<Problem> {
    let has = |names: &[&str]| keys.iter().any(|key| names.contains(&key.as_str()));
    let (kind, help) = if has(&["version"]) || has(&CONTENT_KEYS) {
        return None;
    } else if has(&["tools", "jsonrpc", "result"]) {
        ("an MCP server's list of tools", "import it into a workspace's catalog")
    } else if has(&["mcpServers"]) {
        ("a list of MCP servers", "it holds no permission rules")
    } else {
        return None;
    };
    Some(Problem::new(format!("this is {kind}, not a workspace or a settings file")).help(help))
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
                Ok(Document::Settings(text.into()))
            );
        }
        assert!(Document::is_settings("settings.json", "[]"));
    }

    #[test]
    fn a_workspace_with_a_slip_is_refused_whatever_its_name() {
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
        assert!(!Document::is_settings("a.json", r#"{"tools": [{"name": "permissions"}]}"#));
    }
}
