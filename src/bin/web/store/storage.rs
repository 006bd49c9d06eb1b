//! A safe layer over the browser's storage. A value that cannot be written stays in memory, and a
//! stored value that cannot be parsed is never overwritten.
//!
//! Values are read and written as raw text, because gloo-storage's `get` and `set` use compact
//! JSON and the stored formats do not: ids are bare text, and workspaces are indented.

use std::collections::{BTreeMap, HashMap};

use gloo_storage::{LocalStorage, SessionStorage, Storage as _};
use js_sys::Reflect;
use leptos::prelude::*;
use toolgate::base::Problem;

/// A key that contains this is private to one tab, and is kept in session storage.
pub const TAB: &str = ".tab-";
pub const WORKSPACE: &str = "toolgate.workspace.";
pub const LOG: &str = "toolgate.log.";

#[derive(Clone, Copy)]
pub struct Storage {
    /// Values that are only in memory: the browser refused them, or their key is `unreadable`.
    unsaved: RwSignal<BTreeMap<String, String>>,
    /// The keys whose stored value could not be parsed, each with the reason.
    pub unreadable: RwSignal<BTreeMap<String, String>>,
    watchers: StoredValue<HashMap<String, ArcTrigger>>,
}

impl Storage {
    pub fn new() -> Self {
        Self {
            unsaved: RwSignal::default(),
            unreadable: RwSignal::default(),
            watchers: StoredValue::default(),
        }
    }

    pub fn is_disabled() -> bool {
        area("").is_none()
    }

    /// Returns the keys whose values are only in memory, except those private to this tab.
    pub fn memory_only_keys(self) -> Vec<String> {
        self.unsaved.read().keys().filter(|key| !key.contains(TAB)).cloned().collect()
    }

    /// Returns the memory-only keys that the browser refused, because storage is full or blocked.
    pub fn unsaved_keys(self) -> Vec<String> {
        let mut keys = self.memory_only_keys();
        keys.retain(|key| !self.unreadable.read().contains_key(key));
        keys
    }

    pub fn is_unsaved(self, key: &str) -> bool {
        self.unsaved.read_untracked().contains_key(key)
    }

    /// Returns the key and the text of each workspace that the browser refused to store.
    pub fn unsaved_workspaces(self) -> Vec<(String, String)> {
        let keys = self.unsaved_keys().into_iter().filter(|key| key.starts_with(WORKSPACE));
        keys.filter_map(|key| Some((key.clone(), self.get(&key)?))).collect()
    }

    pub fn keys(self) -> Vec<String> {
        let mut keys = Self::stored_keys();
        keys.retain(|key| !self.is_unsaved(key));
        keys.extend(self.unsaved.read_untracked().keys().cloned());
        keys
    }

    pub(super) fn stored_keys() -> Vec<String> {
        let Some(area) = area("") else { return Vec::new() };
        (0..LocalStorage::length()).filter_map(|i| area.key(i).ok()?).collect()
    }

    pub fn get(self, key: &str) -> Option<String> {
        self.unsaved.read_untracked().get(key).cloned().or_else(|| Self::stored(key))
    }

    /// Reads straight from the browser, ignoring any newer value in memory.
    pub fn stored(key: &str) -> Option<String> {
        area(key)?.get_item(key).ok()?
    }

    /// Reads and parses a value. If parsing fails, the key is marked `unreadable`, which protects
    /// the stored value from being overwritten.
    pub fn read<T>(self, key: &str, parse: impl FnOnce(&str) -> Result<T, Problem>) -> Option<T> {
        let parsed = self.get(key).map(|text| parse(&text)).transpose();
        self.note_unreadable(key, parsed.as_ref().err().map(Problem::to_string));
        parsed.ok()?
    }

    fn note_unreadable(self, key: &str, cause: Option<String>) {
        if self.is_unsaved(key) || self.unreadable.read_untracked().get(key) == cause.as_ref() {
            return;
        }
        match cause {
            Some(cause) => self.unreadable.write().insert(key.to_owned(), cause),
            None => self.unreadable.write().remove(key),
        };
    }

    pub fn set(self, key: &str, text: String) {
        self.set_in_memory(key, text);
        self.flush();
    }

    /// Keeps a value in memory until [`Self::flush`] is able to store it.
    pub(super) fn set_in_memory(self, key: &str, text: String) {
        self.unsaved.write().insert(key.to_owned(), text);
        self.notify(key);
    }

    /// Writes straight to the browser, or deletes the key if `text` is `None`. Returns false if
    /// storage is blocked or full.
    pub(super) fn write(key: &str, text: Option<&str>) -> bool {
        let Some(area) = area(key) else { return false };
        match text {
            Some(text) => return area.set_item(key, text).is_ok(),
            None if key.contains(TAB) => SessionStorage::delete(key),
            None => LocalStorage::delete(key),
        }
        true
    }

    /// Deletes the stored value, so that any value in memory can take its place.
    pub fn discard(self, key: &str) {
        self.erase(key);
        self.flush();
    }

    pub(super) fn erase(self, key: &str) {
        Self::write(key, None);
        self.unreadable.write().remove(key);
        self.notify(key);
    }

    /// Removes and returns a value that is only in memory. The stored value is left as it is.
    pub fn take_unsaved(self, key: &str) -> Option<String> {
        self.unsaved.write().remove(key)
    }

    /// Subscribes the running memo or effect to changes of a key.
    pub fn track(self, key: &str) {
        self.watchers.write_value().entry(key.to_owned()).or_default().track();
    }

    pub fn notify(self, key: &str) {
        let watcher = self.watchers.read_value().get(key).cloned();
        watcher.inspect(Notify::notify);
    }

    /// Stores every in-memory value that fits. Logs matter least: they are written last, and stored
    /// logs are moved into memory if other values need their space.
    pub(super) fn flush(self) {
        let protected = self.unreadable.get_untracked();
        let mut unsaved = self.unsaved.write();
        let write = |unsaved: &mut BTreeMap<String, String>, logs: bool| {
            let mut all_fit = true;
            unsaved.retain(|key, text| {
                if key.starts_with(LOG) != logs || protected.contains_key(key) {
                    return true;
                }
                let fits = Self::write(key, Some(text));
                all_fit &= fits || key.contains(TAB);
                !fits
            });
            all_fit
        };
        if !write(&mut unsaved, false) {
            for key in Self::stored_keys()
                .iter()
                .filter(|k| k.starts_with(LOG) && !protected.contains_key(*k))
            {
                let Some(log) = Self::stored(key) else { continue };
                unsaved.entry(key.clone()).or_insert(log);
                Self::write(key, None);
            }
            write(&mut unsaved, false);
        }
        write(&mut unsaved, true);
    }
}

/// Returns the storage area that a key belongs in, or `None` if the browser blocks that area.
fn area(key: &str) -> Option<web_sys::Storage> {
    // `raw` throws if the area is blocked, and Rust cannot catch that, so check first.
    let is_available =
        |name: &str| Reflect::get(&window(), &name.into()).is_ok_and(|it| it.is_object());
    match key.contains(TAB) {
        true => is_available("sessionStorage").then(SessionStorage::raw),
        false => is_available("localStorage").then(LocalStorage::raw),
    }
}
