//! The dialog that asks which layer each settings file belongs to.

use leptos::prelude::*;
use toolgate::base::{FileId, Layer, text};

use crate::components::{Choice, Dialog, Form, Select, live};
use crate::store::{LayerPrompt, PendingFiles, SettingsFile, store, texts_by_place};

#[component]
pub fn LayerDialog() -> impl IntoView {
    let prompt = expect_context::<LayerPrompt>();
    live(move || prompt.pending.get().map(|pending| dialog(prompt, pending)))
}

fn dialog(prompt: LayerPrompt, PendingFiles { mut files, then }: PendingFiles) -> AnyView {
    let store = store();
    let mut taken = Vec::new();
    files.iter_mut().for_each(|file| {
        file.place =
            file.place.take().filter(|it| !taken.contains(it)).inspect(|it| taken.push(it.clone()))
    });
    for file in files.iter_mut().filter(|file| file.place.is_none()) {
        file.place =
            file.places.iter().find(|it| !taken.contains(it)).or(file.places.first()).cloned();
        taken.extend(file.place.clone());
    }
    let (count, files) = (files.len(), RwSignal::new(files));
    let then = StoredValue::new_local(then);
    let field = move |at: usize| {
        let SettingsFile { name, places, .. } = files.read_untracked().get(at)?.clone();
        let label =
            if name.is_empty() { "The pasted text".to_owned() } else { text::visible(&name) };
        let choice = |place: &FileId| {
            Choice::new(place.short_name(), &format!("{}: {}", owner(place.layer), place.name))
        };
        let choices = Vec::from_iter(places.iter().map(choice));
        let choose = move |word: String| {
            let place = places.iter().find(|it| it.short_name() == word).cloned();
            _ = files.write().get_mut(at).map(|file| file.place = place);
        };
        let place = move || Some(files.read().get(at)?.place.as_ref()?.short_name());
        let value = Signal::derive(move || place().unwrap_or_default());
        Some(view! { <Select label choices value on_change=choose /> })
    };
    let open = move || {
        let texts = texts_by_place(&files.read_untracked())?;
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
                    "The file's name does not say where it belongs. This matters because a client gives some files more weight than others. In Claude Code, a path such as "
                    <code>"/src"</code>" starts from a different folder in each."
                </p>
                {(0..count).map(field).collect_view()}
            </Form>
        </Dialog>
    }
    .into_any()
}

fn owner(layer: Layer) -> &'static str {
    match layer {
        Layer::Project => "Shared in a project",
        Layer::User => "My own, for all projects",
        Layer::Local => "My own, for one project",
        Layer::Managed => "Set by my organisation",
        Layer::Cli => "Given on the command line",
    }
}
