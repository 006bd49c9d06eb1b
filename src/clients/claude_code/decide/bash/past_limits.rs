//! Applies deny rules to a line that is too large or too deeply nested for us to parse whole.

use super::spelling::wrapper_layers;
use super::{CommandStep, LineChecker};
use crate::base::limits;
use crate::clients::claude_code::decide::check::{Check, Stance};
use crate::clients::claude_code::line::{Line, is_too_long};
use crate::clients::claude_code::{FileAccess, Unmodelled};

impl LineChecker<'_> {
    /// Returns `None` if the line is within our limits. Otherwise the result is a denial if a deny
    /// rule matches any piece of the line, or else a prompt.
    pub(super) fn past_limits(&self) -> Option<Check> {
        let has_too_many_wrappers = |step: &CommandStep<'_>| {
            wrapper_layers(&step.command.words).nth(limits::SHELL_WRAPPERS + 1).is_some()
        };
        let is_past = !self.line.skipped.is_empty()
            || self.has_too_many_folders()
            || self.steps.iter().any(has_too_many_wrappers);
        is_past.then(|| self.denied_piece().unwrap_or(Check::unmodelled(Unmodelled::HugeLine)))
    }

    fn denied_piece(&self) -> Option<Check> {
        let (context, deny) = (self.context, &self.context.client.deny);
        // The client checks no files on a line that it does not analyse.
        let mut checks_files = !is_too_long(self.text)
            && [FileAccess::Read, FileAccess::Edit]
                .iter()
                .any(|&access| !deny.paths(access).is_empty());
        if deny.bash.is_empty() && !checks_files {
            return None;
        }
        let mut by_file = None;
        let by_command =
            self.line.find_in_skipped(&context.folders.home, |text, line: &Line<'_>| {
                let checker = LineChecker::new(context, text, line);
                checks_files &= line.opaque.is_none();
                if checks_files && by_file.is_none() {
                    by_file = checker.steps.iter().find_map(|step| checker.denied_file(step));
                }
                let mut by_rule =
                    checker.steps.iter().filter_map(|step| checker.command_rule(step));
                by_rule.find(|checked| checked.stance == Stance::Deny)
            });
        let checked = by_command.or(by_file.filter(|_| checks_files))?;
        Some(Check { subject: None, ..checked })
    }
}
