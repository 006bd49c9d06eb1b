//! Choosing files, and downloading settings files.

use leptos::ev::DragEvent;
use leptos::prelude::*;
use toolgate::base::Layer;
use toolgate::clients::claude_code::settings::{download_name, file_name};
use web_sys::{File, HtmlInputElement};

use super::{Button, Icon};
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
pub fn download_settings(store: Store, layer: Layer, text: &str) {
    browser::download(download_name(layer), text);
    store.say(format!("Downloaded {}. Use it as {}.", download_name(layer), file_name(layer)));
}

/// A download button for each settings file. Fixes edit only the workspace's copy of a file, so the
/// visitor needs to download the result.
pub fn settings_downloads() -> AnyView {
    let store = store();
    let config = store.with(|workspace| workspace.claude_code.clone()).unwrap_or_default();
    let layers: Vec<Layer> =
        Layer::ALL.into_iter().filter(|layer| config.text(*layer).is_some()).collect();
    let buttons = layers.iter().map(|layer| {
        let text = config.text(*layer).unwrap_or_default().into_owned();
        let label = match layers.len() {
            1 => "Download settings".to_owned(),
            _ => format!("Download {layer} settings"),
        };
        let layer = *layer;
        let download = move |_| download_settings(store, layer, &text);
        view! { <Button label icon=Icon::DOWNLOAD on_click=download /> }
    });
    buttons.collect_view().into_any()
}
