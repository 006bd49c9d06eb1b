//! The "What the model sees" tab: the tools that are offered to the model, and those hidden from
//! it.

use leptos::prelude::*;
use toolgate::base::{sentence, text};
use toolgate::clients::claude_code::explain::cause;
use toolgate::clients::claude_code::{ClaudeCode, Offer};

use super::merged::source_link;
use crate::components::{Icon, Pager, code, live, prose};
use crate::store::store;

#[component]
pub fn OfferedTools() -> impl IntoView {
    let store = store();
    let tools = move |hidden: bool| {
        Memo::new(move |_| {
            let offers = store.with_client(ClaudeCode::tools).into_iter();
            offers.filter(|offer| offer.hidden_by.is_some() == hidden).collect::<Vec<_>>()
        })
    };
    let (hidden, offered) = (tools(true), tools(false));
    let hidden_pager = Pager::new(20, move || hidden.read().len());
    let offered_pager = Pager::new(150, move || offered.read().len());
    let size = |tools: Memo<Vec<Offer>>| live(move || text::count(tools.read().len(), "tool"));
    let chip = move |offer: &Offer| {
        let (tool, label) = (offer.tool.clone(), text::visible(&offer.tool));
        let choose = move |_| {
            store.add_client();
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
            <p class="hint">
                "A deny rule for a whole tool hides that tool, so the model never tries it. "
                "A deny rule with a pattern leaves the tool visible, and refuses the calls that match."
            </p>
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
    let rule = offer.hidden_by.as_ref().and_then(|why| why.rule());
    let why = match rule {
        Some(rule) => Some(sentence!("by the deny rule {}", rule.text)),
        None => offer.hidden_by.as_ref().map(cause),
    };
    view! {
        <li>
            {Icon::HIDDEN.view()} <b>{code(&offer.tool)}</b>
            <span class="grow muted">{why.as_ref().map(prose)}</span>
            {rule.map(|rule| source_link(rule))}
        </li>
    }
    .into_any()
}
