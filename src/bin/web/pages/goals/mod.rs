//! The Goals page. A goal is something that Claude Code should never do, and the page lists the
//! ways in which it still can.

mod custom;
mod routes;

use leptos::prelude::*;
use toolgate::analysis::goals::{self, GoalReport};
use toolgate::base::{Steps, Verdict};
use toolgate::clients::{Goal, Preset};
use toolgate::workspace::{Check, Workspace};

use super::Page;
use crate::components::{
    Analysis, Icon, Note, PageHead, ReviewDialog, Show, live, prose, settings_downloads,
};
use crate::route::href;
use crate::store::{Background, store};

pub static PAGE: Page = Page {
    slug: "goals",
    label: "Goals",
    group: "Client",
    icon: Icon::TARGET,
    view: || view! { <Goals /> }.into_any(),
    count: || None,
};

const FIRST: Goal = Goal::Preset(Preset::NoForcePush);

#[component]
fn Goals() -> impl IntoView {
    let store = store();
    let chosen = move || {
        store.route.read().detail.as_deref().and_then(custom::from_address).unwrap_or(FIRST)
    };
    let listed = Memo::new(move |_| store.with(|workspace| listed(workspace, chosen())));
    let searches = Background::new(move |_| {
        let evaluator = store.evaluator.get();
        let each = listed.get().into_iter().map(move |goal| {
            Vec::from_iter(evaluator.main_client().map(|client| goals::search(client, &goal)))
        });
        (Box::new(each) as Steps<GoalReport>, |found: Vec<_>| found)
    });
    let review = ReviewDialog::default();
    let search = move |goal: &Goal| searches.get()?.iter().find(|it| it.goal == *goal).cloned();
    let cards =
        move || listed.get().into_iter().map(|goal| card(goal, chosen, search)).collect_view();
    let detail = move || {
        let goal = chosen();
        search(&goal).map(|search| routes::detail(goal, &search, review, searches.is_busy))
    };
    let has_settings = move || store.with_client(|client| !client.files().is_empty());
    view! {
        <PageHead
            title="Goals"
            lead="Say what Claude Code must never do, and see how it still can."
        >
            {live(settings_downloads)}
        </PageHead>
        <Show when=move || !has_settings()>
            <Note>
                "This is Claude Code with no settings. "<a href="#/claude-code">"Add yours"</a>"."
            </Note>
        </Show>
        <div class="goal-cards" role="group" aria-label="Goals">
            {live(cards)}
        </div>
        <custom::CustomGoal />
        <Analysis is_busy=searches.is_busy>{live(detail)}</Analysis>
        {review.dialog()}
    }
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

fn card(
    goal: Goal,
    chosen: impl Fn() -> Goal + Send + 'static,
    search: impl Fn(&Goal) -> Option<GoalReport> + Send + 'static,
) -> AnyView {
    let (link, title, own) =
        (href(PAGE.slug, &custom::to_address(&goal)), prose(&goals::title(&goal)), goal.clone());
    view! {
        <a
            class="card goal-card"
            href=link
            aria-current=move || (chosen() == own).then_some("true")
        >
            <strong>{title}</strong>
            {live(move || search(&goal).as_ref().map(route_summary))}
        </a>
    }
    .into_any()
}

/// Shows a mark for each route, boldest if the call is allowed, and the worst case in words. The
/// usual verdict colours would mislead, because here an allowed call is the bad outcome.
fn route_summary(search: &GoalReport) -> AnyView {
    let marks =
        search.routes.iter().map(|route| view! { <i class=route.example.verdict.as_str()></i> });
    let unstoppable = search.routes.iter().any(|route| route.example.verdict == Verdict::Allow);
    let (icon, words) = match (search.open(Verdict::Allow), search.open(Verdict::Ask)) {
        (0, 0) if unstoppable => (Icon::INFO, "Needs a sandbox".to_owned()),
        (0, 0) => (Icon::CHECK, "None found".to_owned()),
        (0, 1) => (Icon::INFO, "1 only prompts".to_owned()),
        (0, prompts) => (Icon::INFO, format!("{prompts} only prompt")),
        (1, _) => (Icon::ALERT, "1 runs unasked".to_owned()),
        (runs, _) => (Icon::ALERT, format!("{runs} run unasked")),
    };
    view! {
        <span class="route-marks" aria-hidden="true">
            {marks.collect_view()}
        </span>
        <span class="standing" class:urgent=icon == Icon::ALERT>
            {icon.view()}
            {words}
        </span>
    }
    .into_any()
}
