//! The page's state. Every component reaches it through [`store`].

mod draft;
mod history;
mod kept;
mod storage;
mod workspaces;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use toolgate::call::Call;
use toolgate::decision::{Context, Evaluator};
use toolgate::identity::jwt::SigningKey;
use toolgate::problem::Problem;
use toolgate::simulate::{Desk, Log, follow};
use toolgate::time::Timestamp;
use toolgate::workspace::Workspace;

pub use draft::{Draft, Trace};
pub use kept::Kept;
pub use storage::{LOG, Storage};
pub use workspaces::PREFIX as WORKSPACE;

use crate::browser;
use crate::route::Route;
use history::{History, Step};

pub const SIGNING_KEY: &str = "toolgate.signing-key";

/// A passing message, with a way to take back what it reports.
#[derive(Clone)]
pub struct Toast {
    pub text: String,
    pub undo: Option<Arc<dyn Fn() + Send + Sync>>,
}

#[derive(Clone, Copy)]
pub struct Store {
    pub storage: Storage,
    /// The open workspace's id, and every stored one's name.
    pub id: RwSignal<String>,
    pub names: RwSignal<BTreeMap<String, String>>,
    /// The open workspace, compiled. Change it through [`Store::edit`].
    pub evaluator: RwSignal<Arc<Evaluator>>,
    text: StoredValue<String>,
    pub history: RwSignal<History>,
    /// The histories of the other workspaces, each with the id and the text that it leads to.
    shelved: StoredValue<Vec<(String, String, History)>>,
    /// The name of each workspace deleted in this tab, and the way to restore it.
    pub deleted: RwSignal<Vec<Toast>>,
    /// The workspace as it would be with an unsaved edit, which the trace then follows.
    pub preview: RwSignal<Option<Arc<Evaluator>>>,
    chosen_call: Kept<Option<Draft>>,
    pub draft: Memo<Draft>,
    pub trace: Memo<Result<Arc<Trace>, Problem>>,
    pub log: Kept<Log>,
    pub desk: Kept<Desk>,
    pub signing_key: Memo<Option<SigningKey>>,
    /// Ticks each second, so that expiries and rate limits show as they pass.
    pub now: RwSignal<Timestamp>,
    pub route: RwSignal<Route>,
    pub toast: RwSignal<Option<Toast>>,
}

pub fn store() -> Store {
    expect_context()
}

impl Store {
    pub fn new() -> Self {
        let (storage, id) = (Storage::new(), RwSignal::new(String::new()));
        let evaluator = RwSignal::new(Arc::new(Evaluator::new(Workspace::empty(""))));
        let preview = RwSignal::new(None);
        let chosen_call = Kept::<Option<Draft>>::new(storage, beside(id, "tab-call"));
        let desk = Kept::<Desk>::new(storage, beside(id, "desk"));
        let draft = Memo::new(move |_| {
            chosen_call.value.get().unwrap_or_else(|| Draft::first(&evaluator.get()))
        });
        let (signing_key, now) = (signing_key(storage), RwSignal::new(browser::now()));
        let trace = Memo::new(move |_| {
            let evaluator = preview.get().unwrap_or_else(|| evaluator.get());
            let (call, desk, key) = (draft.read().call()?, desk.value.read(), signing_key.get());
            now.track();
            let context =
                Context { now: browser::now(), history: &desk.runs, signing_key: key.as_ref() };
            let decision = evaluator.decide(&call, &context)?;
            Ok(Arc::new(Trace { evaluator, call, decision }))
        });
        let store = Self {
            storage,
            id,
            names: RwSignal::default(),
            evaluator,
            text: StoredValue::default(),
            history: RwSignal::default(),
            shelved: StoredValue::default(),
            deleted: RwSignal::default(),
            preview,
            chosen_call,
            draft,
            trace,
            log: Kept::new(storage, beside(id, "log")),
            desk,
            signing_key,
            now,
            route: RwSignal::new(Route::current()),
            toast: RwSignal::new(None),
        };
        store.start();
        set_interval(move || now.set(browser::now()), Duration::from_secs(1));
        window_event_listener(leptos::ev::hashchange, move |_| store.route.set(Route::current()));
        store
    }

