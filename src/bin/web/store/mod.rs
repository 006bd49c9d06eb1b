//! The page's state. Components reach the open workspace through [`store`]. State that several
//! pages share, such as [`lint_run`] or [`ReplayRun`], is provided as separate contexts.

mod analyses;
mod background;
mod baseline;
mod deleted;
mod draft;
mod edits;
mod history;
mod invoking;
mod layer_prompt;
mod opening;
mod persisted;
mod replay;
pub mod settings;
mod storage;
mod task;
mod tool_import;
mod workspaces;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use toolgate::base::{Call, ClientKind, Problem, Timestamp};
use toolgate::clients::Client;
use toolgate::clients::claude_code::ClaudeCode;
use toolgate::decision::{Context, Decision, Evaluator};
use toolgate::enforce::follow::NameChanges;
use toolgate::enforce::{ApprovalQueue, Log, Receipt};
use toolgate::gate::identity::jwt::SigningKey;
use toolgate::sharing::Shared;
use toolgate::workspace::Workspace;

pub use analyses::{baseline_diff, lint_run, test_run};
pub use background::Background;
pub use baseline::baseline;
pub use deleted::DeletedWorkspace;
pub use draft::{DecidedCall, Draft, describe_field};
pub use layer_prompt::{LayerPrompt, PendingFiles, SettingsFile, texts_by_place};
pub use opening::{FileOpener, first_page};
pub use persisted::Persisted;
pub use replay::{ReplayRun, Stage};
pub use storage::{LOG, Storage, WORKSPACE};
pub use task::Task;
pub use tool_import::ToolImport;

use crate::browser;
use crate::reactive::effect;
use crate::route::{self, Route};
use baseline::Baseline;
use history::UndoHistory;

pub const SIGNING_KEY: &str = "toolgate.signing-key";

/// A short message at the bottom of the screen, which may offer to undo what it reports.
#[derive(Clone)]
pub struct Toast {
    pub text: String,
    pub undo: Option<Arc<dyn Fn() + Send + Sync>>,
}

