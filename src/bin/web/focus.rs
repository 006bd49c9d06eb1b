//! Keeps the keyboard focus in place when the focused control is removed, as after a delete. The
//! browser would send it back to the start of the page.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, FocusOptions, HtmlElement, MutationObserver, MutationObserverInit};

/// The elements that can take over the focus: rows, cards and headings. A button never does, because
/// a second Enter would then act on something that the visitor did not choose.
const PLACES: &str = "li, section, form, [tabindex='-1']";

pub fn keep_nearby() {
    // The focused element, followed by the places around it, the nearest first.
    let trail = Rc::new(RefCell::new(Vec::<Element>::new()));
    let recorded = trail.clone();
    window_event_listener(leptos::ev::focusin, move |event| {
        let focused: Element = event_target(&event);
        let outer = std::iter::successors(Some(focused.clone()), |it| it.parent_element());
        let around = outer.flat_map(|it| {
            [Some(it.clone()), it.next_element_sibling(), it.previous_element_sibling()]
        });
        let places = around.flatten().filter(|it| it.matches(PLACES) == Ok(true));
        recorded.replace(std::iter::once(focused).chain(places).collect());
    });
    let restore = Closure::<dyn Fn()>::new(move || {
        let is_lost = document().active_element() == document().body().map(Into::into);
        if !is_lost || trail.borrow().first().is_none_or(|focused| focused.is_connected()) {
            return;
        }
        let nearest = trail.take().into_iter().find(|it| it.is_connected());
        nearest
            .or_else(|| document().query_selector("main h1").ok()?)
            .inspect(focus_without_scrolling);
    });
    let Ok(observer) = MutationObserver::new(restore.into_js_value().unchecked_ref()) else {
        return;
    };
    let changes = MutationObserverInit::new();
    changes.set_child_list(true);
    changes.set_subtree(true);
    _ = observer.observe_with_options(&document(), &changes);
}

fn focus_without_scrolling(place: &Element) {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    _ = place.set_attribute("tabindex", "-1");
    _ = place.unchecked_ref::<HtmlElement>().focus_with_options(&options);
}
