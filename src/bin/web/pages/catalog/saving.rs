//! Saving an edit to the catalog. A tool's scope and name decide which rules apply to it, so an
//! edit can loosen the policy without touching a rule. Such an edit must be confirmed first.

use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use toolgate::analysis::diff::{self, Diff, DiffItem};
use toolgate::base::{Problem, Steps, Timestamp};
use toolgate::decision::Evaluator;
use toolgate::enforce::follow::NameChanges;
use toolgate::workspace::Workspace;

use crate::browser;
use crate::components::{Button, Dialog, DiffView, live};
use crate::store::{Background, Store, store};

/// How long the check may block the page. A slower check runs in the background, in the dialog.
const BLOCKING_LIMIT_MILLIS: f64 = 300.0;

#[derive(Clone)]
struct PendingEdit {
    label: &'static str,
    may_rename: bool,
    before: Arc<Evaluator>,
    after: Arc<Evaluator>,
    on_saved: Rc<dyn Fn()>,
}

/// Saves catalog edits, and holds the edit that is waiting for confirmation.
#[derive(Clone, Copy)]
pub struct CatalogSaver {
    store: Store,
    pending: RwSignal<Option<PendingEdit>, LocalStorage>,
}

impl CatalogSaver {
    pub fn new() -> Self {
        Self { store: store(), pending: RwSignal::new_local(None) }
    }

    /// Saves the edit at once if the diff proves, within the time limit, that the edit allows
    /// nothing new. Otherwise asks for confirmation first.
    pub fn save(
        self,
        label: &'static str,
        change: impl FnOnce(&mut Workspace) -> Result<(), Problem>,
        on_saved: impl Fn() + 'static,
    ) -> Result<(), Problem> {
        let before = self.store.current();
        let mut workspace = before.workspace.clone();
        change(&mut workspace)?;
        self.propose(label, true, before, &workspace, Rc::new(on_saved))
    }

    /// Like [`Self::save`], but a removed tool and an added one are never treated as a rename.
    pub fn import(self, edited: &Workspace, on_saved: impl Fn() + 'static) -> Result<(), Problem> {
        self.propose("Import tools", false, self.store.current(), edited, Rc::new(on_saved))
    }

    fn propose(
        self,
        label: &'static str,
        may_rename: bool,
        before: Arc<Evaluator>,
        edited: &Workspace,
        on_saved: Rc<dyn Fn()>,
    ) -> Result<(), Problem> {
        let after = Arc::new(Evaluator::new(Workspace::load_edited(&edited.to_json())?));
        let pending = PendingEdit { label, may_rename, before, after, on_saved };
        let give_up = js_sys::Date::now() + BLOCKING_LIMIT_MILLIS;
        let is_safe = compare(&pending.before, &pending.after, may_rename, browser::now())
            .all(|found| Diff::from_iter(found).is_safe() && js_sys::Date::now() < give_up);
        if is_safe {
            return self.commit(&pending);
        }
        self.pending.set(Some(pending));
        Ok(())
    }

    fn commit(self, pending: &PendingEdit) -> Result<(), Problem> {
        let change = |workspace: &mut Workspace| {
            if *workspace != pending.before.workspace {
                return Err(
                    Problem::new("another tab has just edited the workspace").help("save again")
                );
            }
            workspace.clone_from(&pending.after.workspace);
            Ok(())
        };
        match pending.may_rename {
            true => self.store.try_rename(pending.label, change)?,
            false => self.store.try_edit(pending.label, change)?,
        }
        (pending.on_saved)();
        Ok(())
    }

    pub fn dialog(self) -> AnyView {
        live(move || {
            let PendingEdit { before, after, may_rename, .. } = self.pending.get()?;
            let diff = Background::new(move |now| {
                (compare(&before, &after, may_rename, now), Diff::from_iter)
            });
            let save = move |_| {
                let Some(pending) = self.pending.write().take() else { return };
                if let Err(problem) = self.commit(&pending) {
                    self.store.say(format!("Nothing was changed: {problem}."));
                }
            };
            let close = move || self.pending.set(None);
            Some(view! {
                <Dialog title="What this edit newly allows" on_close=move |()| close()>
                    <DiffView diff in_dialog=true />
                    <div class="row dialog-actions">
                        <Button label="Save the edit" kind="primary" on_click=save />
                        <Button label="Go back" kind="quiet" on_click=move |_| close() />
                    </div>
                </Dialog>
            })
        })
    }
}

fn compare(
    before: &Arc<Evaluator>,
    after: &Arc<Evaluator>,
    may_rename: bool,
    now: Timestamp,
) -> Steps<DiffItem> {
    match NameChanges::new(before, after, may_rename).renamed_tool {
        Some((old, new)) => diff::renamed::run((before, old), (after, new), now),
        None => diff::run(before.clone(), after.clone(), now),
    }
}
