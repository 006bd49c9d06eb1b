//! Checks the files that a command reads or writes against the working directories and path rules.

use super::operands::{Operand, Role};
use super::{CdTracking, CommandStep, LineChecker, sed};
use crate::clients::claude_code::decide::special_paths::is_clients_own;
use crate::clients::claude_code::{FileAccess, Obstacle};

const GLOB: [char; 4] = ['*', '?', '[', ']'];

impl<'a> Operand<'a> {
    /// Returns the path that the client checks, or `None` if it cannot tell. For a glob that is
    /// read, this is the folder above the glob.
    pub(super) fn checked_path(&self) -> Option<&'a str> {
        let path = self.path;
        let mut below_start = path.split('/').skip_while(|name| matches!(*name, "" | "." | ".."));
        // The client treats the `$` of a real expansion as part of a name, but cannot tell which
        // file a quoted or escaped `$` names.
        let expands = (!self.dynamic && path.contains(['$', '`'])) || path.starts_with('=');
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

    pub(super) fn has_glob(&self) -> bool {
        self.path.contains(GLOB)
    }

    fn is_unclear(&self) -> bool {
        let risky = self.has_glob() || self.path.starts_with('~') || self.path.contains(['{', '}']);
        (self.dynamic && self.role != Role::Read)
            || (!self.role.only_reads() && risky)
            || (self.role == Role::Output && self.path.starts_with('!'))
    }
}

impl LineChecker<'_> {
    /// Returns the reason, if any, why a command's files need a prompt even if a Bash rule matches.
    pub(super) fn operand_obstacle(&self, step: &CommandStep<'_>) -> Option<Obstacle> {
        if step.copies_with_options() {
            return Some(Obstacle::CopyOptions);
        }
        let arguments = step.words.iter().skip(1);
        if step.program() == "cd"
            && arguments.skip_while(|word| word.raw.starts_with('-')).count() > 1
        {
            return Some(Obstacle::CdOperands);
        }
        // A `sed` script that is not known to be read-only may name files of its own.
        let unplaced = (self.cannot_resolve_paths() && step.has_unknown_script())
            .then(|| Obstacle::PathAfterCd(step.command.text.to_string()));
        step.operands.iter().find_map(|operand| self.obstacle(step, operand)).or(unplaced)
    }

    fn obstacle(&self, step: &CommandStep<'_>, operand: &Operand<'_>) -> Option<Obstacle> {
        let (context, written) = (self.context, operand.path);
        let Some(checked) = operand.checked_path().filter(|_| !operand.is_unclear()) else {
            return Some(Obstacle::UnclearPath(written.to_owned()));
        };
        let relative = !written.starts_with(['/', '~']);
        let is_lost = relative && self.cd_tracking == CdTracking::Unknown;
        let is_unresolved = match operand.role {
            Role::Read => {
                relative
                    && self.cannot_resolve_paths()
                    && step.cd_target().is_none()
                    && context.client.deny.concerns_reads()
                    && !self.reads_after_known_cd(checked)
            }
            Role::Input => relative && self.cannot_resolve_paths(),
            _ => self.cannot_resolve_paths(),
        };
        let path = self.locate_as_client(step, checked);
        let climbs = is_lost && step.folder.is_some() && !context.is_in_working_directory(&path);
        if is_unresolved || climbs {
            return Some(Obstacle::PathAfterCd(written.to_owned()));
        }
        let access = if operand.role.only_reads() { FileAccess::Read } else { FileAccess::Edit };
        let inside = context.is_in_working_directory(&path);
        if !inside && is_clients_own(&context.folders, &path, access) {
            return None;
        }
        let editable =
            || context.path_rule(&context.client.allow, FileAccess::Edit, &path).is_some();
        let readable = || {
            !context.client.switches.block_outside_reads
                && context.path_rule(&context.client.allow, FileAccess::Read, &path).is_some()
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

impl CommandStep<'_> {
    fn has_unknown_script(&self) -> bool {
        matches!(self.words, [program, rest @ ..] if program.value == "sed" && !sed::is_read_only(rest))
    }

    pub(super) fn changes_files(&self) -> bool {
        let changes =
            |operand: &Operand<'_>| !operand.role.only_reads() && operand.role != Role::Output;
        self.has_unknown_script() || self.operands.iter().any(changes)
    }

    pub(super) fn copies_with_options(&self) -> bool {
        matches!(self.program(), "cp" | "mv")
            && self.words.iter().any(|word| word.value.starts_with('-'))
    }
}
