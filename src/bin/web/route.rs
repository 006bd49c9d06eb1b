//! Hash routes: `#/page` or `#/page/detail`, so that Back works on any static host.

use leptos::prelude::*;
use toolgate::base::{ClientKind, FileId};
use toolgate::clients::RuleRef;
use toolgate::gate::policy::RuleId;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    pub page: String,
    /// The item on the page that the link points at, such as a rule's id.
    pub detail: Option<String>,
}

impl Route {
    pub fn current() -> Self {
        let hash = location().hash().unwrap_or_default();
        let path = hash.trim_start_matches(['#', '/']);
        let (page, detail) = path.split_once('/').unwrap_or((path, ""));
        let detail = js_sys::decode_uri_component(detail).map_or(detail.to_owned(), String::from);
        Self { page: page.to_owned(), detail: Some(detail).filter(|detail| !detail.is_empty()) }
    }

    /// Whether the page is about a client's settings, so that a shell command suits it best.
    pub fn is_about_settings(&self) -> bool {
        ClientKind::from_word(&self.page).is_some()
            || ["compare", "convert", "goals", "tidy"].contains(&self.page.as_str())
    }
}

/// Returns a link to one item on a page.
pub fn href(page: &str, detail: &str) -> String {
    format!("#/{page}/{}", String::from(js_sys::encode_uri_component(detail)))
}

pub fn rule_href(id: RuleId) -> String {
    href("rules", &id.to_string())
}

/// Returns a link to a settings file, or to one of its lines.
pub fn settings_href(file: &FileId, line: Option<usize>) -> String {
    let name = if file.client == ClientKind::ClaudeCode { file.layer.as_str() } else { &file.name };
    href(file.client.slug(), &line.map_or(name.to_owned(), |line| format!("{name}:{line}")))
}

/// Returns a link to where a client's rule is written. A rule that is in no file comes from one of
/// Claude Code's flags, which are on its Session tab.
pub fn client_rule_href(rule: &RuleRef) -> String {
    rule.file().map_or(href("claude-code", "session"), |file| settings_href(file, rule.line()))
}

pub fn go(href: &str) {
    _ = location().set_hash(href);
}

/// Like [`go`], but replaces the current entry in the browser's history.
pub fn replace(href: &str) {
    _ = location().replace(href);
}
