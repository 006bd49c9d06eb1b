//! The workspace's tests, run again at every edit, and the rules that none of them reaches.

mod editing;
mod editor;
mod row;

use leptos::prelude::*;
use toolgate::base::text::count;

use super::{Count, Page};
use crate::components::{
    Analysis, Button, CopyButton, Empty, Icon, ListCard, PageHead, Pager, Show, code_block,
    conclusion, live, rule_link,
};
use crate::store::{store, test_run};
use editing::TestEditorState;
use editor::TestEditor;
use row::test_row;

pub static PAGE: Page = Page {
    slug: "tests",
    label: "Tests",
    is_relevant: || true,
    view: || view! { <Tests /> }.into_any(),
    count: || {
        let run = test_run().get().filter(|run| !run.tests.is_empty())?;
        Some(Count {
            text: format!("{}/{}", run.report.passed(), run.tests.len()),
            urgent: run.report.passed() < run.tests.len(),
        })
    },
};

const CI_COMMAND: &str = "toolgate lint toolgate.json && toolgate test toolgate.json";

pub fn provide_state() {
    provide_context(TestEditorState::new());
}

#[component]
fn Tests() -> impl IntoView {
    let (latest, editing) = (test_run(), expect_context::<TestEditorState>());
    let run = move || latest.get().unwrap_or_default();
    let pager = Pager::new(50, move || run().tests.len());
    let rows = move || {
        let run = run();
        let (passed, failed): (Vec<_>, Vec<_>) =
            run.tests.iter().zip(&run.report.tests).partition(|(_, result)| result.passed());
        pager
            .of(failed.into_iter().chain(passed))
            .map(|(test, result)| test_row(test, result, editing))
            .collect_view()
    };
    let outcome = move || {
        let (passed, total) = (run().report.passed(), run().tests.len());
        let icon = if passed < total { Icon::ALERT } else { Icon::SHIELD };
        conclusion(icon, format!("{passed} of {} passed.", count(total, "test")))
    };
    let is_editing = move || editing.form.read().is_some();
    let is_empty = move || run().tests.is_empty();
    view! {
        <PageHead
            title="Tests"
            lead="Tests run again after every edit. A “never” test proves that a whole kind of call is never allowed."
        >
            <Button
                label="Add a “never” test"
                icon=Icon::PLUS
                kind="primary"
                on_click=move |_| editing.open(None)
            />
        </PageHead>
        <Show when=is_editing>
            <TestEditor />
        </Show>
        <Show when=move || is_empty() && !latest.is_busy.get() && !is_editing()>
            <Empty
                title="No tests"
                meaning="Nothing will tell you when an edit changes a verdict. Press Save as test under any call that you try, or add a “never” test."
            />
        </Show>
        <Show when=move || !is_empty()>
            <Analysis is_busy=latest.is_busy>
                {live(outcome)}
                <ul class="card list" aria-label="Tests">
                    {live(rows)}
                </ul>
                {pager.controls()} <Unreached />
                <section class="card stack" aria-label="Run these checks in CI">
                    <h2>"Run these checks in CI"</h2>
                    <p class="muted">
                        "Use Export to download this workspace, and commit it. This command then fails if a test fails, or if there is an error or a warning that you have not accepted."
                    </p>
                    {code_block("CI command", CI_COMMAND)}
                    <div class="row">
                        <CopyButton label="Copy the command" text=CI_COMMAND />
                    </div>
                </section>
            </Analysis>
        </Show>
    }
}

#[component]
fn Unreached() -> impl IntoView {
    let (store, latest) = (store(), test_run());
    let total = move || latest.get().map_or(0, |run| run.report.unreached_rules.len());
    let pager = Pager::new(10, total);
    let rows = move || {
        let (run, evaluator) = (latest.get().unwrap_or_default(), store.evaluator.get());
        let rules =
            pager.of(&run.report.unreached_rules).filter_map(|id| evaluator.workspace.rule(*id));
        rules.map(rule_link).collect_view()
    };
    view! {
        <ListCard
            title="Rules that no test covers"
            meaning="None of these rules decides the call of a test. Try a call that one of them decides, and press Save as test."
            count=Signal::derive(total)
        >
            {live(rows)}
            {pager.controls()}
        </ListCard>
    }
}
