//! The line as a whole: what its commands and its syntax come to together.

use super::operands::Role;
use super::{Judge, Step, blocked};
use crate::clients::claude_code::decide::check::{Check, Stance};
use crate::clients::claude_code::line::Construct;
use crate::clients::claude_code::{Cause, DocumentationGap, Obstacle, Unmodelled, lists};
use crate::clients::paths::below;

impl Judge<'_> {
    pub(crate) fn conclude(&self, findings: &[Check]) -> Check {
        let of = |finding: &Check| Check::new(finding.stance, finding.cause.clone());
        let worst = findings.iter().rev().max_by_key(|finding| finding.stance);
        let stance = worst.map_or(Stance::Approve, |finding| finding.stance);
        let obstacle = self.line_obstacle();
        let is_obstructed = |finding: &Check| matches!(finding.cause, Cause::Obstacle(_));
        let troubled = obstacle.is_some() || findings.iter().any(is_obstructed);
        let restriction = self.line_restriction(troubled, worst).filter(|it| it.stance > stance);
        let is_denied = restriction.as_ref().map_or(stance, |check| check.stance) == Stance::Deny;
        if let Some(check) = (!is_denied).then(|| self.past_limits()).flatten().or(restriction) {
            return check;
        }
        let allowance = self.line_allowance(findings, obstacle.is_some());
        let most_allowed = if allowance.is_some() { Stance::Protected } else { Stance::Undecided };
        if let Some(finding) = worst.filter(|_| stance > most_allowed) {
            return of(finding);
        }
        if self.line.has_open_substitution {
            return Check::new(Stance::Forced, Cause::Obstacle(Obstacle::OpenSubstitution));
        }
        if self.hides_removal() {
            return Check::unmodelled(Unmodelled::BrokenRemoval);
        }
        if self.context.client.switches.block_outside_reads && self.may_read_outside(findings) {
            return Check::new(Stance::Forced, Cause::OutsideReadsBlocked);
        }
        if !self.line.background.is_empty() {
            // What would have run unasked in the foreground now prompts, even past a bare rule.
            let open = self.steps.iter().zip(findings).filter(|(_, finding)| !is_harmless(finding));
            let mut open: Vec<usize> =
                open.map(|(step, _)| self.line.stretch(step.command.span.start)).collect();
            open.dedup();
            let stretch_is_harmless =
                |&end: &usize| !open.contains(&self.line.stretch(end.saturating_sub(1)));
            let clear = self.line.background.iter().any(stretch_is_harmless)
                && !troubled
                && self.is_analysed();
            let stance = if clear { Stance::Protected } else { Stance::Undecided };
            return Check::new(stance, Cause::Obstacle(Obstacle::Background))
                .differing_if(true, DocumentationGap::BackgroundPrompts);
        }
        if let Some(rule) = allowance {
            return Check::by_rule(rule);
        }
        let objection = self.line.exact_only.filter(|_| !self.vouched);
        let syntax = self.line.opaque.or(objection).map(Obstacle::Opaque);
        if let Some(obstacle) =
            syntax.or(self.line.unsplittable.map(Obstacle::Unsplittable)).or(obstacle)
        {
            return blocked(obstacle);
        }
        match (worst, findings) {
            (Some(finding), _) if stance == Stance::Undecided => of(finding),
            (_, [only]) => of(only),
            (_, []) => Check::new(Stance::Approve, Cause::NoEffect),
            _ => Check::new(Stance::Approve, Cause::EveryPart),
        }
    }

    /// The client finds a critical `rm` even in a broken loop or conditional, where we lose it.
    fn hides_removal(&self) -> bool {
        let words = || self.text.split_whitespace();
        let removes = |(before, word)| {
            matches!(before, "do" | "then" | "else") && matches!(word, "rm" | "rmdir")
        };
        self.line.opaque == Some(Construct::SyntaxError)
            && words().zip(words().skip(1)).any(removes)
    }

    pub(crate) fn is_analysed(&self) -> bool {
        self.line.is_split() && self.line.exact_only.is_none()
    }

    fn line_obstacle(&self) -> Option<Obstacle> {
        let runs_git = |step: &Step<'_>| {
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
                let place = &self.context.place;
                [&place.shell_folder, &place.cwd].into_iter().find_map(|folder| {
                    let name = below(folder, &path)?.split('/').next()?;
                    lists::GIT_INTERNALS
                        .has(&name.to_lowercase())
                        .then(|| Obstacle::GitInternals(name.to_owned()))
                })
            })
        })
    }
}

/// Whether the command is approved, or would be on a plain line.
pub(crate) fn is_harmless(finding: &Check) -> bool {
    finding.stance == Stance::Approve || matches!(finding.cause, Cause::NotPlain(_))
}
