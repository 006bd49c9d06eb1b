//! The page: Leptos components over the library's evaluator.

mod background;
mod browser;
mod components;
mod pages;
mod panel;
mod probe;
mod route;
mod shell;
mod store;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{CustomEvent, CustomEventInit};

fn main() {
    std::panic::set_hook(Box::new(|panic| report_crash(&panic.to_string())));
    let Some(root) = document().get_element_by_id("app") else { return };
    root.set_text_content(None);
    leptos::mount::mount_to(root.unchecked_into(), shell::App).forget();
}

/// The boot script answers with a screen that offers the stored workspaces.
fn report_crash(message: &str) {
    let detail = CustomEventInit::new();
    detail.set_detail(&message.into());
    if let Ok(event) = CustomEvent::new_with_event_init_dict("toolgate:panic", &detail) {
        _ = window().dispatch_event(&event);
    }
}
