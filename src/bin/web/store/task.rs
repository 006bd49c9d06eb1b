//! A long job that a button starts, such as working out a fix.

use leptos::prelude::*;
use toolgate::base::Steps;

use super::background::{Job, Runner};
use super::store;
use crate::reactive::effect;

/// Runs one job at a time in the background. The job is dropped if the workspace changes, because
/// its result would be for the old one, and also when the view that made the task is removed.
#[derive(Clone, Copy)]
pub struct Task(Runner);

impl Task {
    pub fn new() -> Self {
        let (store, task) = (store(), Self(Runner::new(false)));
        effect(move || {
            store.evaluator.track();
            if task.0.is_busy.get_untracked() {
                task.cancel();
                store.say("The workspace changed, so the work was stopped. Start it again.");
            }
        });
        task
    }

    /// Runs the steps until they yield a result, and passes that to `done`.
    pub fn start<T: 'static>(self, mut steps: Steps<T>, done: impl Fn(T) + 'static) {
        let job: Job = Box::new(move || {
            steps.next().is_some_and(|mut results| results.pop().map(&done).is_none())
        });
        self.0.start(job);
    }

    pub fn cancel(self) {
        self.0.stop();
    }

    pub fn is_busy(self) -> bool {
        self.0.is_busy.get()
    }
}
