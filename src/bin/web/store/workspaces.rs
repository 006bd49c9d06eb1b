//! The stored workspaces: opening and adding them, and staying in sync with other tabs.

use leptos::prelude::*;
use toolgate::enforce::EXAMPLE;
use toolgate::enforce::follow::NameChanges;
use toolgate::workspace::Workspace;

use super::storage::{TAB, WORKSPACE};
use super::{SIGNING_KEY, Store};
use crate::browser;
use crate::reactive::effect;

const LAST_OPEN: &str = "toolgate.last-open";
const OPEN_IN_TAB: &str = "toolgate.tab-open";
/// The id of the first example workspace. It is fixed so that two new tabs share one example.
const FIRST_ID: &str = "example";
/// The id prefix of a scratch workspace, which is a lesson's temporary workspace. The `tab-` part
/// puts it in session storage, where other tabs cannot see it.
const SCRATCH: &str = "tab-scratch-";

pub(super) const UNDO_HISTORY_LOST: &str =
    "Another tab has edited this workspace, so earlier edits can no longer be undone here.";

pub fn key(id: &str) -> String {
    format!("{WORKSPACE}{id}")
}

impl Store {
    pub(super) fn start(self) {
        for key in self.storage.keys() {
            key.strip_prefix(WORKSPACE).map(|id| self.load(id));
        }
        if !self.storage.get(OPEN_IN_TAB).is_some_and(|id| self.open(&id)) {
            self.open_last();
        }
        browser::ask_before_leaving(move || self.has_unsaved_work());
        window_event_listener(leptos::ev::storage, move |event| match event.key() {
            Some(key) => self.changed_elsewhere(&key),
            None => {
                self.names.get_untracked().keys().for_each(|id| self.changed_elsewhere(&key(id)))
            }
        });
    }

    /// Opens a stored workspace. Returns false if it is gone or cannot be read.
    pub fn open(self, id: &str) -> bool {
        let Some((workspace, text)) = self.load(id) else { return false };
        let left = std::mem::take(&mut *self.history.write());
        let mut other_histories = self.other_histories.write_value();
        other_histories.push((self.id.get_untracked(), self.text.get_value(), left));
        // Resume the workspace's undo history, unless another tab has edited it since.
        let own = other_histories
            .extract_if(.., |(own, ..)| own == id)
            .find(|(_, last, _)| *last == text);
        self.history.set(own.map(|(.., history)| history).unwrap_or_default());
        self.id.set(id.to_owned());
        self.toast.set(None);
        self.set_current(workspace, text);
        self.storage.set(OPEN_IN_TAB, id.to_owned());
        if !id.starts_with(SCRATCH) {
            self.storage.set(LAST_OPEN, id.to_owned());
        }
        true
    }

    /// Opens the most recent workspace that is not a scratch one. Falls back to any stored
    /// workspace, and then to a new copy of the example.
    pub fn open_last(self) {
        let mut ids =
            self.storage.get(LAST_OPEN).into_iter().chain(self.names.get_untracked().into_keys());
        if !ids.any(|id| self.open(&id)) {
            let is_free = self.storage.get(&key(FIRST_ID)).is_none();
            let id = if is_free { FIRST_ID.to_owned() } else { new_id() };
            self.storage.set(&key(&id), EXAMPLE.to_owned());
            self.open(&id);
        }
    }

    /// Whether the open workspace is the example of the first visit, under its own name.
    pub fn is_example(self) -> bool {
        *self.id.read() == FIRST_ID && self.with(|it| it.name.starts_with("Example"))
    }

    /// Opens a stored workspace that is the same as this one, apart from any number that
    /// [`Self::add`] appended to its name. Returns false if there is none.
    pub fn open_equal(self, workspace: &Workspace) -> bool {
        let is_equal = |id: &String| {
            self.load(id).is_some_and(|(own, _)| {
                Workspace { name: workspace.name.clone(), ..own } == *workspace
            })
        };
        let names = self.names.get_untracked();
        let mut alike =
            names.iter().filter(|(_, name)| name.starts_with(&workspace.name)).map(|(id, _)| id);
        alike.find(|id| is_equal(id)).is_some_and(|id| self.open(id))
    }

    /// Whether a stored workspace other than the open one has this name.
    pub fn is_name_taken(self, name: &str) -> bool {
        self.names
            .read_untracked()
            .iter()
            .any(|(id, own)| own == name && *id != *self.id.read_untracked())
    }

    /// Stores a new workspace and opens it. If its name is taken, a number is appended.
    pub fn add(self, mut workspace: Workspace) {
        let taken = self.names.get_untracked();
        let base = if workspace.name.is_empty() { "Untitled" } else { &workspace.name }.to_owned();
        let numbered = (2..).map(|n| format!("{base} {n}"));
        let mut names = std::iter::once(base.clone()).chain(numbered);
        workspace.name = names.find(|name| !taken.values().any(|t| t == name)).unwrap_or_default();
        let id = new_id();
        self.storage.set(&key(&id), workspace.to_json());
        self.open(&id);
    }

