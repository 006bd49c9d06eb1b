//! Notices about storage problems and masked copies. Each is shown for as long as its cause lasts.

use leptos::prelude::*;
use toolgate::base::json;

use super::export::{back_up, masking_notes};
use super::header::shown_name;
use crate::browser;
use crate::components::{Button, For, Icon, Show, code, effect, live};
use crate::store::{LOG, SIGNING_KEY, Storage, WORKSPACE, store};

const DISABLED: &str = "This browser's storage is turned off, so your work will be gone when you close or reload the tab. Export it to keep it.";

#[component]
pub fn Notices() -> impl IntoView {
    let store = store();
    let warning = Memo::new(move |_| {
        let unsaved = store.storage.unsaved_keys();
        let names = store.names.read();
        let at_risk = names.iter().filter(|(id, _)| store.is_unsaved(id));
        let at_risk: Vec<String> =
            at_risk.map(|(_, name)| format!("“{}”", shown_name(name))).collect();
        let lost = match at_risk.as_slice() {
            _ if unsaved.is_empty() => return None,
            _ if Storage::is_disabled() => return Some(DISABLED.to_owned()),
            [] if unsaved.iter().all(|key| key.starts_with(LOG)) => "the activity log",
            [] => "the latest waiting calls, baseline or checklist",
            _ => {
                return Some(format!(
                    "This browser's storage is full. Your latest changes to {} will be gone when you close or reload the tab. Export them, or delete a workspace to make room.",
                    at_risk.join(", ")
                ));
            }
        };
        Some(format!(
            "This browser's storage is full. Your workspaces are saved, but {lost} will be gone when you close or reload the tab."
        ))
    });
    let in_memory = Memo::new(move |_| store.storage.unsaved_workspaces());
    // Send unsaved workspaces to the boot script now, because it cannot fetch them after a panic.
    effect(move || {
        browser::notify_boot_script("toolgate:unsaved", &json::compact(&in_memory.get()))
    });
    // Export every unsaved workspace, because the open one may not be among them.
    let export = move |_| match in_memory.get_untracked() {
        all if all.is_empty() => back_up(store),
        all => all.iter().for_each(|(key, text)| browser::download(&format!("{key}.json"), text)),
    };
    let unsaved = move |words: String| {
        view! {
            <div class="notice" role="alert">
                {Icon::ALERT.view()}
                <p class="grow">{words}</p>
                <Button label="Export" icon=Icon::DOWNLOAD on_click=export />
            </div>
        }
    };
    view! {
        {live(move || warning.get().map(unsaved))}
        <MaskedCopy />
        <For
            each=move || store.storage.unreadable.get()
            key=|(key, _)| key.clone()
            let((key, fault))
        >
            <Unreadable key fault />
        </For>
    }
}

/// Tells the reader of an export or a link how it differs from what its sender has.
#[component]
fn MaskedCopy() -> impl IntoView {
    let store = store();
    let notes = Memo::new(move |_| store.with(|workspace| workspace.masking_notes.clone()));
    let dismiss =
        move |_| store.edit("Dismiss the notes on masking", |it| it.masking_notes.clear());
    view! {
        <Show when=move || !notes.read().is_empty()>
            <div class="notice" role="alert">
                {Icon::ALERT.view()}
                <div class="grow">
                    <b>
                        "This is a shared copy with its secrets masked. Its sender's notes say that it differs from the original:"
                    </b>
                    {live(move || masking_notes(&notes.read()))}
                </div>
                <Button label="Dismiss" on_click=dismiss />
            </div>
        </Show>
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
                <b>{what}" cannot be read, so Toolgate has not changed it. "</b>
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
