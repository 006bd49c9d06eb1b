//! The one way in for a visitor's own file: dropped anywhere, chosen or pasted, of any kind.

use leptos::prelude::*;
use leptos::task::spawn_local;
use toolgate::catalog::import::Listing;
use toolgate::claude_code::{Config, Layer};
use toolgate::problem::Problem;
use toolgate::text;
use toolgate::workspace::{Document, Workspace};
use web_sys::File;

use crate::components::{
    Button, Dialog, FileDrop, Icon, Show, TextArea, bind, code, live, problem,
};
use crate::pages::catalog::Importing;
use crate::pages::replay;
use crate::store::{Store, store};
use crate::{browser, route};

/// Each file that could not be taken, by name.
type Faults = Vec<(String, Problem)>;

#[component]
pub fn Import() -> impl IntoView {
    let (store, importing) = (store(), expect_context::<Importing>());
    let (is_open, pasted) = (RwSignal::new(false), RwSignal::new(String::new()));
    let (faults, run) = (RwSignal::new(Faults::new()), expect_context::<replay::Run>());
    let finish = move |files: Vec<(String, Result<Vec<u8>, Problem>)>| {
        let mut haul = Haul::default();
        let failed: Faults = (files.into_iter())
            .filter_map(|(name, bytes)| {
                bytes.and_then(|b| haul.add(&name, &b)).err().map(|p| (name, p))
            })
            .collect();
        if failed.is_empty() {
            pasted.set(String::new());
            haul.land(store, importing, run);
        }
        is_open.set(!failed.is_empty());
        faults.set(failed);
    };
    let take_files = move |files: Vec<File>| {
        if !files.is_empty() && files.iter().all(|file| replay::is_history(&file.name())) {
            is_open.set(false);
            return replay::open(store, run, files);
        }
        spawn_local(async move {
            let mut read = Vec::new();
            for file in &files {
                read.push((file.name(), browser::read(file).await));
            }
            finish(read);
        });
    };
    let has_files = |event: &leptos::ev::DragEvent| {
        event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };
    window_event_listener(leptos::ev::dragover, move |e| {
        if has_files(&e) {
            e.prevent_default()
        }
    });
    window_event_listener(leptos::ev::drop, move |event| {
        if has_files(&event) && !event.default_prevented() {
            event.prevent_default();
            match event.data_transfer().filter(|data| !replay::take_drop(store, run, data)) {
                Some(data) => take_files(browser::files(data.files())),
                None => is_open.set(false),
            }
        }
    });
    let take_pasted =
        move |_| finish(vec![(String::new(), Ok(pasted.get_untracked().into_bytes()))]);
    let close = move |()| {
        is_open.set(false);
        faults.set(Faults::new());
    };
    let fault = |(name, fault): (String, Problem)| {
        let what = if name.is_empty() { "The text".into_any() } else { code(&name) };
        view! {
            <div class="stack tight">
                <p>{what}" cannot be used, so nothing was changed."</p>
                {problem(&fault)}
            </div>
        }
    };
    view! {
        <Button
            label="Open your file"
            icon=Icon::UPLOAD
            kind="primary"
            on_click=move |_| is_open.set(true)
        />
        <Show when=move || is_open.get()>
            <Dialog title="Open your file" on_close=close>
                <p>
                    "Claude Code's "<code>"settings.json"</code>", an MCP server's "
                    <code>"tools/list"</code>
                    " result, a transcript or a Toolgate workspace. It stays in this browser, and replaces nothing."
                </p>
                <FileDrop
                    label="Drop a file here, or choose one"
                    multiple=true
                    on_files=take_files
                />
                <TextArea label="Or paste it" value=pasted on_input=bind(pasted) />
                {live(move || faults.get().into_iter().map(fault).collect_view())}
                <div class="row">
                    <Button
                        label="Open the text"
                        kind="primary"
                        disabled=Signal::derive(move || pasted.read().trim().is_empty())
                        on_click=take_pasted
                    />
                </div>
            </Dialog>
        </Show>
    }
}

/// What some files came to. None takes effect unless all could be read.
#[derive(Default)]
struct Haul {
    workspaces: Vec<Workspace>,
    settings: Config,
    server: String,
    tool_pages: Vec<String>,
    history: Vec<File>,
}

impl Haul {
    fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), Problem> {
        match text::decode(bytes) {
            Ok(page) if Listing::resembles(&page) => {
                browser::stem(name).clone_into(&mut self.server);
                self.tool_pages.push(page.into_owned());
            }
            Ok(lines) if replay::resembles_history(&lines) => {
                self.history.extend(replay::as_file(&lines));
            }
            _ => self.add_document(name, bytes)?,
        }
        Ok(())
    }

    fn add_document(&mut self, name: &str, bytes: &[u8]) -> Result<(), Problem> {
        match Document::read(name, bytes)? {
            Document::Workspace(workspace) => self.workspaces.push(*workspace),
            Document::Settings(text) => {
                let layer = layer_of(name, &text);
                if self.settings.settings_text.insert(layer, text).is_some() {
                    return Err(Problem::new(format!(
                        "two of the files would be the {layer} settings"
                    ))
                    .help("open one, then add the other on the Claude Code page"));
                }
            }
        }
        Ok(())
    }

    fn land(mut self, store: Store, importing: Importing, run: replay::Run) {
        if !self.settings.settings_text.is_empty() {
            let name = "Claude Code settings".to_owned();
            self.workspaces.push(Workspace { name, ..Workspace::of_client(self.settings) });
        }
        if !self.workspaces.is_empty() {
            self.workspaces.into_iter().for_each(|workspace| store.add(workspace));
            store.say("Opened as a new workspace. Your others are unchanged.");
            route::go(&format!("#/{}", first_page(store)));
        }
        if !self.history.is_empty() {
            replay::open(store, run, self.history);
        }
        if !self.tool_pages.is_empty() {
            // A lesson's workspace is thrown away.
            if store.scratch().is_some() {
                store.open_own();
            }
            importing.start(&self.server, &self.tool_pages.join("\n"));
        }
    }
}

fn layer_of(file_name: &str, text: &str) -> Layer {
    match file_name {
        name if name.contains("managed") => Layer::Managed,
        name if name.contains(".local") => Layer::Local,
        // Only managed settings have these keys. The project's own file name still wins.
        name if name != "settings.json" && text.contains("\"allowManaged") => Layer::Managed,
        _ => Layer::Project,
    }
}

/// Where the open workspace has the most to show.
pub fn first_page(store: Store) -> &'static str {
    let workspace = &store.now_open().workspace;
    if workspace.claude_code.is_some() && workspace.servers.is_empty() {
        "findings"
    } else {
        "rules"
    }
}
