//! Choosing files, and downloading settings files.

use leptos::ev::DragEvent;
use leptos::prelude::*;
use toolgate::base::{ClientKind, FileId, text};
use toolgate::clients::StoredFile;
use toolgate::clients::claude_code::settings::download_name;
use web_sys::{File, HtmlInputElement};

use super::{Button, Icon, Menu};
use crate::browser;
use crate::store::{Store, store};

/// A place to drop files on, or to click and choose them. Read them with [`browser::read`].
#[component]
pub fn FileDrop(
    #[prop(into)] label: String,
    on_files: impl Fn(Vec<File>) + Copy + 'static,
    #[prop(optional)] multiple: bool,
) -> impl IntoView {
    let (store, over) = (store(), RwSignal::new(false));
    let dropped = move |event: DragEvent| {
        // This also tells the window's drop handler that the drop has been handled.
        event.prevent_default();
        over.set(false);
        match browser::files(event.data_transfer().and_then(|data| data.files())) {
            files if multiple || files.len() < 2 => on_files(files),
            _ => store.say("None of those files was used. Drop one file at a time here."),
        }
    };
    let chosen = move |event| {
        let input: HtmlInputElement = event_target(&event);
        on_files(browser::files(input.files()));
        // Clear the input, or choosing the same file again would raise no `change` event.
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

/// Downloads a settings file, and says where it belongs.
pub fn download_settings(store: Store, file: &FileId, text: &str) {
    let name = match file.client {
        ClientKind::ClaudeCode => download_name(file.layer),
        _ => file.name.rsplit('/').next().unwrap_or(&file.name),
    };
    browser::download(name, text);
    store.say(text::visible(&format!("Downloaded {name}. Use it as {}.", file.name)));
}

/// A download button for each settings file, or a menu of them if there are many. Fixes edit only
/// the workspace's copy of a file, so the visitor needs to download the result.
pub fn settings_downloads() -> AnyView {
    let (store, evaluator) = (store(), store().evaluator.get());
    let files = evaluator.workspace.settings_files();
    let is_menu = files.len() > 1 && files.iter().any(|it| it.id.client != ClientKind::ClaudeCode);
    let button = |StoredFile { id, text, .. }: &StoredFile<'_>| {
        let label = match files.len() {
            1 => "Download settings".to_owned(),
            _ if is_menu => text::visible(&id.name),
            _ => format!("Download {}", id.label()),
        };
        let (id, text) = (id.clone(), text.to_string());
        let download = move |_| download_settings(store, &id, &text);
        view! { <Button label icon=Icon::DOWNLOAD on_click=download /> }
    };
    let buttons = files.iter().map(button).collect_view().into_any();
    match is_menu {
        true => view! {
            <div class="menu-end">
                <Menu label="Download settings" icon=Icon::DOWNLOAD>{buttons}</Menu>
            </div>
        }
        .into_any(),
        false => buttons,
    }
}
