//! The "Try a call" panel. It is on every page, and decides the call again at each keystroke.

mod arguments;
mod built_in;
mod caller;
mod client;
mod invoke;
mod trace;

use leptos::prelude::*;
use toolgate::base::{Explanation, Verdict};
use toolgate::gate::identity::Agent;

use crate::browser;
use crate::components::{
    Button, Empty, Icon, IconButton, LinkButton, Note, Show, hint, live, problem, prose,
    verdict_icon,
};
use crate::store::store;
pub use client::detail as client_step;

#[component]
pub fn Panel() -> impl IntoView {
    let store = store();
    let has_tools = move || !store.evaluator.read().gate.catalog.entries().is_empty();
    let can_call = Memo::new(move |_| {
        store.with(|it| it.has_settings() || has_tools() && !it.agents.is_empty())
    });
    let explained = Memo::new(move |_| {
        let trace = store.trace.get().ok()?;
        Some((trace.decision.verdict, trace.traced().explain()))
    });
    let add_agent = move |_| {
        let id = "assistant".to_owned();
        store.edit("Add an agent", |workspace| {
            let scopes = workspace.known_scopes().into_iter().map(str::to_owned).collect();
            let (id, default_mode) = (id.clone(), Verdict::Ask);
            workspace.agents.push(Agent { id, scopes, default_mode, killed: false, client: None });
        });
        store.change_draft(|draft| (draft.agent, draft.token) = (Some(id), None));
        browser::focus("#verdict");
    };
    let empty = move || {
        match has_tools() {
        true => view! {
            <Empty
                title="No agent yet"
                meaning="A call needs an agent that has the tool's scope. The guided start creates one, with its rules."
            >
                <LinkButton href="#/guided" label="Answer three questions" kind="primary" />
                <Button label="Add an agent that always asks" on_click=add_agent />
            </Empty>
        }
        .into_any(),
        false => view! {
            <Empty
                title="Nothing to call yet"
                meaning="Import an MCP server's tools, or add your coding agent's settings."
            >
                <LinkButton href="#/catalog" label="Add tools" />
                <LinkButton href="#/claude-code" label="Add settings" />
            </Empty>
        }
        .into_any(),
    }
    };
    view! {
        <aside class="panel" aria-label="Try a call">
            <h2>"Try a call"</h2>
            <Show when=move || can_call.get() fallback=move || live(empty)>
                <div class="pair">
                    <caller::Caller />
                    <caller::Tool />
                </div>
                <caller::Jwt />
                <arguments::Arguments />
                <Clock />
                <Headline explained />
                <client::Caveats />
                <invoke::Invoke />
                <trace::Steps explained />
            </Show>
        </aside>
        <Show when=move || can_call.get()>
            <VerdictBar explained />
        </Show>
    }
}

type Explained = Memo<Option<(Verdict, Explanation)>>;

#[component]
fn Headline(explained: Explained) -> impl IntoView {
    let store = store();
    let verdict = move || explained.read().as_ref().map(|(verdict, _)| verdict.as_str());
    // A call that ran can use up a rate limit, and an approved call would still ask the next time.
    let is_about_next = Memo::new(move |_| {
        let shown = store
            .receipt
            .read()
            .as_ref()
            .zip(explained.read().as_ref())
            .map(|(it, now)| (it.verdict, now.0));
        shown.is_some_and(|(then, now)| then != now)
    });
    let words = move || {
        let trace = store.trace.get();
        let (Ok(trace), Some((verdict, explanation))) = (&trace, explained.get()) else {
            let awaited = store
                .client_of(&store.draft.read())
                .filter(|_| store.second_module.read().is_none());
            return match awaited {
                Some(client) if store.download_failed.get() => hint(format!(
                    "This call needs the model of {client}, which could not be downloaded."
                ))
                .into_any(),
                Some(client) => hint(format!("Loading the model of {client}…")).into_any(),
                None => trace.as_ref().err().map(problem).into_any(),
            };
        };
        view! {
            {verdict_icon(verdict).view()}
            <div>
                {is_about_next.get().then(|| hint("The verdict for the next call:"))}
                <p class="headline">{prose(&explanation.headline)}</p>
                {explanation.remedy.map(|remedy| view! { <p class="remedy">{prose(&remedy)}</p> })}
                <code class="reason">{trace.decision.reason.to_string()}</code>
            </div>
        }
        .into_any()
    };
    view! {
        <div
            id="verdict"
            class="verdict"
            role="status"
            aria-label="Verdict"
            tabindex="-1"
            data-verdict=verdict
        >
            {live(words)}
        </div>
        <Show when=move || store.preview.read().is_some()>
            <Note>"This is the verdict with your unsaved edit."</Note>
        </Show>
    }
}

/// On a narrow screen the panel is below the page, so this keeps the verdict in view.
#[component]
fn VerdictBar(explained: Explained) -> impl IntoView {
    let at_top = || window().scroll_y().is_ok_and(|y| y < 1.0);
    let is_at_top = RwSignal::new(at_top());
    let listener = window_event_listener(leptos::ev::scroll, move |_| is_at_top.set(at_top()));
    on_cleanup(move || listener.remove());
    live(move || {
        let (verdict, explanation) = explained.get()?;
        Some(view! {
            <aside
                class="verdict-bar"
                class:at-top=is_at_top
                aria-label="Verdict in brief"
                data-verdict=verdict.as_str()
            >
                <button type="button" on:click=|_| browser::focus("#verdict")>
                    {verdict_icon(verdict).view()}
                    <span>{prose(&explanation.headline)}</span>
                </button>
            </aside>
        })
    })
}

/// Shows the call's own time, if the call has one. For example, a call that a diff found may be set
/// to the moment when a token expires.
#[component]
fn Clock() -> impl IntoView {
    let store = store();
    let clock = Memo::new(move |_| store.draft.read().now);
    live(move || {
        let at = clock.get()?;
        Some(view! {
            <div class="row">
                <span class="chip">
                    "Decided as if the time were "{browser::local_time(at)}
                    <IconButton
                        icon=Icon::CLOSE
                        label="Use the present time"
                        on_click=move |_| store.change_draft(|draft| draft.now = None)
                    />
                </span>
            </div>
        })
    })
}
