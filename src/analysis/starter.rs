//! A first settings file for a project, built from a few choices.

use std::sync::Arc;

use super::closing;
use crate::base::{ClientKind, Problem};
use crate::clients::{Clients, Goal, Preset, StoredFile};
use crate::commands::Stack;
use crate::decision::Evaluator;
use crate::workspace::Workspace;

pub struct Starter {
    pub client: ClientKind,
    pub stacks: Vec<Stack>,
    pub has_sandbox: bool,
}

impl Starter {
    /// What the settings do, in words for the person who gets them.
    pub fn purpose(client: ClientKind) -> &'static str {
        match client {
            ClientKind::Codex => {
                "These rules ask before pushing, installing and publishing, and before any line that Codex cannot split. They refuse the usual force-pushes. Tests, builds and linters run inside the sandbox, and so does any other command. No rule can keep Codex from reading secrets."
            }
            _ => {
                "These settings allow tests, builds and linters. They ask before pushing, installing and publishing. They refuse force-pushes and reading secrets."
            }
        }
    }

    /// The settings file. Its deny rules come from closing the force-push and secrets goals, so both
    /// hold where the client's rules can meet them.
    pub fn file(&self) -> Result<StoredFile<'static>, Problem> {
        let failed = || {
            Problem::new("the starter settings could not be created")
                .help("this is a bug in Toolgate, so please report it")
        };
        let mut workspace = Workspace::empty("");
        let first =
            Clients::unconfigured().require(self.client)?.starter(&self.stacks, self.has_sandbox);
        workspace.config_mut(self.client).ok_or_else(failed)?.put_project_file(first);
        let goals = [Preset::NoForcePush, Preset::NoSecrets].map(Goal::Preset).into();
        let mut closing =
            closing::run(Arc::new(Evaluator::new(workspace)), goals, |_| true).flatten();
        let closed = closing
            .next()
            .filter(|it| {
                it.reports
                    .iter()
                    .all(|report| report.holds() || report.search.beyond_rules.is_some())
            })
            .ok_or_else(failed)?;
        let StoredFile { id, text, .. } =
            closed.evaluator.workspace.settings_files().pop().ok_or_else(failed)?;
        Ok(StoredFile { id, text: text.into_owned().into(), json: None })
    }
}
