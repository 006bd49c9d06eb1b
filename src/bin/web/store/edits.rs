//! The one way to change the open workspace, and undoing it.

use std::sync::Arc;

use leptos::prelude::*;
use toolgate::call::Caller;
use toolgate::decision::Evaluator;
use toolgate::problem::Problem;
use toolgate::simulate::follow;
use toolgate::simulate::log::Event;
use toolgate::time::Timestamp;
use toolgate::workspace::Workspace;

use super::history::Step;
use super::{Store, workspaces};
use crate::browser;

type Change<'a> = Box<dyn FnOnce(&mut Workspace) -> Result<(), Problem> + 'a>;

impl Store {
    /// One undo step. The result passes the loader first; on a problem, nothing changes.
    pub fn try_edit(
        self,
        label: &str,
        change: impl FnOnce(&mut Workspace) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.apply(label, None, Box::new(change)).map(drop)
    }

    /// An edit that is not expected to fail. If it does, a message says why.
    pub fn edit(self, label: &str, change: impl FnOnce(&mut Workspace)) {
        self.edit_at(label, None, Box::new(change));
    }

    /// Like [`Store::edit`], but a run of keystrokes under one label is one undo step.
    pub fn edit_typing(self, label: &str, change: impl FnOnce(&mut Workspace)) {
        self.edit_at(label, Some(browser::now()), Box::new(change));
    }

    /// An edit that is easy to miss, so a message offers Undo. `done` is "Deleted rule 3".
    pub fn edit_and_say(self, done: &str, change: impl FnOnce(&mut Workspace)) {
        match self.edit_at(done, None, Box::new(change)) {
            Some(true) => self.say_done(done),
            // Undo would take back some earlier edit.
            Some(false) => self.say("That changed nothing."),
            None => {}
        }
    }

    /// Reports the edit that was just made.
    pub fn say_done(self, done: &str) {
        self.say_with_undo(format!("{done}."), move || self.travel(true));
    }

    /// Replaces the workspace with what a fix made of `shown`, whose effect the visitor has seen.
    pub fn apply_fix(self, done: &str, shown: &Workspace, fixed: Workspace) {
        if self.caught_up().workspace == *shown {
            self.edit_and_say(done, |workspace| *workspace = fixed);
        } else {
            self.say("Nothing was changed: the workspace was edited meanwhile.");
        }
        browser::focus("h1");
    }

    fn edit_at(
        self,
        label: &str,
        typed_at: Option<Timestamp>,
        change: Box<dyn FnOnce(&mut Workspace) + '_>,
    ) -> Option<bool> {
        let change = Box::new(|workspace: &mut Workspace| {
            change(workspace);
            Ok(())
        });
        let result = self.apply(label, typed_at, change);
        result.map_err(|problem| self.say(format!("Nothing was changed: {problem}"))).ok()
    }

    /// Whether that changed anything.
    fn apply(
        self,
        label: &str,
        typed_at: Option<Timestamp>,
        change: Change,
    ) -> Result<bool, Problem> {
        if !self.catch_up() {
            return Err(Problem::new("another tab deleted or replaced the workspace"));
        }
        let before = self.now_open();
        let mut workspace = before.workspace.clone();
        change(&mut workspace)?;
        if workspace == before.workspace {
            return Ok(false);
        }
        let text = workspace.to_json();
        let loaded = checked(&text)?;
        let step = Step { label: label.to_owned(), text: self.text.get_value() };
        self.history.write().record(step, typed_at);
        self.save(loaded, text);
        Ok(true)
    }

    /// Undoes a step, or redoes one.
    pub fn travel(self, back: bool) {
        if !self.catch_up() {
            return;
        }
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
        self.follow_renames(&before);
        self.log_kills(&before);
    }

    /// The traced call and the waiting ones stay with their agent and their tool.
    pub(super) fn follow_renames(self, before: &Evaluator) {
        let after = self.now_open();
        let follow = |agent: &mut Option<String>, tool: &mut String| {
            *agent = agent.take().map(|id| follow::agent(before, &after, &id).unwrap_or(id));
            *tool = follow::tool(before, &after, tool).unwrap_or(tool.clone());
        };
        self.chosen_call.update_if_changed(|chosen| {
            chosen.iter_mut().for_each(|draft| follow(&mut draft.agent, &mut draft.tool));
        });
        self.desk.update_if_changed(|desk| {
            desk.waiting.iter_mut().for_each(|it| follow(&mut it.call.agent, &mut it.call.tool));
        });
    }

    /// Undo throws a kill switch too.
    fn log_kills(self, before: &Evaluator) {
        for agent in &self.now_open().workspace.agents {
            let earlier = before.directory.find(Caller::Agent(&agent.id));
            if earlier.is_some_and(|earlier| earlier.holder.killed != agent.killed) {
                let event = Event::kill_switch(&agent.id, agent.killed, browser::now());
                self.log.update(|log| log.record(event));
            }
        }
    }

    pub(super) fn show(self, workspace: Workspace, text: String) {
        if let Some(name) = self.names.write().get_mut(&self.id.get_untracked()) {
            name.clone_from(&workspace.name);
        }
        self.text.set_value(text);
        self.evaluator.set(Arc::new(Evaluator::new(workspace)));
    }
}

/// Loads a text that the page wrote. The visitor never sees it, so a place in it would be no help.
pub fn checked(text: &str) -> Result<Workspace, Problem> {
    Workspace::load(text).map_err(|problem| Problem { position: None, path: None, ..problem })
}
