//! Tracks how `cd` changes the folder in which the rest of a line runs.

use super::operands::{Operand, Role};
use super::{CommandStep, LineChecker, read_only};
use crate::base::limits;
use crate::clients::claude_code::FileAccess;
use crate::clients::claude_code::client::SessionContext;

/// How much the client knows of the folder in which a line's commands run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CdTracking {
    /// The line has no `cd`, so its commands run in the shell's folder.
    NoCd,
    /// The line starts with a `cd` that the client follows, and paths are resolved from there.
    Followed,
    /// The client cannot tell where the commands run.
    Unknown,
}

impl SessionContext<'_> {
    /// Removes a leading `cd <the shell's folder> && `, as the client does before it parses a line.
    pub(crate) fn without_redundant_cd<'t>(&self, line: &'t str) -> &'t str {
        let rest =
            line.strip_prefix("cd ").and_then(|rest| rest.strip_prefix(&self.folders.shell_folder));
        rest.and_then(|rest| rest.strip_prefix(" && ")).unwrap_or(line)
    }

    /// Replaces `$PWD` and its equivalents with the shell's folder. Returns `None` if there are
    /// none.
    pub(super) fn with_folder_written_out(&self, line: &str) -> Option<String> {
        const SPELLINGS: [&str; 4] = ["$PWD", "${PWD}", "$(pwd)", "`pwd`"];
        if !SPELLINGS.iter().any(|spelling| line.contains(spelling)) {
            return None;
        }
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let (mut written, mut rest, mut quote) = (String::new(), line, None);
        while let Some(c) = rest.chars().next() {
            let after = SPELLINGS.iter().find_map(|spelling| {
                let after = rest.strip_prefix(spelling).filter(|_| quote != Some('\''))?;
                (*spelling != "$PWD" || !after.starts_with(is_in_name)).then_some(after)
            });
            if let Some(after) = after {
                let mark = if quote.is_some() { "" } else { "\"" };
                written.extend([mark, &self.folders.shell_folder, mark]);
                rest = after;
                continue;
            }
            let escapes = c == '\\' && quote != Some('\'');
            let length = rest.chars().take(1 + usize::from(escapes)).map(char::len_utf8).sum();
            if matches!(c, '"' | '\'') && quote.is_none_or(|open| open == c) {
                quote = quote.xor(Some(c));
            }
            written += rest.get(..length)?;
            rest = rest.get(length..)?;
        }
        (written != line).then_some(written)
    }
}

impl CommandStep<'_> {
    /// For `cd`, `pushd` or `popd`, returns the target as written, or `~` if there is none.
    pub(super) fn cd_target(&self) -> Option<&str> {
        let mut arguments = self.words.iter().skip(1).map(|word| word.value.as_ref());
        matches!(self.program(), "cd" | "pushd" | "popd")
            .then(|| arguments.find(|word| !word.starts_with('-')).unwrap_or("~"))
    }
}

impl<'a> LineChecker<'a> {
    /// Works out the folder of each step, and how much the client knows about those folders.
    pub(super) fn follow_cds(&mut self) {
        let mut folder = None;
        for mut step in std::mem::take(&mut self.steps) {
            step.is_dropped = self.is_redundant_cd(&step);
            step.folder.clone_from(&folder);
            step.folders_passed = self.possible_folders.len();
            if let Some(target) = step.cd_target() {
                self.note_possible_folders(target);
                let target = self.locate(&step, target);
                folder = (target != self.context.folders.shell_folder).then_some(target);
            }
            self.steps.push(step);
        }
        let count = self.cds().count();
        self.cd_tracking = match count {
            0 => CdTracking::NoCd,
            1 if self.opens_with_sure_cd() => CdTracking::Followed,
            _ => CdTracking::Unknown,
        };
    }

    /// Records where a `cd` could lead. Any earlier `cd` may have failed, so this one could start
    /// from any folder recorded so far.
    fn note_possible_folders(&mut self, target: &str) {
        let deny = &self.context.client.deny;
        let is_guarded =
            !(deny.paths(FileAccess::Read).is_empty() && deny.paths(FileAccess::Edit).is_empty());
        if !is_guarded || self.line.opaque.is_some() {
            return;
        }
        // Each `cd` can double the number of folders. Past the limit, start only from the shell's.
        let known = if self.has_too_many_folders() { &[][..] } else { &self.possible_folders };
        let from = known.iter().map(|folder| Some(folder.as_str()));
        let starts = std::iter::once(None).chain(from);
        let reached: Vec<String> = starts.map(|start| self.locate_from(start, target)).collect();
        for folder in reached {
            if !self.possible_folders.contains(&folder) {
                self.possible_folders.push(folder);
            }
        }
    }

    pub(super) fn has_too_many_folders(&self) -> bool {
        self.possible_folders.len() > limits::SHELL_FOLDERS
    }

