//! Asking which layer a settings file is. The user's file and a project's have the same name, and
//! the same text means different things in them.

use std::rc::Rc;

use leptos::prelude::*;
use toolgate::base::{Layer, Problem, text};
use toolgate::clients::claude_code::settings::file_name;

use super::{Choice, Dialog, Form, Select, live};
use crate::store::{Store, store};

#[derive(Clone)]
pub struct SettingsFile {
    /// Empty for pasted text.
    pub name: String,
    pub text: String,
    pub layer: Option<Layer>,
}

type Then = Rc<dyn Fn(Vec<(Layer, String)>)>;

/// The open question: the files, and what to do once each has a layer.
#[derive(Clone, Copy)]
pub struct AskingLayers {
    store: Store,
    open: RwSignal<Option<(Vec<SettingsFile>, Then)>, LocalStorage>,
}

impl AskingLayers {
    pub fn new() -> Self {
        Self { store: store(), open: RwSignal::new_local(None) }
    }

    /// Calls `then` at once if every file already has a layer of its own.
    pub fn ask(self, files: Vec<SettingsFile>, then: impl Fn(Vec<(Layer, String)>) + 'static) {
        match placed(&files) {
            _ if self.open.read_untracked().is_some() => {
                self.store.say("Those files were not opened. Answer the open question first.");
            }
            Ok(placed) => then(placed),
            Err(_) => self.open.set(Some((files, Rc::new(then)))),
        }
    }

    pub fn dialog(self) -> AnyView {
        live(move || self.open.get().map(|(files, then)| self.question(files, then)))
    }

    fn question(self, mut files: Vec<SettingsFile>, then: Then) -> AnyView {
        let taken: Vec<_> = files.iter().filter_map(|file| file.layer).collect();
        let mut free = LAYERS.iter().map(|(layer, _)| *layer).filter(|it| !taken.contains(it));
        for file in files.iter_mut().filter(|file| file.layer.is_none()) {
            file.layer = free.next();
        }
        let (count, files) = (files.len(), RwSignal::new(files));
        let then = StoredValue::new_local(then);
        let field = move |at: usize| {
            let name = files.read_untracked().get(at).map(|file| text::visible(&file.name));
            let label =
                name.filter(|name| !name.is_empty()).unwrap_or("The pasted text".to_owned());
            let layer = move || files.read().get(at).and_then(|file| file.layer);
            let choose = move |word: String| {
                _ = files.write().get_mut(at).map(|file| file.layer = Layer::from_word(&word));
            };
            let choice = |(layer, name): &(Layer, &str)| {
                Choice::new(layer.as_str(), &format!("{name}: {}", file_name(*layer)))
            };
            let choices = Vec::from_iter(LAYERS.iter().map(choice));
            let value = Signal::derive(move || layer().map_or("", Layer::as_str).to_owned());
            view! { <Select label choices value on_change=choose /> }
        };
        let open = move || {
            let placed = placed(&files.read_untracked())?;
            let then = then.get_value();
            self.open.set(None);
            then(placed);
            Ok(())
        };
        let cancel = move |()| {
            if self.open.write().take().is_some() {
                self.store.say("None of the files was opened.");
            }
        };
        view! {
            <Dialog title="Which settings are these?" on_close=cancel>
                <Form submit="Open" on_submit=open>
                    <p>
                        "The name does not tell. It matters, because Claude Code takes some settings only from some files, and a path such as "
                        <code>"/src"</code>" starts from a different folder in each."
                    </p>
                    {(0..count).map(field).collect_view()}
                </Form>
            </Dialog>
        }
        .into_any()
    }
}

/// The likeliest comes first.
const LAYERS: [(Layer, &str); 5] = [
    (Layer::Project, "A project's"),
    (Layer::User, "My own, for all projects"),
    (Layer::Local, "My own, for one project"),
    (Layer::Managed, "My organisation's"),
    (Layer::Cli, "Given on the command line"),
];

fn placed(files: &[SettingsFile]) -> Result<Vec<(Layer, String)>, Problem> {
    let mut placed: Vec<(Layer, String)> = Vec::new();
    for file in files {
        let layer = file.layer.ok_or_else(|| Problem::new("each file needs a layer"))?;
        if placed.iter().any(|(taken, _)| *taken == layer) {
            return Err(Problem::new(format!("two of the files would be the {layer} settings"))
                .help("choose another layer for one, or open them one at a time"));
        }
        placed.push((layer, file.text.clone()));
    }
    Ok(placed)
}
