//! A list that shows its first few rows, and the rest on request.

use leptos::prelude::*;

use super::{Button, Icon, Pager};
use crate::browser;

#[derive(Clone, Copy)]
pub struct ShortList {
    shown_at_first: usize,
    total: Signal<usize>,
    wants_all: RwSignal<bool>,
    pager: Pager,
}

impl ShortList {
    pub fn new(shown_at_first: usize, total: Signal<usize>) -> Self {
        let pager = Pager::new(25, move || total.get());
        Self { shown_at_first, total, wants_all: RwSignal::new(false), pager }
    }

    /// Makes sure that the row at this position is shown.
    pub fn reveal(self, position: usize) {
        self.wants_all.set(position >= self.shown_at_first);
        self.pager.turn_to(position);
    }

    /// Returns the items that are shown.
    pub fn of<T>(self, items: &[T]) -> impl Iterator<Item = &T> {
        self.pager.of(items).take(if self.shows_all() { usize::MAX } else { self.shown_at_first })
    }

    /// The "Show all" button, or else the pager. `rows` is a selector for the list's rows, which
    /// must be able to take the focus.
    pub fn controls(self, rows: &str) -> AnyView {
        if self.shows_all() {
            return self.pager.controls();
        }
        let first_hidden = format!("{rows}:nth-of-type({})", self.shown_at_first + 1);
        let show_all = move |_| {
            self.wants_all.set(true);
            // The button disappears, so move the focus to the first row that it revealed.
            browser::focus(&first_hidden);
        };
        let label = format!("Show all {}", self.total.get());
        view! {
            <div>
                <Button label icon=Icon::EXPAND kind="quiet" on_click=show_all />
            </div>
        }
        .into_any()
    }

    /// A "Show all" button that hid only one row would take as much room as that row.
    fn shows_all(self) -> bool {
        self.wants_all.get() || self.total.get() <= self.shown_at_first + 1
    }
}
