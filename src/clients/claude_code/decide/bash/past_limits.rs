//! What deny rules make of a line that is too large or deep to be analysed.

use super::spelling::layers;
use super::{Judge, Step};
use crate::base::limits;
use crate::clients::claude_code::decide::check::{Check, Stance};
use crate::clients::claude_code::line::{Line, is_too_long};
use crate::clients::claude_code::{FileAccess, Unmodelled};

impl Judge<'_> {
    /// For a line past a limit, a refusal if a deny rule meets any piece of it, and else a prompt.
    pub(crate) fn past_limits(&self) -> Option<Check> {
        let is_buried =
            |step: &Step<'_>| layers(&step.command.words).nth(limits::SHELL_WRAPPERS + 1).is_some();
        let is_past = !self.line.skipped.is_empty()
            || self.has_too_many_folders()
            || self.steps.iter().any(is_buried);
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
        let by_command = self.line.find_in_skipped(&context.place.home, |text, line: &Line<'_>| {
            let judge = Judge::new(context, text, line);
            checks_files &= line.opaque.is_none();
            if checks_files && by_file.is_none() {
                by_file = judge.steps.iter().find_map(|step| judge.denied_file(step));
            }
            let mut by_rule = judge.steps.iter().filter_map(|step| judge.command_rule(step));
            by_rule.find(|finding| finding.stance == Stance::Deny)
        });
        let finding = by_command.or(by_file.filter(|_| checks_files))?;
        Some(Check { subject: None, ..finding })
    }
}
