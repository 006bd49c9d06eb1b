//! A reactive value that is saved in the browser's storage as versioned JSON.

use leptos::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use toolgate::base::{Problem, json};

use super::Storage;

const VERSION: u64 = 1;

#[derive(Deserialize)]
struct Versioned<'a> {
    version: u64,
    #[serde(borrow)]
    value: Option<&'a RawValue>,
}

pub struct Persisted<T: Send + Sync + 'static> {
    storage: Storage,
    key: Signal<String>,
    /// The stored value, or `T::default()` if there is none.
    pub value: Memo<T>,
}

impl<T: Send + Sync> Clone for Persisted<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Send + Sync> Copy for Persisted<T> {}

impl<T: Serialize + DeserializeOwned + Default + PartialEq + Send + Sync> Persisted<T> {
    pub fn new(storage: Storage, key: Signal<String>) -> Self {
        let value = Memo::new(move |_| {
            let key = key.get();
            storage.track(&key);
            storage.read(&key, parse).unwrap_or_default()
        });
        Self { storage, key, value }
    }

    /// Changes the value. Reads it from storage first, in case another tab has just written it.
    pub fn update<R>(self, change: impl FnOnce(&mut T) -> R) -> R {
        let key = self.key.get_untracked();
        let mut value = self.storage.read(&key, parse).unwrap_or_default();
        let result = change(&mut value);
        let value = json::compact(&value);
        self.storage.set(&key, format!(r#"{{"version": {VERSION}, "value": {value}}}"#));
        result
    }

    /// Like [`Self::update`], but skips the write if `change` leaves the value as it is.
    pub fn update_if_changed(self, change: impl Fn(&mut T))
    where
        T: Clone,
    {
        let mut value = self.value.get_untracked();
        change(&mut value);
        if value != *self.value.read_untracked() {
            self.update(change);
        }
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    let problem = |error: serde_json::Error| Problem::new(error.to_string());
    let Versioned { version, value } = serde_json::from_str(text).map_err(problem)?;
    match version {
        VERSION => serde_json::from_str(value.map_or("null", RawValue::get)).map_err(problem),
        other => Err(Problem::new(format!("it is version {other}, from a newer Toolgate"))),
    }
}
