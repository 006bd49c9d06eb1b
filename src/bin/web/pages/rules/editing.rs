//! The rule editor's state. It outlives the Rules page, so that navigating away loses nothing.

use leptos::prelude::*;
use toolgate::gate::policy::RuleId;
use toolgate::workspace::Workspace;

use super::form::RuleForm;
use crate::browser;
use crate::components::constraints::Conditions;
use crate::components::effect;
use crate::store::{Store, store};

type Contents = (Option<RuleForm>, Conditions);

#[derive(Clone, Copy)]
pub struct RuleEditorState {
    store: Store,
    pub form: RwSignal<Option<RuleForm>>,
    pub conditions: RwSignal<Conditions>,
    /// What the editor would hold if nothing had been typed into it.
    untouched: StoredValue<Contents>,
    /// `None` while the editor is closed, `Some(None)` for a new rule, and otherwise the rule's id.
    target: Memo<Option<Option<RuleId>>>,
}

impl RuleEditorState {
    pub fn new() -> Self {
        let (store, form) = (store(), RwSignal::new(None::<RuleForm>));
        let editing = Self {
            store,
            form,
            conditions: RwSignal::new(Conditions::of(&[])),
            untouched: StoredValue::new((None, Conditions::of(&[]))),
            target: Memo::new(move |_| form.read().as_ref().map(|form| form.id)),
        };
        store.keep_per_workspace(move || {
            let (left, was) = (editing.contents(), editing.untouched.get_value());
            form.set(None);
            Box::new(move || {
                editing.untouched.set_value(was);
                editing.fill(left);
                editing.follow(&store.current().workspace);
            })
        });
        effect(move || store.with(|workspace| editing.follow(workspace)));
        store.on_rename(move |edit| {
            let follow = |form: &mut RuleForm| {
                edit.follow_agent(&mut form.agent);
                edit.follow_pattern(&mut form.server, &mut form.tool);
            };
            form.write().iter_mut().for_each(follow);
            editing.untouched.write_value().0.iter_mut().for_each(follow);
        });
        browser::ask_before_leaving(move || editing.is_touched());
        editing
    }

    fn is_touched(self) -> bool {
        self.form.read_untracked().is_some() && self.contents() != self.untouched.get_value()
    }

    /// Closes the editor. If it had unsaved input, a toast offers to reopen it.
    pub fn leave(self) {
        let (left, was, is_touched) =
            (self.contents(), self.untouched.get_value(), self.is_touched());
        self.form.set(None);
        if is_touched {
            self.store.say_unsaved(super::PAGE.slug, move || {
                self.leave();
                self.untouched.set_value(was.clone());
                self.fill(left.clone());
            });
        }
    }

    pub fn open(self, form: RuleForm, conditions: Conditions) {
        self.leave();
        self.untouched.set_value((Some(form), conditions));
        self.fill(self.untouched.get_value());
        browser::focus(".rule-editor :checked");
    }

    /// Updates the editor after the saved rule changes, for instance in another tab. Fields that
    /// the visitor has edited keep their text. If the rule was deleted, the form becomes a new
    /// rule.
    pub fn follow(self, workspace: &Workspace) {
        let ((Some(form), conditions), (Some(was), had)) =
            (self.contents(), self.untouched.get_value())
        else {
            return;
        };
        let Some(id) = form.id else { return };
        let Some(rule) = workspace.rule(id) else {
            self.store.say(format!(
                "Rule {id} was deleted. Saving what is in the editor adds a new rule."
            ));
            return self.form.set(Some(RuleForm { id: None, ..form }));
        };
        let (saved, has) = (RuleForm::of(rule), Conditions::of(&rule.constraints));
        let conditions = if conditions == had { has.clone() } else { conditions };
        self.fill((Some(form.rebased(&was, saved.clone())), conditions));
        self.untouched.set_value((Some(saved), has));
    }

    fn contents(self) -> Contents {
        (self.form.get_untracked(), self.conditions.get_untracked())
    }

    fn fill(self, (form, conditions): Contents) {
        self.form.set(form);
        self.conditions.set(conditions);
    }

    pub fn is_open(self) -> bool {
        self.target.get().is_some()
    }

    pub fn rule(self) -> Option<RuleId> {
        self.target.get().flatten()
    }
}