    /// A value of this kind for each workspace, stored apart from it and deleted with it.
    pub fn kept<T>(self, kind: &'static str) -> Kept<T>
    where
        T: Serialize + DeserializeOwned + Default + PartialEq + Send + Sync,
    {
        Kept::new(self.storage, beside(self.id, kind))
    }

    /// Reads the open workspace, and makes the running view follow it.
    pub fn with<R>(self, read: impl FnOnce(&Workspace) -> R) -> R {
        read(&self.evaluator.get().workspace)
    }

    /// The open workspace as it is at this moment, for event handlers.
    pub fn now_open(self) -> Arc<Evaluator> {
        self.evaluator.get_untracked()
    }

    /// The same, with whatever another tab stored a moment ago.
    pub fn caught_up(self) -> Arc<Evaluator> {
        self.catch_up();
        self.now_open()
    }

    /// One undo step. The result passes the loader first; on a problem, nothing changes.
    pub fn try_edit(
        self,
        label: &str,
        change: impl FnOnce(&mut Workspace) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.apply(label, None, Box::new(change))
    }

    /// An edit that is not expected to fail. If it does, a message says why.
    pub fn edit(self, label: &str, change: impl FnOnce(&mut Workspace)) -> bool {
        self.edit_at(label, None, Box::new(change))
    }

    /// Like [`Store::edit`], but a run of keystrokes under one label is one undo step.
    pub fn edit_typing(self, label: &str, change: impl FnOnce(&mut Workspace)) -> bool {
        self.edit_at(label, Some(browser::now()), Box::new(change))
    }

    /// An edit that takes something away, so the message offers Undo. `done` is "Deleted rule 3".
    pub fn edit_and_say(self, done: &str, change: impl FnOnce(&mut Workspace)) {
        if self.edit(done, change) {
            self.say_with_undo(format!("{done}."), move || self.travel(true));
        }
    }

    fn edit_at(
        self,
        label: &str,
        typed_at: Option<Timestamp>,
        change: Box<dyn FnOnce(&mut Workspace) + '_>,
    ) -> bool {
        let change = Box::new(|workspace: &mut Workspace| {
            change(workspace);
            Ok(())
        });
        let result = self.apply(label, typed_at, change);
        result.map_err(|problem| self.say(format!("Nothing was changed: {problem}"))).is_ok()
    }

    fn apply(
        self,
        label: &str,
        typed_at: Option<Timestamp>,
        change: Change,
    ) -> Result<(), Problem> {
        if !self.catch_up() {
            return Err(Problem::new("another tab deleted or replaced the workspace"));
        }
        let before = self.now_open();
        let mut workspace = before.workspace.clone();
        change(&mut workspace)?;
        if workspace == before.workspace {
            return Ok(());
        }
        let text = workspace.to_json();
        // A place in a text that the visitor never sees would be no help.
        let unplaced = |problem| Problem { position: None, path: None, ..problem };
        let loaded = Workspace::load(&text).map_err(unplaced)?;
        let step = Step { label: label.to_owned(), text: self.text.get_value() };
        self.history.write().record(step, typed_at);
        self.save(loaded, text);
        Ok(())
    }

    /// Undoes a step, or redoes one.
    pub fn travel(self, back: bool) {
        self.catch_up();
        let step = self.history.write().travel(back, self.text.get_value());
        let Some(Step { label, text }) = step else { return };
        if let Ok(workspace) = Workspace::load(&text) {
            self.save(workspace, text);
            self.say(format!("{}: {label}", if back { "Undone" } else { "Redone" }));
        }
    }

    fn save(self, workspace: Workspace, text: String) {
        let id = self.id.get_untracked();
        self.storage.set(&workspaces::key(&id), text.clone());
        self.toast.set(None);
        let before = self.now_open();
        self.show(workspace, text);
        self.follow_renames(&before, &self.now_open());
    }

    /// The traced call and the waiting ones stay with their agent and their tool.
    fn follow_renames(self, before: &Evaluator, after: &Evaluator) {
        let follow = |agent: &mut Option<String>, tool: &mut String| {
            *agent = agent.take().map(|id| follow::agent(before, after, &id).unwrap_or(id));
            *tool = follow::tool(before, after, tool).unwrap_or(tool.clone());
        };
        self.chosen_call.update(|chosen| {
            chosen.iter_mut().for_each(|draft| follow(&mut draft.agent, &mut draft.tool));
        });
        if !self.desk.value.read_untracked().waiting.is_empty() {
            self.desk.update(|desk| {
                desk.waiting
                    .iter_mut()
                    .for_each(|it| follow(&mut it.call.agent, &mut it.call.tool));
            });
        }
    }

    fn show(self, workspace: Workspace, text: String) {
        if let Some(name) = self.names.write().get_mut(&self.id.get_untracked()) {
            name.clone_from(&workspace.name);
        }
        self.text.set_value(text);
        self.evaluator.set(Arc::new(Evaluator::new(workspace)));
    }

    pub fn change_draft(self, change: impl FnOnce(&mut Draft)) {
        let mut draft = self.draft.get_untracked();
        change(&mut draft);
        self.chosen_call.update(|chosen| *chosen = Some(draft));
    }

    /// Loads a call into Try a call.
    pub fn try_call(self, call: &Call) {
        // Only Claude Code decides a call of no agent, so the workspace must have one.
        if call.caller() == Ok(None) && self.now_open().workspace.claude_code.is_none() {
            self.edit("Add Claude Code", |it| _ = it.claude_code.get_or_insert_default());
        }
        self.change_draft(|draft| *draft = call.into());
    }

    /// Whether the address points at this thing on the page.
    pub fn is_target(self, detail: &str) -> bool {
        self.route.read().detail.as_deref() == Some(detail)
    }

    pub fn say(self, text: impl Into<String>) {
        self.toast.set(Some(Toast { text: text.into(), undo: None }));
    }

    pub fn say_with_undo(self, text: String, undo: impl Fn() + Send + Sync + 'static) {
        self.toast.set(Some(Toast { text, undo: Some(Arc::new(undo)) }));
    }
}

type Change<'a> = Box<dyn FnOnce(&mut Workspace) -> Result<(), Problem> + 'a>;

fn beside(id: RwSignal<String>, kind: &'static str) -> Signal<String> {
    Signal::derive(move || format!("toolgate.{kind}.{}", id.get()))
}

fn signing_key(storage: Storage) -> Memo<Option<SigningKey>> {
    let parse = |text: &str| SigningKey::from_text(text).ok_or(Problem::new("it is not a key"));
    if storage.read(SIGNING_KEY, parse).is_none()
        && let Some(bytes) = browser::random_bytes()
    {
        storage.set(SIGNING_KEY, SigningKey(bytes).to_text());
    }
    Memo::new(move |_| {
        storage.track(SIGNING_KEY);
        storage.read(SIGNING_KEY, parse)
    })
}
