//! Reading the chosen files a slice at a time, and starting over when the policy changes.

use std::sync::Arc;

use js_sys::Uint8Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use toolgate::analysis::replay::{Replay, ReplayReport};
use toolgate::base::Problem;
use toolgate::clients::claude_code::ClaudeCode;
use toolgate::workspace::Workspace;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

use crate::browser;
use crate::pages::changes::baseline;
use crate::store::Store;

/// Small enough that deciding its calls fits between two frames.
const SLICE_BYTES: f64 = 128.0 * 1024.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Idle,
    Reading,
    Cancelled,
}

/// The policy, the baseline and the agent.
type Question = (Workspace, Option<Workspace>, Option<String>);

/// It outlives a visit to the page, so that one can edit a rule and come back.
#[derive(Clone, Copy)]
pub struct Run {
    /// Handles only: their content passes through, and is not kept.
    pub files: RwSignal<Vec<File>, LocalStorage>,
    pub chosen_agent: RwSignal<String>,
    pub keeps_modes: RwSignal<bool>,
    pub stage: RwSignal<Stage>,
    /// The share of the bytes that has been read, and the calls found.
    pub progress: RwSignal<(f64, usize)>,
    pub outcome: RwSignal<Option<Result<Arc<ReplayReport>, Problem>>>,
    asked: StoredValue<Option<Question>>,
    /// A reading stops as soon as this is no longer its own.
    serial: StoredValue<u64>,
}

impl Run {
    pub fn new() -> Self {
        Self {
            files: RwSignal::new_local(Vec::new()),
            chosen_agent: RwSignal::default(),
            keeps_modes: RwSignal::new(true),
            stage: RwSignal::new(Stage::Idle),
            progress: RwSignal::default(),
            outcome: RwSignal::new(None),
            asked: StoredValue::new(None),
            serial: StoredValue::new(0),
        }
    }

    pub fn open(self, files: Vec<File>) {
        self.cancel();
        self.files.set(files);
        self.restart();
    }

    pub fn cancel(self) {
        *self.serial.write_value() += 1;
        self.outcome.set(None);
        self.stage.set(Stage::Cancelled);
    }

    pub fn restart(self) {
        self.asked.set_value(None);
        self.files.notify();
    }

    /// The chosen agent, if the open workspace has it.
    pub fn agent(self, store: Store) -> Option<String> {
        Some(self.chosen_agent.get()).filter(|id| store.with(|w| w.require_agent(id).is_ok()))
    }

    /// Starts a reading unless the last one answered the same question.
    pub fn follow(self, store: Store) {
        let prepare = |mut workspace: Workspace| {
            let starts_in = ClaudeCode::new(workspace.claude_code.get_or_insert_default()).mode();
            if let Some(config) = workspace.claude_code.as_mut().filter(|_| !self.keeps_modes.get())
            {
                config.mode = Some(starts_in);
            }
            workspace
        };
        let policy = store.with(Clone::clone);
        let baseline = baseline().get().map(|baseline| baseline.workspace.clone());
        let baseline = baseline.filter(|baseline| *baseline != policy);
        let question = (prepare(policy), baseline.map(prepare), self.agent(store));
        let files = self.files.get();
        if files.is_empty() || self.asked.read_value().as_ref() == Some(&question) {
            return;
        }
        self.asked.set_value(Some(question.clone()));
        *self.serial.write_value() += 1;
        let serial = self.serial.get_value();
        self.progress.set((0.0, 0));
        self.stage.set(Stage::Reading);
        spawn_local(async move {
            if let Some(outcome) = self.read(question, &files, serial).await.transpose() {
                self.outcome.set(Some(outcome.map(Arc::new)));
                self.stage.set(Stage::Idle);
            }
        });
    }

    /// `None` where it was cancelled.
    async fn read(
        self,
        question: Question,
        files: &[File],
        serial: u64,
    ) -> Result<Option<ReplayReport>, Problem> {
        let (policy, baseline, agent) = question;
        let mut replay = Replay::new(policy, baseline, agent.as_deref(), browser::now())?;
        let (total, mut done) = (files.iter().map(|file| file.size()).sum::<f64>(), 0.0);
        'files: for file in files {
            let (name, mut start) = (file.name(), 0.0);
            while start < file.size() {
                let bytes = slice(file, start).await;
                if self.serial.get_value() != serial {
                    return Ok(None);
                }
                // A browser refuses a file that has changed since it was chosen.
                let Some(bytes) = bytes else {
                    replay.abandon_file();
                    continue 'files;
                };
                replay.feed(&name, &bytes)?;
                (start, done) = (start + SLICE_BYTES, done + bytes.len() as f64);
                self.progress.set((done / total, replay.counts().total()));
            }
            replay.end_file(&name)?;
        }
        replay.report().map(Some)
    }
}

async fn slice(file: &File, start: f64) -> Option<Vec<u8>> {
    let blob = file.slice_with_f64_and_f64(start, start + SLICE_BYTES).ok()?;
    Some(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.ok()?).to_vec())
}
