//! Deleting a workspace, and bringing it back as it was, even where storage is full.

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;

use super::workspaces::{key, new_id};
use super::{Storage, Store};

pub struct Deleted {
    pub name: String,
    id: String,
    values: Vec<Value>,
    /// What was written into the room that it left.
    displacing: Vec<Written>,
}

/// One of the deleted workspace's keys.
struct Value {
    /// The key, less the workspace's id at its end.
    kind: String,
    stored: Option<String>,
    /// A newer version that did not fit.
    held: Option<String>,
}

struct Written {
    key: String,
    before: Option<String>,
    after: String,
}

impl Store {
    /// Deletes the open workspace and all that is kept beside it.
    pub fn delete_workspace(self) {
        let (id, name) = (self.id.get_untracked(), self.now_open().workspace.name.clone());
        let take = |key: String| {
            let kind = key
                .strip_suffix(&id)
                .filter(|it| it.starts_with("toolgate.") && it.ends_with('.'))?;
            let (stored, held) = (Storage::stored(&key), self.storage.take_unsaved(&key));
            self.storage.erase(&key);
            Some(Value { kind: kind.to_owned(), stored, held })
        };
        let values = self.storage.keys().into_iter().filter_map(take).collect();
        let mut before = everything_stored();
        self.storage.flush();
        self.load(&id);
        self.open_own();
        let written = everything_stored().into_iter().map(|(key, after)| {
            let before = before.remove(&key);
            Written { key, before, after }
        });
        let displacing = written.filter(|it| it.before.as_ref() != Some(&it.after)).collect();
        let words = format!(
            "Deleted “{}”. Until you close or reload the tab, the workspace menu can restore it.",
            toolgate::base::text::visible(&name)
        );
        let deleted = Arc::new(Deleted { name, id, values, displacing });
        self.deleted.write().push(deleted.clone());
        self.say_with_undo(words, move || self.restore(&deleted));
    }

    pub fn restore(self, deleted: &Arc<Deleted>) {
        self.deleted.write().retain(|other| !Arc::ptr_eq(other, deleted));
        let is_taken = self.storage.get(&key(&deleted.id)).is_some();
        let id = if is_taken { new_id() } else { deleted.id.clone() };
        let key_of = |value: &Value| format!("{}{id}", value.kind);
        let put_back = |value: &Value| {
            value.stored.as_ref().is_none_or(|text| Storage::write(&key_of(value), Some(text)))
        };
        if !deleted.values.iter().all(put_back) {
            // What was saved before the delete comes first. What took its room goes back to memory.
            for Written { key, before, after } in &deleted.displacing {
                if Storage::stored(key).as_ref() == Some(after) {
                    self.storage.hold(key, self.storage.get(key).unwrap_or_default());
                    Storage::write(key, before.as_deref());
                }
            }
        }
        for value in &deleted.values {
            let not_stored = if put_back(value) { None } else { value.stored.as_ref() };
            match value.held.as_ref().or(not_stored) {
                Some(text) => self.storage.hold(&key_of(value), text.clone()),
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
