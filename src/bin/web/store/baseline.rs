//! The baseline: the workspace that the Changes and Replay pages compare the open one with.

use std::sync::Arc;

use leptos::prelude::*;
use toolgate::base::{ClientKind, FileId, Problem, text};
use toolgate::decision::Evaluator;
use toolgate::workspace::{Document, Workspace};
use web_sys::File;

use super::{LayerPrompt, Persisted, SettingsFile, Store, store};
use crate::browser;
use crate::reactive::effect;

/// A baseline as it is stored: its label, and the workspace's JSON.
type StoredBaseline = Option<(String, String)>;

#[derive(Clone, Copy)]
pub struct Baseline {
    store: Store,
    layer_prompt: LayerPrompt,
    chosen: Persisted<StoredBaseline>,
    evaluator: RwSignal<Option<Arc<Evaluator>>>,
    is_chosen: RwSignal<bool>,
}

pub fn baseline() -> Baseline {
    expect_context()
}

impl Baseline {
    pub(super) fn new() -> Self {
        let store = store();
        let chosen = store.persisted::<StoredBaseline>("baseline");
        let (evaluator, is_chosen) = (RwSignal::new(None), RwSignal::new(false));
        // Store the default baseline as well. Otherwise a reload would reset the baseline to the
        // edited workspace.
        let opened = store.persisted::<StoredBaseline>("tab-baseline");
        effect(move || {
            store.id.track();
            if opened.value.read().is_none() {
                let text = store.current().workspace.to_json();
                opened.update(|opened| *opened = Some((String::new(), text)));
            }
            let load = |stored: Persisted<StoredBaseline>| {
                Workspace::load(&stored.value.read().as_ref()?.1).ok()
            };
            let marked = load(chosen);
            is_chosen.set(marked.is_some());
            evaluator.set(marked.or_else(|| load(opened)).map(|it| Arc::new(Evaluator::new(it))));
        });
        Self { store, layer_prompt: expect_context(), chosen, evaluator, is_chosen }
    }

    /// Returns the chosen baseline, or else the workspace as it was when this tab first opened it.
    pub fn get(self) -> Option<Arc<Evaluator>> {
        self.evaluator.get()
    }

    pub fn is_chosen(self) -> bool {
        self.is_chosen.get()
    }

    pub fn label(self) -> String {
        match &*self.chosen.value.read() {
            Some((label, _)) if self.is_chosen() => text::visible(label),
            _ => "this workspace as it was when you opened it in this tab".to_owned(),
        }
    }

    /// Makes the open workspace, as it is now, the baseline.
    pub fn mark(self) {
        let label = format!("this workspace as it was at {}", browser::local_time(browser::now()));
        self.choose(label, &self.store.current().workspace);
    }

    /// Makes a file the baseline. For a settings file, the baseline is the open workspace with that
    /// one file replaced.
    pub async fn choose_file(self, file: &File) -> Result<(), Problem> {
        let name = file.name();
        let label = format!("the file {name}");
        let (client, text) = match Document::read_whole(&name, &browser::read(file).await?)? {
            Document::Workspace(workspace) => {
                self.choose(label, &workspace);
                return Ok(());
            }
            Document::Settings(client, text) => (client, text),
        };
        // An older copy may have any name, so it replaces the only open file of its kind.
        let mut file = SettingsFile::new(client, name, text);
        let open = self.store.current();
        let extension =
            |id: &FileId| id.name.rsplit('.').next().map(|it| it.replace("jsonc", "json"));
        let mut present =
            open.workspace.settings_files().into_iter().map(|it| it.id).filter(|id| {
                id.client == client
                    && (client == ClientKind::ClaudeCode
                        || file.places.first().map(extension) == Some(extension(id)))
            });
        let only = present.next().filter(|_| present.next().is_none());
        file.place = if client == ClientKind::ClaudeCode {
            file.place.or(only)
        } else {
            only.or(file.place)
        };
        self.layer_prompt.ask(vec![file], move |files| {
            let mut workspace = self.store.current().workspace.clone();
            files
                .into_iter()
                .for_each(|(file, text)| workspace.set_settings_text(&file, Some(text)));
            self.choose(label.clone(), &workspace);
        });
        Ok(())
    }

    fn choose(self, label: String, workspace: &Workspace) {
        let earlier = self.chosen.update(|chosen| chosen.replace((label, workspace.to_json())));
        let undo = move || self.chosen.update(|chosen| chosen.clone_from(&earlier));
        self.store.say_with_undo("The baseline is set.".to_owned(), undo);
    }
}
