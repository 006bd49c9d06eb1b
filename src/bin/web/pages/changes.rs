//! The Changes page: what the workspace allows that its baseline did not, and the reverse.

use leptos::prelude::*;

use super::{Count, Page};
use crate::components::{Button, DiffView, FileDrop, Icon, PageHead, ReviewDialog, live, problem};
use crate::store::{baseline, baseline_diff};

pub static PAGE: Page = Page {
    slug: "changes",
    label: "Changes",
    is_relevant: || true,
    view: || view! { <Changes /> }.into_any(),
    count: || {
        let diff = baseline_diff().get()?;
        let total = diff.widened.len() + diff.unknown.len() + diff.narrowed.len();
        (total > 0).then(|| Count {
            text: total.to_string(),
            urgent: !diff.is_safe() && baseline().is_chosen(),
        })
    },
};

#[component]
fn Changes() -> impl IntoView {
    let (baseline, refused) = (baseline(), RwSignal::new(None));
    let review = ReviewDialog::default();
    let chosen = move |files: Vec<web_sys::File>| {
        leptos::task::spawn_local(async move {
            let Some(file) = files.first() else { return };
            refused.try_set(baseline.choose_file(file).await.err());
        });
    };
    view! {
        <PageHead
            title="Changes"
            lead="The calls whose verdicts have changed since the baseline, which is an earlier version of this workspace."
        >
            <Button
                label="Make this version the baseline"
                icon=Icon::FLAG
                on_click=move |_| baseline.mark()
            />
        </PageHead>
        <p class="note" role="status" aria-label="Baseline">
            {Icon::FLAG.view()}
            {live(move || format!("Baseline: {}.", baseline.label()))}
        </p>
        <DiffView diff=baseline_diff() review />
        <FileDrop
            label="Compare with a file instead: drop or choose a workspace or settings file"
            on_files=chosen
        />
        {live(move || refused.read().as_ref().map(problem))}
        {review.dialog()}
    }
}
