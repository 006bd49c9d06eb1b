//! The rules of every layer and flag, in the order that they are tried.

use std::sync::Arc;

use leptos::prelude::*;
use toolgate::base::json::edit::remove_member;
use toolgate::base::sentence;
use toolgate::clients::claude_code::Rule;
use toolgate::clients::claude_code::explain::{defect, dropped, source};

use crate::components::{
    Empty, Filter, Icon, IconButton, LinkButton, Pager, Show, hint, live, place, prose,
    verdict_badge,
};
use crate::route::settings_href;
use crate::store::settings::{config, text_of};
use crate::store::{Store, store};

#[component]
pub fn MergedRules() -> impl IntoView {
    let store = store();
    let search = RwSignal::new(String::new());
    let found = Memo::new(move |_| {
        let (evaluator, search) = (store.evaluator.get(), search.read().to_lowercase());
        let mentions = |rule: &&Arc<Rule>| {
            let words = format!("{} {} {}", rule.list, rule.text, source(rule)).to_lowercase();
            search.split_whitespace().all(|word| words.contains(word))
        };
        evaluator.clients().claude_code.rules().iter().filter(mentions).cloned().collect::<Vec<_>>()
    });
    let pager = Pager::new(50, move || found.read().len());
    let deciding = Memo::new(move |_| {
        let trace = store.trace.get().ok();
        trace.iter().flat_map(|trace| trace.client_rules()).map(|rule| rule.id).collect::<Vec<_>>()
    });
    let rows = move || {
        let (evaluator, found) = (store.evaluator.get(), found.read());
        let row = |rule: &Arc<Rule>| {
            row(store, rule.clone(), evaluator.clients().claude_code.resolve_rule(rule), deciding)
        };
        pager.of(found.iter()).map(row).collect_view()
    };
    let empty = || {
        view! {
            <Empty
                title="No rules"
                meaning="Claude Code reads files in the project without a prompt. It asks before edits, most commands and MCP tools."
            >
                <LinkButton href="#/claude-code" label="Add a settings file" />
            </Empty>
        }
    };
    view! {
        <Show when=move || store.with_client(|it| !it.rules().is_empty()) fallback=empty>
            <Filter label="Filter the rules" placeholder="Filter by list, text or layer" search />
            <p class="hint">
                "Claude Code tries the deny rules first, then ask, then allow, whichever file they are in."
            </p>
            <ol
                class="card list merged"
                aria-label="Merged rules"
                hidden=move || found.read().is_empty()
            >
                {live(rows)}
            </ol>
            {live(move || {
                found
                    .read()
                    .is_empty()
                    .then(|| hint("No rule matches. Change or clear the filter."))
            })}
            {pager.controls()}
        </Show>
    }
}

/// Links to the line that defines a rule, or to the Session tab if the rule comes from a flag.
pub fn source_link(rule: &Rule) -> AnyView {
    place(settings_href(rule.layer(), Some(rule.line)), source(rule))
}

fn row(
    store: Store,
    rule: Arc<Rule>,
    resolved: Option<String>,
    deciding: Memo<Vec<usize>>,
) -> AnyView {
    let id = rule.id;
    let decided = move || deciding.read().contains(&id);
    let remark = match (&rule.form, rule.dropped) {
        (_, Some(why)) => Some(sentence!("Not loaded: {}", dropped(why))),
        (Err(why), _) => Some(sentence!("Matches nothing: {}", defect(*why))),
        _ => resolved.map(|path| sentence!("Resolves to {}", path)),
    };
    let remove = rule.layer().map(|layer| {
        let rule = rule.clone();
        let label = format!("Remove the rule at {}", source(&rule));
        let remove = move |_| {
            store.edit_and_say("Removed the rule", |workspace| {
                // Another tab may have edited the file since this row was drawn.
                let text = text_of(workspace, layer);
                let is_there = store.current().clients().claude_code.rules().contains(&rule);
                if let Some(text) = remove_member(&text, rule.span.clone()).filter(|_| is_there) {
                    config(workspace).set_text(layer, Some(text));
                }
            });
        };
        view! { <IconButton icon=Icon::DELETE label on_click=remove /> }
    });
    let is_dead = rule.active().is_none();
    view! {
        <li class:decided=decided class:dead=is_dead>
            {verdict_badge(rule.list)}
            <div class="grow">
                <p class="rule-text">{prose(&sentence!("{}", rule.text))}</p>
                {remark.map(|remark| hint(prose(&remark)))}
            </div>
            <Show when=decided>
                <span class="tag accent">"decided"</span>
            </Show>
            {source_link(&rule)}
            {remove}
        </li>
    }
    .into_any()
}
