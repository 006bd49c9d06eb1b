//! Choosing the history: files, a whole folder, or the example.

use js_sys::{Array, Promise};
use leptos::prelude::*;
use toolgate::base::Problem;
use toolgate::workspace::has_history_name;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    DataTransfer, File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry,
    HtmlInputElement,
};

use super::run::Run;
use crate::components::{Button, Icon, Note};
use crate::store::{Store, store};
use crate::{browser, route};

const EXAMPLE: &str = include_str!("../../../../../examples/history.jsonl");

/// The files of a drop, with each folder replaced by the transcripts at any depth of it.
pub fn take_folders(
    data: &DataTransfer,
) -> impl Future<Output = Result<Vec<File>, Problem>> + use<> {
    // The browser empties these lists once the event is over.
    let (items, mut files) = (data.items(), browser::files(data.files()));
    let entries = (0..items.length()).filter_map(|i| items.get(i)?.webkit_get_as_entry().ok()?);
    let folders: Vec<FileSystemEntry> = entries.filter(FileSystemEntry::is_directory).collect();
    files.retain(|file| folders.iter().all(|folder| folder.name() != file.name()));
    async move {
        for folder in folders {
            let name = folder.name();
            let unread = |_| Problem::new(format!("the browser could not read the folder {name}"));
            let found = history_under(vec![folder]).await.map_err(unread)?;
            if found.is_empty() {
                return Err(Problem::new(format!("there is no .jsonl file in the folder {name}")));
            }
            files.extend(found);
        }
        Ok(files)
    }
}

pub fn open(store: Store, run: Run, files: Vec<File>) {
    if files.is_empty() {
        return store.say("There is no .jsonl file in that.");
    }
    run.open(files);
    route::go("#/replay");
}

#[component]
pub fn Picker(run: Run) -> impl IntoView {
    let store = store();
    let over = RwSignal::new(false);
    let open = move |files| open(store, run, files);
    let chosen = move |event, is_folder: bool| {
        let input: HtmlInputElement = event_target(&event);
        let files = browser::files(input.files()).into_iter();
        open(files.filter(|file| !is_folder || has_history_name(&file.name())).collect());
        input.set_value("");
    };
    let example = move |_| open(as_file(EXAMPLE).into_iter().collect());
    view! {
        <div
            class="empty history-drop"
            class:over=over
            on:dragover=move |_| over.set(true)
            on:dragleave=move |_| over.set(false)
            on:drop=move |_| over.set(false)
        >
            {Icon::CHART.view()}
            <strong>"Drop transcripts, or a whole folder"</strong>
            <p class="muted">
                "Claude Code keeps them in "<code>"~/.claude/projects"</code>", subagents' too. "
                "Logs of PreToolUse events also work."
            </p>
            <div class="row">
                <label class="button primary">
                    "Choose a folder"
                    <input
                        type="file"
                        class="hidden-label"
                        prop:webkitdirectory=true
                        on:change=move |event| chosen(event, true)
                    />
                </label>
                <label class="button">
                    "Choose files"
                    <input
                        type="file"
                        class="hidden-label"
                        multiple
                        on:change=move |event| chosen(event, false)
                    />
                </label>
                <Button label="Use an example" kind="quiet" on_click=example />
            </div>
        </div>
        <Note>
            "The files are read in this tab, and neither uploaded nor stored. Secrets are masked."
        </Note>
    }
}

pub fn as_file(history: &str) -> Option<File> {
    File::new_with_str_sequence(&Array::of1(&history.into()), "history.jsonl").ok()
}

async fn history_under(
    mut pending: Vec<FileSystemEntry>,
) -> Result<Vec<File>, wasm_bindgen::JsValue> {
    let mut files = Vec::new();
    while let Some(entry) = pending.pop() {
        if entry.is_directory() {
            let reader = entry.unchecked_into::<FileSystemDirectoryEntry>().create_reader();
            // A folder's entries come in batches, ended by an empty one.
            loop {
                let batch = Promise::new(&mut |done, failed| {
                    _ = reader.read_entries_with_callback_and_callback(&done, &failed)
                });
                let batch: Array = JsFuture::from(batch).await?.unchecked_into();
                if batch.length() == 0 {
                    break;
                }
                pending.extend(batch.iter().map(JsCast::unchecked_into));
            }
        } else if has_history_name(&entry.name()) {
            let entry: FileSystemFileEntry = entry.unchecked_into();
            let file = Promise::new(&mut |done, failed| {
                entry.file_with_callback_and_callback(&done, &failed)
            });
            files.push(JsFuture::from(file).await?.unchecked_into());
        }
    }
    Ok(files)
}
