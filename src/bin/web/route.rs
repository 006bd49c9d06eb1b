//! Hash routes: `#/page` or `#/page/detail`, so that Back works on any static host.

use leptos::prelude::*;
use toolgate::base::Layer;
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
        ["claude-code", "goals", "tidy"].contains(&self.page.as_str())
    }
}

/// Returns a link to one item on a page.
pub fn href(page: &str, detail: &str) -> String {
    format!("#/{page}/{}", String::from(js_sys::encode_uri_component(detail)))
}

pub fn rule_href(id: RuleId) -> String {
    href("rules", &id.to_string())
}

/// Returns a link to a settings file, or to one of its lines. A rule with no layer comes from a
/// command-line flag, so `None` links to the Session tab.
pub fn settings_href(layer: impl Into<Option<Layer>>, line: Option<usize>) -> String {
    let detail = match (layer.into(), line) {
        (Some(layer), Some(line)) => format!("{layer}:{line}"),
        (Some(layer), None) => layer.to_string(),
        (None, _) => "session".to_owned(),
    };
    href("claude-code", &detail)
}

pub fn go(href: &str) {
    _ = location().set_hash(href);
}

/// Like [`go`], but replaces the current entry in the browser's history.
pub fn replace(href: &str) {
    _ = location().replace(href);
}
