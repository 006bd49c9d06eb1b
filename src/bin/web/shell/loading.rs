//! What stands in for the header, the navigation and the page until the second wasm module arrives.

use leptos::ev::Custom;
use leptos::prelude::*;
use web_sys::Event;

use crate::browser;
use crate::components::{Button, live};
use crate::store::{Store, store};

/// Whether the panel can be shown yet. It cannot if its verdict would be from another workspace than
/// the visitor expects: the second module opens links and lessons, and reports unreadable storage.
pub fn has_panel(store: Store) -> bool {
    let route = store.route.read();
    let opens_workspace =
        route.page == super::share::PAGE || route.page == "learn" && route.detail.is_some();
    !opens_workspace && store.storage.unreadable.read().is_empty()
}

pub fn view() -> AnyView {
    // `site/boot.js` downloads the module.
    let store = store();
    let has_failed = store.download_failed;
    let listener =
        window_event_listener(Custom::<Event>::new("toolgate:download-failed"), move |_| {
            has_failed.set(true)
        });
    // The browser would otherwise leave the page, to show a file that is dropped on it.
    let drags = ["dragover", "drop"]
        .map(|name| window_event_listener(Custom::<Event>::new(name), |it| it.prevent_default()));
    on_cleanup(move || drags.into_iter().chain([listener]).for_each(WindowListenerHandle::remove));
    let retry = move |_| {
        has_failed.set(false);
        browser::notify_boot_script("toolgate:retry", "");
    };
    let status = move || {
        match has_failed.get() {
        false => view! { <p class="muted" role="status">"Loading the pages…"{has_panel(store).then_some(" You can already try a call.")}</p> }.into_any(),
        true => view! {
            <p role="alert">"The pages could not be downloaded. Check your connection. If it keeps failing, reload this page."</p>
            <div class="row"><Button label="Try again" kind="primary" on_click=retry /></div>
        }
        .into_any(),
    }
    };
    view! {
        <header>{brand()}</header>
        <main>
            <div class="page">
                <h1>"Will this tool call run, wait for a person, or be refused?"</h1>
                {live(status)}
            </div>
        </main>
    }
    .into_any()
}

pub fn brand() -> AnyView {
    view! {
            <span class="brand">
                <svg viewBox="0 0 32 32" width="22" height="22" aria-hidden="true">
                    <path
                        class="shield"
                        d="M16 1.5 3.5 6v9.5c0 7.2 5 12.6 12.5 15 7.5-2.4 12.5-7.8 12.5-15V6z"
                    />
                    <path class="gate" d="M9.5 10.5h13M12 10.5v11m8-11v11m-8-6h8" />
                </svg>
                <span>"Toolgate"</span>
            </span>
    }
    .into_any()
}