    /// Returns every path that a step's operand could name, the likeliest first.
    pub(super) fn possible_paths(&self, step: &CommandStep<'_>, path: &str) -> Vec<String> {
        let mut paths = vec![self.locate(step, path)];
        if self.cd_tracking == CdTracking::Unknown && !path.starts_with(['/', '~']) {
            let passed = self.possible_folders.iter().take(step.folders_passed);
            let starts = passed.map(|folder| Some(folder.as_str())).chain([None]);
            paths.extend(starts.map(|start| self.locate_from(start, path)));
        }
        paths
    }

    /// Returns each `cd` that the client has not dropped, with its target.
    pub(super) fn cds(&self) -> impl Iterator<Item = (&CommandStep<'a>, &str)> {
        self.steps
            .iter()
            .filter(|step| !step.is_dropped)
            .filter_map(|step| Some((step, step.cd_target()?)))
    }

    fn is_redundant_cd(&self, step: &CommandStep<'_>) -> bool {
        let command = step.command;
        command.text.strip_prefix("cd ") == Some(&self.context.folders.shell_folder)
            && self.line.commands.len() > 1
            && !command.redirected
            && self.line.stretch(command.span.start) == 0
    }

    /// Returns true if the line is `cd <folder> && …` and the folder is in a working directory. The
    /// rest of the line then runs only in that folder. A target such as `src` does not count, since
    /// `CDPATH` could send the shell elsewhere.
    fn opens_with_sure_cd(&self) -> bool {
        let Some(first) = self.steps.first() else { return false };
        let [program, target] = first.command.words.as_slice() else { return false };
        let path = target.value.as_ref();
        program.value == "cd"
            && first.command.assignments.is_empty()
            && !(first.command.redirected || target.glob || target.dynamic || target.filled_in)
            && (path == "." || path.starts_with("./") || path.starts_with('/'))
            && self.context.is_in_working_directory(&self.locate(first, path))
            && !(self.line.has_pipe() || self.text.contains("||"))
            && !self.text.split("&&").any(|piece| piece.contains([';', '&', '\n']))
    }

    /// Returns true if the client can resolve the relative `path` despite a `cd`: the line starts
    /// with a `cd` to a folder that exists, and then only reads. We cannot see the disk, so only
    /// the shell's folder and the working directories are known to exist.
    pub(super) fn reads_after_known_cd(&self, path: &str) -> bool {
        let (context, Some(first)) = (self.context, self.steps.first()) else { return false };
        let [program, target] = first.command.words.as_slice() else { return false };
        let folder = self.locate(first, target.raw);
        let is_known = [&context.folders.cwd, &context.folders.shell_folder].contains(&&folder)
            || context.extra_folders.contains(&folder);
        let reads = |step: &CommandStep<'_>| {
            let is_plain =
                |operand: &Operand<'_>| operand.role == Role::Read && !operand.has_glob();
            read_only::covers(&step.command.words) && step.operands.iter().all(is_plain)
        };
        program.raw == "cd"
            && (matches!(target.raw, "." | "./") || target.raw.starts_with('/'))
            && !target.raw.contains("..")
            && is_known
            && self.cds().nth(1).is_none()
            && context.is_in_working_directory(&self.locate_from(Some(&folder), path))
            && self.line.not_plain.is_none()
            && self.steps.iter().all(reads)
    }

    /// Returns true if the client cannot resolve the line's relative paths. On a line with a pipe,
    /// even a `cd` to the current folder has that effect.
    pub(super) fn cannot_resolve_paths(&self) -> bool {
        let is_redundant_cd = |step: &CommandStep<'_>| step.is_dropped;
        self.cd_tracking == CdTracking::Unknown
            || (self.line.has_pipe() && self.steps.iter().any(is_redundant_cd))
    }

    pub(super) fn may_leave_folder(&self, step: &CommandStep<'_>, target: &str) -> bool {
        target.is_empty()
            || target.starts_with('~')
            || target.contains("..")
            || self.locate(step, target) != self.context.folders.shell_folder
    }

    /// Returns the absolute path of a step's operand, as the shell would resolve it.
    pub(super) fn locate(&self, step: &CommandStep<'_>, path: &str) -> String {
        self.locate_from(step.folder.as_deref(), path)
    }

    /// Like [`Self::locate`], but as the client resolves it, ignoring a `cd` that it did not
    /// follow.
    pub(super) fn locate_as_client(&self, step: &CommandStep<'_>, path: &str) -> String {
        self.locate_from(
            step.folder.as_deref().filter(|_| self.cd_tracking == CdTracking::Followed),
            path,
        )
    }

    fn locate_from(&self, folder: Option<&str>, path: &str) -> String {
        let folders = &self.context.folders;
        let path = path.strip_prefix("$PWD").map_or(path, |rest| rest.trim_start_matches('/'));
        match folder {
            None if folders.windows => folders.resolve(path),
            _ => folders.resolve_from(folder.unwrap_or(&folders.shell_folder), path),
        }
    }
}