    /// Opens a workspace that lasts as long as the tab, and that no other tab sees.
    pub fn open_scratch(self, name: &str, workspace: &Workspace) {
        let id = format!("{SCRATCH}{name}");
        self.storage.set(&key(&id), workspace.to_json());
        self.open(&id);
        self.log.update(|log| *log = Default::default());
        self.approvals.update(|approvals| *approvals = Default::default());
    }

    /// Reopens a scratch workspace as it was left. Returns false if this tab has none by that name.
    pub fn resume_scratch(self, name: &str) -> bool {
        self.scratch().as_deref() == Some(name) || self.open(&format!("{SCRATCH}{name}"))
    }

    /// Gives each workspace its own copy of an editor's state. `save_editor` is called when the
    /// visitor leaves a workspace, and the function that it returns is called when they return.
    pub fn keep_per_workspace(self, save_editor: impl Fn() -> Box<dyn FnOnce()> + 'static) {
        let (mut open, mut saved) = (self.id.get_untracked(), Vec::new());
        effect(move || {
            let left = std::mem::replace(&mut open, self.id.get());
            if left != open {
                saved.push((left, save_editor()));
                saved.extract_if(.., |(id, _)| *id == open).for_each(|(_, restore)| restore());
            }
        });
    }

    /// Returns the open workspace's scratch name, or `None` if it is an ordinary workspace.
    pub fn scratch(self) -> Option<String> {
        self.id.read().strip_prefix(SCRATCH).map(str::to_owned)
    }

    /// Whether the workspace, as it is now, exists only in this tab's memory.
    pub fn is_unsaved(self, id: &str) -> bool {
        self.storage.unsaved_keys().contains(&key(id))
    }

    /// Whether closing the tab would lose something that the visitor made.
    fn has_unsaved_work(self) -> bool {
        let is_user_data = |key: &String| {
            let is_untouched = self.storage.get(key).as_deref() == Some(EXAMPLE);
            key != LAST_OPEN && key != SIGNING_KEY && !is_untouched
        };
        self.storage.memory_only_keys().iter().any(is_user_data)
    }

    /// Loads any change that another tab has stored to the open workspace. Returns false if the
    /// workspace is gone or unreadable, in which case a different one is opened.
    pub(super) fn sync(self) -> bool {
        let id = self.id.get_untracked();
        if self.storage.get(&key(&id)).is_some_and(|text| text == *self.text.read_value()) {
            return true;
        }
        // Clear the history, because undoing an earlier step would also undo the other tab's edit.
        let had_steps = !std::mem::take(&mut *self.history.write()).undo.is_empty();
        if had_steps && self.toast.read_untracked().as_ref().is_some_and(|it| it.undo.is_some()) {
            self.say(UNDO_HISTORY_LOST);
        }
        let Some((workspace, text)) = self.load(&id) else {
            self.open_last();
            self.say("Another tab deleted or replaced the workspace that was open here.");
            return false;
        };
        let before = self.current();
        self.set_current(workspace, text);
        // The other tab has already updated the log and the approval queue, which are shared.
        self.apply_renames_in_tab(&NameChanges::new(&before, &self.current(), true));
        true
    }

    fn changed_elsewhere(self, changed: &str) {
        self.storage.notify(changed);
        let Some(id) = changed.strip_prefix(WORKSPACE) else { return };
        // Saving our unsaved version would overwrite the other tab's, so make ours a copy.
        if let Some(ours) = self.storage.take_unsaved(changed) {
            self.load(id);
            Workspace::load(&ours).into_iter().for_each(|workspace| self.add(workspace));
            self.say("Another tab changed this workspace, so your unsaved version is now a copy.");
        } else if id == self.id.get_untracked() {
            self.sync();
        } else {
            self.load(id);
        }
    }

    /// Reads a stored workspace, and updates its entry in `names`. The entry is removed if the
    /// workspace is gone or unreadable.
    pub(super) fn load(self, id: &str) -> Option<(Workspace, String)> {
        let key = key(id);
        let loaded = self.storage.read(&key, |text| Ok((Workspace::load(text)?, text.to_owned())));
        match &loaded {
            _ if key.contains(TAB) => None,
            Some((workspace, _)) => {
                self.names.write().insert(id.to_owned(), workspace.name.clone())
            }
            None => self.names.write().remove(id),
        };
        loaded
    }
}

pub(super) fn new_id() -> String {
    let [a, b, c, d, ..] = browser::random_bytes().unwrap_or_default();
    format!("{:x}{:08x}", browser::now().unix_seconds(), u32::from_be_bytes([a, b, c, d]))
}
