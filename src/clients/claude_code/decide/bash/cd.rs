//! What `cd` does to the rest of a line.

use super::operands::{Operand, Role};
use super::{Judge, Step, read_only};
use crate::base::limits;
use crate::clients::claude_code::FileAccess;
use crate::clients::claude_code::client::Context;

/// How much the client knows of the folder in which a line's commands run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Travel {
    /// They run where the shell already is.
    None,
    /// It follows the line's opening `cd`, and places every path from there.
    Followed,
    /// It cannot tell.
    Lost,
}

impl Context<'_> {
    /// The client cuts `cd <the shell's folder> && ` from the start of a line before it reads any of it.
    pub(crate) fn without_idle_cd<'t>(&self, line: &'t str) -> &'t str {
        let rest =
            line.strip_prefix("cd ").and_then(|rest| rest.strip_prefix(&self.place.shell_folder));
        rest.and_then(|rest| rest.strip_prefix(" && ")).unwrap_or(line)
    }

    /// The line with the shell's folder in place of each expansion that stands for it, if it has one.
    pub(crate) fn with_folder_written_out(&self, line: &str) -> Option<String> {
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
                written.extend([mark, &self.place.shell_folder, mark]);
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

impl Step<'_> {
    /// The folder that the command changes to, as written.
    pub(crate) fn cd_target(&self) -> Option<&str> {
        let mut arguments = self.words.iter().skip(1).map(|word| word.value.as_ref());
        matches!(self.program(), "cd" | "pushd" | "popd")
            .then(|| arguments.find(|word| !word.starts_with('-')).unwrap_or("~"))
    }
}

impl<'a> Judge<'a> {
    /// Gives each step its folder, and the line its travel.
    pub(crate) fn follow_cds(&mut self) {
        let mut folder = None;
        for mut step in std::mem::take(&mut self.steps) {
            step.idle = self.is_idle(&step);
            step.folder.clone_from(&folder);
            step.folders_passed = self.possible_folders.len();
            if let Some(target) = step.cd_target() {
                self.note_possible_folders(target);
                let target = self.locate(&step, target);
                folder = (target != self.context.place.shell_folder).then_some(target);
            }
            self.steps.push(step);
        }
        let count = self.cds().count();
        self.travel = match count {
            0 => Travel::None,
            1 if self.opens_with_sure_cd() => Travel::Followed,
            _ => Travel::Lost,
        };
    }

    /// Any `cd` may fail, so each could start from any folder that the line may have reached.
    fn note_possible_folders(&mut self, target: &str) {
        let deny = &self.context.client.deny;
        let is_guarded =
            !(deny.paths(FileAccess::Read).is_empty() && deny.paths(FileAccess::Edit).is_empty());
        if !is_guarded || self.line.opaque.is_some() {
            return;
        }
        // Each `cd` can double their number, so past the limit only the first start is tried.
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

    pub(crate) fn has_too_many_folders(&self) -> bool {
        self.possible_folders.len() > limits::SHELL_FOLDERS
    }

    /// Every path that a step's operand could name, the likeliest first.
    pub(crate) fn possible_paths(&self, step: &Step<'_>, path: &str) -> Vec<String> {
        let mut paths = vec![self.locate(step, path)];
        if self.travel == Travel::Lost && !path.starts_with(['/', '~']) {
            let passed = self.possible_folders.iter().take(step.folders_passed);
            let starts = passed.map(|folder| Some(folder.as_str())).chain([None]);
            paths.extend(starts.map(|start| self.locate_from(start, path)));
        }
        paths
    }

    /// Each change of folder that the client has not dropped, with its target.
    pub(crate) fn cds(&self) -> impl Iterator<Item = (&Step<'a>, &str)> {
        self.steps
            .iter()
            .filter(|step| !step.idle)
            .filter_map(|step| Some((step, step.cd_target()?)))
    }

    fn is_idle(&self, step: &Step<'_>) -> bool {
        let command = step.command;
        command.text.strip_prefix("cd ") == Some(&self.context.place.shell_folder)
            && self.line.commands.len() > 1
            && !command.redirected
            && self.line.stretch(command.span.start) == 0
    }

    /// Whether the rest can run nowhere but in the working directory that the first command names.
    /// A bare name will not do, as `CDPATH` could send it elsewhere.
    fn opens_with_sure_cd(&self) -> bool {
        let Some(first) = self.steps.first() else { return false };
        let [program, target] = first.command.words.as_slice() else { return false };
        let path = target.value.as_ref();
        program.value == "cd"
            && first.command.assignments.is_empty()
            && !(first.command.redirected || target.glob || target.dynamic || target.filled_in)
            && (path == "." || path.starts_with("./") || path.starts_with('/'))
            && self.context.is_working(&self.locate(first, path))
            && !(self.line.has_pipe() || self.text.contains("||"))
            && !self.text.split("&&").any(|piece| piece.contains([';', '&', '\n']))
    }

    /// Whether the line only reads, after a `cd` to a folder that exists, and so the client can
    /// place this relative path after all. The only folders known to exist are the shell's own and
    /// the working directories, so any other is shown as a prompt.
    pub(crate) fn reads_after_known_cd(&self, path: &str) -> bool {
        let (context, Some(first)) = (self.context, self.steps.first()) else { return false };
        let [program, target] = first.command.words.as_slice() else { return false };
        let folder = self.locate(first, target.raw);
        let is_known = [&context.place.cwd, &context.place.shell_folder].contains(&&folder)
            || context.extra_folders.contains(&folder);
        let reads = |step: &Step<'_>| {
            let is_plain =
                |operand: &Operand<'_>| operand.role == Role::Read && !operand.has_glob();
            read_only::covers(&step.command.words) && step.operands.iter().all(is_plain)
        };
        program.raw == "cd"
            && (matches!(target.raw, "." | "./") || target.raw.starts_with('/'))
            && !target.raw.contains("..")
            && is_known
            && self.cds().nth(1).is_none()
            && context.is_working(&self.locate_from(Some(&folder), path))
            && self.line.not_plain.is_none()
            && self.steps.iter().all(reads)
    }

    /// Whether the client cannot place a file that a command names by a relative path.
    /// On a line with a pipe, even a `cd` that goes nowhere has that effect.
    pub(crate) fn loses_files(&self) -> bool {
        let is_idle = |step: &Step<'_>| step.idle;
        self.travel == Travel::Lost || (self.line.has_pipe() && self.steps.iter().any(is_idle))
    }

    pub(crate) fn may_leave_folder(&self, step: &Step<'_>, target: &str) -> bool {
        target.is_empty()
            || target.starts_with('~')
            || target.contains("..")
            || self.locate(step, target) != self.context.place.shell_folder
    }

    /// The absolute path of a step's operand, as the shell would find it.
    pub(crate) fn locate(&self, step: &Step<'_>, path: &str) -> String {
        self.locate_from(step.folder.as_deref(), path)
    }

    /// The same as the client finds it: from the shell's folder, unless it has followed the `cd`.
    pub(crate) fn place(&self, step: &Step<'_>, path: &str) -> String {
        self.locate_from(step.folder.as_deref().filter(|_| self.travel == Travel::Followed), path)
    }

    fn locate_from(&self, folder: Option<&str>, path: &str) -> String {
        let place = &self.context.place;
        let path = path.strip_prefix("$PWD").map_or(path, |rest| rest.trim_start_matches('/'));
        match folder {
            None if place.windows => place.resolve(path),
            _ => place.resolve_from(folder.unwrap_or(&place.shell_folder), path),
        }
    }
}
