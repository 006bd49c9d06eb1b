//! Bringing in a server's `tools/list` result, with what it changes shown first.

use leptos::prelude::*;
use leptos::task::spawn_local;
use toolgate::analysis::grants::wildcard_grants;
use toolgate::base::{Problem, Sentence, sentence, text};
use toolgate::decision::Evaluator;
use toolgate::gate::catalog::import::{Changes, FETCH_COMMAND, Listing, server_scope};
use toolgate::gate::catalog::{Entry, full_name};
use toolgate::workspace::Workspace;
use web_sys::File;

use super::Saving;
use crate::components::{
    Button, Checkbox, CopyButton, Dialog, FileDrop, Form, Icon, Note, Show, TextArea, TextField,
    bind, code_block, live, problem, prose,
};
use crate::store::{checked, store};
use crate::{browser, route};

const LISTED: usize = 30;

/// The import dialog's state, which a file dropped on any page can fill.
#[derive(Clone, Copy, Default)]
pub struct Importing {
    pub(super) is_open: RwSignal<bool>,
    server: RwSignal<String>,
    /// The visitor chose the name. One that came from a file gives way to the next file's.
    is_named: RwSignal<bool>,
    text: RwSignal<String>,
    /// The servers whose turn comes next, each as a name and its list of tools.
    waiting: RwSignal<Vec<(String, String)>>,
}

impl Importing {
    /// Opens the dialog for this server, or for a new one if the name is empty.
    pub fn start(self, server: &str) {
        self.start_with(vec![(server.to_owned(), String::new())]);
        self.is_named.set(!server.is_empty());
    }

    /// Offers each of these servers in turn, after any that is on offer now.
    pub fn start_with(self, servers: Vec<(String, String)>) {
        if self.is_open.get_untracked() && !self.text.read_untracked().is_empty() {
            self.waiting.write().extend(servers);
        } else {
            self.waiting.set(servers);
            self.next();
        }
        route::go("#/catalog");
    }

    fn next(self) {
        let first = self.waiting.try_update(|it| (!it.is_empty()).then(|| it.remove(0))).flatten();
        self.is_open.set(first.is_some());
        let Some((server, text)) = first else { return };
        self.server.set(server);
        self.is_named.set(false);
        self.text.set(text);
    }

    fn apply(self, listing: &Listing, workspace: &mut Workspace) -> Changes {
        let name = self.server.get().trim().to_owned();
        let old = workspace.servers.iter().find(|server| server.name == name);
        let (server, changes) = listing.merge(&name, old, &server_scope(&name, "use"));
        workspace.put_server(server);
        changes
    }
}

#[component]
pub fn ImportDialog(importing: Importing) -> impl IntoView {
    let store = store();
    let Importing { is_open, server, is_named, text, waiting } = importing;
    let (fault, is_apart) = (RwSignal::new(None::<Problem>), RwSignal::new(false));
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
            // With several servers, nothing says which one a typed name was meant for.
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
            let mut workspace =
                if is_apart.get() { Workspace::empty("") } else { store.with(Workspace::clone) };
            let changes = importing.apply(&listing, &mut workspace);
            Some(summary(&listing, &changes, server.get().trim(), &Evaluator::new(workspace)))
        }
    };
    let saving = expect_context::<Saving>();
    let import = move || {
        let Some(Ok(listing)) = listing.get_untracked() else { return Ok(()) };
        let name = server.read_untracked().trim().to_owned();
        let first = listing.tools.first().map(|first| full_name(&name, &first.name));
        let done = format!("Imported {}.", text::count(listing.tools.len(), "tool"));
        let finish = move || {
            store.say(done.clone());
            first.iter().for_each(|first| route::replace(&route::href("catalog", first)));
            importing.next();
        };
        let is_apart = is_apart.get_untracked();
        let mut workspace =
            if is_apart { Workspace::empty(&name) } else { store.caught_up().workspace.clone() };
        importing.apply(&listing, &mut workspace);
        if !is_apart {
            return saving.import(&workspace, finish);
        }
        store.add(checked(&workspace.to_json())?);
        finish();
        Ok(())
    };
    let name = move |typed: String| {
        is_named.set(!typed.trim().is_empty());
        server.set(typed);
    };
    let queue = move || {
        let names = Sentence::list(waiting.read().iter().map(|(name, _)| name.as_str()));
        let words = prose(&sentence!("Next: {}.", names));
        (!waiting.read().is_empty()).then(|| {
            view! {
                <div class="row spread">
                    <p class="hint">{words}</p>
                    <Button label="Skip this one" kind="quiet" on_click=move |_| importing.next() />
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
                        value=is_apart
                        on_change=bind(is_apart)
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

fn summary(listing: &Listing, changes: &Changes, server: &str, after: &Evaluator) -> AnyView {
    let names = |label: &str, names: &[String]| {
        let listed = Sentence::list(names.iter().take(LISTED).map(String::as_str));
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
        let unusable = match entry.validator() {
            Err(cause) => Some(
                sentence!(
                    "Every call to {} will be refused until you edit its schema, as ",
                    entry.tool.name
                )
                .quoting(cause),
            ),
            Ok(validator) => validator.unusable_pattern().map(|cause| {
                sentence!(
                    "Some calls to {} will be refused until you edit its schema, as ",
                    entry.tool.name
                )
                .quoting(cause)
            }),
        };
        unusable.into_iter().chain(wildcard_grants(after, entry))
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
