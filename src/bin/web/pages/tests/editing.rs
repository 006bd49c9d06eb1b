//! The test editor's state. It outlives the Tests page, so that navigating away loses nothing.

use std::mem::discriminant;

use leptos::prelude::*;
use toolgate::base::{Problem, Verdict};
use toolgate::gate::catalog::schema::Field;
use toolgate::gate::explain::rule::subject;
use toolgate::gate::policy::ToolNames;
use toolgate::workspace::{Check, Never, Test};

use crate::browser;
use crate::components::constraints::Conditions;
use crate::components::non_empty;
use crate::store::{Store, store};

/// A test as the editor's fields hold it, which may be incomplete or invalid.
#[derive(Clone, PartialEq)]
pub struct TestForm {
    /// The test that is being edited, or `None` for a new `never` test.
    pub saved: Option<Test>,
    pub name: String,
    pub expect: Verdict,
    pub must_refuse: bool,
    pub tool: String,
    pub server: String,
    pub agent: String,
}

impl TestForm {
    fn of(saved: Option<Test>) -> (Self, Conditions) {
        let check = saved.as_ref().map(|test| &test.check);
        let never = if let Some(Check::Never(never)) = check { Some(never) } else { None };
        let conditions = Conditions::of(never.map_or(&[], |never| &never.constraints));
        let form = Self {
            name: saved.as_ref().map(|test| test.name.clone()).unwrap_or_default(),
            expect: if let Some(Check::Call { expect, .. }) = check {
                *expect
            } else {
                Verdict::Deny
            },
            must_refuse: never.is_some_and(|never| never.must_refuse),
            tool: never.map(|never| never.tool.to_typed()).unwrap_or_default(),
            server: never.and_then(|never| never.server.clone()).unwrap_or_default(),
            agent: never.and_then(|never| never.agent.clone()).unwrap_or_default(),
            saved,
        };
        (form, conditions)
    }

    /// Replaces the edited test, or adds a new test. The saved test may have changed since the
    /// editor opened, for instance if its agent was renamed. If no test is identical, the lookup
    /// falls back to the name and the kind of check.
    pub fn save(
        self,
        conditions: &Conditions,
        arguments: &[Field],
        tests: &mut Vec<Test>,
    ) -> Result<(), Problem> {
        let position = self.saved.as_ref().and_then(|saved| {
            let same_name = || {
                tests.iter().position(|test| {
                    test.name == saved.name
                        && discriminant(&test.check) == discriminant(&saved.check)
                })
            };
            tests.iter().position(|test| test == saved).or_else(same_name)
        });
        match position.and_then(|at| tests.get_mut(at)) {
            Some(old) => {
                *old = Self { saved: Some(old.clone()), ..self }.read(conditions, arguments)?
            }
            None => tests.push(self.read(conditions, arguments)?),
        }
        Ok(())
    }

    pub fn read(&self, conditions: &Conditions, arguments: &[Field]) -> Result<Test, Problem> {
        let check = match self.saved.clone().map(|test| test.check) {
            Some(Check::Call { call, .. }) => Check::Call { call, expect: self.expect },
            Some(goal @ Check::Goal(_)) => goal,
            Some(Check::Never(_)) | None => Check::Never(Never {
                agent: non_empty(&self.agent),
                server: non_empty(self.server.trim()),
                tool: ToolNames::from_typed(&self.tool)?,
                constraints: conditions.read(arguments)?,
                must_refuse: self.must_refuse,
            }),
        };
        let name = match (non_empty(self.name.trim()), &check) {
            (Some(name), _) => name,
            (None, Check::Never(it)) => {
                format!("Never {}", subject(&it.as_rule()).plain())
            }
            (None, _) => return Err(Problem::new("the test needs a name")),
        };
        Ok(Test { name, check })
    }
}

#[derive(Clone, Copy)]
pub struct TestEditorState {
    store: Store,
    /// Present while the editor is open.
    pub form: RwSignal<Option<TestForm>>,
    pub conditions: RwSignal<Conditions>,
}

impl TestEditorState {
    pub fn new() -> Self {
        let (form, conditions) = (RwSignal::new(None), RwSignal::new(Conditions::of(&[])));
        let editing = Self { store: store(), form, conditions };
        editing.store.keep_per_workspace(move || {
            let left = (form.write().take(), conditions.get_untracked());
            Box::new(move || {
                form.set(left.0);
                conditions.set(left.1);
            })
        });
        editing.store.on_rename(move |edit| {
            for form in form.write().iter_mut() {
                edit.follow_agent(&mut form.agent);
                edit.follow_pattern(&mut form.server, &mut form.tool);
            }
        });
        browser::ask_before_leaving(move || editing.typed().is_some());
        editing
    }

    /// Returns the editor's contents, if they have changed since it opened.
    fn typed(self) -> Option<(TestForm, Conditions)> {
        let held = (self.form.get_untracked()?, self.conditions.get_untracked());
        (held != TestForm::of(held.0.saved.clone())).then_some(held)
    }

    /// Opens the editor on a saved test, or on a new `never` test if `saved` is `None`.
    pub fn open(self, saved: Option<Test>) {
        self.leave();
        self.fill(TestForm::of(saved));
    }

    /// Closes the editor. If it had unsaved input, a toast offers to reopen it.
    pub fn leave(self) {
        let typed = self.typed();
        self.form.set(None);
        if let Some(left) = typed {
            self.store.say_unsaved(super::PAGE.slug, move || {
                self.leave();
                self.fill(left.clone());
            });
        }
    }

    fn fill(self, (form, conditions): (TestForm, Conditions)) {
        self.form.set(Some(form));
        self.conditions.set(conditions);
        browser::focus(".test-editor input");
    }
}
