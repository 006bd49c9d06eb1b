//! Finding out which layer a settings file belongs to. The user's file and a project's file have
//! the same name, and the same text means different things in each, so the visitor may have to say.

use std::rc::Rc;

use leptos::prelude::*;
use toolgate::base::{Layer, Problem};

use super::{Store, store};

#[derive(Clone)]
pub struct SettingsFile {
    /// The file's name, which is empty for pasted text.
    pub name: String,
    pub text: String,
    pub layer: Option<Layer>,
}

type OnLayersKnown = Rc<dyn Fn(Vec<(Layer, String)>)>;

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

    /// Calls `then` with each file's layer and text. Asks the visitor first, unless every file
    /// already has a layer that no other file has.
    pub(super) fn ask(
        self,
        files: Vec<SettingsFile>,
        then: impl Fn(Vec<(Layer, String)>) + 'static,
    ) {
        match texts_by_layer(&files) {
            _ if self.pending.read_untracked().is_some() => {
                self.store.say("Those files were not opened. Finish the open dialog first, then open them again.");
            }
            Ok(texts) => then(texts),
            Err(_) => self.pending.set(Some(PendingFiles { files, then: Rc::new(then) })),
        }
    }
}

/// Pairs each file's text with its layer. Fails if a file has no layer, or two files share one.
pub fn texts_by_layer(files: &[SettingsFile]) -> Result<Vec<(Layer, String)>, Problem> {
    let mut texts: Vec<(Layer, String)> = Vec::new();
    for file in files {
        let layer = file.layer.ok_or_else(|| Problem::new("each file needs a layer"))?;
        if texts.iter().any(|(taken, _)| *taken == layer) {
            return Err(Problem::new(format!("two of the files would be the {layer} settings"))
                .help("choose another layer for one, or open them one at a time"));
        }
        texts.push((layer, file.text.clone()));
    }
    Ok(texts)
}
