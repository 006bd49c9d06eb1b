//! Editing the open workspace, with undo and redo. Every edit goes through this file.

use std::sync::Arc;

use leptos::prelude::*;
use toolgate::base::{Caller, Problem, Timestamp};
use toolgate::decision::Evaluator;
use toolgate::enforce::follow::NameChanges;
use toolgate::enforce::log::Event;
use toolgate::workspace::Workspace;

use super::history::UndoStep;
use super::{Store, workspaces};
use crate::browser;

type EditFn<'a> = Box<dyn FnOnce(&mut Workspace) -> Result<(), Problem> + 'a>;

#[derive(Clone, Copy, PartialEq)]
enum EditKind {
    Plain,
    /// A keystroke at this time. Keystrokes in quick succession share one undo step.
    Typed(Timestamp),
    /// If one agent or tool disappears and another appears, that counts as a rename.
    Rename,
}

impl Store {
    /// Applies an edit as one undo step. Nothing changes if `change` fails, or if the edited
    /// workspace would not load.
    pub fn try_edit(
        self,
        label: &str,
        change: impl FnOnce(&mut Workspace) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.apply(label, EditKind::Plain, Box::new(change)).map(drop)
    }

    /// Like [`Store::try_edit`], for an edit that may rename one agent or one tool.
    pub fn try_rename(
        self,
        label: &str,
        change: impl FnOnce(&mut Workspace) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.apply(label, EditKind::Rename, Box::new(change)).map(drop)
    }

    /// Applies an edit that is not expected to fail. If it does fail, a toast says why.
    pub fn edit(self, label: &str, change: impl FnOnce(&mut Workspace)) {
        self.edit_or_report(label, EditKind::Plain, Box::new(change));
    }

    /// Like [`Store::edit`], but consecutive keystrokes with the same label are one undo step.
    pub fn edit_typing(self, label: &str, change: impl FnOnce(&mut Workspace)) {
        self.edit_or_report(label, EditKind::Typed(browser::now()), Box::new(change));
    }

    /// Like [`Store::edit`], but also shows a toast with an Undo button. `done` describes the edit,
    /// as in "Deleted rule 3".
    pub fn edit_and_say(self, done: &str, change: impl FnOnce(&mut Workspace)) {
        match self.edit_or_report(done, EditKind::Plain, Box::new(change)) {
            Some(true) => self.say_done(done),
            // No step was recorded, so an Undo button would undo an earlier edit.
            Some(false) => self.say("That changed nothing."),
            None => {}
        }
    }

    /// Shows a toast that reports the latest edit and offers to undo it.
    pub fn say_done(self, done: &str) {
        self.say_with_undo(format!("{done}."), move || self.undo_or_redo(true));
    }

    /// Replaces the workspace with `fixed`, unless it has changed since the visitor previewed the
    /// fix on `shown`.
    pub fn apply_fix(self, done: &str, shown: &Workspace, fixed: Workspace) {
        if self.synced().workspace == *shown {
            self.edit_and_say(done, |workspace| *workspace = fixed);
        } else {
            self.say(
                "Nothing was changed, because the workspace was edited in the meantime. Try again.",
            );
        }
        browser::focus("h1");
    }

    /// Returns whether the edit changed anything, or `None` if it failed and a toast said so.
    fn edit_or_report(
        self,
        label: &str,
        kind: EditKind,
        change: Box<dyn FnOnce(&mut Workspace) + '_>,
    ) -> Option<bool> {
        let change = Box::new(|workspace: &mut Workspace| {
            change(workspace);
            Ok(())
        });
        let result = self.apply(label, kind, change);
        result.map_err(|problem| self.say(format!("Nothing was changed: {problem}"))).ok()
    }

