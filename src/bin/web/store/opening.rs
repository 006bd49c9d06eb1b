//! Opening the visitor's files, whether dropped, chosen or pasted. A `.jsonl` file is taken for a
//! transcript. Any other file is classified as a workspace, settings, a tool list, a
//! client's configuration of servers, or a transcript.

use leptos::ev::DragEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use toolgate::base::{FileId, Problem, text};
use toolgate::clients::Clients;
use toolgate::gate::catalog::import::Listing;
use toolgate::workspace::{Document, FileKind, Workspace, classify, has_history_name};
use web_sys::File;

use super::settings::workspace_of;
use super::{LayerPrompt, ReplayRun, SettingsFile, Store, ToolImport, store};
use crate::{browser, folders, route};

#[derive(Clone, Copy)]
pub struct FileOpener {
    store: Store,
    tool_import: ToolImport,
    run: ReplayRun,
    layer_prompt: LayerPrompt,
    /// Whether the "Open your file" dialog is open. It also opens to say why files were refused.
    pub is_open: RwSignal<bool>,
    pub pasted: RwSignal<String>,
    /// The name of each refused file, with the reason.
    pub problems: RwSignal<Vec<(String, Problem)>>,
}

/// The contents of a batch of files, by kind. None is used unless all of them could be read.
#[derive(Clone, Default)]
struct OpenedFiles {
    workspaces: Vec<Workspace>,
    settings: Vec<SettingsFile>,
    /// Each tool list, as its file's name without the extension, and its text.
    tool_lists: Vec<(String, String)>,
    history: Vec<File>,
    /// The name of a client's configuration, such as `.mcp.json`, and the names of its servers.
    configured: (String, Vec<String>),
}

impl FileOpener {
    pub(super) fn new() -> Self {
        let (is_open, pasted, problems) = Default::default();
        let (tool_import, run, layer_prompt) =
            (expect_context(), expect_context(), expect_context());
        Self { store: store(), tool_import, run, layer_prompt, is_open, pasted, problems }
    }

    /// Opens dropped files, unless an inner element has already handled the drop. See
    /// [`Self::open_files`] for `onto`.
    pub fn open_drop(self, event: &DragEvent, onto: Option<FileId>) {
        let Some(data) = event.data_transfer().filter(|_| !event.default_prevented()) else {
            return;
        };
        if data.files().is_none_or(|files| files.length() == 0) {
            return;
        }
        event.prevent_default();
        let files = folders::dropped_files(&data);
        spawn_local(async move {
            match files.await {
                Ok(files) => self.open_placed(files, onto),
                Err(problem) => self.store.say(format!("Nothing was opened: {problem}.")),
            }
        });
    }

    /// Opens files. `onto` is the settings file that they were dropped on, if any. With one,
    /// settings files go into the open workspace. Without one, they make a new workspace.
    pub fn open_files(self, files: Vec<File>, onto: Option<FileId>) {
        self.open_placed(files.into_iter().map(|file| (file, None)).collect(), onto);
    }

    /// Each file comes with its place in a project, if it was found in one.
    fn open_placed(self, files: Vec<(File, Option<FileId>)>, onto: Option<FileId>) {
        spawn_local(async move {
            let (mut opened, mut problems) = (OpenedFiles::default(), Vec::new());
            for (file, place) in files {
                // A transcript can be very large, so it is not read here. Replay streams it.
                if has_history_name(&file.name()) {
                    opened.history.push(file);
                    continue;
                }
                let added = browser::read(&file).await.and_then(|bytes| match place {
                    Some(place) => opened.add_at(place, &bytes),
                    None => opened.add(&file.name(), &bytes),
                });
                problems.extend(added.err().map(|problem| (file.name(), problem)));
            }
            self.finish(opened, problems, onto);
        });
    }

    pub fn open_pasted(self) {
        let mut opened = OpenedFiles::default();
        let fault = opened.add("", self.pasted.read_untracked().as_bytes()).err();
        self.finish(opened, Vec::from_iter(fault.map(|problem| (String::new(), problem))), None);
    }

