//! The chosen goal: what was found, and the buttons that close it and save it as a test.

use leptos::prelude::*;
use toolgate::analysis::closing::{self, Closed};
use toolgate::analysis::goals::{self, GoalReport};
use toolgate::base::sentence;
use toolgate::clients::Goal;
use toolgate::workspace::{Check, Test};

use super::routes;
use crate::components::{Button, Icon, LinkButton, ReviewDialog, TaskButton, live, prose, warning};
use crate::store::{Task, store};

pub fn detail(report: &GoalReport, review: ReviewDialog, is_busy: RwSignal<bool>) -> AnyView {
    let (store, task, has_no_edit) = (store(), Task::new(), RwSignal::new(false));
    let offer = move |Closed { fix, steps, .. }| match fix {
        Some(fix) => review.fix_in_steps(fix, steps),
        None => has_no_edit.set(true),
    };
    let (closed, saved) = (report.goal.clone(), report.goal.clone());
    let start =
        move |()| task.start(closing::run(store.current(), vec![closed.clone()], |_| true), offer);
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
        has_no_edit.get().then(|| {
            warning(&sentence!(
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