    /// Applies an edit, and returns whether it changed anything.
    fn apply(self, label: &str, kind: EditKind, change: EditFn) -> Result<bool, Problem> {
        if !self.sync() {
            return Err(Problem::new("another tab deleted or replaced the workspace"));
        }
        let before = self.current();
        let mut workspace = before.workspace.clone();
        change(&mut workspace)?;
        if workspace == before.workspace {
            return Ok(false);
        }
        workspace.retire_ids(before.workspace.highest_ids());
        let text = workspace.to_json();
        let loaded = Workspace::load_edited(&text)?;
        let renames = kind == EditKind::Rename;
        let step = UndoStep { label: label.to_owned(), text: self.text.get_value(), renames };
        let typed_at = if let EditKind::Typed(at) = kind { Some(at) } else { None };
        self.history.write().record(step, typed_at);
        self.save(loaded, text, renames, false);
        Ok(true)
    }

    /// Undoes a step if `back` is true, and otherwise redoes one.
    pub fn undo_or_redo(self, back: bool) {
        let had_steps = !self.history.read_untracked().undo.is_empty();
        if !self.sync() {
            return;
        }
        let step = self.history.write().undo_or_redo(back, self.text.get_value());
        let Some(UndoStep { label, mut text, renames }) = step else {
            if back && had_steps {
                self.say(workspaces::UNDO_HISTORY_LOST);
            }
            return;
        };
        let Ok(mut workspace) = Workspace::load(&text) else { return };
        // Ids that the undone edit assigned must never be assigned again.
        let recorded = workspace.last_ids;
        workspace.retire_ids(self.current().workspace.highest_ids());
        if workspace.last_ids != recorded {
            text = workspace.to_json();
        }
        self.save(workspace, text, renames, true);
        self.say(format!("{}: {label}", if back { "Undone" } else { "Redone" }));
    }

    fn save(self, workspace: Workspace, text: String, renames: bool, is_undo: bool) {
        let id = self.id.get_untracked();
        self.storage.set(&workspaces::key(&id), text.clone());
        self.toast.set(None);
        let before = self.current();
        self.set_current(workspace, text);
        let after = self.current();
        let edit = NameChanges::new(&before, &after, renames);
        if !edit.keeps_names() {
            self.approvals.update_if_changed(|approvals| approvals.follow(&edit, is_undo));
            self.log.update_if_changed(|log| log.follow(&edit, is_undo));
            self.apply_renames_in_tab(&edit);
        }
        self.log_kills(&before);
    }

    /// Updates the names in the draft call and in open editors after an agent or tool is renamed.
    pub(super) fn apply_renames_in_tab(self, edit: &NameChanges<'_>) {
        self.chosen_call.update_if_changed(|chosen| {
            for draft in chosen.iter_mut() {
                draft.agent.iter_mut().for_each(|id| edit.follow_agent(id));
                edit.follow_tool(&mut draft.tool);
            }
        });
        self.rename_listeners.read_value().iter().for_each(|follow| follow(edit));
    }

    /// Calls `follow` after each edit that changes names, for as long as the app runs.
    pub fn on_rename(self, follow: impl Fn(&NameChanges<'_>) + Send + Sync + 'static) {
        self.rename_listeners.write_value().push(Box::new(follow));
    }

    /// Logs each kill switch that changed. Comparing workspaces also catches changes made by Undo.
    fn log_kills(self, before: &Evaluator) {
        for agent in &self.current().workspace.agents {
            let earlier = before.gate.directory.find(Caller::Agent(&agent.id));
            if earlier.is_some_and(|earlier| earlier.holder.killed != agent.killed) {
                let event = Event::kill_switch(&agent.id, agent.killed, browser::now());
                self.log.update(|log| log.record(event));
            }
        }
    }

    pub(super) fn set_current(self, workspace: Workspace, text: String) {
        if let Some(name) = self.names.write().get_mut(&self.id.get_untracked()) {
            name.clone_from(&workspace.name);
        }
        self.text.set_value(text);
        let compile = self
            .second_module
            .get_untracked()
            .map_or(Evaluator::gate_only as fn(_) -> _, |it| it.compile);
        self.evaluator.set(Arc::new(compile(workspace)));
    }
}
