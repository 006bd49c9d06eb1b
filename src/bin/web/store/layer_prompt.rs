//! Finding out which layer a settings file belongs to. The user's file and a project's file have
//! the same name, and the same text means different things in each, so the visitor may have to say.

use std::rc::Rc;

use leptos::prelude::*;
use toolgate::base::{ClientKind, FileId, Problem};
use toolgate::clients::{Client, Clients};

use super::{Store, store};

#[derive(Clone)]
pub struct SettingsFile {
    /// The file's name, which is empty for pasted text.
    pub name: String,
    pub text: String,
    /// Where its client could read such a file. The most likely place comes first.
    pub places: Vec<FileId>,
    pub place: Option<FileId>,
}

impl SettingsFile {
    /// Only Claude Code gives the same rule another meaning in another layer, so any other
    /// client's file starts in its usual place.
    pub(super) fn new(client: ClientKind, name: String, text: String) -> Self {
        let places = Clients::unconfigured()
            .get(client)
            .map(|it| it.places_for(&name, &text))
            .unwrap_or_default();
        let place = places
            .first()
            .filter(|_| places.len() == 1 || client != ClientKind::ClaudeCode)
            .cloned();
        let any = || Clients::unconfigured().claude_code.places_for("", "");
        Self {
            name,
            text,
            place,
            places: if client == ClientKind::ClaudeCode { any() } else { places },
        }
    }
}

type OnLayersKnown = Rc<dyn Fn(Vec<(FileId, String)>)>;

/// Files that are waiting for the visitor to choose their layers.
#[derive(Clone)]
pub struct PendingFiles {
    pub files: Vec<SettingsFile>,
    pub then: OnLayersKnown,
}

/// The state of the dialog that asks for layers. The dialog is open while files are pending.
#[derive(Clone, Copy)]
pub struct LayerPrompt {
    store: Store,
    pub pending: RwSignal<Option<PendingFiles>, LocalStorage>,
}

impl LayerPrompt {
    pub(super) fn new() -> Self {
        Self { store: store(), pending: RwSignal::new_local(None) }
    }

    /// Calls `then` with each file's place and text. Asks the visitor first, unless every file
    /// already has a place that no other file has.
    pub(super) fn ask(
        self,
        files: Vec<SettingsFile>,
        then: impl Fn(Vec<(FileId, String)>) + 'static,
    ) {
        match texts_by_place(&files) {
            _ if self.pending.read_untracked().is_some() => {
                self.store.say("Those files were not opened. Finish the open dialog first, then open them again.");
            }
            Ok(texts) => then(texts),
            Err(_) => self.pending.set(Some(PendingFiles { files, then: Rc::new(then) })),
        }
    }
}

/// Pairs each file's text with its place. Fails if a file has no place, or two files share one.
pub fn texts_by_place(files: &[SettingsFile]) -> Result<Vec<(FileId, String)>, Problem> {
    let mut texts: Vec<(FileId, String)> = Vec::new();
    for file in files {
        let place = file.place.clone().ok_or_else(|| Problem::new("each file needs a layer"))?;
        if texts.iter().any(|(taken, _)| *taken == place) {
            return Err(Problem::new(format!("two of the files would be the {}", place.label()))
                .help("choose another layer for one, or open them one at a time"));
        }
        texts.push((place, file.text.clone()));
    }
    Ok(texts)
}
