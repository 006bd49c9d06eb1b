//! The Files tab for Codex and opencode: the workspace's files, and the usual ones that it lacks.

use leptos::prelude::*;
use toolgate::base::{ClientKind, FileId, OrderBy, text};

use crate::components::{For, live, warning};
use crate::pages::settings::file::{OpenFile, file_tab, pointed_at};
use crate::pages::settings::starter;
use crate::store::{Store, store};

/// The files that are listed even if they do not exist, with the most common first.
fn usual_files(client: ClientKind) -> &'static [&'static str] {
    match client {
        ClientKind::Codex => &[
            ".codex/rules/default.rules",
            "~/.codex/rules/default.rules",
            ".codex/config.toml",
            "~/.codex/config.toml",
            "/etc/codex/requirements.toml",
        ],
        _ => &["opencode.json", "~/.config/opencode/opencode.json", "/etc/opencode/opencode.json"],
    }
}

/// The files that exist, and then the usual ones that do not.
fn listed(store: Store, client: ClientKind) -> Vec<FileId> {
    let evaluator = store.evaluator.get();
    let Some(model) = evaluator.clients().modelled(client) else { return Vec::new() };
    let stored = evaluator.workspace.config(client).into_iter().flat_map(|it| it.files());
    let mut all = Vec::from_iter(stored.map(|it| it.id));
    all.order_by(|it| (it.name.ends_with(".toml"), it.layer));
    for usual in usual_files(client).iter().map(|path| model.file_at(path)) {
        all.extend((!all.contains(&usual)).then_some(usual));
    }
    all
}

fn state(store: Store, file: &FileId) -> (String, &'static str) {
    let (is_ignored, rules) = store.with_client(file.client, |client| {
        let own = client.list_rules().into_iter().filter(|it| it.file() == Some(file));
        (client.ignored_files().iter().any(|it| it.file == *file), own.count())
    });
    match store.with(|it| it.settings_text(file)) {
        None => ("No file".to_owned(), "absent"),
        _ if is_ignored => ("Not in effect".to_owned(), "broken"),
        _ if rules == 0 && file.name.ends_with(".toml") => ("Settings".to_owned(), "read"),
        _ => (text::count(rules, "rule"), "read"),
    }
}

#[component]
pub fn Files(client: ClientKind) -> impl IntoView {
    let store = store();
    let files = Memo::new(move |_| listed(store, client));
    let first = files.read_untracked().first().cloned();
    let open = Memo::new(move |_| {
        let (name, files) = (pointed_at(store).0, files.read());
        let named = |name: &str| files.iter().find(|it| it.name == name);
        named(&name).or_else(|| named(&first.as_ref()?.name)).or(files.first()).cloned()
    });
    let tab = move |file: FileId| {
        let (own, shown) = (file.clone(), file.clone());
        let is_open = Signal::derive(move || open.read().as_ref() == Some(&shown));
        file_tab(file.clone(), &file.name, Memo::new(move |_| state(store, &own)), is_open)
    };
    let editor = move || {
        let file = open.get()?;
        let name = file.name.rsplit('/').next()?;
        let places = store.current().clients().get(client)?.places_for(name, "").into_iter();
        let destinations =
            places.filter(|it| *it != file).map(|it| (it.clone(), it.short_name())).collect();
        let own = file.clone();
        let effect = move || {
            let ignored = store.with_client(client, |it| it.ignored_files());
            ignored.iter().find(|it| it.file == own).map(|it| warning(&it.warning(&own.name)))
        };
        Some(view! {
            <OpenFile file destinations placeholder="Paste or type the file here.">{live(effect)}</OpenFile>
        })
    };
    view! {
        {starter::invitation(client)}
        <div class="layers by-path" role="group" aria-label="Files">
            <For each=move || files.get() key=|it| it.name.clone() children=tab />
        </div>
        {live(editor)}
    }
}
