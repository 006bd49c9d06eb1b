//! The chosen goal: what was found, and the buttons that close it and save it as a test.

use std::sync::Arc;

use leptos::prelude::*;
use toolgate::analysis::closing::{self, Closed};
use toolgate::analysis::goals::{self, GoalReport};
use toolgate::base::{ClientKind, sentence};
use toolgate::clients::Goal;
use toolgate::decision::Evaluator;
use toolgate::workspace::{Check, ClientChoice, Test, Workspace};

use super::routes;
use crate::components::{
    Button, Choice, Icon, LinkButton, ReviewDialog, Segmented, TaskButton, effect, live, prose,
    warning,
};
use crate::store::{Task, store};

/// `chosen` is the client that the visitor picked. Until then, the one that is furthest from the
/// goal is shown.
pub fn detail(
    reports: &Arc<Vec<GoalReport>>,
    chosen: RwSignal<Option<ClientKind>>,
    review: ReviewDialog,
    is_busy: RwSignal<bool>,
) -> AnyView {
    let all = reports.clone();
    let shown = Memo::new(move |_| {
        all.iter().find(|it| Some(it.client) == chosen.get()).or(super::worst(&all)).cloned()
    });
    let clients = (reports.len() > 1).then(|| {
        let choices = reports.iter().map(|it| Choice::new(it.client.slug(), &it.client.to_string())).collect();
        let value = Signal::derive(move || shown.read().as_ref().map_or("", |it| it.client.slug()).to_owned());
        let on_change = move |word: String| chosen.set(ClientKind::from_word(&word));
        view! {
            <div class="card stack across">
                <p role="status" aria-label="In each client">{prose(&goals::across_clients(reports))}</p>
                <Segmented label="Show the ways in" choices value on_change />
            </div>
        }
    });
    let own =
        move || shown.read().as_ref().map(|report| in_client(report, chosen, review, is_busy));
    (clients, live(own)).into_any()
}

fn in_client(
    report: &GoalReport,
    chosen: RwSignal<Option<ClientKind>>,
    review: ReviewDialog,
    is_busy: RwSignal<bool>,
) -> AnyView {
    let (store, task, has_no_edit) = (store(), Task::new(), RwSignal::new(false));
    let offer = move |Closed { fix, steps, .. }| match fix {
        Some(fix) => review.fix_in_steps(fix, steps),
        None => has_no_edit.set(true),
    };
    let (closed, saved) = (report.goal.clone(), report.goal.clone());
    let (client, is_beyond_rules) = (report.client, report.search.beyond_rules.is_some());
    let start = move |()| {
        let workspace =
            Workspace { choice: ClientChoice::One(client), ..store.current().workspace.clone() };
        task.start(
            closing::run(Arc::new(Evaluator::new(workspace)), vec![closed.clone()], |_| true),
            offer,
        );
    };
    // Keep showing this client, although another one may be further from the goal after a fix.
    effect(move || _ = review.is_open().then(|| chosen.set(Some(client))));
    let close = (!report.holds()).then(|| {
        view! {
            <TaskButton
                task
                label="Add rules for this goal…"
                kind="primary"
                disabled=is_busy
                on_start=start
            />
        }
    });
    let failure = move || {
        has_no_edit.get().then(|| match is_beyond_rules {
 true => warning(&sentence!("No further rule would bring {} closer to this goal.", client)),
 false => warning(&sentence!(
                "Toolgate found no edit that meets this goal and passes its checks. Try each call below to see which rule allows it, and change that rule yourself."
            ))
        })
    };
    view! {
        <div class="row goal-head">
            <div class="grow">
                <h2>{prose(&goals::title(&report.goal))}</h2>
                <p class="muted" role="status" aria-label="Summary">
                    {prose(&report.summary())}
                </p>
            </div>
            {close}
            {live(move || save_as_test(saved.clone()))}
        </div>
        {live(failure)}
        {report.search.beyond_rules.as_ref().map(|it| routes::beyond_rules(it, review, is_busy))}
{routes::lists(report)}
    }
    .into_any()
}

fn save_as_test(goal: Goal) -> AnyView {
    let store = store();
    if store.with(|workspace| super::saved(workspace).any(|saved| *saved == goal)) {
        let label = "Saved as a test";
        return view! { <LinkButton href="#/tests" label icon=Icon::CHECK kind="quiet" /> }
            .into_any();
    }
    let save = move |_| {
        let test = Test { name: goals::title(&goal).plain(), check: Check::Goal(goal.clone()) };
        store.edit_and_say("Saved the goal as a test", |workspace| workspace.tests.push(test));
    };
    view! { <Button label="Save this goal as a test" icon=Icon::FLASK on_click=save /> }.into_any()
}
