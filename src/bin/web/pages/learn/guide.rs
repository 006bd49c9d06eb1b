//! The open lesson's current task, which is shown above every page.

use leptos::prelude::*;
use toolgate::learn::{self, Lesson, Scene};

use super::{PAGE, Progress};
use crate::components::{Button, Icon, LinkButton, Show, effect, live, marked_up};
use crate::store::store;
use crate::{browser, route};

/// The window width, in pixels, below which the panel moves under the page.
const STACKED_BELOW: f64 = 1000.0;

#[component]
pub fn Guide() -> impl IntoView {
    let store = store();
    let slug = Memo::new(move |_| store.scratch());
    let lesson = move || learn::find(&slug.get()?);
    live(move || lesson().map(|lesson| view! { <LessonTasks lesson /> }))
}

#[component]
fn LessonTasks(lesson: &'static Lesson) -> impl IntoView {
    let (store, progress) = (store(), expect_context::<Progress>());
    let done = progress.tasks_done.value;
    effect(move || {
        let (Some(task), Ok(trace)) = (lesson.tasks.get(done.get()), store.trace.get()) else {
            return;
        };
        // A preview of an unsaved edit does not complete a task.
        if store.preview.read().is_some() || store.scratch().as_deref() != Some(lesson.slug) {
            return;
        }
        let (evaluator, call, decision) = (&*trace.evaluator, &trace.call, &trace.decision);
        let scene = Scene {
            lesson,
            evaluator,
            call,
            decision,
            log: &store.log.value.get(),
            now: browser::now(),
        };
        if (task.is_done)(&scene) {
            let next = done.get_untracked() + 1;
            progress.tasks_done.update(|done| *done = next);
            // On a narrow screen, the lesson is out of view while the visitor uses the panel.
            if window().inner_width().ok().and_then(|width| width.as_f64()) < Some(STACKED_BELOW) {
                store.say("Task done. The lesson continues at the top of the page.");
            }
            if next == lesson.tasks.len() {
                progress.finished.update(|finished| finished.insert(lesson.slug.to_owned()));
            }
        }
    });
    let hinted = RwSignal::new(None);
    let explanation = move || {
        let task = lesson.tasks.get(done.get().checked_sub(1)?)?;
        Some(view! {
            <p class="guide-line">
                <span class="step-mark done">{Icon::CHECK.view()}</span>
                <span>{marked_up(task.then)}</span>
            </p>
        })
    };
    let task = move || {
        let position = done.get();
        let task = lesson.tasks.get(position)?;
        let help = move || {
            if hinted.get() == Some(position) {
                return view! { <span class="hint">{marked_up(task.hint)}</span> }.into_any();
            }
            let reveal = move |_| hinted.set(Some(position));
            view! { <Button label="Hint" kind="quiet" on_click=reveal /> }.into_any()
        };
        Some(view! {
            <p class="guide-line">
                <span class="step-mark">{position + 1}</span>
                <span>
                    <b>{marked_up(task.text)}</b>
                    {live(help)}
                </span>
            </p>
        })
    };
    let is_finished = move || done.get() >= lesson.tasks.len();
    let next_link = move || {
        let (href, label) = match lesson.next() {
            Some(next) => (route::href(PAGE.slug, next.slug), format!("Next: {}", next.title)),
            None => ("#/learn".to_owned(), "Back to the lessons".to_owned()),
        };
        view! {
            <div class="row">
                <LinkButton href label kind="primary" />
            </div>
        }
    };
    let status = move || match is_finished() {
        true => "complete".to_owned(),
        false => format!("task {} of {}", done.get() + 1, lesson.tasks.len()),
    };
    let leave = move |_| {
        store.open_last();
        route::go("#/learn");
    };
    view! {
        <section class="guide" aria-label="Lesson">
            <div class="row spread">
                <p>
                    <a href=route::href(PAGE.slug, lesson.slug) title="This lesson's link">
                        {lesson.title}
                    </a>
                    <span class="hint">" · "{live(status)}</span>
                </p>
                <div class="row tight">
                    <Button
                        label="Start again"
                        kind="quiet"
                        on_click=move |_| progress.start(store, lesson)
                    />
                    <Button label="Leave the lesson" kind="quiet" on_click=leave />
                </div>
            </div>
            <div class="stack" aria-live="polite">
                {live(explanation)}
                {live(task)}
            </div>
            <Show when=is_finished>{live(next_link)}</Show>
        </section>
    }
}
