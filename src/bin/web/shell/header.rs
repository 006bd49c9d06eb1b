//! The top bar: the workspace menu, undo and redo, and opening, exporting and sharing.

use std::sync::Arc;

use leptos::prelude::*;
use toolgate::base::{Problem, text};
use toolgate::enforce::EXAMPLE;
use toolgate::workspace::Workspace;
use web_sys::Element;

use super::export::ExportMenu;
use super::import::Import;
use super::share::Share;
use crate::browser;
use crate::components::{
    Button, Dialog, For, Form, Icon, IconButton, Menu, Show, TextField, bind, live,
};
use crate::store::{DeletedWorkspace, Store, store};

#[component]
pub fn Header() -> impl IntoView {
    let store = store();
    window_event_listener(leptos::ev::keydown, move |event| {
        // Leave the shortcut to text boxes, which have their own undo.
        let typing =
            event_target::<Element>(&event).matches("input[type=text], textarea, dialog *");
        let key = event.key().to_lowercase();
        if (event.ctrl_key() || event.meta_key())
            && typing != Ok(true)
            && (key == "z" || key == "y")
        {
            event.prevent_default();
            let back = key == "z" && !event.shift_key();
            match store.toast.get_untracked().and_then(|toast| toast.undo).filter(|_| back) {
                Some(undo) => {
                    store.toast.set(None);
                    undo();
                }
                None => store.undo_or_redo(back),
            }
        }
    });
    let undo_or_redo = move |back: bool, icon, word: &'static str| {
        let next = Memo::new(move |_| {
            let history = store.history.read();
            Some(if back { &history.undo } else { &history.redo }.last()?.label.clone())
        });
        let label = Signal::derive(move || {
            next.get().map_or(word.to_owned(), |next| format!("{word}: {next}"))
        });
        let disabled = Signal::derive(move || next.read().is_none());
        view! { <IconButton icon label disabled on_click=move |_| store.undo_or_redo(back) /> }
    };
    view! {
        <header>
            <button type="button" class="button skip" on:click=|_| browser::focus("#verdict")>
                "Skip to the verdict"
            </button>
            {super::loading::brand()}
            <Workspaces />
            <p class="tagline muted">
                "Will this tool call run, wait for a person, or be refused?"
            </p>
            <div class="header-actions">
                <div class="contents" data-repeats="">
                    {undo_or_redo(true, Icon::UNDO, "Undo")}
                    {undo_or_redo(false, Icon::REDO, "Redo")}
                </div>
                <Import />
                <ExportMenu />
                <Share />
            </div>
        </header>
    }
}

pub fn shown_name(name: &str) -> String {
    if name.is_empty() { "Untitled".to_owned() } else { text::visible(&text::shorten(name, 60)) }
}

fn unsaved_mark(store: Store, id: &str) -> Option<AnyView> {
    store.is_unsaved(id).then(|| view! { <span class="tag unsaved">"not saved"</span> }.into_any())
}

#[component]
fn Workspaces() -> impl IntoView {
    let store = store();
    let renaming = RwSignal::new(false);
    let is_not_scratch = move || store.scratch().is_none();
    let entry = move |id: String| {
        let id = StoredValue::new(id);
        let name = move || store.names.read().get(&*id.read_value()).map(|name| shown_name(name));
        view! {
            <button
                type="button"
                class="button workspace"
                aria-current=move || (*store.id.read() == *id.read_value()).then_some("true")
                on:click=move |_| _ = store.open(&id.get_value())
            >
                {Icon::CHECK.view()}
                <span>{live(name)}</span>
                {live(move || unsaved_mark(store, &id.read_value()))}
            </button>
        }
    };
    let restorable = move || {
        let button = move |deleted: Arc<DeletedWorkspace>| {
            let label = format!("Restore {}", shown_name(&deleted.name));
            view! { <Button label icon=Icon::UNDO on_click=move |_| store.restore(&deleted) /> }
        };
        store.deleted.get().into_iter().map(button).collect_view()
    };
    let add_example =
        move |_| Workspace::load(EXAMPLE).into_iter().for_each(|example| store.add(example));
    view! {
        <div class="workspaces" role="group" aria-label="Workspace">
            <Menu
                label=Signal::derive(move || store.with(|workspace| shown_name(&workspace.name)))
                kind="quiet"
            >
                <For each=move || store.names.get().into_keys() key=String::clone children=entry />
                <hr />
                <Button
                    label="New empty workspace"
                    icon=Icon::PLUS
                    on_click=move |_| store.add(Workspace::empty("Untitled"))
                />
                <Button label="New copy of the example" icon=Icon::PLUS on_click=add_example />
                <Button
                    label="Make a copy"
                    icon=Icon::COPY
                    on_click=move |_| store.add(store.current().workspace.clone())
                />
                {live(restorable)}
                <Show when=is_not_scratch>
                    <Button label="Rename" icon=Icon::EDIT on_click=move |_| renaming.set(true) />
                    <Button
                        label="Delete this workspace"
                        icon=Icon::DELETE
                        on_click=move |_| store.delete_workspace()
                    />
                </Show>
            </Menu>
            {live(move || unsaved_mark(store, &store.id.read()))}
            <Show when=move || renaming.get()>
                <Rename renaming />
            </Show>
        </div>
    }
}

#[component]
fn Rename(renaming: RwSignal<bool>) -> impl IntoView {
    let store = store();
    let name = RwSignal::new(store.current().workspace.name.clone());
    let rename = move || {
        let name = name.get_untracked().trim().to_owned();
        if name.is_empty() {
            return Err(Problem::new("the name is empty").help("type a name"));
        } else if store.is_name_taken(&name) {
            return Err(
                Problem::new("another workspace has this name").help("choose a different one")
            );
        }
        store.edit("Rename the workspace", |workspace| workspace.name = name);
        renaming.set(false);
        Ok(())
    };
    view! {
        <Dialog title="Rename the workspace" on_close=move |()| renaming.set(false)>
            <Form class="row bottom" submit="Rename" on_submit=rename>
                <TextField label="Name" prose=true value=name on_input=bind(name) />
            </Form>
        </Dialog>
    }
}
