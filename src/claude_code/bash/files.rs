//! Whether the client lets a command touch its files unasked.

use super::operands::{Operand, Role};
use super::{Judge, Step, sed};
use crate::claude_code::{Access, Obstacle};

const GLOB: [char; 4] = ['*', '?', '[', ']'];

impl<'a> Operand<'a> {
    /// The path that the client checks: for a glob that is read, the folder above it.
    /// `None` where it gives up on the operand.
    pub fn checked_path(&self) -> Option<&'a str> {
        let path = self.path;
        let mut below_start = path.split('/').skip_while(|name| matches!(*name, "" | "." | ".."));
        let expands =
            path.strip_prefix("$PWD").unwrap_or(path).contains(['$', '`']) || path.starts_with('=');
        let other_home = path.starts_with('~') && path != "~" && !path.starts_with("~/");
        if expands || other_home || below_start.any(|name| name == "..") {
            return None;
        }
        match path.split_once(GLOB) {
            None => Some(path),
            Some((fixed, _))
                if matches!(self.role, Role::Read | Role::Rewrite | Role::CopySource) =>
            {
                Some(fixed.rfind('/').and_then(|slash| fixed.get(..=slash)).unwrap_or("."))
            }
            Some(_) => None,
        }
    }

    pub fn has_glob(&self) -> bool {
        self.path.contains(GLOB)
    }

    fn is_unclear(&self) -> bool {
        let risky = self.has_glob() || self.path.starts_with('~') || self.path.contains(['{', '}']);
        self.dynamic
            || (!self.role.only_reads() && risky)
            || (self.role == Role::Output && self.path.starts_with('!'))
    }
}

impl Judge<'_> {
    /// The absolute path of an operand.
    pub(super) fn locate(&self, step: &Step<'_>, path: &str) -> String {
        let place = &self.context.place;
        let path = path.strip_prefix("$PWD").map_or(path, |rest| rest.trim_start_matches('/'));
        match &step.folder {
            None if place.windows => place.resolve(path),
            folder => place.resolve_from(folder.as_ref().unwrap_or(&place.cwd), path),
        }
    }

    /// What keeps a command's files from passing, even when a Bash rule matches it.
    pub(super) fn operand_obstacle(&self, step: &Step<'_>) -> Option<Obstacle> {
        if step.copies_with_options() {
            return Some(Obstacle::CopyOptions);
        }
        if step.program() == "cd"
            && step.operands.iter().filter(|operand| operand.role == Role::Read).count() > 1
        {
            return Some(Obstacle::CdOperands);
        }
        // A script that the client cannot read may name files of its own.
        let script = step.words.split_first().filter(|(program, rest)| {
            self.moves && program.value == "sed" && !sed::is_read_only(rest)
        });
        let unplaced = script.map(|_| Obstacle::PathAfterCd(step.command.text.to_string()));
        step.operands.iter().find_map(|operand| self.obstacle(step, operand)).or(unplaced)
    }

    fn obstacle(&self, step: &Step<'_>, operand: &Operand<'_>) -> Option<Obstacle> {
        let (context, written) = (self.context, operand.path);
        let Some(checked) = operand.checked_path().filter(|_| !operand.is_unclear()) else {
            return Some(Obstacle::UnclearPath(written.to_owned()));
        };
        let guarded = || !context.client.deny.paths(Access::Read).is_empty();
        let relative = !written.starts_with(['/', '~']);
        let follows_cd =
            step.folder.is_some() && (operand.role == Role::Input || written.starts_with(".."));
        let adrift =
            relative && (follows_cd || (self.moves && step.cd_target().is_none() && guarded()));
        if adrift || (self.moves && !operand.role.only_reads()) {
            return Some(Obstacle::PathAfterCd(written.to_owned()));
        }
        let path = self.locate(step, checked);
        let access = if operand.role.only_reads() { Access::Read } else { Access::Edit };
        let inside = context.is_working(&path);
        if !inside && context.place.is_clients_own(&path, access) {
            return None;
        }
        let editable = || context.path_rule(&context.client.allow, Access::Edit, &path).is_some();
        let readable = || {
            !context.client.switches.block_outside_reads
                && context.path_rule(&context.client.allow, Access::Read, &path).is_some()
        };
        match operand.role {
            Role::Read | Role::Input => {
                (!inside && !readable()).then_some(Obstacle::ReadsOutside(path))
            }
            Role::Output => (!((inside && context.accepts_edits()) || editable()))
                .then_some(Obstacle::Redirection(path)),
            _ => (!inside && !editable()).then_some(Obstacle::WritesOutside(path)),
        }
    }
}

impl Step<'_> {
    pub(super) fn copies_with_options(&self) -> bool {
        matches!(self.program(), "cp" | "mv")
            && self.words.iter().any(|word| word.value.starts_with('-'))
    }
}
