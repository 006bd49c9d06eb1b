//! The web page: Leptos components on top of the library's evaluator.
//!
//! Imports point one way: `shell`, `pages`, `panel`, `components`, `store`, and last the
//! single-file modules. No page imports another page.

mod browser;
mod components;
mod focus;
mod folders;
mod gestures;
mod pages;
mod panel;
mod probe;
mod reactive;
mod route;
mod shell;
mod store;

use leptos::prelude::*;
use wasm_bindgen::JsCast;

fn main() {
    // After a panic, `site/boot.js` shows an error screen from which workspaces can be downloaded.
    std::panic::set_hook(Box::new(|panic| {
        browser::notify_boot_script("toolgate:panic", &panic.to_string())
    }));
    let Some(root) = document().get_element_by_id("app") else { return };
    root.set_text_content(None);
    gestures::ignore_repeats();
    focus::keep_nearby();
    leptos::mount::mount_to(root.unchecked_into(), shell::App).forget();
}
