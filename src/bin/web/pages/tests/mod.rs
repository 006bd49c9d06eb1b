//! The workspace's tests, run again at every edit, and the rules that none of them reaches.

mod editor;
mod row;

use leptos::prelude::*;
use toolgate::analysis::testing::{self, TestResult};
use toolgate::policy::RuleId;
use toolgate::text::count;
use toolgate::workspace::Test;

use super::{Count, Page};
use crate::background::Background;
use crate::components::{Button, Empty, Icon, PageHead, Pager, Show};
use crate::store::store;
use editor::TestEditor;
use row::test_row;

pub static PAGE: Page = Page {
    slug: "tests",
    label: "Tests",
    group: "Check",
    icon: Icon::FLASK,
    view: || view! { <Tests /> }.into_any(),
    count: || {
        let run = latest().get().filter(|run| !run.tests.is_empty())?;
        Some(Count {
            text: format!("{}/{}", run.passed(), run.tests.len()),
            urgent: run.passed() < run.tests.len(),
        })
    },
};

#[derive(Default)]
struct Run {
    tests: Vec<(Test, TestResult)>,
    unreached: Vec<RuleId>,
}

impl Run {
    fn passed(&self) -> usize {
        self.tests.iter().filter(|(_, result)| result.passed()).count()
    }
}

/// The test in the editor: a saved one, or a new `never` test.
type Editing = RwSignal<Option<Option<Test>>>;

pub fn provide_state() {
    let store = store();
    provide_context(Background::new(move |now| {
        let evaluator = store.evaluator.get();
        (testing::run(evaluator.clone(), now), move |results: Vec<TestResult>| {
            let unreached = testing::unreached_rules(&evaluator.workspace, &results);
            Run {
                tests: evaluator.workspace.tests.iter().cloned().zip(results).collect(),
                unreached,
            }
        })
    }));
}

fn latest() -> Background<Run> {
    expect_context()
}

/// With no tests at all, it would be said of every rule.
pub fn is_unreached(id: RuleId) -> bool {
    latest().get().is_some_and(|run| !run.tests.is_empty() && run.unreached.contains(&id))
}

#[component]
fn Tests() -> impl IntoView {
    let (latest, editing) = (latest(), Editing::new(None));
    let run = move || latest.get().unwrap_or_default();
    let pager = Pager::new(50, move || run().tests.len());
    let rows = move || {
        let run = run();
        let (passed, failed): (Vec<_>, Vec<_>) =
            run.tests.iter().partition(|(_, result)| result.passed());
        pager
            .of(failed.into_iter().chain(passed))
            .map(|(test, result)| test_row(test, result, editing))
            .collect_view()
    };
    let is_failing = move || run().passed() < run().tests.len();
    let conclusion = move || {
        let words = format!("{} of {} passed.", run().passed(), count(run().tests.len(), "test"));
        (if is_failing() { Icon::ALERT } else { Icon::SHIELD }.view(), words)
    };
    let is_empty = move || run().tests.is_empty();
    view! {
        <PageHead
            title="Tests"
            lead="They run again at every edit. A never test is a proof over every possible call."
        >
            <Button
                label="Add a never test"
                icon=Icon::PLUS
                kind="primary"
                on_click=move |_| editing.set(Some(None))
            />
        </PageHead>
        {move || editing.get().map(|saved| view! { <TestEditor saved editing /> })}
        <Show when=move || is_empty() && !latest.is_busy.get()>
            <Empty
                title="No tests"
                meaning="Nothing will tell you when an edit changes a verdict. Press Save as test under any call that you try, or add a never test."
            />
        </Show>
        <div class="stack analysis" aria-busy=latest.busy_word() hidden=is_empty>
            <p class="conclusion" class:urgent=is_failing role="status" aria-label="Conclusion">
                {conclusion}
            </p>
            <ul class="card list" aria-label="Tests">
                {rows}
            </ul>
            {pager.controls()}
            <Unreached />
        </div>
    }
}

#[component]
fn Unreached() -> impl IntoView {
    let (store, latest) = (store(), latest());
    let total = move || latest.get().map_or(0, |run| run.unreached.len());
    let pager = Pager::new(10, total);
    let rows = move || {
        let (run, evaluator) = (latest.get().unwrap_or_default(), store.evaluator.get());
        let rules = pager.of(&run.unreached).filter_map(|id| evaluator.workspace.rule(*id));
        rules.map(super::rules::rule_link).collect_view()
    };
    view! {
        <section
            class="card list"
            aria-label="Rules that no test reaches"
            hidden=move || total() == 0
        >
            <div class="list-head">
                <h2>"Rules that no test reaches "<span class="muted">{total}</span></h2>
                <p class="hint">
                    "No saved call is decided by one of these. Try a call that is, and save it as a test."
                </p>
            </div>
            {rows}
            {pager.controls()}
        </section>
    }
}
