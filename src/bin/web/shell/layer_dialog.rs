//! The dialog that asks which layer each settings file belongs to.

use leptos::prelude::*;
use toolgate::base::{Layer, text};
use toolgate::clients::claude_code::settings::file_name;

use crate::components::{Choice, Dialog, Form, Select, live};
use crate::store::{LayerPrompt, PendingFiles, store, texts_by_layer};

#[component]
pub fn LayerDialog() -> impl IntoView {
    let prompt = expect_context::<LayerPrompt>();
    live(move || prompt.pending.get().map(|pending| dialog(prompt, pending)))
}

fn dialog(prompt: LayerPrompt, PendingFiles { mut files, then }: PendingFiles) -> AnyView {
    let store = store();
    let taken: Vec<_> = files.iter().filter_map(|file| file.layer).collect();
    let mut free = LAYERS.iter().map(|(layer, _)| *layer).filter(|it| !taken.contains(it));
    for file in files.iter_mut().filter(|file| file.layer.is_none()) {
        file.layer = free.next();
    }
    let (count, files) = (files.len(), RwSignal::new(files));
    let then = StoredValue::new_local(then);
    let field = move |at: usize| {
        let name = files.read_untracked().get(at).map(|file| text::visible(&file.name));
        let label = name.filter(|name| !name.is_empty()).unwrap_or("The pasted text".to_owned());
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
        let texts = texts_by_layer(&files.read_untracked())?;
        let then = then.get_value();
        prompt.pending.set(None);
        then(texts);
        Ok(())
    };
    let cancel = move |()| {
        if prompt.pending.write().take().is_some() {
            store.say("None of the files was opened.");
        }
    };
    view! {
        <Dialog title="Which settings are these?" on_close=cancel>
            <Form submit="Open" on_submit=open>
                <p>
                    "The file's name does not say where it belongs. This matters because Claude Code accepts some settings only from some files, and a path such as "
                    <code>"/src"</code>" starts from a different folder in each."
                </p>
                {(0..count).map(field).collect_view()}
            </Form>
        </Dialog>
    }
    .into_any()
}

/// The layers to choose from, with the most likely first.
const LAYERS: [(Layer, &str); 5] = [
    (Layer::Project, "Shared in a project"),
    (Layer::User, "My own, for all projects"),
    (Layer::Local, "My own, for one project"),
    (Layer::Managed, "Set by my organisation"),
    (Layer::Cli, "Given on the command line"),
];
