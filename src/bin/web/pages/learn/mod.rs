//! Lessons and challenges, done in the real app on a scratch workspace.

mod guide;

use std::collections::BTreeSet;

use leptos::prelude::*;
use toolgate::learn::{self, CHALLENGES, LESSONS, Lesson};

pub use guide::Guide;

use super::{Count, Page};
use crate::components::{Icon, PageHead, effect, live};
use crate::route;
use crate::store::{Persisted, Store, store};

pub static PAGE: Page = Page {
    slug: "learn",
    label: "Learn",
    is_relevant: || true,
    view: || view! { <Learn /> }.into_any(),
    count: || {
        let progress = expect_context::<Progress>();
        let done = learn::all().filter(|lesson| progress.has_finished(lesson)).count();
        (done > 0)
            .then(|| Count { text: format!("{done}/{}", learn::all().count()), urgent: false })
    },
};

#[derive(Clone, Copy)]
struct Progress {
    finished: Persisted<BTreeSet<String>>,
    /// How many tasks of the open lesson are done.
    tasks_done: Persisted<usize>,
}

impl Progress {
    fn has_finished(self, lesson: &Lesson) -> bool {
        self.finished.value.read().contains(lesson.slug)
    }

    /// Resumes a lesson that is in progress, and starts any other from the beginning.
    fn open(self, store: Store, lesson: &Lesson) {
        if store.resume_scratch(lesson.slug) && self.tasks_done.value.get() < lesson.tasks.len() {
            route::replace(&format!("#/{}", lesson.page));
        } else {
            self.start(store, lesson);
        }
    }

    fn start(self, store: Store, lesson: &Lesson) {
        let (Ok(workspace), Ok(call)) = (lesson.workspace(), lesson.call()) else { return };
        store.open_scratch(lesson.slug, &workspace);
        store.try_call(&call);
        self.tasks_done.update(|done| *done = 0);
        route::replace(&format!("#/{}", lesson.page));
    }
}

pub fn provide_state() {
    let store = store();
    let finished = Persisted::new(store.storage, Signal::stored("toolgate.lessons".to_owned()));
    let progress = Progress { finished, tasks_done: store.persisted("tab-tasks") };
    provide_context(progress);
    effect(move || {
        let route = store.route.get();
        let lesson =
            route.detail.filter(|_| route.page == PAGE.slug).and_then(|slug| learn::find(&slug));
        lesson.inspect(|lesson| untrack(|| progress.open(store, lesson)));
    });
}

#[component]
fn Learn() -> impl IntoView {
    let progress = expect_context::<Progress>();
    let cards = move |lessons: &'static [&'static Lesson]| {
        let card = move |(i, lesson): (usize, &&'static Lesson)| {
            let lesson = *lesson;
            let mark = move || match progress.has_finished(lesson) {
                true => view! {
                    {Icon::CHECK.view()}
                    <span class="hidden-label">"Done: "</span>
                }
                .into_any(),
                false => (i + 1).into_any(),
            };
            view! {
                <li>
                    <a class="card lesson" href=route::href(PAGE.slug, lesson.slug)>
                        <span class="step-mark" class:done=move || progress.has_finished(lesson)>
                            {live(mark)}
                        </span>
                        <span>
                            <b>{lesson.title}</b>
                            <span class="hint">{lesson.summary}</span>
                        </span>
                    </a>
                </li>
            }
        };
        view! { <ol class="lessons">{lessons.iter().enumerate().map(card).collect_view()}</ol> }
    };
    view! {
        <PageHead
            title="Learn by doing"
            lead="Each lesson takes a minute or two. It uses a temporary workspace, so your own are not changed."
        />
        {cards(&LESSONS)}
        <h2>
            "Challenges"
            <span class="muted">
                " Find a call that gets past the policy, then fix the policy and prove it."
            </span>
        </h2>
        {cards(&CHALLENGES)}
        <p class="muted">
            "Then see "<a href="#/rollout">"who enforces what, and the rollout checklist"</a>"."
        </p>
    }
}
