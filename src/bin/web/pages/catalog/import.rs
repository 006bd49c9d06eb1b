//! The dialog that imports a server's `tools/list` result, with a preview of what will change.

use leptos::prelude::*;
use leptos::task::spawn_local;
use toolgate::base::{Problem, Sentence, sentence, text};
use toolgate::decision::Evaluator;
use toolgate::enforce::setup;
use toolgate::gate::catalog::full_name;
use toolgate::gate::catalog::import::Listing;
use toolgate::workspace::Workspace;
use web_sys::File;

use super::CatalogSaver;
use super::import_summary::summary;
use crate::components::{
    Button, Checkbox, CopyButton, Dialog, FileDrop, Form, Show, TextArea, TextField, bind,
    code_block, hint, live, problem, prose,
};
use crate::store::{ToolImport, store};
use crate::{browser, route};

#[component]
pub fn ImportDialog(tool_import: ToolImport) -> impl IntoView {
    let store = store();
    let ToolImport { is_open, server, is_named, text, waiting, configured } = tool_import;
    let fault = RwSignal::new(None::<Problem>);
    // A visitor's own tools do not belong among the example's.
    let in_new_workspace = RwSignal::new(untrack(|| store.is_example()));
    let command = Signal::derive(move || {
        let ((file, names), name) = (configured.get(), server.get());
        if names.contains(&name) {
            setup::commands_for(&file)
        } else {
            setup::command_for_server(name.trim())
        }
    });
    let listing = Memo::new(move |_| {
        let text = text.read();
        (!text.trim().is_empty()).then(|| Listing::read(&text))
    });
    let take_files = move |files: Vec<File>| {
        spawn_local(async move {
            let mut pages = Vec::new();
            for file in &files {
                match browser::read(file).await.and_then(|b| Ok(text::decode(&b)?.into_owned())) {
                    Ok(page) => pages.push((browser::stem(&file.name()).to_owned(), page)),
                    Err(problem) => return fault.set(Some(problem.at(file.name()))),
                }
            }
            let mut servers = Listing::by_server(pages).into_iter();
            let Some((name, list)) = servers.next() else { return };
            // Keep a typed server name only if the files describe a single server. With several,
            // there is no telling which server the name was meant for.
            if !is_named.get_untracked() || servers.len() > 0 {
                server.set(name);
                is_named.set(false);
            }
            waiting.write().splice(0..0, servers);
            fault.try_set(None);
            text.set(list);
        });
    };
    let preview = move || match listing.get()? {
        Err(fault) => Some(problem(&fault)),
        Ok(listing) => {
            let mut workspace = if in_new_workspace.get() {
                Workspace::empty("")
            } else {
                store.with(Workspace::clone)
            };
            let changes = workspace.import_tools(server.get().trim(), &listing);
            Some(summary(
                &listing,
                &changes,
                server.get().trim(),
                [&store.current(), &Evaluator::new(workspace)],
            ))
        }
    };
    let saver = expect_context::<CatalogSaver>();
    let import = move || {
        let Some(Ok(listing)) = listing.get_untracked() else { return Ok(()) };
        let name = server.read_untracked().trim().to_owned();
        let first = listing.tools.first().map(|first| full_name(&name, &first.name));
        let done = format!("Imported {}.", text::count(listing.tools.len(), "tool"));
        let finish = move || {
            store.say(done.clone());
            // In a workspace with no policy yet, the next step is at the top of the page.
            if !store.current().workspace.agents.is_empty() {
                first.iter().for_each(|first| route::replace(&route::href("catalog", first)));
            }
            tool_import.next();
        };
        let in_new_workspace = in_new_workspace.get_untracked();
        let mut workspace = if in_new_workspace {
            Workspace::empty(&name)
        } else {
            store.synced().workspace.clone()
        };
        workspace.import_tools(&name, &listing);
        if !in_new_workspace {
            return saver.import(&workspace, finish);
        }
        store.add(Workspace::load_edited(&workspace.to_json())?);
        finish();
        Ok(())
    };
    let name = move |typed: String| {
        is_named.set(!typed.trim().is_empty());
        server.set(typed);
    };
    let queue = move || {
        let names = Sentence::list(waiting.read().iter().map(|(name, _)| name));
        let words = prose(&sentence!("Still to import: {}.", names));
        (!waiting.read().is_empty()).then(|| {
            view! {
                <div class="row spread">
                    <p class="hint">{words}</p>
                    <Button
                        label="Skip this one"
                        kind="quiet"
                        on_click=move |_| tool_import.next()
                    />
                </div>
            }
        })
    };
    let has_tools = move || store.with(|workspace| !workspace.servers.is_empty());
    let disabled = Signal::derive(move || !matches!(*listing.read(), Some(Ok(_))));
    view! {
        <Dialog title="Import tools" on_close=move |()| is_open.set(false)>
            <Form submit="Import" disabled on_submit=import>
                <TextField
                    label="Server name"
                    value=server
                    on_input=name
                    placeholder="filesystem"
                    hint="Use the name from your client's configuration. If the catalog has that server, it is updated."
                />
                <FileDrop
                    label="Drop or choose the server's tools/list result"
                    multiple=true
                    on_files=take_files
                />
                <TextArea label="Or paste it" rows=3 value=text on_input=bind(text) />
                <Show when=has_tools>
                    <Checkbox
                        label="Start a new workspace with these tools"
                        value=in_new_workspace
                        on_change=bind(in_new_workspace)
                    />
                </Show>
                {live(preview)}
                {live(move || fault.read().as_ref().map(problem))}
            </Form>
            {live(queue)}
            <details open=move || text.read().is_empty()>
                <summary>"Import from the command line instead"</summary>
                <div class="stack tight">
                    {hint(
                        "This page cannot start or contact a server, but the command line can. Run this in your project folder, and then open toolgate.json here to write the rules.",
                    )}
                    {live(move || code_block("Command", &command.get()))}
                    <div class="row">
                        <CopyButton label="Copy the command" text=command />
                    </div>
                </div>
            </details>
        </Dialog>
    }
}
