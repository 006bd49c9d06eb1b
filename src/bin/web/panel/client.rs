//! The client's step in a trace: a verdict for each shell command, caveats, and advice on avoiding
//! a prompt.

use leptos::prelude::*;
use toolgate::base::{OrderBy, text};
use toolgate::clients::{Note as Caveat, PartReport};

use crate::browser;
use crate::components::{Button, Icon, hint, live, prose, verdict_badge};
use crate::route::{client_rule_href, settings_href};
use crate::store::{DecidedCall, Store, store};

const LISTED_PARTS: usize = 40;

/// Returns a link to the line of the deciding rule, or else to the client's page.
pub fn link(trace: &DecidedCall) -> Option<String> {
    let page = format!("#/{}", trace.decision.client.as_ref()?.client.slug());
    Some(trace.client_rules().first().map_or(page, client_rule_href))
}

pub fn detail(store: Store, trace: &DecidedCall) -> AnyView {
    let traced = trace.traced();
    let Some(report) = traced.client_report() else { return ().into_any() };
    let parts = (report.parts.len() > 1).then(|| {
        // If there are too many commands to list, keep those with the strictest verdicts.
        let mut shown: Vec<_> = report.parts.iter().collect();
        shown.order_by(|part| std::cmp::Reverse(part.verdict));
        shown.truncate(LISTED_PARTS);
        shown.order_by(|part| part.span.start);
        let more = report.parts.len() - shown.len();
        view! {
            <ul aria-label="Commands">{shown.into_iter().map(part).collect_view()}</ul>
            {(more > 0).then(|| hint(format!("and {} more", text::count(more, "command"))))}
        }
    });
    let details = report.details.iter().map(|detail| hint(prose(detail))).collect_view();
    let advice = traced.advice().map(|advice| {
        let misses =
            advice.near_misses.iter().map(|miss| view! { <p>{prose(miss)}</p> }).collect_view();
        let (words, rules) = (prose(&advice.text), advice.rules);
        let client = trace.decision.client.as_ref().filter(|_| !rules.is_empty());
        let add = client.and_then(|it| store.file_for_allow_rules(it.client)).map(|file| {
            let label = format!("Add to the {}", file.label());
            let allow = move |_| {
                store.allow_in(&file, &rules);
                browser::focus("#verdict");
            };
            view! { <Button label icon=Icon::PLUS on_click=allow /> }
        });
        view! {
            <div class="advice" role="group" aria-label="Advice">
                {misses}
                <p>{words}</p>
                {add}
            </div>
        }
    });
    view! { <div class="pass client-pass">{parts}{details}{advice}</div> }.into_any()
}

fn part(part: &PartReport) -> AnyView {
    let (command, why) = (prose(&part.command), prose(&part.text));
    let why = match &part.rule {
        Some(rule) => view! { <a href=client_rule_href(rule)>{why}</a> }.into_any(),
        None => why,
    };
    view! {
        <li class="traced-part">
            {verdict_badge(part.verdict)}
            <div>
                <p>{command}</p>
                <p class="hint">{why}</p>
            </div>
        </li>
    }
    .into_any()
}

/// Warnings about the verdict: settings files that are not read, and behaviour that is not
/// modelled.
#[component]
pub fn Caveats() -> impl IntoView {
    let store = store();
    let caveats = Memo::new(move |_| {
        let trace = store.trace.get().ok()?;
        let notes = trace.traced().client_report()?.notes;
        let files = trace
            .evaluator
            .client(trace.decision.client.as_ref()?.client)?
            .ignored_files()
            .into_iter();
        let unread =
            files.map(|it| (it.warning(&it.file.name), settings_href(&it.file, Some(it.line))));
        Some((unread.collect::<Vec<_>>(), notes))
    });
    live(move || {
        let (unread, notes) = caveats.get()?;
        let unread = unread.into_iter().map(|(words, link)| {
            view! {
                <p class="caveat error">
                    {Icon::ALERT.view()}<span>{prose(&words)}" "<a href=link>"Show it"</a></span>
                </p>
            }
        });
        let notes = notes.into_iter().map(|Caveat { label, text }| {
            view! {
                <p class="caveat">
                    {Icon::INFO.view()}<span>
                        <b>{label}". "</b>
                        {prose(&text)}
                    </span>
                </p>
            }
        });
        Some((unread.collect_view(), notes.collect_view()))
    })
}
