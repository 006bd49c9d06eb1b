//! Removals that prompt in every mode.

use super::spelling::{base_name, behind_env, behind_harmless_wrappers, wrapper_layers};
use super::{CdTracking, CommandStep, LineChecker};
use crate::clients::claude_code::decide::check::{Check, Stance};
use crate::clients::claude_code::line::{Line, Word};
use crate::clients::claude_code::{Cause, FileAccess, Obstacle, lists};
use crate::clients::paths::below;

/// Returns the command's arguments if it is `rm` or `rmdir`.
fn removed<'w, 'a>(words: &'w [Word<'a>]) -> Option<&'w [Word<'a>]> {
    let (program, arguments) = behind_env(behind_harmless_wrappers(words)).split_first()?;
    matches!(base_name(&program.value), "rm" | "rmdir").then_some(arguments)
}

/// Returns the script that the command passes to a shell with `-c`.
fn shell_script<'w>(words: &'w [Word<'_>]) -> Option<&'w str> {
    let (program, arguments) = wrapper_layers(words).last()?.split_first()?;
    lists::SHELLS
        .get(base_name(&program.value))
        .filter(|_| words.first().is_some_and(|word| word.raw != "xargs"))?;
    let option = arguments
        .iter()
        .position(|word| word.value.starts_with('-') && word.value.ends_with('c'))?;
    Some(&arguments.get(option + 1)?.value)
}

impl LineChecker<'_> {
    pub(super) fn removal(&self, step: &CommandStep<'_>) -> Option<Check> {
        let forced = |cause| Check::new(Stance::Forced, cause);
        if let Some(arguments) = removed(step.words) {
            return self.critical_target(arguments).map(forced);
        }
        let script = Line::parse_at_home(shell_script(step.words)?, &self.context.folders.home);
        script.commands.iter().find_map(|command| {
            let arguments = removed(&command.words)?;
            let (context, deny) = (self.context, &self.context.client.deny);
            let is_guarded = |word: &Word<'_>| {
                context
                    .path_rule(deny, FileAccess::Edit, &context.folders.resolve(&word.value))
                    .is_some()
            };
            let denied = deny.bash.any(&command.text).is_some() || arguments.iter().any(is_guarded);
            let cause = self.critical_target(arguments);
            cause.or(denied.then_some(Cause::Obstacle(Obstacle::RemovalInShell))).map(forced)
        })
    }

    fn critical_target(&self, arguments: &[Word<'_>]) -> Option<Cause> {
        let mut targets = arguments.iter().filter(|word| !word.value.starts_with('-'));
        let critical = targets.find(|word| {
            if word.dynamic {
                could_be_critical(&word.value)
            } else {
                self.is_critical(&word.value)
            }
        })?;
        Some(Cause::CriticalRemoval(critical.value.to_string()))
    }

    /// Returns true for `/`, a top-level folder, the home folder, the project, the shell's folder,
    /// or a folder above either of the last two. A final `/*` on any of those counts too.
    ///
    /// A target such as `build/*/` or `build/*/*` is always critical. So is `dir/*` if `dir` is an
    /// additional directory, starts with `..`, or is relative on a line with a `cd`. Globs are not
    /// expanded: `/home/us*` is not critical.
    fn is_critical(&self, target: &str) -> bool {
        let (context, folders) = (self.context, &self.context.folders);
        let (mut folder, mut stars) = (target, 0);
        while let Some(above) = folder.strip_suffix('*').map(|rest| rest.trim_end_matches('*'))
            && (above.is_empty() || above.ends_with('/'))
        {
            folder = if above == "/" { above } else { above.trim_end_matches('/') };
            stars += 1;
        }
        let unplaced = (self.cd_tracking != CdTracking::NoCd && !target.starts_with(['/', '~']))
            || target.starts_with("..");
        let path = folders.resolve(folder);
        target.ends_with("*/")
            || stars > 1
            || (stars == 1 && (unplaced || context.extra_folders.contains(&path)))
            || path.matches('/').count() == 1
            || path == folders.home
            || below(&path, &folders.cwd).is_some()
            || below(&path, &folders.shell_folder).is_some()
    }
}

/// Returns true if the target could expand to a critical folder, as `$DIR/*` does when `DIR` is
/// empty.
fn could_be_critical(target: &str) -> bool {
    let whole = target.trim_end_matches('*').trim_end_matches('/');
    if whole.starts_with("$(") && whole.ends_with(')')
        || whole.starts_with('`') && whole.ends_with('`')
    {
        return true;
    }
    let (first, rest) =
        target.split_once('/').map_or((target, None), |(first, rest)| (first, Some(rest)));
    let name = first.strip_prefix('$').unwrap_or("").trim_matches(['{', '}']);
    let is_variable =
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match rest {
        None => matches!(name, "HOME" | "PWD"),
        Some(rest) => is_variable && (rest.is_empty() || rest.starts_with(['*', '$'])),
    }
}
