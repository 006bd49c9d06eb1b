//! A policy's evaluators for the projects that the recorded calls were made in.

use std::rc::Rc;

use crate::decision::Evaluator;
use crate::workspace::{GivenFolders, Workspace};

/// Calls come in runs from one project, so a few evaluators are enough.
const KEPT: usize = 8;

#[derive(Default)]
pub(super) struct Anchored(Vec<(GivenFolders, Rc<Evaluator>)>);

impl Anchored {
    /// The policy with `${project}` and `${home}` as they were for a call. Folders that the user gave
    /// take their place. Returns `None` if that changes nothing.
    pub(super) fn at(
        &mut self,
        policy: &Evaluator,
        recorded: GivenFolders,
    ) -> Option<Rc<Evaluator>> {
        let given = &policy.workspace.given_folders;
        let project = given.project.clone().or(recorded.project);
        let folders = GivenFolders { project, home: given.home.clone().or(recorded.home) };
        (folders != *given).then(|| self.with(policy, folders))
    }

    /// The policy with exactly these folders. It must be the same policy at every call.
    pub(super) fn with(&mut self, policy: &Evaluator, folders: GivenFolders) -> Rc<Evaluator> {
        if let Some((_, known)) = self.0.iter().find(|(known, _)| *known == folders) {
            return known.clone();
        }
        let workspace = Workspace { given_folders: folders.clone(), ..policy.workspace.clone() };
        let evaluator = Rc::new(Evaluator::new(workspace));
        self.0.truncate(KEPT - 1);
        self.0.insert(0, (folders, evaluator.clone()));
        evaluator
    }
}
