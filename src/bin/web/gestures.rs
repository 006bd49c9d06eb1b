//! Makes a double click count as one click. The first click often moves a list or changes a button,
//! so the second would act on something that the visitor did not choose.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, Event, KeyboardEvent, MouseEvent};

/// Controls on which every repeat counts: Undo, Redo, the pager's buttons, and text areas.
const REPEATS: &str = "[data-repeats] button, textarea";
/// Controls that ignore only the second click in a rapid series. A double click on Invoke makes one
/// call, but a longer series can still reach a rate limit.
const BURSTS: &str = "[data-bursts] button";

/// Drops repeated clicks, and the repeats of a held Enter, before any control sees them.
pub fn ignore_repeats() {
    let ignore = Closure::<dyn Fn(Event)>::new(|event: Event| {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let is_in = |selector| {
            target.as_ref().is_some_and(|it| matches!(it.closest(selector), Ok(Some(_))))
        };
        let is_repeat = match (event.dyn_ref::<MouseEvent>(), event.dyn_ref::<KeyboardEvent>()) {
            (Some(click), _) => click.detail() == 2 || click.detail() > 2 && !is_in(BURSTS),
            (_, Some(key)) => key.repeat() && key.key() == "Enter",
            _ => false,
        };
        if is_repeat && !is_in(REPEATS) {
            event.prevent_default();
            event.stop_propagation();
        }
    });
    let ignore = ignore.into_js_value();
    for name in ["click", "keydown"] {
        _ = window().add_event_listener_with_callback_and_bool(name, ignore.unchecked_ref(), true);
    }
}
