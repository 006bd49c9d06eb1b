//! Counting work, and pausing in the middle of it.
//!
//! Analyses are `async` only so that they can stop anywhere and go on later: nothing is awaited
//! but [`Work::pause`], and [`steps`] is the whole runtime.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// Work in small pieces. Each `next` does one, and gives what it found, which is often nothing.
/// The page takes a few between frames; the command line flattens them all.
pub type Steps<T> = Box<dyn Iterator<Item = Vec<T>>>;

const UNITS_IN_A_STEP: usize = 10_000;

/// A meter whose unit is about one comparison of a value with an operand.
#[derive(Default)]
pub struct Work {
    spent: Cell<usize>,
    last_pause: Cell<usize>,
}

impl Work {
    pub(crate) fn charge(&self, units: usize) {
        self.spent.set(self.spent.get().wrapping_add(units));
    }

    /// A reading to give to [`Self::since`].
    pub fn mark(&self) -> usize {
        self.spent.get()
    }

    pub fn since(&self, mark: usize) -> usize {
        self.spent.get().wrapping_sub(mark)
    }

    /// Charges for work done, and ends the step if it has had its share.
    pub(crate) async fn pause(&self, units: usize) {
        self.charge(units);
        let is_due = || {
            if self.since(self.last_pause.get()) < UNITS_IN_A_STEP {
                return Poll::Ready(());
            }
            self.last_pause.set(self.mark());
            Poll::Pending
        };
        poll_fn(|_| is_due()).await;
    }
}

/// Runs a job a step at a time. The job hands each result to its second argument.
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
