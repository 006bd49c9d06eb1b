//! One finding, on its own page and beside its rule.

use leptos::prelude::*;
use toolgate::base::FileId;
use toolgate::findings::{Finding, Location, Severity};
use toolgate::gate::policy::RuleId;

use super::report;
use super::review::Reviewing;
use crate::components::{Button, Icon, example, place, prose};
use crate::route::{href, rule_href, settings_href};
use crate::store::store;

const MOST_BESIDE_A_RULE: usize = 3;

fn severity_icon(severity: Severity) -> AnyView {
    if severity == Severity::Note { Icon::INFO } else { Icon::ALERT }.view()
}

pub fn severity_tag(severity: Severity) -> AnyView {
    let word = severity.as_str();
    view! {
        <span class="badge severity" data-severity=word>
            {severity_icon(severity)}
            {word}
        </span>
    }
    .into_any()
}

pub fn finding_row(finding: &Finding, review: Reviewing) -> AnyView {
    let (store, is_busy) = (store(), report().is_busy);
    let fix = finding.fix.clone().map(|fix| {
        let description = prose(&fix.description);
        let safety = fix.safe.then(|| {
            view! {
                " "
                <span class="tag">"changes no verdict"</span>
            }
        });
        let open = move |_| review.fix(fix.clone());
        view! {
            <Button label="Fix…" disabled=is_busy on_click=open />
            <p class="grow hint">{description}{safety}</p>
        }
    });
    let (key, message) = (finding.key.clone(), finding.message.clone());
    let accept = move |_| review.accept(key.clone(), message.clone());

    view! {
        <article class="finding" class:target=store.is_target(&finding.key) tabindex="-1">
            <div class="finding-line">
                <p class="grow">{prose(&finding.message)}</p>
                {link(&finding.place)}
            </div>
            {finding.example.as_ref().map(example)}
            <div class="finding-line actions">
                {fix}
                <Button label="Accept…" kind="quiet" on_click=accept />
            </div>
        </article>
    }
    .into_any()
}

/// Where a finding is.
pub fn link(to: &Location) -> AnyView {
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

/// A rule's open findings, each a link to its example and fix.
pub fn beside_rule(id: RuleId) -> AnyView {
    let report = report().get().unwrap_or_default();
    let own = report.open.iter().filter(|finding| finding.rule() == Some(id));
    let more = own.clone().nth(MOST_BESIDE_A_RULE).map(|next| {
        let words = format!("and {} more", own.clone().count() - MOST_BESIDE_A_RULE);
        place(href("findings", &next.key), words)
    });
    let links = own.take(MOST_BESIDE_A_RULE).map(|finding| {
        view! {
            <a class="rule-finding" href=href("findings", &finding.key)>
                {severity_tag(finding.severity)}
                <span>{prose(&finding.message)}</span>
            </a>
        }
    });
    (links.collect_view(), more).into_any()
}
