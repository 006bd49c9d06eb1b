//! Runs long analyses in small steps, so that the page stays responsive.
//!
//! Analyses are `async` only so that they can pause and resume. The only future that ever waits is
//! [`Work::pause`], and [`steps`] is the executor.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// A job in progress. Each `next` runs one step and returns the results of that step, often none.
/// The page runs a few steps between frames, and the command line runs them all at once.
pub type Steps<T> = Box<dyn Iterator<Item = Vec<T>>>;

/// A part of a job that can pause, for use where `async fn` cannot be, as in a trait object.
pub type Pausing<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + 'a>>;

const UNITS_IN_A_STEP: usize = 10_000;

/// Counts work done. One unit is about one comparison of an argument with a rule's operand.
#[derive(Default)]
pub struct Work {
    spent: Cell<usize>,
    last_pause: Cell<usize>,
}

impl Work {
    pub(crate) fn charge(&self, units: usize) {
        self.spent.set(self.spent.get().wrapping_add(units));
    }

    /// The current count, to pass to [`Self::since`] later.
    pub fn mark(&self) -> usize {
        self.spent.get()
    }

    pub fn since(&self, mark: usize) -> usize {
        self.spent.get().wrapping_sub(mark)
    }

    /// Adds `units` to the count, and pauses the job if the current step has done enough work.
    pub(crate) async fn pause(&self, units: usize) {
        self.charge(units);
        let pause_if_due = || {
            if self.since(self.last_pause.get()) < UNITS_IN_A_STEP {
                return Poll::Ready(());
            }
            self.last_pause.set(self.mark());
            Poll::Pending
        };
        poll_fn(|_| pause_if_due()).await;
    }

    /// Runs a part of a job, and abandons it at its first pause after `limit` units.
    pub(crate) async fn within<T>(&self, limit: usize, part: impl Future<Output = T>) -> Option<T> {
        let (start, mut part) = (self.mark(), pin!(part));
        poll_fn(|context| match self.since(start) < limit {
            true => part.as_mut().poll(context).map(Some),
            false => Poll::Ready(None),
        })
        .await
    }
}

/// Turns a job into an iterator of steps. The job reports each result by calling its second
/// argument.
pub fn steps<T: 'static>(job: impl AsyncFnOnce(&Work, &dyn Fn(T)) + 'static) -> Steps<T> {
    let found = Rc::new(RefCell::new(Vec::new()));
    let sink = found.clone();
    let mut running = Some(Box::pin(async move {
        job(&Work::default(), &|item| sink.borrow_mut().push(item)).await;
    }));
    Box::new(std::iter::from_fn(move || {
        if running.as_mut()?.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready() {
            running = None;
        }
        Some(found.take())
    }))
}

/// Runs a job to its end, without pausing.
pub(crate) fn finish<T>(job: impl Future<Output = T>) -> T {
    let mut job = pin!(job);
    loop {
        if let Poll::Ready(result) = job.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}
