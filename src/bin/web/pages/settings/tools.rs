//! The "What the model sees" tab: the tools that are offered to the model, and those hidden from
//! it.

use leptos::prelude::*;
use toolgate::base::{Call, ClientKind, Sentence, sentence, text};
use toolgate::clients::claude_code::explain::cause;
use toolgate::clients::{Client, Outcome, RuleRef};

use super::merged::source_link;
use crate::components::{Icon, Pager, code, hint, live, prose};
use crate::store::{Store, store};

#[derive(Clone, PartialEq)]
struct Offer {
    tool: String,
    /// Why the tool is hidden, if it is, and the rule that hides it.
    hidden_by: Option<(Sentence, Option<RuleRef>)>,
}

fn offers(store: Store, kind: ClientKind) -> Vec<Offer> {
    if kind == ClientKind::ClaudeCode {
        return store.with_claude_code(|client| {
            let offers = client.tools().into_iter().map(|it| {
                let hidden_by = it.hidden_by.map(|why| match why.rule() {
                    Some(rule) => {
                        (sentence!("by the deny rule {}", rule.text), client.rule(rule.id))
                    }
                    None => (cause(&why), None),
                });
                Offer { tool: it.tool, hidden_by }
            });
            offers.collect()
        });
    }
    store.with_client(kind, |client| {
        let offer = |tool: String| {
            let ruling = client.ruling_on(&Call::about(&tool, "example"));
            let why = || {
                (
                    sentence!("because {}", ruling.trace.reason()),
                    ruling.rule.and_then(|id| client.rule(id)),
                )
            };
            Offer { tool, hidden_by: (ruling.outcome == Outcome::Hidden).then(why) }
        };
        let is_missing = |tool: &String| {
            kind == ClientKind::Codex && matches!(tool.as_str(), "Read" | "WebFetch")
        };
        client.tool_names().into_iter().filter(|it| !is_missing(it)).map(offer).collect()
    })
}

fn how_tools_are_hidden(client: ClientKind) -> &'static str {
    match client {
        ClientKind::Codex => {
            "Settings in config.toml can hide the shell or an MCP tool, and rules cannot. Codex reads files with shell commands, and its Edit and Write are one tool that applies patches."
        }
        _ => {
            "A deny rule for a whole tool hides that tool, so the model never tries it. A deny rule with a pattern leaves the tool visible, and refuses the calls that match."
        }
    }
}

#[component]
pub fn OfferedTools(client: ClientKind) -> impl IntoView {
    let store = store();
    let tools = move |hidden: bool| {
        Memo::new(move |_| {
            Vec::from_iter(
                offers(store, client).into_iter().filter(|it| it.hidden_by.is_some() == hidden),
            )
        })
    };
    let (hidden, offered) = (tools(true), tools(false));
    let hidden_pager = Pager::new(20, move || hidden.read().len());
    let offered_pager = Pager::new(150, move || offered.read().len());
    let size = |tools: Memo<Vec<Offer>>| live(move || text::count(tools.read().len(), "tool"));
    let chip = move |offer: &Offer| {
        let (tool, label) = (offer.tool.clone(), text::visible(&offer.tool));
        let choose = move |_| {
            store.add_client(client);
            store.ensure_call_uses(client);
            store.choose_tool(&tool);
        };
        view! {
            <li>
                <button type="button" class="tool-chip" on:click=choose>
                    {label}
                </button>
            </li>
        }
    };
    view! {
        <section class="stack offered">
            <h2>"Hidden: "{size(hidden)}</h2>
            {hint(how_tools_are_hidden(client))}
            <ul
                class="card list merged"
                aria-label="Hidden tools"
                hidden=move || hidden.read().is_empty()
            >
                {live(move || hidden_pager.of(hidden.read().iter()).map(hidden_row).collect_view())}
            </ul>
            {hidden_pager.controls()}
        </section>
        <section class="stack offered">
            <h2>"Offered: "{size(offered)}</h2>
            <p class="hint">
                "Choose one to try a call. MCP tools come from the "
                <a href="#/catalog">"catalog"</a>"."
            </p>
            <ul class="tool-chips" aria-label="Offered tools">
                {live(move || offered_pager.of(offered.read().iter()).map(chip).collect_view())}
            </ul>
            {offered_pager.controls()}
        </section>
    }
}

fn hidden_row(offer: &Offer) -> AnyView {
    let (why, rule) = offer.hidden_by.clone().unwrap_or_default();
    view! {
        <li>
            {Icon::HIDDEN.view()} <b>{code(&offer.tool)}</b>
            <span class="grow muted">{prose(&why)}</span>
            {rule.as_ref().map(source_link)}
        </li>
    }
    .into_any()
}
