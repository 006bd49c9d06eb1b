//! The audit log of invocations, approvals and kills.

use leptos::prelude::*;
use toolgate::simulate::log::{Event, json_lines};
use toolgate::{json, limits, text};

use super::{Count, Page};
use crate::browser;
use crate::components::{
    Button, Empty, Filter, Icon, PageHead, Pager, Show, TryButton, code, live, verdict_badge,
};
use crate::route::rule_href;
use crate::store::store;

pub static PAGE: Page = Page {
    slug: "activity",
    label: "Activity",
    group: "Server",
    icon: Icon::CLOCK,
    view: || view! { <Activity /> }.into_any(),
    count: || {
        let waiting = store().desk.value.read().waiting.len();
        (waiting > 0).then(|| Count { text: format!("{waiting} waiting"), urgent: true })
    },
};

#[component]
fn Activity() -> impl IntoView {
    let store = store();
    let search = RwSignal::new(String::new());
    let events = Memo::new(move |_| {
        let (log, search) = (store.log.value.read(), search.read());
        log.0.iter().filter(|event| event.mentions(&search)).cloned().collect::<Vec<_>>()
    });
    let pager = Pager::new(50, move || events.read().len());
    let export = move |_| browser::download("toolgate-activity.jsonl", &json_lines(&events.get()));
    let clear = move |_| {
        let cleared = store.log.update(std::mem::take);
        store.say_with_undo("Cleared the log.".into(), move || {
            store
                .log
                .update(|log| cleared.0.iter().rev().for_each(|e| log.0.push_front(e.clone())));
        });
    };
    let none_shown = Signal::derive(move || events.read().is_empty());
    let is_empty = Signal::derive(move || store.log.value.read().0.is_empty());
    let empty = || {
        view! {
            <Empty
                title="Nothing has happened yet"
                meaning="Tracing a call leaves no record. Press Invoke in Try a call, and it appears here."
            />
        }
    };
    view! {
        <PageHead
            title="Activity"
            lead="Invocations, approvals and kills, newest first. Secrets are masked."
        >
            <Button
                label="Export JSON Lines"
                icon=Icon::DOWNLOAD
                disabled=none_shown
                on_click=export
            />
            <Button label="Clear" kind="quiet" disabled=is_empty on_click=clear />
        </PageHead>
        <Show when=move || !is_empty.get() fallback=empty>
            <Filter
                label="Filter the log"
                placeholder="Filter by agent, tool, verdict or argument"
                search
            />
            <ul class="card list" aria-label="Events" hidden=none_shown>
                {live(move || pager.of(events.read().iter().rev()).map(row).collect_view())}
            </ul>
            {pager.controls()}
            <p class="hint">
                {live(move || none_shown.get().then_some("No event matches. "))}
                {format!("The log keeps the newest {} events.", limits::LOG_EVENTS)}
            </p>
        </Show>
    }
}

fn row(event: &Event) -> AnyView {
    let Event { at, action, agent, on_behalf_of, call, verdict, reason, rule } = event.clone();
    let who =
        code(agent.as_deref().unwrap_or(match call.as_ref().is_some_and(|c| c.token.is_some()) {
            true => "unknown token",
            false => "Claude Code",
        }));
    let root = on_behalf_of.map(|root| {
        view! {
            " for "
            {code(&root)}
        }
    });
    let tool = call.as_ref().map(|call| {
        view! {
            " → "
            {code(&call.tool)}
        }
    });
    let input =
        call.as_ref().map(|call| text::visible(&text::shorten(&json::compact(&call.input), 120)));
    let rule = rule.map(|id| view! { <a href=rule_href(id)>{format!("rule {id}")}</a> });
    view! {
        <li class="event">
            <div class="event-when">
                <b>{action.as_str()}</b>
                <time class="hint" datetime=at.to_string()>
                    {browser::local_time(at)}
                </time>
            </div>
            <div class="grow">
                <p>{who}{root}{tool}</p>
                <p class="hint mono">{input}</p>
            </div>
            <div class="event-verdict">
                {verdict.map(verdict_badge)}
                <span class="hint">{reason}" "{rule}</span>
            </div>
            {call.map(|call| view! { <TryButton call label="Load" /> })}
        </li>
    }
    .into_any()
}
