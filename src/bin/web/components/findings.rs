//! The parts of a finding that several pages show.

use leptos::prelude::*;
use toolgate::base::{Sentence, sentence};
use toolgate::clients::RuleRef;
use toolgate::findings::{Location, Severity};

use super::{Icon, hint, place, prose};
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
        Location::Settings { file, line } => {
            let label =
                line.map_or(file.label(), |line| format!("{}, line {line}", file.short_name()));
            place(settings_href(file, *line), label)
        }
        Location::Client => place("#/claude-code".into(), "Claude Code".into()),
    }
}

/// Names the wildcard allow rules for programs that the catalog of commands lacks. A long list is
/// folded away.
pub fn not_assessed(rules: &[RuleRef]) -> Option<AnyView> {
    const OPEN_UP_TO: usize = 8;
    let count = Some(rules.len()).filter(|count| *count > 0)?;
    let names = Sentence::join(rules.iter().map(|rule| sentence!("{}", rule.text)), ", ");
    let view = view! {
        <details class="not-assessed" aria-label="Not checked" open=count <= OPEN_UP_TO>
            <summary>"Not checked "<span class="tag">{count}</span></summary>
            {hint(
                "Toolgate does not know the programs that these rules allow. Check them yourself.",
            )}
            <p>{prose(&names)}</p>
        </details>
    };
    Some(view.into_any())
}
