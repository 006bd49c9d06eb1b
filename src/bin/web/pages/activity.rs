//! The audit log of invocations, approvals and kills.

use leptos::prelude::*;
use toolgate::base::{json, limits, text};
use toolgate::enforce::log::{Event, json_lines};
use toolgate::gate::policy::RuleId;

use super::{Count, Page, has_server};
use crate::browser;
use crate::components::{
    Button, Empty, Filter, Icon, PageHead, Pager, Show, TryButton, WaitingCalls, code, hint, live,
    marked_up, verdict_badge,
};
use crate::route::rule_href;
use crate::store::store;

pub static PAGE: Page = Page {
    slug: "activity",
    label: "Activity",
    is_relevant: || {
        let store = store();
        has_server()
            || !store.log.value.read().0.is_empty()
            || !store.approvals.value.read().waiting.is_empty()
    },
    view: || view! { <Activity /> }.into_any(),
    count: || {
        let waiting = store().approvals.value.read().waiting.len();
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
                meaning="Press Invoke under Try a call, and the call appears here."
            />
        }
    };
    view! {
        <PageHead
            title="Activity"
            lead="The calls that you invoked, approved or refused, and the agents that you killed, newest first. Secrets are masked."
        >
            <Button
                label="Export JSON Lines"
                icon=Icon::DOWNLOAD
                disabled=none_shown
                on_click=export
            />
            <Button label="Clear" kind="quiet" disabled=is_empty on_click=clear />
        </PageHead>
        <WaitingCalls />
        <Show when=move || !is_empty.get() fallback=empty>
            <Filter
                label="Filter the log"
                placeholder="Filter by agent, tool, verdict, rule or argument"
                search
            />
            <ul class="card list" aria-label="Events" hidden=none_shown>
                {live(move || pager.of(events.read().iter().rev()).map(row).collect_view())}
            </ul>
            {pager.controls()}
            <p class="hint">
                {live(move || {
                    none_shown.get().then_some("No event matches. Change or clear the filter. ")
                })} {format!("The log keeps the newest {} events.", limits::LOG_EVENTS)}
            </p>
        </Show>
    }
}

fn row(event: &Event) -> AnyView {
    let Event { at, action, agent, on_behalf_of, call, verdict, reason, .. } = event.clone();
    let name = |id: &String| {
        (code(id), event.deleted_agents.contains(id).then_some(" (since deleted)")).into_any()
    };
    let has_token = call.as_ref().is_some_and(|call| call.token.is_some());
    let client =
        call.as_ref().and_then(|call| store().client_of(&call.into())).map(|it| it.to_string());
    let nobody = || code(client.as_deref().filter(|_| !has_token).unwrap_or("unknown token"));
    let who = agent.as_ref().map_or_else(nobody, name);
    let root = on_behalf_of.as_ref().map(|root| (" for ", name(root)));
    let tool = call.as_ref().map(|call| {
        view! {
            " → "
            {code(&call.tool)}
        }
    });
    let input =
        call.as_ref().map(|call| text::visible(&text::shorten(&json::compact(&call.input), 120)));
    let (rule, as_it_was) = event.rule.map(|id| deciding_rule(event, id)).unzip();
    // Do not offer to load a deleted agent's call. Its name may now belong to another agent.
    let call = call.filter(|_| event.deleted_agents.is_empty());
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
                {as_it_was}
            </div>
            <div class="event-verdict">
                {verdict.map(verdict_badge)} <span class="hint">{reason}" "{rule}</span>
            </div>
            {call.map(|call| view! { <TryButton call /> })}
        </li>
    }
    .into_any()
}

/// Returns a link to the deciding rule, and its text at the time if it has since changed or gone.
fn deciding_rule(event: &Event, id: RuleId) -> (AnyView, Option<AnyView>) {
    let now = store().with(|workspace| workspace.rule(id).map(Event::describe_rule));
    let then = event.rule_text.as_ref().filter(|then| Some(*then) != now.as_ref());
    let words = then.map(|then| {
        hint(marked_up(&text::visible(&format!("At that time, rule {id} was: {then}"))))
    });
    let link = match now {
        Some(_) => view! { <a href=rule_href(id)>{format!("rule {id}")}</a> }.into_any(),
        None => format!("rule {id} (deleted)").into_any(),
    };
    (link, words)
}
