//! Wrappers around Leptos's reactive building blocks that box their closures. Leptos's own are
//! generic, so each use of them would add another copy to the wasm file.

use std::sync::Arc;

use leptos::prelude::*;

/// Returns a view that is drawn again whenever a signal that `draw` reads changes.
pub fn live<V: IntoAny>(draw: impl Fn() -> V + Send + 'static) -> AnyView {
    let draw: Box<dyn FnMut() -> AnyView + Send> = Box::new(move || draw().into_any());
    draw.into_any()
}

/// Calls `run` once the view is drawn, and again whenever a signal that it reads changes.
pub fn effect(run: impl FnMut() + 'static) {
    Effect::new(Box::new(run) as Box<dyn FnMut()>);
}

pub struct Predicate(Box<dyn Fn() -> bool + Send + Sync>);

impl<F: Fn() -> bool + Send + Sync + 'static> From<F> for Predicate {
    fn from(holds: F) -> Self {
        Self(Box::new(holds))
    }
}

#[component]
pub fn Show(
    #[prop(into)] when: Predicate,
    #[prop(optional, into)] fallback: ViewFn,
    children: ChildrenFn,
) -> impl IntoView {
    view! {
        <leptos::control_flow::Show when=when.0 fallback>
            {children()}
        </leptos::control_flow::Show>
    }
}

/// A row's key, and a function that draws the row if the key is new to the list.
type KeyedRow = (String, Box<dyn FnOnce() -> AnyView + Send>);

#[component]
pub fn For<T, K, V, I, Each, Draw>(each: Each, key: fn(&T) -> K, children: Draw) -> impl IntoView
where
    T: Send + 'static,
    K: ToString + 'static,
    V: IntoView + 'static,
    I: IntoIterator<Item = T> + 'static,
    Each: Fn() -> I + Send + 'static,
    Draw: Fn(T) -> V + Send + Sync + 'static,
{
    let draw = Arc::new(children);
    let row = move |item: T| -> KeyedRow {
        let draw = draw.clone();
        (key(&item).to_string(), Box::new(move || draw(item).into_any()))
    };
    keyed(Box::new(move || each().into_iter().map(&row).collect()))
}

fn keyed(rows: Box<dyn Fn() -> Vec<KeyedRow> + Send>) -> AnyView {
    view! {
        <leptos::control_flow::For
            each=rows
            key=|(key, _)| key.clone()
            children=|(_, draw)| draw()
        />
    }
    .into_any()
}
