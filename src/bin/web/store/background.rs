//! Analyses that run a few milliseconds at a time, so that typing and scrolling never wait.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use js_sys::Date;
use leptos::prelude::*;
use toolgate::base::{Steps, Timestamp};

use super::store;

/// A run of keystrokes starts one analysis, not one each.
const DEBOUNCE: Duration = Duration::from_millis(60);
const SLICE_MILLIS: f64 = 4.0;
/// Long enough for the frame that answers a key to be painted.
const AFTER_KEY_MILLIS: f64 = 50.0;

thread_local! {
    static PAUSED_UNTIL: Cell<f64> = const { Cell::new(0.0) };
}

/// Even a short slice of work between a key and its frame is felt.
pub(super) fn pause_on_keydown() {
    window_event_listener(leptos::ev::keydown, |_| {
        PAUSED_UNTIL.set(Date::now() + AFTER_KEY_MILLIS)
    });
}

/// The latest finished result of an analysis that starts again whenever what it reads changes.
pub struct Background<R> {
    result: RwSignal<Option<Arc<R>>>,
    /// The result, if any, is of an earlier state.
    pub is_busy: RwSignal<bool>,
}

impl<R> Clone for Background<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Background<R> {}

/// Takes one step, and says whether there are more.
type Job = Box<dyn FnMut() -> bool>;

impl<R: Send + Sync + 'static> Background<R> {
    /// `start` gives the steps, and what makes the result of all that they find.
    pub fn new<T: 'static, F: Fn(Vec<T>) -> R + 'static>(
        start: impl Fn(Timestamp) -> (Steps<T>, F) + 'static,
    ) -> Self {
        let (result, is_busy) = (RwSignal::new(None), RwSignal::new(true));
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
        restart_on_change(Box::new(job), Box::new(move || result.set(None)), is_busy);
        Self { result, is_busy }
    }

    pub fn get(self) -> Option<Arc<R>> {
        self.result.get()
    }
}

fn restart_on_change(
    start: Box<dyn Fn(Timestamp) -> Job>,
    clear: Box<dyn Fn()>,
    is_busy: RwSignal<bool>,
) {
    let store = store();
    // Time passing matters only when a token expires.
    let expired = Memo::new(move |_| {
        let now = store.now.get();
        store.with(|it| {
            it.tokens.iter().filter(|token| token.expires_at.is_some_and(|end| end <= now)).count()
        })
    });
    let latest = Rc::new(Cell::new(0_u32));
    Effect::new(move |open: Option<String>| {
        if open.is_some_and(|id| id != store.id.get_untracked()) {
            clear();
        }
        expired.track();
        latest.set(latest.get().wrapping_add(1));
        is_busy.set(true);
        let job =
            start(Timestamp::from_unix_millis(store.now.get_untracked().unix_seconds() * 1000));
        let run = RunningJob { job, generation: latest.get(), latest: latest.clone(), is_busy };
        set_timeout(move || run.run_slice(), DEBOUNCE);
        store.id.get()
    });
}

struct RunningJob {
    job: Job,
    generation: u32,
    latest: Rc<Cell<u32>>,
    is_busy: RwSignal<bool>,
}

impl RunningJob {
    fn run_slice(mut self) {
        if self.generation != self.latest.get() || self.is_busy.is_disposed() {
            return;
        }
        if (0.0..=AFTER_KEY_MILLIS).contains(&(PAUSED_UNTIL.get() - Date::now())) {
            return set_timeout(move || self.run_slice(), DEBOUNCE);
        }
        let end = Date::now() + SLICE_MILLIS;
        while (self.job)() {
            if Date::now() >= end {
                return set_timeout(move || self.run_slice(), Duration::ZERO);
            }
        }
        self.is_busy.set(false);
    }
}
