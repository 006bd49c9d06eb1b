//! The page's state. Every component reaches it through [`store`].

mod deleted;
mod draft;
mod edits;
mod history;
mod kept;
pub mod settings;
mod storage;
mod workspaces;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use toolgate::base::{Call, Input, Problem, Timestamp};
use toolgate::decision::{Context, Decision, Evaluator};
use toolgate::enforce::follow::NameChanges;
use toolgate::enforce::{ApprovalQueue, Log};
use toolgate::gate::identity::jwt::SigningKey;
use toolgate::sharing::Shared;
use toolgate::workspace::Workspace;

pub use deleted::Deleted;
pub use draft::{Draft, Trace};
pub use edits::checked;
pub use kept::Persisted;
pub use storage::{LOG, Storage, WORKSPACE};

use crate::browser;
use crate::route::{self, Route};
use history::History;

pub const SIGNING_KEY: &str = "toolgate.signing-key";

/// A passing message, with a way to take back what it reports.
#[derive(Clone)]
pub struct Toast {
    pub text: String,
    pub undo: Option<Arc<dyn Fn() + Send + Sync>>,
}

type Follower = Box<dyn Fn(&NameChanges<'_>) + Send + Sync>;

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
    followers: StoredValue<Vec<Follower>>,
    /// The workspaces that were deleted in this tab, and can be restored.
    pub deleted: RwSignal<Vec<Arc<Deleted>>>,
    /// The workspace as it would be with an unsaved edit, which the trace then follows.
    pub preview: RwSignal<Option<Arc<Evaluator>>>,
    chosen_call: Persisted<Option<Draft>>,
    pub draft: Memo<Draft>,
    pub trace: Memo<Result<Arc<Trace>, Problem>>,
    pub log: Persisted<Log>,
    pub desk: Persisted<ApprovalQueue>,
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
        let chosen_call = Persisted::<Option<Draft>>::new(storage, beside(id, "tab-call"));
        let desk = Persisted::<ApprovalQueue>::new(storage, beside(id, "desk"));
        let draft = Memo::new(move |_| {
            chosen_call.value.get().unwrap_or_else(|| Draft::first(&evaluator.get()))
        });
        let (signing_key, now) = (signing_key(storage), RwSignal::new(browser::now()));
        let trace = Memo::new(move |_| {
            let evaluator = preview.get().unwrap_or_else(|| evaluator.get());
            let call = draft.read().call()?;
            now.track();
            let decision = decide(&evaluator, &call, desk, signing_key)?;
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
            followers: StoredValue::default(),
            deleted: RwSignal::default(),
            preview,
            chosen_call,
            draft,
            trace,
            log: Persisted::new(storage, beside(id, "log")),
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
    pub fn kept<T>(self, kind: &'static str) -> Persisted<T>
    where
        T: Serialize + DeserializeOwned + Default + PartialEq + Send + Sync,
    {
        Persisted::new(self.storage, beside(self.id, kind))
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

    /// Decides as the trace does: at this moment, after the calls that have run.
    pub fn decide(self, evaluator: &Evaluator, call: &Call) -> Result<Decision, Problem> {
        decide(evaluator, call, self.desk, self.signing_key)
    }

    /// A copy of the open workspace and of a call, without their secrets.
    pub fn shared(self, call: Option<&Call>) -> Result<Shared, Problem> {
        let (desk, key) = (self.desk.value.get_untracked(), self.signing_key.get_untracked());
        let context =
            Context { now: browser::now(), history: &desk.runs, signing_key: key.as_ref() };
        Shared::new(&self.now_open(), call, &context)
    }

    /// Whether the draft's caller runs in Claude Code, where a built-in tool wins over a bare name.
    pub fn is_in_client(self, draft: &Draft) -> bool {
        let key = self.signing_key.get();
        let context = Context { signing_key: key.as_ref(), ..Context::at(browser::now()) };
        let (evaluator, call) =
            (self.evaluator.read(), Call::new(draft.caller(), "", Input::default()));
        let identity = evaluator.identity_of(&call, &context);
        draft.caller().is_none() || identity.is_some_and(|it| it.holder.client.is_some())
    }

    pub fn change_draft(self, change: impl FnOnce(&mut Draft)) {
        let mut draft = self.draft.get_untracked();
        change(&mut draft);
        self.chosen_call.update(|chosen| *chosen = Some(draft));
    }

    /// Loads a call into Try a call.
    pub fn try_call(self, call: &Call) {
        // Only Claude Code decides a call of no agent, so the workspace must have one.
        if call.caller() == Ok(None) {
            self.add_client();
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

    /// Reports that an editor was closed on what had been typed. `reopen` puts that back.
    pub fn say_unsaved(self, page: &'static str, reopen: impl Fn() + Send + Sync + 'static) {
        self.say_with_undo("Left an edit unsaved.".to_owned(), move || {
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
    desk: Persisted<ApprovalQueue>,
    signing_key: Memo<Option<SigningKey>>,
) -> Result<Decision, Problem> {
    let (desk, key) = (desk.value.read(), signing_key.get());
    let context = Context { now: browser::now(), history: &desk.runs, signing_key: key.as_ref() };
    evaluator.decide(call, &context)
}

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
