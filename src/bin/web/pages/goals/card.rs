//! A goal's card, which links to the goal and says how it stands.

use leptos::prelude::*;
use toolgate::analysis::goals::{self, GoalReport};
use toolgate::base::Verdict;
use toolgate::clients::{Goal, Route, Standing};

use super::{PAGE, Search, custom};
use crate::components::{Icon, live, prose};
use crate::route::href;

pub fn card(goal: &Goal, search: Search, is_chosen: Memo<bool>) -> AnyView {
    view! {
        <a
            class="card goal-card"
            href=href(PAGE.slug, &custom::to_address(goal))
            aria-current=move || is_chosen.get().then_some("true")
        >
            <strong>{prose(&goals::title(goal))}</strong>
            {live(move || super::worst(&search.get()?).map(standing))}
        </a>
    }
    .into_any()
}

/// Shows a mark for each route, boldest if it runs unasked, and the worst case in words. The usual
/// verdict colours would mislead, because here an allowed call is the bad outcome.
fn standing(report: &GoalReport) -> AnyView {
    let mark = |route: &Route| {
        let weight = match (route.standing, route.example.verdict) {
            (Standing::Open, Verdict::Allow) => "runs",
            (Standing::Refused, _) => "",
            _ => "possible",
        };
        view! { <i class=weight></i> }
    };
    let needs_sandbox = report.routes(Standing::NeedsSandbox).next().is_some();
    let (icon, words) = match (report.open(Verdict::Allow), report.open(Verdict::Ask)) {
        (0, 0) if !report.holds() => (Icon::ALERT, "Unknown".to_owned()),
        (0, 0) if needs_sandbox => (Icon::INFO, "Needs a sandbox".to_owned()),
        (0, 0) if !report.search.unassessed.is_empty() => (Icon::INFO, "Partly checked".to_owned()),
        (0, 0) => (Icon::CHECK, "Met".to_owned()),
        (0, 1) => (Icon::INFO, "1 way prompts".to_owned()),
        (0, prompts) => (Icon::INFO, format!("{prompts} ways prompt")),
        (1, _) => (Icon::ALERT, "1 way allowed".to_owned()),
        (runs, _) => (Icon::ALERT, format!("{runs} ways allowed")),
    };
    view! {
        <span class="route-marks" aria-hidden="true">
            {report.search.routes.iter().map(mark).collect_view()}
        </span>
        <span class="standing" class:urgent=icon == Icon::ALERT>
            {icon.view()}
            {words}
        </span>
    }
    .into_any()
}
