//! Claude Code's Files tab: its five layers, and the file of the one that is selected.

use leptos::prelude::*;
use toolgate::base::{ClientKind, Layer, text};
use toolgate::clients::claude_code::settings::{FileStatus, Settings, file_id};

use super::ignored::Ignored;
use super::rule_form::AddRuleForm;
use crate::components::live;
use crate::pages::settings::file::{OpenFile, file_tab, pointed_at};
use crate::pages::settings::starter;
use crate::store::store;

/// The layers and their labels, with the most common first.
const LAYERS: [(Layer, &str); 5] = [
    (Layer::Project, "Project"),
    (Layer::Local, "Local"),
    (Layer::User, "User"),
    (Layer::Managed, "Managed"),
    (Layer::Cli, "--settings"),
];

#[component]
pub fn Files() -> impl IntoView {
    let store = store();
    let evaluator = store.current();
    let present = LAYERS
        .iter()
        .find(|(layer, _)| evaluator.clients().claude_code.files().contains_key(layer));
    let first = present.map_or(Layer::Project, |(layer, _)| *layer);
    let open = Memo::new(move |_| Layer::from_word(&pointed_at(store).0).unwrap_or(first));
    let tab = move |(layer, name): (Layer, &str)| {
        let state = Memo::new(move |_| {
            match store.evaluator.read().clients().claude_code.files().get(&layer) {
                None => ("No file".to_owned(), "absent"),
                Some(Settings { status: FileStatus::Read, rules, .. }) => {
                    (text::count(rules.len(), "rule"), "read")
                }
                Some(Settings { status: FileStatus::Ignored(_), .. }) => {
                    ("Ignored".to_owned(), "broken")
                }
                Some(_) => ("Stops Claude Code".to_owned(), "broken"),
            }
        });
        file_tab(file_id(layer), name, state, Signal::derive(move || open.get() == layer))
    };
    let file = move || {
        let layer = open.get();
        let others = LAYERS.into_iter().filter(|it| it.0 != layer);
        let destinations = others.map(|(other, name)| (file_id(other), name.to_owned())).collect();
        view! {
            <OpenFile file=file_id(layer) destinations placeholder="Paste the file here, or add a rule below.">
                <Ignored layer />
            </OpenFile>
        }
    };
    view! {
        {starter::invitation(ClientKind::ClaudeCode)}
        <div class="layers" role="group" aria-label="Layers">
            {LAYERS.map(tab)}
        </div>
        {live(file)}
        <AddRuleForm layer=open />
    }
}
