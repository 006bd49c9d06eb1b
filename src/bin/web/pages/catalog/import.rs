//! The dialog that imports a server's `tools/list` result, with a preview of what will change.

use leptos::prelude::*;
use leptos::task::spawn_local;
use toolgate::analysis::grants::wildcard_grants;
use toolgate::base::{Problem, Sentence, sentence, text};
use toolgate::decision::Evaluator;
use toolgate::gate::catalog::import::{FETCH_COMMAND, Listing, ToolChanges, server_scope};
use toolgate::gate::catalog::{Entry, full_name};
use toolgate::workspace::Workspace;
use web_sys::File;

use super::CatalogSaver;
use crate::components::{
    Button, Checkbox, CopyButton, Dialog, FileDrop, Form, Icon, Note, Show, TextArea, TextField,
    bind, code_block, live, problem, prose,
};
use crate::store::{ToolImport, load_edited, store};
use crate::{browser, route};

const LISTED: usize = 30;

/// Adds the listed tools to the named server, which is created if it does not exist.
fn merge_into(workspace: &mut Workspace, name: &str, listing: &Listing) -> ToolChanges {
    let old = workspace.servers.iter().find(|server| server.name == name);
    let (server, changes) = listing.merge(name, old, &server_scope(name, "use"));
    workspace.put_server(server);
    changes
}

#[component]
pub fn ImportDialog(tool_import: ToolImport) -> impl IntoView {
    let store = store();
    let ToolImport { is_open, server, is_named, text, waiting } = tool_import;
    let (fault, in_new_workspace) = (RwSignal::new(None::<Problem>), RwSignal::new(false));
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
            let changes = merge_into(&mut workspace, server.get().trim(), &listing);
            Some(summary(&listing, &changes, server.get().trim(), &Evaluator::new(workspace)))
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
            first.iter().for_each(|first| route::replace(&route::href("catalog", first)));
            tool_import.next();
        };
        let in_new_workspace = in_new_workspace.get_untracked();
        let mut workspace = if in_new_workspace {
            Workspace::empty(&name)
        } else {
            store.synced().workspace.clone()
        };
        merge_into(&mut workspace, &name, &listing);
        if !in_new_workspace {
            return saver.import(&workspace, finish);
        }
        store.add(load_edited(&workspace.to_json())?);
        finish();
        Ok(())
    };
    let name = move |typed: String| {
        is_named.set(!typed.trim().is_empty());
        server.set(typed);
    };
    let queue = move || {
        let names = Sentence::list(waiting.read().iter().map(|(name, _)| name));
        let words = prose(&sentence!("Next: {}.", names));
        (!waiting.read().is_empty()).then(|| {
            view! {
                <div class="row spread">
                    <p class="hint">{words}</p>
                    <Button label="Skip this one" kind="quiet" on_click=move |_| tool_import.next() />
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
                    hint="The name in your client's configuration. An existing name updates that server."
                />
                <FileDrop
                    label="Drop or choose a tools/list result, or several pages"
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
            <details>
                <summary>"How to get a server's list"</summary>
                <div class="stack tight">
                    {code_block("Command", FETCH_COMMAND)}
                    <div class="row">
                        <CopyButton label="Copy the command" text=FETCH_COMMAND />
                    </div>
                </div>
            </details>
        </Dialog>
    }
}

fn summary(listing: &Listing, changes: &ToolChanges, server: &str, after: &Evaluator) -> AnyView {
    let names = |label: &str, names: &[String]| {
        let listed = Sentence::list(names.iter().take(LISTED));
        let more = if names.len() > LISTED { " and more" } else { "" };
        let words = sentence!("{} {label}: {}", names.len(), listed).then(more);
        (!names.is_empty()).then_some(words)
    };
    let changed = changes
        .changed
        .iter()
        .take(LISTED)
        .map(|(tool, keys)| sentence!("{} changed its {}", tool, Sentence::list(keys)));
    let scope = sentence!(
        "New tools need the scope {} until you assign others.",
        server_scope(server, "use")
    );
    let lines = names("new", &changes.added)
        .into_iter()
        .chain(names("gone", &changes.removed))
        .chain(changed);
    let lines = lines.chain((!changes.added.is_empty() && !server.is_empty()).then_some(scope));
    let shared = changes.added.iter().filter(|tool| after.gate.catalog.candidates(tool).len() > 1);
    let shared = names(
        "with a namesake on another server, so calls need the full name",
        &Vec::from_iter(shared.cloned()),
    );
    let mut lines: Vec<Sentence> = lines.chain(shared).collect();
    if lines.is_empty() {
        lines.push(sentence!("Nothing has changed."));
    }
    let added = changes
        .added
        .iter()
        .filter_map(|tool| after.gate.catalog.resolve(&full_name(server, tool)));
    let warnings = |entry: &Entry| {
        let refused = match entry.validator() {
            Err(cause) => Some(("Every call", cause.as_str())),
            Ok(validator) => validator.unusable_pattern().map(|cause| ("Some calls", cause)),
        };
        let refused = refused.map(|(calls, cause)| {
            let tool = &entry.tool.name;
            sentence!("{calls} to {} will be refused until you edit its schema, as ", tool)
                .quoting(cause)
        });
        refused.into_iter().chain(wildcard_grants(after, entry))
    };
    let granted = added.flat_map(warnings).take(LISTED);
    let granted = granted.map(
        |words| view! { <li class="problem">{Icon::ALERT.view()}<span>{prose(&words)}</span></li> },
    );
    view! {
        <ul class="card stack tight" aria-label="What the import changes">
            <li>
                <b>{text::count(listing.tools.len(), "tool")}" read."</b>
            </li>
            {lines.iter().map(|line| view! { <li>{prose(line)}</li> }).collect_view()}
            {granted.collect_view()}
        </ul>
        {listing
            .is_incomplete()
            .then(|| {
                view! {
                    <Note>
                        "The last page still has a cursor, so the server has more tools than these. None is removed."
                    </Note>
                }
            })}
    }
    .into_any()
}
