//! Trouble with the browser's storage. A notice lasts for as long as its cause.

use leptos::prelude::*;
use toolgate::json;

use super::export::back_up;
use crate::browser;
use crate::components::{Button, For, Icon, Show, code, effect, live};
use crate::store::{LOG, SIGNING_KEY, Storage, WORKSPACE, store};

#[component]
pub fn Notices() -> impl IntoView {
    let store = store();
    let trouble = Memo::new(move |_| {
        let unsaved = store.storage.unsaved_keys();
        match () {
            () if unsaved.is_empty() => None,
            () if Storage::is_disabled() => Some(
                "This browser's storage is turned off, so your work will be gone when you close or reload the tab.",
            ),
            () if unsaved.iter().all(|key| key.starts_with(LOG)) => Some(
                "This browser's storage is full. Your workspaces are saved, but the activity log will be gone when you close or reload the tab.",
            ),
            () => Some(
                "This browser's storage is full, so your latest changes will be gone when you close or reload the tab. Deleting a workspace makes room.",
            ),
        }
    });
    let in_memory = Memo::new(move |_| store.storage.unsaved_workspaces());
    // After a crash, nothing can be asked of the app.
    effect(move || browser::tell_boot_script("toolgate:unsaved", &json::compact(&in_memory.get())));
    // What is at risk need not be the workspace that is open.
    let export = move |_| match in_memory.get_untracked() {
        all if all.is_empty() => back_up(store),
        all => all.iter().for_each(|(key, text)| browser::download(&format!("{key}.json"), text)),
    };
    let unsaved = move |words: &'static str| {
        view! {
            <div class="notice" role="alert">
                {Icon::ALERT.view()}
                <p class="grow">{words}</p>
                <Button label="Export" icon=Icon::DOWNLOAD on_click=export />
            </div>
        }
    };
    view! {
        {live(move || trouble.get().map(unsaved))}
        <For
            each=move || store.storage.unreadable.get()
            key=|(key, _)| key.clone()
            let((key, fault))
        >
            <Unreadable key fault />
        </For>
    }
}

#[component]
fn Unreadable(key: String, fault: String) -> impl IntoView {
    let store = store();
    let what = match key.as_str() {
        SIGNING_KEY => "The stored signing key",
        key if key.starts_with(WORKSPACE) => "A stored workspace",
        key if key.starts_with(LOG) => "A stored activity log",
        _ => "Some stored data",
    };
    let (name, key) = (code(&key), StoredValue::new(key));
    // Removal is offered only once the visitor has a copy.
    let downloaded = RwSignal::new(false);
    let download = move |_| {
        let key = key.get_value();
        browser::download(&format!("{key}.json"), &Storage::stored(&key).unwrap_or_default());
        downloaded.set(true);
    };
    view! {
        <div class="notice" role="alert">
            {Icon::ALERT.view()}
            <p class="grow">
                <b>{what}" cannot be read, and is left as it is. "</b>
                {name}
                ": "
                {fault}
                "."
            </p>
            <Button label="Download it" icon=Icon::DOWNLOAD on_click=download />
            <Show when=move || downloaded.get()>
                <Button
                    label="Remove it"
                    on_click=move |_| store.storage.discard(&key.get_value())
                />
            </Show>
        </div>
    }
}
