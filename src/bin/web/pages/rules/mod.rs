//! The gate's rules, as sentences in the order that they run.

mod editing;
mod editor;
mod form;
mod limit_dialog;
mod row;
mod templates;

use leptos::prelude::*;
use toolgate::base::Verdict;
use toolgate::gate::explain::rule::subject;
use toolgate::gate::policy::{Rule, RuleId};

use super::Page;
use crate::components::{
    Button, Empty, Filter, For, Icon, LinkButton, PageHead, Pager, Show, code, hint, live,
    verdict_badge,
};
use crate::store::store;
use editing::RuleEditorState;
use editor::RuleEditor;
use row::RuleRow;
use templates::Template;

pub static PAGE: Page = Page {
    slug: "rules",
    label: "Rules",
    is_relevant: || true,
    view: || view! { <Rules /> }.into_any(),
    count: || None,
};

const FILTER_FROM: usize = 12;
const LISTED_AGENTS: usize = 12;

pub fn provide_state() {
    provide_context(RuleEditorState::new());
}

#[component]
fn Rules() -> impl IntoView {
    let (store, editing) = (store(), expect_context::<RuleEditorState>());
    let search = RwSignal::new(String::new());
    let total = Memo::new(move |_| store.with(|workspace| workspace.rules.len()));
    let found = Memo::new(move |_| {
        let (evaluator, search) = (store.evaluator.get(), search.read().to_lowercase());
        let rules = evaluator.gate.policy.rules().iter().enumerate();
        rules
            .filter(|(_, rule)| mentions(rule, &search))
            .map(|(i, rule)| (i, rule.id))
            .collect::<Vec<_>>()
    });
    let pager = Pager::new(50, move || found.read().len());
    let position = move |id: RuleId| found.read_untracked().iter().position(|(_, own)| *own == id);
    pager.follow_route(move |id| {
        search.set(String::new());
        position(id.parse().ok()?)
    });
    let shown = Memo::new(move |_| {
        let (evaluator, found) = (store.evaluator.get(), found.read());
        let rule =
            |&(i, _): &(usize, RuleId)| Some((i, evaluator.gate.policy.rules().get(i)?.clone()));
        pager.of(found.iter()).filter_map(rule).collect::<Vec<_>>()
    });
    let ids = move || shown.read().iter().map(|(_, rule)| rule.id).collect::<Vec<_>>();
    let deciding = Memo::new(move |_| store.trace.read().as_ref().ok()?.decision.rule);
    // If the edited rule has no row on screen, its editor is drawn above the list.
    let is_edited_rule_hidden = move || {
        editing.is_open() && !shown.read().iter().any(|(_, rule)| editing.rule() == Some(rule.id))
    };
    let templates = Template::ALL.map(|template| {
        view! {
            <Button
                label=template.label()
                icon=Icon::PLUS
                kind="quiet"
                on_click=move |_| template.start(store, editing)
            />
        }
    });
    let open_limit = RwSignal::new(None);
    let limits = limit_dialog::LIMITS.map(|limit| {
        let label = limit.0;
        let open = move |_| open_limit.set(Some(limit.clone()));
        view! { <Button label icon=Icon::PLUS kind="quiet" on_click=open /> }
    });
    let close_limit = Callback::new(move |()| open_limit.set(None));
    view! {
        <PageHead
            title="Rules, in the order they run"
            lead="These rules decide calls to an MCP server's tools. The first rule that matches decides."
        >
            <Button
                label="Add a rule"
                icon=Icon::PLUS
                kind="primary"
                on_click=move |_| Template::Blank.start(store, editing)
            />
        </PageHead>
        <div class="row tight templates" role="group" aria-label="Ready-made rules">
            {limits}
            {templates}
        </div>
        {live(move || open_limit.get().map(|it| untrack(|| limit_dialog::dialog(it, close_limit))))}
        <Show when=is_edited_rule_hidden>
            <div class="card editor">
                <RuleEditor />
            </div>
        </Show>
        <Show when=move || { total.get() >= FILTER_FROM || !search.read().is_empty() }>
            <Filter
                label="Filter the rules"
                placeholder="Filter by tool, agent, argument or note"
                search
            />
        </Show>
        <Show when=move || total.get() == 0 && !editing.is_open()>
            <Empty
                title="No rules"
                meaning="Each agent's default mode decides every call. Answer three questions to get a first policy, or add a rule yourself."
            >
                <LinkButton href="#/guided" label="Answer three questions" />
            </Empty>
        </Show>
        <ol class="card list" aria-label="Rules" hidden=move || shown.read().is_empty()>
            <For each=ids key=|id| *id let:id>
                <RuleRow id shown deciding total />
            </For>
        </ol>
        <Show when=move || { total.get() > 0 && shown.read().is_empty() }>
            {hint("No rule matches. Change or clear the filter.")}
        </Show>
        {pager.controls()}
        <DefaultModes />
    }
}

fn mentions(rule: &Rule, search: &str) -> bool {
    search.is_empty() || {
        let note = rule.note.as_deref().unwrap_or_default();
        // The sentence leaves out the end of a long list of tools.
        let text =
            format!("rule {} {} {} {} {note}", rule.id, rule.effect, subject(rule), rule.tool)
                .to_lowercase();
        search.split_whitespace().all(|word| text.contains(word))
    }
}

/// Shows each agent's default mode, which decides a call that no rule matches.
#[component]
fn DefaultModes() -> impl IntoView {
    let store = store();
    let group = move |mode: Verdict| {
        let evaluator = store.evaluator.get();
        let agents: Vec<_> =
            evaluator.workspace.agents.iter().filter(|a| a.default_mode == mode).collect();
        let names = agents.iter().take(LISTED_AGENTS).map(|agent| code(&agent.id)).collect_view();
        let more = (agents.len() > LISTED_AGENTS)
            .then(|| format!("and {} more", agents.len() - LISTED_AGENTS));
        (!agents.is_empty())
            .then(|| view! { <span class="row tight">{verdict_badge(mode)}{names}{more}</span> })
    };
    view! {
        <div
            class="row otherwise"
            hidden=move || store.with(|workspace| workspace.agents.is_empty())
        >
            <a href="#/agents">"If no rule matches"</a>
            {live(move || Verdict::ALL.map(group))}
        </div>
    }
}