    fn finish(
        self,
        mut opened: OpenedFiles,
        problems: Vec<(String, Problem)>,
        onto: Option<FileId>,
    ) {
        let is_refused = !problems.is_empty();
        self.is_open.set(is_refused);
        self.problems.set(problems);
        if is_refused {
            return;
        }
        let mut files = std::mem::take(&mut opened.settings);
        // Put the only file at `onto`, or the only file whose name implies no place, provided that
        // its client could read it in that layer. Skip this if another file is already there.
        let is_alone = files.len() == 1;
        let is_free = files.iter().all(|file| file.place != onto);
        let mut unplaced = files.iter_mut().filter(|file| is_alone || file.place.is_none());
        if let (Some(file), None, Some(onto)) =
            (unplaced.next(), unplaced.next(), onto.as_ref().filter(|_| is_free))
        {
            let beside =
                file.places.iter().find(|it| (it.client, it.layer) == (onto.client, onto.layer));
            file.place = beside.cloned().or(file.place.take());
        }
        self.layer_prompt
            .ask(files, move |settings| self.open_all(opened.clone(), settings, onto.is_some()));
    }

    fn open_all(self, mut opened: OpenedFiles, settings: Vec<(FileId, String)>, into_open: bool) {
        let store = self.store;
        self.pasted.set(String::new());
        if into_open {
            store.load_settings(settings);
        } else if !settings.is_empty() {
            opened.workspaces.push(workspace_of(settings));
        }
        let count = opened.workspaces.len();
        if count > 0 {
            opened.workspaces.into_iter().for_each(|workspace| store.add(workspace));
            store.say(match count {
                1 => "Opened as a new workspace. Your others are unchanged.".to_owned(),
                _ => format!("Opened {count} new workspaces, which the workspace menu lists."),
            });
            route::go(&format!("#/{}", first_page(store)));
        }
        let mut servers = Listing::by_server(opened.tool_lists);
        let unlisted =
            opened.configured.1.iter().filter(|name| servers.iter().all(|it| it.0 != **name));
        servers.extend(Vec::from_iter(unlisted.map(|name| (name.clone(), String::new()))));
        if !opened.history.is_empty() {
            self.run.open(store, opened.history);
            if !servers.is_empty() {
                store.say("The transcripts are open under History, on the Replay tab.");
            }
        }
        if !servers.is_empty() {
            // Do not import into a lesson's scratch workspace, which is temporary.
            if store.scratch().is_some() {
                store.open_last();
            }
            self.tool_import.configured.set(opened.configured);
            self.tool_import.start_with(servers);
        }
    }
}

impl OpenedFiles {
    fn add_at(&mut self, place: FileId, bytes: &[u8]) -> Result<(), Problem> {
        let text = Clients::unconfigured().require(place.client)?.decode_whole(bytes)?;
        let file = SettingsFile::new(place.client, place.name.to_string(), text);
        self.settings.push(SettingsFile { place: Some(place), ..file });
        Ok(())
    }

    fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), Problem> {
        let kind = classify(name, bytes);
        if kind == FileKind::ServerList {
            // Nothing but the names is kept, because the file often contains secrets.
            let names = Vec::from_iter(
                toolgate::clients::servers::read(&text::decode(bytes)?)?
                    .into_iter()
                    .map(|it| it.name),
            );
            // Without servers, the error below says what to open instead.
            if !names.is_empty() {
                self.configured.0 = if name.is_empty() { ".mcp.json" } else { name }.to_owned();
                self.configured.1.extend(names);
                return Ok(());
            }
        }
        match kind {
            FileKind::ToolList => {
                self.tool_lists
                    .push((browser::stem(name).to_owned(), text::decode(bytes)?.into_owned()));
            }
            FileKind::History => self.history.extend(browser::history_file(&text::decode(bytes)?)),
            _ => match Document::read_whole(name, bytes)? {
                Document::Workspace(workspace) => self.workspaces.push(*workspace),
                Document::Settings(client, text) => {
                    self.settings.push(SettingsFile::new(client, name.to_owned(), text))
                }
            },
        }
        Ok(())
    }
}

/// Returns the slug of the page to show first for a newly opened workspace.
pub fn first_page(store: Store) -> &'static str {
    let workspace = &store.current().workspace;
    if workspace.has_settings() && workspace.servers.is_empty() { "findings" } else { "rules" }
}
