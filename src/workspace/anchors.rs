//! What `${project}` and `${home}` stand for in a workspace's rules and tests.

use super::{Check, Workspace};
use crate::base::{ClientKind, Sentence, sentence};
use crate::clients::paths::Folders;
use crate::gate::policy::Constraint;
use crate::gate::policy::constraint::Anchors;

/// Folders that take the place of the workspace's own, such as `--cwd`. They are never stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct GivenFolders {
    pub project: Option<String>,
    pub home: Option<String>,
}

impl Workspace {
    /// The given folders, or else those of the first client that sets them, or else the defaults.
    pub fn anchors(&self) -> Anchors {
        self.anchors_or(&GivenFolders::default())
    }

    /// Like [`Self::anchors`], with `recorded` in place of the folders that were not given.
    pub(crate) fn anchors_or(&self, recorded: &GivenFolders) -> Anchors {
        let GivenFolders { project, home } = &self.given_folders;
        let (project, home) = (
            project.as_ref().or(recorded.project.as_ref()),
            home.as_ref().or(recorded.home.as_ref()),
        );
        let stored = ClientKind::ALL.map(|client| self.folders_of(client));
        let project =
            project.map(String::as_str).or(stored.iter().find_map(|[project, _]| *project));
        let home = home.map(String::as_str).or(stored.iter().find_map(|[_, home]| *home));
        let Folders { cwd, home, .. } =
            Folders::new(project.unwrap_or(Anchors::PROJECT), home.unwrap_or(Anchors::HOME));
        Anchors { project: cwd, home }
    }

    /// Gives this workspace the folders of another, whose rules it holds.
    pub(crate) fn anchor_like(&mut self, other: &Self) {
        let Anchors { project, home } = other.anchors();
        self.given_folders = GivenFolders { project: Some(project), home: Some(home) };
    }

    /// Replaces `${project}` and `${home}` in every rule and test.
    pub(crate) fn anchor(&mut self) {
        let anchors = self.anchors();
        let in_rules = self.rules.iter_mut().flat_map(|rule| &mut rule.constraints);
        let in_tests = self.tests.iter_mut().flat_map(|test| match &mut test.check {
            Check::Never(never) => never.constraints.as_mut_slice(),
            _ => &mut [],
        });
        for folder in in_rules.chain(in_tests).filter_map(Constraint::folder_mut) {
            folder.anchor(&anchors);
        }
    }

    /// Says what `${project}` and `${home}` stand for, if the rules use them and nobody has set either.
    pub fn assumed_folders(&self) -> Option<Sentence> {
        let (project, home) = (Anchors::PROJECT, Anchors::HOME);
        let is_assumed = self.has_portable_folders()
            && self.given_folders.project.is_none()
            && self.anchors() == Anchors::default();
        is_assumed.then(|| sentence!("Here {} stands for {}, and {} for {}. To use real folders, as the proxy does, give {} and {}.", "${project}", project, "${home}", home, "--cwd", "--home"))
    }

    /// Whether any rule has `${project}` or `${home}`.
    pub fn has_portable_folders(&self) -> bool {
        let constraints = self.rules.iter().flat_map(|rule| &rule.constraints);
        constraints.filter_map(Constraint::folder).any(|folder| folder.is_portable())
    }
}
