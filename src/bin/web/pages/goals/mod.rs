//! The Goals page. A goal is something that a client should never do, and the page lists the
//! ways in which it still can.

mod card;
mod custom;
mod detail;
mod routes;

use leptos::prelude::*;
use toolgate::analysis::goals::{self, GoalReport};
use toolgate::clients::{Goal, Preset};
use toolgate::workspace::{Check, Workspace};

use super::{Page, has_client};
use crate::components::{
    Analysis, For, Note, PageHead, ReviewDialog, Show, effect, hint, live, settings_downloads,
};
use crate::store::{Background, store};

pub static PAGE: Page = Page {
    slug: "goals",
    label: "Goals",
    is_relevant: has_client,
    view: || view! { <Goals /> }.into_any(),
    count: || None,
};

const FIRST: Goal = Goal::Preset(Preset::NoForcePush);

/// The search for one goal's routes. Its result holds a report for each client.
type Search = Background<Vec<GoalReport>>;

#[component]
fn Goals() -> impl IntoView {
    let store = store();
    let chosen = move || {
        store.route.read().detail.as_deref().and_then(custom::from_address).unwrap_or(FIRST)
    };
    let listed = Memo::new(move |_| store.with(|workspace| listed(workspace, chosen())));
    let settings = Memo::new(move |_| {
        store.with(|it| {
            (
                it.claude_code.clone(),
                it.codex.clone(),
                it.opencode.clone(),
                it.chosen_clients(),
                it.servers.clone(),
            )
        })
    });
    let client = RwSignal::new(None);
    let (review, shown) = (ReviewDialog::default(), RwSignal::new(None::<Search>));
    // Each card has its own search, which runs again only when the client's settings or tools change.
    let card = move |goal: Goal| {
        let (searched, own) = (goal.clone(), goal.clone());
        let search = Search::new(move |_| {
            // A memo that is only tracked is never computed, and so never reports a change.
            settings.with(|_| ());
            (goals::run(store.current(), vec![searched.clone()]), |reports| reports)
        });
        let is_chosen = Memo::new(move |_| chosen() == own);
        effect(move || _ = is_chosen.get().then(|| shown.set(Some(search))));
        card::card(&goal, search, is_chosen)
    };
    let detail = move || {
        let search = shown.get()?;
        let report = move || match search.get() {
            Some(reports) => detail::detail(&reports, client, review, search.is_busy),
            None => hint("Searching…"),
        };
        Some(view! { <Analysis is_busy=search.is_busy>{live(report)}</Analysis> })
    };
    let has_settings = move || store.with(|it| !it.settings_files().is_empty());
    view! {
        <PageHead
            title="Goals"
            lead="Choose something that a coding agent must never do, and see the ways in which your settings still let it."
        >
            {live(settings_downloads)}
        </PageHead>
        <Show when=move || !has_settings()>
            <Note>
                "These results are for a client with no settings. "
                <a href="#/claude-code">"Add yours"</a>"."
            </Note>
        </Show>
        <div class="goal-cards" role="group" aria-label="Goals">
            <For each=move || listed.get() key=custom::to_address children=card />
        </div>
        <custom::CustomGoal />
        {live(detail)}
        {review.dialog()}
    }
}

/// The report of the client that is furthest from the goal.
fn worst(reports: &[GoalReport]) -> Option<&GoalReport> {
    reports
        .iter()
        .min_by_key(|it| (it.holds(), it.worst().map(|it| (it.standing, it.example.verdict))))
}

/// Returns the preset goals, the goals that are saved as tests, and the goal in the URL.
fn listed(workspace: &Workspace, chosen: Goal) -> Vec<Goal> {
    let mut all = Vec::from(Preset::ALL.map(Goal::Preset));
    for goal in saved(workspace).cloned().chain([chosen]) {
        if !all.contains(&goal) {
            all.push(goal);
        }
    }
    all
}

fn saved(workspace: &Workspace) -> impl Iterator<Item = &Goal> {
    workspace
        .tests
        .iter()
        .filter_map(|test| if let Check::Goal(goal) = &test.check { Some(goal) } else { None })
}
