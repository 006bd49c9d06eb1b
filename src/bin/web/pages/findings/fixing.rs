//! The button that fixes every finding that needs no decision.

use leptos::prelude::*;
use toolgate::analysis::fixing::{self, Fixed};
use toolgate::base::sentence;
use toolgate::base::text::count;
use toolgate::findings::Finding;

use crate::browser;
use crate::components::{ReviewDialog, Show, TaskButton, effect};
use crate::store::{Task, lint_run, store};

#[component]
pub fn FixButton(review: ReviewDialog) -> impl IntoView {
    let (store, lints, task) = (store(), lint_run(), Task::new());
    let fixable = Memo::new(move |_| {
        lints.get().map_or(0, |it| it.report.open.iter().filter(|it| it.is_fixable()).count())
    });
    // The result must not replace a dialog that the visitor has opened meanwhile.
    effect(move || _ = review.is_open().then(|| task.cancel()));
    let offer = move |Fixed { applied, fix, .. }| {
        let step =
            |it: &Finding| Some(sentence!("{} {}.", it.message, it.fix.as_ref()?.description));
        match applied.is_empty() {
            true => store.say("No fix could be applied. Try the findings one at a time."),
            false => review.fix_in_steps(fix, applied.iter().filter_map(step).collect()),
        }
    };
    let start = move |()| task.start(fixing::run(store.current(), browser::now(), |_| true), offer);
    let label = Signal::derive(move || format!("Fix {}…", count(fixable.get(), "finding")));
    view! {
        <Show when=move || { fixable.get() > 0 }>
            <TaskButton task label kind="primary" disabled=lints.is_busy on_start=start />
        </Show>
    }
}
