//! The open workspace as a file.

use leptos::prelude::*;
use toolgate::text;

use crate::browser;
use crate::components::{Button, Icon, Menu};
use crate::store::{Store, store};

#[component]
pub fn ExportMenu() -> impl IntoView {
    let store = store();
    view! {
        <div class="menu-end">
            <Menu label="Export" icon=Icon::DOWNLOAD kind="quiet">
                <Button label="Workspace, without secrets" on_click=move |_| export(store) />
                <Button label="Full backup, with any secrets" on_click=move |_| back_up(store) />
                <a class="button single-file" href="toolgate.html" download>
                    "Toolgate itself, as one offline file"
                </a>
            </Menu>
        </div>
    }
}

fn export(store: Store) {
    match store.now_open().workspace.without_secrets() {
        Ok((workspace, masked)) => {
            browser::download("toolgate.json", &workspace.to_json());
            store.say(format!("Exported.{}", left_out(masked)));
        }
        Err(problem) => store.say(format!(
            "Nothing was exported: with its secrets masked, the workspace would not load ({problem}). A full backup keeps them."
        )),
    }
}

pub fn back_up(store: Store) {
    browser::download("toolgate-backup.json", &store.now_open().workspace.to_json());
}

pub fn left_out(secrets: usize) -> String {
    match secrets {
        0 => String::new(),
        n => format!(
            " {} left out, so a rule that held one no longer matches it.",
            text::count(n, "secret")
        ),
    }
}
