//! The effect of `blockReadsOutsideWorkingDirectories` on a shell line.

use super::operands::Role;
use super::{CdTracking, CommandStep, LineChecker};
use crate::clients::claude_code::decide::check::Check;
use crate::clients::claude_code::{Cause, FileAccess, Obstacle, lists};

impl LineChecker<'_> {
    pub(super) fn may_read_outside(&self, checks: &[Check]) -> bool {
        let unplaced = |checked: &Check| {
            matches!(
                checked.cause,
                Cause::Obstacle(Obstacle::ReadsOutside(_) | Obstacle::NeedsExactRule)
            )
        };
        let unknown = |step: &CommandStep<'_>| {
            let is_outside =
                |path: &str| !self.context.is_in_working_directory(&self.locate(step, path));
            let walks = lists::FOLDER_WALKERS.has(step.program());
            step.words.iter().any(|word| word.dynamic || (walks && is_outside(&word.value)))
                || step
                    .operands
                    .iter()
                    .any(|operand| operand.role == Role::CopySource && is_outside(operand.path))
        };
        self.cd_tracking == CdTracking::Unknown
            || !self.is_analysed()
            || checks.iter().any(unplaced)
            || self.steps.iter().any(unknown)
    }

    /// Returns true if any argument would name a denied file, if a file of that name existed.
    pub(super) fn may_name_denied_file(&self) -> bool {
        let context = self.context;
        let mut arguments = self.steps.iter().flat_map(|step| step.words.iter().skip(1));
        arguments.any(|word| {
            let path = context.folders.resolve(word.value.rsplit('=').next().unwrap_or(""));
            context.path_rule(&context.client.deny, FileAccess::Read, &path).is_some()
        })
    }
}
