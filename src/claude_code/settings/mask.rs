//! Secrets in a settings file, masked without touching the rest of its text.

use jsonc_parser::{Scanner, ScannerOptions, tokens::Token};
use serde_json::Value;

use super::syntax;
use crate::secrets;

/// Parts of a variable's name that mark its value as a credential.
const SECRET_NAMES: [&str; 12] = [
    "KEY",
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "PASS",
    "PWD",
    "PAT",
    "AUTH",
    "CREDENTIALS",
    "DSN",
    "HEADERS",
];

/// The text with its secrets masked, and how many there were. A broken file is masked too.
pub fn mask_secrets(text: &str) -> (String, usize) {
    let source = syntax::without_mark(text);
    let mut scanner = Scanner::new(&source, &ScannerOptions::default());
    let (mut masked, mut copied, mut count) = (String::new(), 0, 0);
    let (mut key, mut after_colon) = (String::new(), false);
    while let Ok(Some(token)) = scanner.scan() {
        if let Token::String(string) = &token {
            let named = after_colon && is_named_secret(&key, string);
            let found = if named { 1 } else { secrets::find(string).len() };
            if found > 0 {
                let safe = if named { secrets::MASK.into() } else { secrets::mask(string) };
                masked += text.get(copied..scanner.token_start()).unwrap_or_default();
                masked += &Value::from(safe).to_string();
                (copied, count) = (scanner.token_end(), count + found);
            }
            key = string.to_string();
        }
        after_colon = token == Token::Colon;
    }
    masked += text.get(copied..).unwrap_or_default();
    // Comments, and whatever follows a fault, are left for a plain search.
    (secrets::mask(&masked).into_owned(), count + secrets::find(&masked).len())
}

fn is_named_secret(key: &str, value: &str) -> bool {
    let key = key.to_uppercase();
    let named = key.split(['_', '-']).any(|part| SECRET_NAMES.contains(&part))
        || ["APIKEY", "TOKEN", "SECRET", "PASSWORD", "AUTHORIZATION"]
            .iter()
            .any(|end| key.ends_with(end));
    named
        && value.len() >= 4
        && !value.starts_with(['$', '<'])
        && !matches!(value, "true" | "false")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_the_rest_of_the_text_stays() {
        for (text, masked) in [
            (
                r#"{"env": {"MAPS_KEY": "abc12", "TZ": "Europe/Oslo"}}"#,
                r#"{"env": {"MAPS_KEY": "<secret>", "TZ": "Europe/Oslo"}}"#,
            ),
            (
                r#"["Bash(PGPASSWORD=\"hunter22\" psql:*)"]"#,
                r#"["Bash(PGPASSWORD=\"<secret>\" psql:*)"]"#,
            ),
            ("{ // password=hunter22\r\n}", "{ // password=<secret>\r\n}"),
            (
                r#"{"a": "C:\x", "GH_TOKEN": "abcd1234"}"#,
                r#"{"a": "C:\x", "GH_TOKEN": "<secret>"}"#,
            ),
        ] {
            assert_eq!(mask_secrets(text), (masked.to_owned(), 1));
            assert_eq!(mask_secrets(masked).1, 0);
        }
    }
}
