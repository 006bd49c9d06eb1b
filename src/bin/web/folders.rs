//! Finding the settings files or the transcripts inside folders that are dropped on the page.

use js_sys::{Array, Promise};
use toolgate::base::{FileId, Problem};
use toolgate::clients::Clients;
use toolgate::workspace::has_history_name;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry};

use crate::browser;

/// A file, with its place in a project if it is one of that project's settings files.
type DroppedFile = (File, Option<FileId>);

/// Returns the dropped files. A project's folder stands for its settings files, and any other
/// folder for all the transcripts below it.
pub fn dropped_files(
    data: &DataTransfer,
) -> impl Future<Output = Result<Vec<DroppedFile>, Problem>> + use<> {
    // The browser empties these lists when the event ends, so read them before the first `await`.
    let (items, mut files) = (data.items(), browser::files(data.files()));
    let entries = (0..items.length()).filter_map(|i| items.get(i)?.webkit_get_as_entry().ok()?);
    let folders: Vec<FileSystemEntry> = entries.filter(FileSystemEntry::is_directory).collect();
    files.retain(|file| folders.iter().all(|folder| folder.name() != file.name()));
    async move {
        let mut all = Vec::from_iter(files.into_iter().map(|file| (file, None)));
        for folder in folders {
            let name = folder.name();
            let unread = |_| Problem::new(format!("the browser could not read the folder {name}"));
            let mut found = files_under(&folder, true).await.map_err(unread)?;
            if found.is_empty() {
                found = files_under(&folder, false).await.map_err(unread)?;
            }
            if found.is_empty() {
                return Err(Problem::new(format!(
                    "the folder {name} has no transcripts (.jsonl files), and no settings of a project. To open other files, drop the files themselves"
                )));
            }
            all.extend(found);
        }
        Ok(all)
    }
}

/// Finds a project's settings files if `is_project` is true, and otherwise transcripts.
async fn files_under(
    folder: &FileSystemEntry,
    is_project: bool,
) -> Result<Vec<DroppedFile>, JsValue> {
    let (mut pending, mut files) = (vec![folder.clone()], Vec::new());
    while let Some(entry) = pending.pop() {
        let path = entry.full_path().get(folder.full_path().len() + 1..).unwrap_or("").to_owned();
        let place = Clients::unconfigured()
            .iter()
            .find_map(|it| it.project_file(&path))
            .filter(|_| is_project);
        // Settings are in a project's hidden folders, and the rest of it can be very large.
        let may_have_settings = path.is_empty()
            || path.starts_with('.')
                && ![".git", ".venv", "node_modules", "worktrees"].contains(&entry.name().as_str());
        if entry.is_directory() {
            if may_have_settings || !is_project {
                pending.extend(entries_of(entry.unchecked_into()).await?);
            }
        } else if place.is_some() || !is_project && has_history_name(&entry.name()) {
            let entry: FileSystemFileEntry = entry.unchecked_into();
            let file = Promise::new(&mut |done, failed| {
                entry.file_with_callback_and_callback(&done, &failed)
            });
            files.push((JsFuture::from(file).await?.unchecked_into(), place));
        }
    }
    Ok(files)
}

async fn entries_of(folder: FileSystemDirectoryEntry) -> Result<Vec<FileSystemEntry>, JsValue> {
    let (reader, mut entries) = (folder.create_reader(), Vec::new());
    // The browser returns a folder's entries in batches. An empty batch marks the end.
    loop {
        let batch = Promise::new(&mut |done, failed| {
            _ = reader.read_entries_with_callback_and_callback(&done, &failed)
        });
        let batch: Array = JsFuture::from(batch).await?.unchecked_into();
        if batch.length() == 0 {
            return Ok(entries);
        }
        entries.extend(batch.iter().map(JsCast::unchecked_into));
    }
}
