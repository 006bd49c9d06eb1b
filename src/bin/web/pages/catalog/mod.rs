//! The catalog: each server's tools, and the scope that each needs.

mod hierarchy;
mod import;
mod saving;
mod server;
mod tool;
mod tool_editor;

use leptos::prelude::*;
use toolgate::enforce::built_in_server;

use super::Page;
use crate::components::{Button, Empty, For, Icon, PageHead, Show, live, server_names};
use crate::store::{ToolImport, store};
use saving::CatalogSaver;
use tool_editor::{ToolEditor, ToolForm};

pub static PAGE: Page = Page {
    slug: "catalog",
    label: "Catalog",
    group: "Server",
    icon: Icon::BOX,
    view: || view! { <Catalog /> }.into_any(),
    count: || None,
};

type OpenToolForm = RwSignal<Option<ToolForm>>;

pub fn provide_state() {
    provide_context(OpenToolForm::new(None));
}

#[component]
fn Catalog() -> impl IntoView {
    let (store, tool_import) = (store(), expect_context::<ToolImport>());
    let editing = expect_context::<OpenToolForm>();
    on_cleanup(move || editing.set(None));
    let saver = CatalogSaver::new();
    provide_context(saver);
    let names = server_names();
    let names = Memo::new(move |_| names.get());
    let add_tool = move |_| {
        let server = names.read_untracked().first().cloned().unwrap_or_default();
        editing.set(Some(ToolForm::new(server)));
    };
    let add_built_in = move |_| {
        store.edit("Add the built-in server", |w| w.servers.extend(built_in_server()));
    };
    view! {
        <PageHead
            title="Catalog"
            lead="The tools that agents can call, and the scope that each one needs."
        >
            <Button label="Add a tool" icon=Icon::PLUS on_click=add_tool />
            <Button
                label="Import tools"
                icon=Icon::UPLOAD
                kind="primary"
                on_click=move |_| tool_import.start("")
            />
        </PageHead>
        <Show when=move || names.read().is_empty()>
            <Empty
                title="No tools"
                meaning="Every call to the gate is refused as unknown. Import your server's tools, or practise on simulated ones."
            >
                <Button label="Add the built-in server" on_click=add_built_in />
            </Empty>
        </Show>
        <For each=move || names.get() key=String::clone let:name>
            <server::ServerCard name editing />
        </For>
        <Show when=move || !names.read().is_empty()>
            <hierarchy::Hierarchy />
        </Show>
        {live(move || editing.get().map(|form| view! { <ToolEditor form editing /> }))}
        <Show when=move || tool_import.is_open.get()>
            <import::ImportDialog tool_import />
        </Show>
        {saver.dialog()}
    }
}
