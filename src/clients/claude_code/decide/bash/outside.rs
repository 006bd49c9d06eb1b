//! What `blockReadsOutsideWorkingDirectories` does to a line.

use super::operands::Role;
use super::{Judge, Step, Travel};
use crate::clients::claude_code::decide::check::Check;
use crate::clients::claude_code::{Cause, FileAccess, Obstacle, lists};

impl Judge<'_> {
    pub(crate) fn may_read_outside(&self, findings: &[Check]) -> bool {
        let unplaced = |finding: &Check| {
            matches!(
                finding.cause,
                Cause::Obstacle(Obstacle::ReadsOutside(_) | Obstacle::NeedsExactRule)
            )
        };
        let unknown = |step: &Step<'_>| {
            let is_outside = |path: &str| !self.context.is_working(&self.locate(step, path));
            let walks = lists::FOLDER_WALKERS.has(step.program());
            step.words.iter().any(|word| word.dynamic || (walks && is_outside(&word.value)))
                || step
                    .operands
                    .iter()
                    .any(|operand| operand.role == Role::CopySource && is_outside(operand.path))
        };
        self.travel == Travel::Lost
            || !self.is_analysed()
            || findings.iter().any(unplaced)
            || self.steps.iter().any(unknown)
    }

    /// Whether an argument of any program would name a denied file, were there one of that name.
    pub(crate) fn may_name_denied_file(&self) -> bool {
        let context = self.context;
        let mut arguments = self.steps.iter().flat_map(|step| step.words.iter().skip(1));
        arguments.any(|word| {
            let path = context.place.resolve(word.value.rsplit('=').next().unwrap_or(""));
            context.path_rule(&context.client.deny, FileAccess::Read, &path).is_some()
        })
    }
}
