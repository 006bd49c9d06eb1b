//! Runs a replay over the chosen transcripts, a slice at a time, and restarts it when the policy
//! changes.

use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use toolgate::analysis::replay::{Proposal, Replay, ReplayReport};
use toolgate::base::Problem;
use toolgate::clients::claude_code::ClaudeCode;

use toolgate::workspace::Workspace;
use web_sys::File;

use super::{Store, Task, baseline};
use crate::{browser, route};

/// How much of a file is read and replayed at once. A small slice keeps the page responsive.
const SLICE_BYTES: f64 = 128.0 * 1024.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Idle,
    Reading,
    Cancelled,
}

/// The workspace to replay under, the baseline to compare with, and the calling agent.
type ReplayInput = (Workspace, Option<Workspace>, Option<String>);

/// The state of a replay. It outlives the Replay page, so that the visitor can edit a rule and come
/// back.
#[derive(Clone, Copy)]
pub struct ReplayRun {
    /// Handles to the transcripts. Their content is streamed, and never kept.
    pub files: RwSignal<Vec<File>, LocalStorage>,
    pub chosen_agent: RwSignal<String>,
    /// Whether each call is judged in its recorded permission mode instead of the configured mode.
    pub keeps_modes: RwSignal<bool>,
    pub stage: RwSignal<Stage>,
    /// The fraction of the bytes that has been read, and the number of calls found so far.
    pub progress: RwSignal<(f64, usize)>,
    pub outcome: RwSignal<Option<Result<Arc<ReplayReport>, Problem>>>,
    /// The replay that gave `outcome`, from which "Add all" takes its rules.
    finished: StoredValue<Option<Rc<Replay>>, LocalStorage>,
    last_input: StoredValue<Option<ReplayInput>>,
    /// Incremented to cancel a replay in progress, which stops when it sees a new value.
    generation: StoredValue<u64>,
}

impl ReplayRun {
    pub(super) fn new() -> Self {
        Self {
            files: RwSignal::new_local(Vec::new()),
            chosen_agent: RwSignal::default(),
            keeps_modes: RwSignal::new(true),
            stage: RwSignal::new(Stage::Idle),
            progress: RwSignal::default(),
            outcome: RwSignal::new(None),
            finished: StoredValue::new_local(None),
            last_input: StoredValue::new(None),
            generation: StoredValue::new(0),
        }
    }

    /// Goes to the Replay page and replays these files.
    pub fn open(self, store: Store, files: Vec<File>) {
        if files.is_empty() {
            return store.say("No transcript was found. Choose files whose names end in .jsonl.");
        }
        self.set_files(files);
        route::go("#/replay");
    }

    pub fn set_files(self, files: Vec<File>) {
        self.cancel();
        self.files.set(files);
        self.restart();
    }

    pub fn cancel(self) {
        *self.generation.write_value() += 1;
        self.outcome.set(None);
        self.finished.set_value(None);
        self.stage.set(Stage::Cancelled);
    }

    pub fn restart(self) {
        self.last_input.set_value(None);
        self.files.notify();
    }

    /// Adds every suggested rule to the client's file for allow rules, in one undo step.
    pub fn add_all(self, store: Store, task: Task) {
        let Some(replay) = self.finished.get_value() else { return };
        let Ok(file) = replay.file_for_rules() else { return };
        task.start(replay.additions(file.clone()), move |additions| match additions {
            Ok(additions) => _ = store.allow_in(&file, &additions.rules),
            Err(problem) => store.say(format!("{problem}.")),
        });
    }

    /// A narrow gate policy for the calls, if they came from the gate's log.
    pub fn proposal(self) -> Result<Option<Proposal>, Problem> {
        self.finished.get_value().map_or(Ok(None), |replay| replay.proposal())
    }

    /// The chosen agent, if the open workspace has it.
    pub fn agent(self, store: Store) -> Option<String> {
        Some(self.chosen_agent.get()).filter(|id| store.with(|w| w.require_agent(id).is_ok()))
    }

    /// Starts a replay, unless the last one had the same input.
    pub fn run_if_changed(self, store: Store) {
        let prepare = |mut workspace: Workspace| {
            if !workspace.has_settings() {
                workspace.claude_code = Some(Default::default());
            }
            if let Some(config) = workspace.claude_code.as_mut().filter(|_| !self.keeps_modes.get())
            {
                config.mode = Some(ClaudeCode::new(config).mode());
            }
            workspace
        };
        let policy = store.with(Clone::clone);
        let baseline = baseline().get().map(|baseline| baseline.workspace.clone());
        let baseline = baseline.filter(|baseline| *baseline != policy);
        let input = (prepare(policy), baseline.map(prepare), self.agent(store));
        let files = self.files.get();
        if files.is_empty() || self.last_input.read_value().as_ref() == Some(&input) {
            return;
        }
        self.last_input.set_value(Some(input.clone()));
        *self.generation.write_value() += 1;
        let generation = self.generation.get_value();
        self.finished.set_value(None);
        self.progress.set((0.0, 0));
        self.stage.set(Stage::Reading);
        spawn_local(async move {
            if let Some(outcome) = self.read(input, &files, generation).await.transpose() {
                self.outcome.set(Some(outcome.map(Arc::new)));
                self.stage.set(Stage::Idle);
            }
        });
    }

    /// Replays the files. Returns `Ok(None)` if the replay was cancelled.
    async fn read(
        self,
        input: ReplayInput,
        files: &[File],
        generation: u64,
    ) -> Result<Option<ReplayReport>, Problem> {
        let (policy, baseline, agent) = input;
        let mut replay = Replay::new(policy, baseline, agent.as_deref(), browser::now())?;
        let (total, mut done) = (files.iter().map(|file| file.size()).sum::<f64>(), 0.0);
        'files: for file in files {
            let (name, mut start, mut decoder) =
                (file.name(), 0.0, browser::StreamDecoder::default());
            while start < file.size() {
                let bytes = slice(file, start).await;
                if self.generation.get_value() != generation {
                    return Ok(None);
                }
                // The read fails if the file has changed since it was chosen.
                let is_last = start + SLICE_BYTES >= file.size();
                let text = bytes.as_ref().and_then(|bytes| decoder.decode(bytes, is_last));
                let Some((bytes, text)) = bytes.zip(text) else {
                    replay.abandon_file();
                    continue 'files;
                };
                replay.feed(&name, text.as_bytes())?;
                (start, done) = (start + SLICE_BYTES, done + bytes.len() as f64);
                self.progress.set((done / total, replay.counts().total()));
            }
            replay.end_file(&name)?;
        }
        let report = replay.report()?;
        self.finished.set_value(Some(Rc::new(replay)));
        Ok(Some(report))
    }
}

async fn slice(file: &File, start: f64) -> Option<Vec<u8>> {
    browser::read_blob(&file.slice_with_f64_and_f64(start, start + SLICE_BYTES).ok()?).await
}
