//! The undo and redo stacks. Each step holds the whole JSON text of the workspace.

use toolgate::base::Timestamp;

const STEPS: usize = 200;
const BYTES: usize = 32 * 1024 * 1024;
const TYPING_PAUSE_SECONDS: i64 = 3;

pub struct UndoStep {
    pub label: String,
    pub text: String,
    /// Whether the edit may have renamed an agent or a tool, in which case undoing it may too.
    pub renames: bool,
}

#[derive(Default)]
pub struct UndoHistory {
    pub undo: Vec<UndoStep>,
    pub redo: Vec<UndoStep>,
    /// The time of the last keystroke, if the newest step came from typing.
    typed_at: Option<Timestamp>,
}

impl UndoHistory {
    /// Adds an undo step. A keystroke soon after another with the same label adds no new step.
    pub fn record(&mut self, step: UndoStep, typed_at: Option<Timestamp>) {
        let without_pause = (self.typed_at.zip(typed_at))
            .is_some_and(|(last, now)| now < last.plus_seconds(TYPING_PAUSE_SECONDS));
        if !(without_pause && self.undo.last().is_some_and(|last| last.label == step.label)) {
            self.undo.push(step);
        }
        self.typed_at = typed_at;
        self.redo.clear();
        let bytes = |steps: &[UndoStep]| steps.iter().map(|step| step.text.len()).sum::<usize>();
        while self.undo.len() > STEPS || self.undo.len() > 1 && bytes(&self.undo) > BYTES {
            self.undo.remove(0);
        }
    }

    /// Pops an undo step if `back` is true, or else a redo step, and pushes the `present` text onto
    /// the other stack.
    pub fn undo_or_redo(&mut self, back: bool, present: String) -> Option<UndoStep> {
        let Self { undo, redo, typed_at } = self;
        let (from, to) = if back { (undo, redo) } else { (redo, undo) };
        let step = from.pop()?;
        to.push(UndoStep { label: step.label.clone(), text: present, renames: step.renames });
        *typed_at = None;
        Some(step)
    }
}
