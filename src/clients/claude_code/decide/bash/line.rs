//! Combines the checks of a line's commands, and the line's syntax, into one result.

use super::operands::Role;
use super::{CommandStep, LineChecker, blocked};
use crate::clients::claude_code::decide::check::{Check, Stance};
use crate::clients::claude_code::line::Construct;
use crate::clients::claude_code::{Cause, DocumentationGap, Obstacle, Unmodelled, lists};
use crate::clients::paths::below;

impl LineChecker<'_> {
    pub(super) fn conclude(&self, checks: &[Check]) -> Check {
        let of = |checked: &Check| Check::new(checked.stance, checked.cause.clone());
        let worst = checks.iter().rev().max_by_key(|checked| checked.stance);
        let stance = worst.map_or(Stance::Approve, |checked| checked.stance);
        let obstacle = self.line_obstacle();
        let is_obstructed = |checked: &Check| matches!(checked.cause, Cause::Obstacle(_));
        let has_obstacle = obstacle.is_some() || checks.iter().any(is_obstructed);
        let restriction =
            self.line_restriction(has_obstacle, worst).filter(|it| it.stance > stance);
        let is_denied = restriction.as_ref().map_or(stance, |check| check.stance) == Stance::Deny;
        if let Some(check) = (!is_denied).then(|| self.past_limits()).flatten().or(restriction) {
            return check;
        }
        let allowance = self.line_allowance(checks, obstacle.is_some());
        let most_allowed = if allowance.is_some() { Stance::Protected } else { Stance::Undecided };
        if let Some(checked) = worst.filter(|_| stance > most_allowed) {
            return of(checked);
        }
        if self.line.has_open_substitution {
            return Check::new(Stance::Forced, Cause::Obstacle(Obstacle::OpenSubstitution));
        }
        if self.hides_removal() {
            return Check::unmodelled(Unmodelled::BrokenRemoval);
        }
        if self.context.client.switches.block_outside_reads && self.may_read_outside(checks) {
            return Check::new(Stance::Forced, Cause::OutsideReadsBlocked);
        }
        if !self.line.background.is_empty() {
            // `&` forces a prompt, even with a bare rule, if the command would otherwise run
            // unasked.
            let open = self.steps.iter().zip(checks).filter(|(_, checked)| !is_harmless(checked));
            let mut open: Vec<usize> =
                open.map(|(step, _)| self.line.stretch(step.command.span.start)).collect();
            open.dedup();
            let stretch_is_harmless =
                |&end: &usize| !open.contains(&self.line.stretch(end.saturating_sub(1)));
            let clear = self.line.background.iter().any(stretch_is_harmless)
                && !has_obstacle
                && self.is_analysed();
            let stance = if clear { Stance::Protected } else { Stance::Undecided };
            return Check::new(stance, Cause::Obstacle(Obstacle::Background))
                .differing_if(true, DocumentationGap::BackgroundPrompts);
        }
        if let Some(rule) = allowance {
            return Check::by_rule(rule);
        }
        let objection = self.line.exact_only.filter(|_| !self.has_exact_rule);
        let syntax = self.line.opaque.or(objection).map(Obstacle::Opaque);
        if let Some(obstacle) =
            syntax.or(self.line.unsplittable.map(Obstacle::Unsplittable)).or(obstacle)
        {
            return blocked(obstacle);
        }
        match (worst, checks) {
            (Some(checked), _) if stance == Stance::Undecided => of(checked),
            (_, [only]) => of(only),
            (_, []) => Check::new(Stance::Approve, Cause::NoEffect),
            _ => Check::new(Stance::Approve, Cause::EveryPart),
        }
    }

    /// Returns true if a loop or conditional that we cannot parse may have an `rm`. The client
    /// would still find it.
    fn hides_removal(&self) -> bool {
        let words = || self.text.split_whitespace();
        let removes = |(before, word)| {
            matches!(before, "do" | "then" | "else") && matches!(word, "rm" | "rmdir")
        };
        self.line.opaque == Some(Construct::SyntaxError)
            && words().zip(words().skip(1)).any(removes)
    }

    pub(super) fn is_analysed(&self) -> bool {
        self.line.is_split() && self.line.exact_only.is_none()
    }

    fn line_obstacle(&self) -> Option<Obstacle> {
        let runs_git = |step: &CommandStep<'_>| {
            step.program() == "git"
                || (step.program() == "xargs" && step.words.iter().any(|word| word.raw == "git"))
        };
        if self.cds().nth(1).is_some() {
            return Some(Obstacle::SeveralCds);
        }
        if !self.steps.iter().any(runs_git) {
            return None;
        }
        if self.cds().any(|(step, target)| self.may_leave_folder(step, target)) {
            return Some(Obstacle::CdWithGit);
        }
        self.steps.iter().find_map(|step| {
            let made = step.operands.iter().filter(|operand| {
                matches!(operand.role, Role::Write | Role::Output)
                    && !step.program().starts_with("rm")
            });
            made.map(|operand| self.locate(step, operand.path)).find_map(|path| {
                let folders = &self.context.folders;
                [&folders.shell_folder, &folders.cwd].into_iter().find_map(|folder| {
                    let name = below(folder, &path)?.split('/').next()?;
                    lists::GIT_INTERNALS
                        .has(&name.to_lowercase())
                        .then(|| Obstacle::GitInternals(name.to_owned()))
                })
            })
        })
    }
}

/// Returns true if the command is approved, or would be on a plain line.
pub(super) fn is_harmless(checked: &Check) -> bool {
    checked.stance == Stance::Approve || matches!(checked.cause, Cause::NotPlain(_))
}
