//! A place to drop files on, or to choose them from.

use leptos::ev::DragEvent;
use leptos::prelude::*;
use web_sys::{File, HtmlInputElement};

use super::Icon;
use crate::browser;
use crate::store::store;

/// Read what it gives with [`browser::read`].
#[component]
pub fn FileDrop(
    #[prop(into)] label: String,
    on_files: impl Fn(Vec<File>) + Copy + 'static,
    #[prop(optional)] multiple: bool,
) -> impl IntoView {
    let (store, over) = (store(), RwSignal::new(false));
    let dropped = move |event: DragEvent| {
        // This also tells the window's own handler that the drop is taken.
        event.prevent_default();
        over.set(false);
        match browser::files(event.data_transfer().and_then(|data| data.files())) {
            files if multiple || files.len() < 2 => on_files(files),
            _ => store.say("This takes one file at a time, so none of those was used."),
        }
    };
    let chosen = move |event| {
        let input: HtmlInputElement = event_target(&event);
        on_files(browser::files(input.files()));
        // So that choosing the same file again is a change.
        input.set_value("");
    };
    view! {
        <label
            class="file-drop"
            class:over=over
            on:dragover=move |_| over.set(true)
            on:dragleave=move |_| over.set(false)
            on:drop=dropped
        >
            {Icon::UPLOAD.view()}
            {label}
            <input type="file" class="hidden-label" multiple=multiple on:change=chosen />
        </label>
    }
}
