//! One finding, on its own page and beside its rule.

use leptos::prelude::*;
use toolgate::analysis::{Finding, Place, Severity};
use toolgate::policy::RuleId;

use super::report;
use super::review::Review;
use crate::components::{Button, Icon, example, prose};
use crate::route::href;
use crate::store::store;

const MOST_BESIDE_A_RULE: usize = 3;

fn severity_icon(severity: Severity) -> AnyView {
    if severity == Severity::Note { Icon::INFO } else { Icon::ALERT }.view()
}

pub fn severity_tag(severity: Severity) -> AnyView {
    let word = severity.as_str();
    view! {
        <span class="severity" data-severity=word>
            {severity_icon(severity)}
            {word}
        </span>
    }
    .into_any()
}

pub fn finding_row(finding: &Finding, review: RwSignal<Option<Review>>) -> AnyView {
    let (store, is_busy) = (store(), report().is_busy);
    let fix = finding.fix.clone().map(|fix| {
        let description = prose(&fix.description);
        let safety = fix.safe.then(|| {
            view! {
                " "
                <span class="tag">"changes no verdict"</span>
            }
        });
        let open = move |_| review.set(Some(Review::Fix(fix.clone())));
        view! {
            <Button label="Fix…" disabled=is_busy on_click=open />
            <p class="grow hint">{description}{safety}</p>
        }
    });
    let (key, message) = (finding.key.clone(), finding.message.clone());
    let accept =
        move |_| review.set(Some(Review::Accept { key: key.clone(), message: message.clone() }));
    let (link, place) = link(&finding.place);
    view! {
        <article class="finding" class:target=store.is_target(&finding.key) tabindex="-1">
            <div class="finding-line">
                <p class="grow">{prose(&finding.message)}</p>
                <a class="place" href=link>
                    {place}
                </a>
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

fn link(place: &Place) -> (String, String) {
    match place {
        Place::Rule(id) => (href("rules", &id.to_string()), format!("rule {id}")),
        Place::Token(id) => (href("delegation", id), "the token".into()),
        Place::Tool(name) => (href("catalog", name), "the tool".into()),
        Place::Settings { layer, line: Some(line) } => {
            (href("claude-code", &format!("{layer}:{line}")), format!("{layer}, line {line}"))
        }
        Place::Settings { layer, line: None } => {
            (href("claude-code", layer.as_str()), format!("{layer} settings"))
        }
        Place::Client => ("#/claude-code".into(), "Claude Code".into()),
    }
}

/// A rule's open findings, each a link to its example and fix.
pub fn beside_rule(id: RuleId) -> AnyView {
    let report = report().get().unwrap_or_default();
    let own = report.open.iter().filter(|finding| finding.rule() == Some(id));
    let more = own.clone().nth(MOST_BESIDE_A_RULE).map(|next| {
        let words = format!("and {} more", own.clone().count() - MOST_BESIDE_A_RULE);
        view! {
            <a class="place" href=href("findings", &next.key)>
                {words}
            </a>
        }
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
