//! The Export menu, which downloads the open workspace.

use leptos::prelude::*;
use toolgate::base::text;
use toolgate::sharing::{LONGEST_NOTE, Shared};

use crate::browser;
use crate::components::{Button, Dialog, Icon, Menu, Show, marked_up};
use crate::store::{Store, store};

const LISTED: usize = 20;

#[component]
pub fn ExportMenu() -> impl IntoView {
    let (store, exported) = (store(), RwSignal::new(Vec::new()));
    view! {
        <div class="menu-end">
            <Menu label="Export" icon=Icon::DOWNLOAD kind="quiet">
                <Button
                    label="Workspace, without secrets"
                    on_click=move |_| export(store, exported)
                />
                <Button label="Full backup, with any secrets" on_click=move |_| back_up(store) />
                <a class="button single-file" href="toolgate.html" download>
                    "Toolgate itself, as one file that works offline"
                </a>
            </Menu>
        </div>
        <Show when=move || !exported.read().is_empty()>
            <Dialog title="Exported without secrets" on_close=move |()| exported.set(Vec::new())>
                {masking_notes(&exported.read_untracked())}
                <p>
                    "Whoever opens the file also sees this list. To enforce these rules, use a full backup, which keeps the real values."
                </p>
            </Dialog>
        </Show>
    }
}

fn export(store: Store, exported: RwSignal<Vec<String>>) {
    match store.masked_copy(None) {
        Ok(Shared { link, notes }) => {
            browser::download("toolgate.json", &link.workspace.to_json());
            if notes.is_empty() {
                store.say("Exported. No secret was found in it.");
            }
            exported.set(notes);
        }
        Err(problem) => store.say(format!(
            "Nothing was exported, because the workspace would not load with its secrets masked ({problem}). Export a full backup instead, which keeps the secrets."
        )),
    }
}

pub fn back_up(store: Store) {
    browser::download("toolgate-backup.json", &store.current().workspace.to_json());
}

/// Lists the ways in which a masked copy differs from the original workspace.
pub fn masking_notes(notes: &[String]) -> AnyView {
    let line = |note: &String| view! { <li>{marked_up(&text::visible(&text::shorten(note, LONGEST_NOTE)))}</li> };
    let more = notes.len().checked_sub(LISTED).filter(|more| *more > 0);
    view! {
        <ul class="bullets" aria-label="What differs in the copy" hidden=notes.is_empty()>
            {notes.iter().take(LISTED).map(line).collect_view()}
            {more.map(|more| view! { <li>{format!("And {more} more.")}</li> })}
        </ul>
    }
    .into_any()
}