type RenameListener = Box<dyn Fn(&NameChanges<'_>) + Send + Sync>;

/// What the first wasm module calls in the second, which has the pages, the analyses and the clients.
#[derive(Clone, Copy)]
pub struct SecondModule {
    pub compile: fn(Workspace) -> Evaluator,
    /// Draws the client's step of a trace.
    pub client_step: fn(Store, &DecidedCall) -> AnyView,
    /// Answering one decides it again, which may take a client.
    pub waiting_calls: fn() -> AnyView,
}

#[derive(Clone, Copy)]
pub struct Store {
    /// `None` until that module has been downloaded.
    pub second_module: RwSignal<Option<SecondModule>>,
    /// The last attempt to download that module failed.
    pub download_failed: RwSignal<bool>,
    pub storage: Storage,
    /// The open workspace's id.
    pub id: RwSignal<String>,
    /// The name of each readable workspace, by id. Scratch workspaces are not listed.
    pub names: RwSignal<BTreeMap<String, String>>,
    /// The open workspace, compiled. Change it through [`Store::edit`].
    pub evaluator: RwSignal<Arc<Evaluator>>,
    /// The open workspace's JSON, as it is stored.
    text: StoredValue<String>,
    pub history: RwSignal<UndoHistory>,
    /// For each workspace that was open earlier: its id, its JSON at that time, and its history.
    other_histories: StoredValue<Vec<(String, String, UndoHistory)>>,
    rename_listeners: StoredValue<Vec<RenameListener>>,
    /// The workspaces that were deleted in this tab, and can be restored.
    pub deleted: RwSignal<Vec<Arc<DeletedWorkspace>>>,
    /// The workspace with an editor's unsaved edit applied. While set, `trace` uses this evaluator.
    pub preview: RwSignal<Option<Arc<Evaluator>>>,
    /// The call that the visitor typed, or `None` if they have not edited the default one.
    chosen_call: Persisted<Option<Draft>>,
    /// The call in the "Try a call" panel.
    pub draft: Memo<Draft>,
    /// Why a field of the arguments' form cannot be read. While it is set, there is no verdict.
    pub form_problem: RwSignal<Option<Problem>>,
    /// The decision on `draft`.
    pub trace: Memo<Result<Arc<DecidedCall>, Problem>>,
    pub log: Persisted<Log>,
    pub approvals: Persisted<ApprovalQueue>,
    /// What happened to the last call that was invoked, approved or refused.
    pub receipt: RwSignal<Option<Receipt>>,
    pub signing_key: Memo<Option<SigningKey>>,
    /// The current time. It updates every second, so that expiries and rate limits show promptly.
    pub now: RwSignal<Timestamp>,
    pub route: RwSignal<Route>,
    pub toast: RwSignal<Option<Toast>>,
}

pub fn store() -> Store {
    expect_context()
}

/// Creates the state that several pages share, and provides each part as a context.
/// The [`Store`] must have been provided already.
pub fn provide_shared_state() {
    provide_context(LayerPrompt::new());
    provide_context(Baseline::new());
    analyses::start();
    background::pause_on_keydown();
    provide_context(ToolImport::default());
    provide_context(ReplayRun::new());
    provide_context(FileOpener::new());
}

impl Store {
    pub fn new() -> Self {
        let (storage, id) = (Storage::new(), RwSignal::new(String::new()));
        let evaluator = RwSignal::new(Arc::new(Evaluator::gate_only(Workspace::empty(""))));
        let preview = RwSignal::new(None);
        let chosen_call =
            Persisted::<Option<Draft>>::new(storage, per_workspace_key(id, "tab-call"));
        let approvals = Persisted::<ApprovalQueue>::new(storage, per_workspace_key(id, "desk"));
        let (route, form_problem) =
            (RwSignal::new(Route::current()), RwSignal::new(None::<Problem>));
        let is_beside_settings = Memo::new(move |_| route.read().is_about_settings());
        let draft = Memo::new(move |_| {
            chosen_call
                .value
                .get()
                .unwrap_or_else(|| Draft::first(&evaluator.get(), is_beside_settings.get()))
        });
        let (signing_key, now) = (signing_key(storage), RwSignal::new(browser::now()));
        let trace = Memo::new(move |_| {
            let evaluator = preview.get().unwrap_or_else(|| evaluator.get());
            let call = form_problem.get().map_or_else(|| draft.read().call(), Err)?;
            now.track();
            let decision = decide(&evaluator, &call, approvals, signing_key)?;
            Ok(Arc::new(DecidedCall { evaluator, call, decision }))
        });
        let store = Self {
            second_module: RwSignal::new(None),
            download_failed: RwSignal::new(false),
            storage,
            id,
            names: RwSignal::default(),
            evaluator,
            text: StoredValue::default(),
            history: RwSignal::default(),
            other_histories: StoredValue::default(),
            rename_listeners: StoredValue::default(),
            deleted: RwSignal::default(),
            preview,
            chosen_call,
            draft,
            trace,
            log: Persisted::new(storage, per_workspace_key(id, "log")),
            approvals,
            signing_key,
            now,
            route,
            form_problem,
            receipt: RwSignal::new(None),
            toast: RwSignal::new(None),
        };
        store.start();
        set_interval(move || now.set(browser::now()), Duration::from_secs(1));
        window_event_listener(leptos::ev::hashchange, move |_| store.route.set(Route::current()));
        store
    }

    /// Starts to use the second module, which lets the clients decide calls.
    pub fn complete(self, module: SecondModule) {
        self.second_module.set(Some(module));
        self.set_current(self.current().workspace.clone(), self.text.get_value());
    }

    /// Returns a value that is stored separately for each workspace, and deleted with it. `kind` is
    /// part of the storage key. A kind that starts with `tab-` is private to this tab.
    pub fn persisted<T>(self, kind: &'static str) -> Persisted<T>
    where
        T: Serialize + DeserializeOwned + Default + PartialEq + Send + Sync,
    {
        Persisted::new(self.storage, per_workspace_key(self.id, kind))
    }

    /// Reads the open workspace, and subscribes the running view or effect to its changes.
    pub fn with<R>(self, read: impl FnOnce(&Workspace) -> R) -> R {
        read(&self.evaluator.get().workspace)
    }

    /// Like [`Store::with`], for the workspace's Claude Code settings in their compiled form.
    pub fn with_claude_code<R>(self, read: impl FnOnce(&ClaudeCode) -> R) -> R {
        read(&self.evaluator.get().clients().claude_code)
    }

    /// Like [`Store::with`], for any client.
    pub fn with_client<R: Default>(
        self,
        kind: ClientKind,
        read: impl FnOnce(&dyn Client) -> R,
    ) -> R {
        self.evaluator.get().clients().get(kind).map(read).unwrap_or_default()
    }

    /// Returns the open workspace without subscribing to it, for use in event handlers.
    pub fn current(self) -> Arc<Evaluator> {
        self.evaluator.get_untracked()
    }

    /// Like [`Store::current`], but first loads any change that another tab has just stored.
    pub fn synced(self) -> Arc<Evaluator> {
        self.sync();
        self.current()
    }

    /// Decides a call at the current time, counting earlier invocations against rate limits.
    pub fn decide(self, evaluator: &Evaluator, call: &Call) -> Result<Decision, Problem> {
        decide(evaluator, call, self.approvals, self.signing_key)
    }

    /// Returns a copy of the open workspace and of a call, with their secrets masked.
    pub fn masked_copy(self, call: Option<&Call>) -> Result<Shared, Problem> {
        let (approvals, key) =
            (self.approvals.value.get_untracked(), self.signing_key.get_untracked());
        let context =
            Context { now: browser::now(), history: &approvals.runs, signing_key: key.as_ref() };
        Shared::new(&self.current(), call, &context)
    }

    /// Keeps [`Store::preview`] set to what `edited` returns, until the calling view is removed.
    pub fn preview_edit(self, edited: impl Fn() -> Option<Workspace> + 'static) {
        let preview = self.preview;
        effect(move || preview.set(edited().map(|it| Arc::new(Evaluator::new(it)))));
        on_cleanup(move || preview.set(None));
    }

    /// Whether the URL points at this item on the current page.
    pub fn is_target(self, detail: &str) -> bool {
        self.route.read().detail.as_deref() == Some(detail)
    }

    /// Shows a toast.
    pub fn say(self, text: impl Into<String>) {
        self.toast.set(Some(Toast { text: text.into(), undo: None }));
    }

    /// Shows a toast saying that an editor was closed with unsaved input. The toast's Undo button
    /// calls `reopen` and navigates to `page`.
    pub fn say_unsaved(self, page: &'static str, reopen: impl Fn() + Send + Sync + 'static) {
        self.say_with_undo("Your edit was not saved.".to_owned(), move || {
            reopen();
            route::go(&format!("#/{page}"));
        });
    }

    pub fn say_with_undo(self, text: String, undo: impl Fn() + Send + Sync + 'static) {
        self.toast.set(Some(Toast { text, undo: Some(Arc::new(undo)) }));
    }
}

fn decide(
    evaluator: &Evaluator,
    call: &Call,
    approvals: Persisted<ApprovalQueue>,
    signing_key: Memo<Option<SigningKey>>,
) -> Result<Decision, Problem> {
    let (approvals, key) = (approvals.value.read(), signing_key.get());
    let context =
        Context { now: browser::now(), history: &approvals.runs, signing_key: key.as_ref() };
    evaluator.decide(call, &context)
}

fn per_workspace_key(id: RwSignal<String>, kind: &'static str) -> Signal<String> {
    Signal::derive(move || format!("toolgate.{kind}.{}", id.get()))
}

/// Returns the key that signs this browser's JWTs, and generates it on the first visit.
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
