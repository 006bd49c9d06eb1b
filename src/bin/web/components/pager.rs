//! Pagination. A long list is drawn one page at a time, so that it stays fast.

use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::{Icon, IconButton, Show, effect, live};
use crate::browser;
use crate::store::store;

#[derive(Clone, Copy)]
pub struct Pager {
    size: usize,
    total: Memo<usize>,
    page: RwSignal<usize>,
}

impl Pager {
    pub fn new(size: usize, total: impl Fn() -> usize + Send + Sync + 'static) -> Self {
        Self { size, total: Memo::new(move |_| total()), page: RwSignal::new(0) }
    }

    /// Returns the items that are on the current page.
    pub fn of<I: IntoIterator>(self, items: I) -> impl Iterator<Item = I::Item> + use<I> {
        items.into_iter().skip(self.start()).take(self.size)
    }

    /// Turns to the page that holds this position.
    pub fn turn_to(self, position: usize) {
        self.page.set(position / self.size);
    }

    /// Turns to the item that the URL points at, and focuses it. `position` finds the item's index
    /// from the route's detail. The item's element must have the class `target`.
    pub fn follow_route(self, position: impl Fn(&str) -> Option<usize> + 'static) {
        let store = store();
        effect(move || {
            if let Some(position) = store.route.get().detail.and_then(|detail| position(&detail)) {
                self.turn_to(position);
                browser::focus("main .target");
            }
        });
    }

    fn start(self) -> usize {
        self.page.get().min(self.total.get().saturating_sub(1) / self.size) * self.size
    }

    /// The Previous and Next buttons, which are hidden if everything fits on one page.
    pub fn controls(self) -> AnyView {
        let end = move || (self.start() + self.size).min(self.total.get());
        let range = move || format!("{}–{} of {}", self.start() + 1, end(), self.total.get());
        // The buttons are below the list, so scroll back to its top after turning the page.
        let turn = move |click: MouseEvent, position| {
            self.turn_to(position);
            let frame = event_target::<web_sys::Element>(&click).closest(":has(> .pager)");
            if let Some(start) = frame.ok().flatten().and_then(|it| it.first_element_child()) {
                browser::scroll_to(&start);
            }
        };
        view! {
            <Show when=move || { self.total.get() > self.size }>
                <div class="pager" data-repeats="">
                    <IconButton
                        icon=Icon::LEFT
                        label="Previous page"
                        disabled=Signal::derive(move || self.start() == 0)
                        on_click=move |click| turn(click, self.start().saturating_sub(1))
                    />
                    {live(range)}
                    <IconButton
                        icon=Icon::RIGHT
                        label="Next page"
                        disabled=Signal::derive(move || end() == self.total.get())
                        on_click=move |click| turn(click, end())
                    />
                </div>
            </Show>
        }
        .into_any()
    }
}
