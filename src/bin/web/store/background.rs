//! Runs analyses in slices of a few milliseconds, to keep typing and scrolling responsive.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use js_sys::Date;
use leptos::prelude::*;
use toolgate::base::{Steps, Timestamp};

use super::store;

/// The delay before an analysis starts, so that a burst of keystrokes starts only one.
const DEBOUNCE: Duration = Duration::from_millis(60);
const SLICE_MILLIS: f64 = 4.0;
/// How long analyses pause after a key press, which is long enough to paint its result.
const AFTER_KEY_MILLIS: f64 = 50.0;

thread_local! {
    static PAUSED_UNTIL: Cell<f64> = const { Cell::new(0.0) };
}

/// Pauses every analysis after each key press. Even one slice of work would make typing lag.
pub(super) fn pause_on_keydown() {
    window_event_listener(leptos::ev::keydown, |_| {
        PAUSED_UNTIL.set(Date::now() + AFTER_KEY_MILLIS)
    });
}

/// An analysis that restarts whenever a signal that it reads changes, and its latest result.
pub struct Background<R> {
    result: RwSignal<Option<Arc<R>>>,
    /// True while the analysis is running, which means that any result is out of date.
    pub is_busy: RwSignal<bool>,
}

impl<R> Clone for Background<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Background<R> {}

/// Runs one step of an analysis. Returns true if there are more steps.
pub(super) type Job = Box<dyn FnMut() -> bool>;

impl<R: Send + Sync + 'static> Background<R> {
    /// `start` is called on each restart. It returns the steps to run, and a function that builds
    /// the result from all the items that the steps produce.
    pub fn new<T: 'static, F: Fn(Vec<T>) -> R + 'static>(
        start: impl Fn(Timestamp) -> (Steps<T>, F) + 'static,
    ) -> Self {
        let (result, runner) = (RwSignal::new(None), Runner::new(true));
        let job = move |now| -> Job {
            let ((mut steps, finish), mut found) = (start(now), Vec::new());
            Box::new(move || match steps.next() {
                Some(more) => {
                    found.extend(more);
                    true
                }
                None => {
                    result.try_set(Some(Arc::new(finish(std::mem::take(&mut found)))));
                    false
                }
            })
        };
        restart_on_change(Box::new(job), Box::new(move || result.set(None)), runner);
        Self { result, is_busy: runner.is_busy }
    }

    pub fn get(self) -> Option<Arc<R>> {
        self.result.get()
    }
}

/// Starts a job, and replaces it whenever its inputs change. `clear` drops the last result when
/// another workspace is opened. This is not generic, so that it is compiled only once.
fn restart_on_change(start: Box<dyn Fn(Timestamp) -> Job>, clear: Box<dyn Fn()>, runner: Runner) {
    let store = store();
    // The passage of time changes a result only when a token expires.
    let expired = Memo::new(move |_| {
        let now = store.now.get();
        store.with(|it| {
            it.tokens.iter().filter(|token| token.expires_at.is_some_and(|end| end <= now)).count()
        })
    });
    Effect::new(move |open: Option<String>| {
        if open.is_some_and(|id| id != store.id.get_untracked()) {
            clear();
        }
        // A memo has to be read, because tracking alone does not compute it.
        expired.with(|_| ());
        let now = Timestamp::from_unix_millis(store.now.get_untracked().unix_seconds() * 1000);
        runner.start(start(now));
        store.id.get()
    });
}

/// Advances one job at a time, a slice between frames.
#[derive(Clone, Copy)]
pub(super) struct Runner {
    /// A job is abandoned as soon as this differs from the value that it started with.
    generation: StoredValue<u32>,
    pub is_busy: RwSignal<bool>,
}

impl Runner {
    pub fn new(is_busy: bool) -> Self {
        Self { generation: StoredValue::new(0), is_busy: RwSignal::new(is_busy) }
    }

    /// Replaces any job that is running.
    pub fn start(self, job: Job) {
        let generation = self.abandon_job();
        self.is_busy.set(true);
        set_timeout(move || self.run_slice(job, generation), DEBOUNCE);
    }

    pub fn stop(self) {
        self.abandon_job();
        self.is_busy.set(false);
    }

    /// Returns the new generation.
    fn abandon_job(self) -> u32 {
        self.generation.update_value(|it| *it = it.wrapping_add(1));
        self.generation.get_value()
    }

    fn run_slice(self, mut job: Job, generation: u32) {
        if self.generation.try_get_value() != Some(generation) {
            return;
        }
        // The upper bound prevents a long pause if the system clock is set back.
        if (0.0..=AFTER_KEY_MILLIS).contains(&(PAUSED_UNTIL.get() - Date::now())) {
            return set_timeout(move || self.run_slice(job, generation), DEBOUNCE);
        }
        let end = Date::now() + SLICE_MILLIS;
        while job() {
            if Date::now() >= end {
                return set_timeout(move || self.run_slice(job, generation), Duration::ZERO);
            }
        }
        self.is_busy.set(false);
    }
}
