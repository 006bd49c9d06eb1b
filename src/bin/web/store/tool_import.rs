//! The state of the Catalog page's dialog for importing tools.

use leptos::prelude::*;

use crate::route;

/// The import dialog's state. It is shared because a file dropped on any page can fill it.
#[derive(Clone, Copy, Default)]
pub struct ToolImport {
    pub is_open: RwSignal<bool>,
    pub server: RwSignal<String>,
    /// Whether the visitor chose the server's name. If not, the next file's name replaces it.
    pub is_named: RwSignal<bool>,
    pub text: RwSignal<String>,
    /// The servers that are still to be imported, each as its name and its tool list's text.
    pub waiting: RwSignal<Vec<(String, String)>>,
    /// The name of the last client configuration that was opened, and the names of its servers.
    pub configured: RwSignal<(String, Vec<String>)>,
}

impl ToolImport {
    /// Opens the dialog for this server, or for a new one if the name is empty.
    pub fn start(self, server: &str) {
        self.start_with(vec![(server.to_owned(), String::new())]);
    }

    /// Shows the dialog for each of these servers in turn, after any that it is showing now.
    pub(super) fn start_with(self, servers: Vec<(String, String)>) {
        if self.is_open.get_untracked() && !self.text.read_untracked().is_empty() {
            self.waiting.write().extend(servers);
        } else {
            self.waiting.set(servers);
            self.next();
        }
        route::go("#/catalog");
    }

    /// Moves on to the next waiting server, or closes the dialog if there is none.
    pub fn next(self) {
        let first = self.waiting.try_update(|it| (!it.is_empty()).then(|| it.remove(0))).flatten();
        self.is_open.set(first.is_some());
        let Some((server, text)) = first else { return };
        // A name that comes with a list is only that of the list's file.
        self.is_named.set(text.is_empty() && !server.is_empty());
        self.server.set(server);
        self.text.set(text);
    }
}
