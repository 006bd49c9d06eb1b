//! The parts of a finding that several pages show.

use leptos::prelude::*;
use toolgate::base::FileId;
use toolgate::findings::{Location, Severity};

use super::{Icon, place};
use crate::route::{href, rule_href, settings_href};

pub fn severity_tag(severity: Severity) -> AnyView {
    let icon = if severity == Severity::Note { Icon::INFO } else { Icon::ALERT };
    let word = severity.as_str();
    view! {
        <span class="badge severity" data-severity=word>
            {icon.view()}
            {word}
        </span>
    }
    .into_any()
}

/// A link to the rule, token, tool or line that a finding is about.
pub fn location_link(to: &Location) -> AnyView {
    match to {
        Location::Rule(id) => place(rule_href(*id), format!("rule {id}")),
        Location::Token(id) => place(href("delegation", id), "the token".into()),
        Location::Tool(name) => place(href("catalog", name), "the tool".into()),
        Location::Settings { file: FileId { layer, .. }, line } => {
            let within = line.map_or(" settings".to_owned(), |line| format!(", line {line}"));
            place(settings_href(*layer, *line), format!("{layer}{within}"))
        }
        Location::Client => place("#/claude-code".into(), "Claude Code".into()),
    }
}
