//! The Compare page: one call in every client, and the goals and calls on which the clients differ.

mod answers;
mod convert;

use leptos::prelude::*;
use toolgate::analysis::compare::{self, Disagreement};
use toolgate::analysis::goals::{self, GoalReport};
use toolgate::base::{Call, ClientKind, OrderBy};
use toolgate::clients::{Goal, Preset};

pub use convert::CONVERT;

use super::Page;
use crate::components::{
    Analysis, Empty, Icon, LinkButton, ListCard, PageHead, Pager, Show, call_line, hint, live,
    problem, prose,
};
use crate::route::href;
use crate::store::{Background, store};

pub static PAGE: Page = Page {
    slug: "compare",
    label: "Compare",
    is_relevant: || true,
    view: || view! { <Compare /> }.into_any(),
    count: || None,
};

#[component]
fn Compare() -> impl IntoView {
    let store = store();
    let empty = move || {
        let missing = ClientKind::ALL
            .into_iter()
            .filter(|client| store.with(|it| it.config(*client).is_none()));
        let link = |client: ClientKind| view! { <LinkButton href=format!("#/{}", client.slug()) label=format!("Add {client} settings") /> };
        let links = missing.map(link).collect_view();
        view! {
            <Empty title="A comparison needs two clients" meaning="Add the settings of another client, or convert the ones that you have.">
                {links}
                <LinkButton href="#/convert" label="Convert" kind="primary" />
            </Empty>
        }
    };
    view! {
        <PageHead title="Compare" lead="The same policy means different things in each client. See where yours differ." />
        <Show when=move || { store.with(|it| it.configured_clients().len() > 1) } fallback=move || live(empty)>
            <OneCall />
            <Goals />
            <Differences />
        </Show>
    }
}

#[component]
fn OneCall() -> impl IntoView {
    let store = store();
    let content = move || match store.draft.read().call() {
        Ok(call) => {
            let call = Call { agent: None, token: None, ..call };
            let answers = compare::answers(&store.evaluator.get(), &call);
            view! {
                {call_line(().into_any(), &call, false)}
                <div class="answers">{answers.iter().map(answers::card).collect_view()}</div>
            }
            .into_any()
        }
        Err(flaw) => problem(&flaw),
    };
    view! {
        <section class="stack tight" aria-label="This call in each client">
            <h2>"This call in each client"</h2>
            {hint("Change it under Try a call. Only the clients' settings decide it here.")}
            {live(content)}
        </section>
    }
}

#[component]
fn Goals() -> impl IntoView {
    let store = store();
    let search = Background::new(move |_| {
        (goals::run(store.evaluator.get(), Preset::ALL.map(Goal::Preset).into()), |reports| reports)
    });
    let row = |reports: &[GoalReport]| {
        let goal = &reports.first()?.goal;
        let Goal::Preset(preset) = goal else { return None };
        let icon = if reports.iter().all(GoalReport::holds) { Icon::CHECK } else { Icon::ALERT };
        Some(view! {
            <div class="goal-across">
                {icon.view()}
                <p>
                    <a href=href("goals", preset.as_str())>{prose(&goals::title(goal))}</a>". "
                    {prose(&goals::across_clients(reports))}
                </p>
            </div>
        })
    };
    let rows = move || match search.get() {
        Some(reports) => {
            reports.chunk_by(|a, b| a.goal == b.goal).map(row).collect_view().into_any()
        }
        None => hint("Searching…"),
    };
    view! {
        <Analysis is_busy=search.is_busy>
            <ListCard title="Goals" count=Preset::ALL.len()>{live(rows)}</ListCard>
        </Analysis>
    }
}

#[component]
fn Differences() -> impl IntoView {
    let store = store();
    let search = Background::new(move |_| {
        (compare::disagreements(store.evaluator.get()), |mut found: Vec<Disagreement>| {
            found.order_by(Disagreement::rank);
            found
        })
    });
    let count = Signal::derive(move || search.get().map_or(0, |it| it.len()));
    let pager = Pager::new(10, move || count.get());
    let row = |Disagreement { call, answers }: &Disagreement| {
        view! {
            <div class="difference">
                {call_line(().into_any(), call, true)}
                <div class="answers">{answers.iter().map(answers::brief).collect_view()}</div>
            </div>
        }
    };
    let rows = move || Some(pager.of(search.get()?.iter()).map(row).collect_view());
    let none = move || {
        search.get()?.is_empty().then(|| {
            hint(
                "No call was found on which the clients differ. This is a search, and not a proof.",
            )
        })
    };
    view! {
        <Analysis is_busy=search.is_busy>
            <ListCard
                title="Calls on which the clients differ"
                meaning="Toolgate tries examples of each rule in every client, so other calls may differ too."
                count
            >
                {live(rows)}
                {pager.controls()}
            </ListCard>
            {live(none)}
        </Analysis>
    }
}
