//! Finding the transcripts inside folders that are dropped on the page.

use js_sys::{Array, Promise};
use toolgate::base::Problem;
use toolgate::workspace::has_history_name;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry};

use crate::browser;

/// Returns the dropped files, with each folder replaced by all the transcripts below it.
pub fn dropped_files(
    data: &DataTransfer,
) -> impl Future<Output = Result<Vec<File>, Problem>> + use<> {
    // The browser empties these lists when the event ends, so read them before the first `await`.
    let (items, mut files) = (data.items(), browser::files(data.files()));
    let entries = (0..items.length()).filter_map(|i| items.get(i)?.webkit_get_as_entry().ok()?);
    let folders: Vec<FileSystemEntry> = entries.filter(FileSystemEntry::is_directory).collect();
    files.retain(|file| folders.iter().all(|folder| folder.name() != file.name()));
    async move {
        for folder in folders {
            let name = folder.name();
            let unread = |_| Problem::new(format!("the browser could not read the folder {name}"));
            let found = transcripts_under(folder).await.map_err(unread)?;
            if found.is_empty() {
                return Err(Problem::new(format!(
                    "the folder {name} has no transcripts (.jsonl files). To open other files, drop the files themselves"
                )));
            }
            files.extend(found);
        }
        Ok(files)
    }
}

async fn transcripts_under(folder: FileSystemEntry) -> Result<Vec<File>, JsValue> {
    let (mut pending, mut files) = (vec![folder], Vec::new());
    while let Some(entry) = pending.pop() {
        if entry.is_directory() {
            let reader = entry.unchecked_into::<FileSystemDirectoryEntry>().create_reader();
            // The browser returns a folder's entries in batches. An empty batch marks the end.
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
