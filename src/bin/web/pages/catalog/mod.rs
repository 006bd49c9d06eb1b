//! The catalog: each server's tools, and the scope that each needs.

mod hierarchy;
mod import;
mod import_summary;
mod saving;
mod server;
mod tool;
mod tool_editor;

use leptos::prelude::*;
use toolgate::enforce::built_in_server;
use toolgate::workspace::Workspace;

use super::Page;
use crate::components::{
    Button, Empty, For, Icon, LinkButton, PageHead, Show, hint, live, server_names,
};
use crate::store::{ToolImport, store};
use saving::CatalogSaver;
use tool_editor::{ToolEditor, ToolForm};

pub static PAGE: Page = Page {
    slug: "catalog",
    label: "Catalog",
    is_relevant: || true,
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
        let add = |workspace: &mut Workspace| built_in_server().map(|it| workspace.put_server(it));
        let saved = saver.save("Add the built-in server", add, || {});
        saved.unwrap_or_else(|problem| store.say(format!("Nothing was changed: {problem}.")));
    };
    let built_in = built_in_server().map(|it| it.name).unwrap_or_default();
    let lacks_built_in = move || !names.read().contains(&built_in);
    let needs_policy = move || store.with(|it| !it.servers.is_empty() && !it.has_policy());
    view! {
        <PageHead
            title="Catalog"
            lead="The tools of your MCP servers, and the scope that an agent needs for each one."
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
                meaning="Every call to an MCP server is refused, because its tool is unknown. Import your server's tools, or practise on simulated ones."
            />
        </Show>
        <Show when=needs_policy>
            <div class="card row invitation">
                <div class="grow">
                    <h2>"Next, decide what an agent may do with these tools"</h2>
                    {hint(
                        "Answer three questions to get a short policy, with tests that prove it.",
                    )}
                </div>
                <LinkButton href="#/guided" label="Create a policy" kind="primary" />
            </div>
        </Show>
        <For each=move || names.get() key=String::clone let:name>
            <server::ServerCard name editing />
        </For>
        <Show when=move || !names.read().is_empty()>
            <hierarchy::Hierarchy />
        </Show>
        <Show when=lacks_built_in>
            <div class="row">
                <Button label="Add the built-in server" icon=Icon::PLUS on_click=add_built_in />
                <span class="hint">"It has simulated tools to practise on."</span>
            </div>
        </Show>
        {live(move || editing.get().map(|form| view! { <ToolEditor form editing /> }))}
        <Show when=move || tool_import.is_open.get()>
            <import::ImportDialog tool_import />
        </Show>
        {saver.dialog()}
    }
}
