//! Deleting a workspace, and restoring it exactly as it was, even if storage is full.

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;
use toolgate::base::text::visible;

use super::workspaces::{key, new_id};
use super::{Storage, Store};

/// Everything that is needed to restore a deleted workspace.
pub struct DeletedWorkspace {
    pub name: String,
    id: String,
    values: Vec<DeletedEntry>,
    /// Values that were stored during the delete, and may have taken the space that it freed.
    later_writes: Vec<LaterWrite>,
}

/// One of the storage entries that belonged to the deleted workspace.
struct DeletedEntry {
    /// The key without the workspace's id, such as `toolgate.log.`.
    key_prefix: String,
    stored: Option<String>,
    /// A newer value that was only in memory, because storage was full.
    unsaved: Option<String>,
}

struct LaterWrite {
    key: String,
    before: Option<String>,
    after: String,
}

impl Store {
    /// Deletes the open workspace, with its log and everything else that is stored under its id.
    pub fn delete_workspace(self) {
        let (id, name) = (self.id.get_untracked(), self.current().workspace.name.clone());
        let take = |key: String| {
            let key_prefix = key
                .strip_suffix(&id)
                .filter(|it| it.starts_with("toolgate.") && it.ends_with('.'))?;
            let (stored, unsaved) = (Storage::stored(&key), self.storage.take_unsaved(&key));
            self.storage.erase(&key);
            Some(DeletedEntry { key_prefix: key_prefix.to_owned(), stored, unsaved })
        };
        let values = self.storage.keys().into_iter().filter_map(take).collect();
        let mut before = everything_stored();
        self.storage.flush();
        self.load(&id);
        self.open_last();
        let written = everything_stored().into_iter().map(|(key, after)| {
            let before = before.remove(&key);
            LaterWrite { key, before, after }
        });
        let later_writes = written.filter(|it| it.before.as_ref() != Some(&it.after)).collect();
        let words = format!(
            "Deleted “{}”. Until you close or reload the tab, the workspace menu can restore it.",
            visible(&name)
        );
        let deleted = Arc::new(DeletedWorkspace { name, id, values, later_writes });
        self.deleted.write().push(deleted.clone());
        self.say_with_undo(words, move || self.restore(&deleted));
    }

    pub fn restore(self, deleted: &Arc<DeletedWorkspace>) {
        self.deleted.write().retain(|other| !Arc::ptr_eq(other, deleted));
        let is_taken = self.storage.get(&key(&deleted.id)).is_some();
        let id = if is_taken { new_id() } else { deleted.id.clone() };
        let key_of = |value: &DeletedEntry| format!("{}{id}", value.key_prefix);
        let put_back = |value: &DeletedEntry| {
            value.stored.as_ref().is_none_or(|text| Storage::write(&key_of(value), Some(text)))
        };
        if !deleted.values.iter().all(put_back) {
            // Storage is full, and the restored workspace has priority. Make room by undoing the
            // writes that followed the delete, and keep their values in memory.
            for LaterWrite { key, before, after } in &deleted.later_writes {
                if Storage::stored(key).as_ref() == Some(after) {
                    self.storage.set_in_memory(key, self.storage.get(key).unwrap_or_default());
                    Storage::write(key, before.as_deref());
                }
            }
        }
        for value in &deleted.values {
            let not_stored = if put_back(value) { None } else { value.stored.as_ref() };
            match value.unsaved.as_ref().or(not_stored) {
                Some(text) => self.storage.set_in_memory(&key_of(value), text.clone()),
                None => self.storage.notify(&key_of(value)),
            }
        }
        self.storage.flush();
        self.open(&id);
    }
}

fn everything_stored() -> BTreeMap<String, String> {
    let keys = Storage::stored_keys().into_iter().filter(|key| key.starts_with("toolgate."));
    keys.filter_map(|key| Some((key.clone(), Storage::stored(&key)?))).collect()
}
