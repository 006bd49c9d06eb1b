//! The line as a whole: rules that span its operators, and what its commands do together.

use std::sync::Arc;

use super::operands::Role;
use super::spelling::{allow_spelling, layers};
use super::{Judge, Step, blocked, exact_only, follows_continuation};
use crate::claude_code::check::{Check, Stance};
use crate::claude_code::index::Commands;
use crate::claude_code::paths::below;
use crate::claude_code::shell::Construct;
use crate::claude_code::{Cause, Difference, Obstacle, Rule, Unmodelled, lists};
use crate::limits;

impl Judge<'_> {
    pub(super) fn conclude(&self, findings: &[Check]) -> Check {
        let of = |finding: &Check| Check::new(finding.stance, finding.cause.clone());
        let worst = findings.iter().rev().max_by_key(|finding| finding.stance);
        let stance = worst.map_or(Stance::Approve, |finding| finding.stance);
        let obstacle = self.line_obstacle();
        let is_obstructed = |finding: &Check| matches!(finding.cause, Cause::Obstacle(_));
        let troubled = obstacle.is_some() || findings.iter().any(is_obstructed);
        if let Some(check) =
            self.line_restriction(troubled, worst).filter(|check| check.stance > stance)
        {
            return check;
        }
        let is_buried =
            |step: &Step<'_>| layers(&step.command.words).nth(limits::SHELL_WRAPPERS + 1).is_some();
        if (self.line.too_large || self.steps.iter().any(is_buried)) && stance != Stance::Deny {
            return Check::unmodelled(Unmodelled::HugeLine);
        }
        if let Some(finding) = worst.filter(|_| stance > Stance::Undecided) {
            return of(finding);
        }
        if self.hides_removal() {
            return Check::unmodelled(Unmodelled::BrokenRemoval);
        }
        if self.context.client.switches.block_outside_reads && self.may_read_outside(findings) {
            return Check::new(Stance::Forced, Cause::OutsideReadsBlocked);
        }
        if self.line.background {
            // What would have run unasked in the foreground now prompts, even past a bare rule.
            let is_harmless = |finding: &Check| {
                finding.stance == Stance::Approve || matches!(finding.cause, Cause::NotPlain(_))
            };
            let judged = if self.line.has_pipe { 1 } else { findings.len() };
            let harmless = findings.iter().rev().take(judged).all(is_harmless);
            let clear = harmless && !troubled && self.is_analysed();
            let stance = if clear { Stance::Protected } else { Stance::Undecided };
            return Check::new(stance, Cause::Obstacle(Obstacle::Background))
                .differing_if(true, Difference::BackgroundPrompts);
        }
        if let Some(rule) = self.line_allowance(obstacle.is_some()) {
            return Check::by_rule(rule);
        }
        let syntax = self.line.opaque.or(self.line.exact_only).map(Obstacle::Opaque);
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

    fn is_analysed(&self) -> bool {
        self.line.opaque.or(self.line.exact_only).or(self.line.unsplittable).is_none()
    }

    fn may_read_outside(&self, findings: &[Check]) -> bool {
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
        self.moves
            || !self.is_analysed()
            || findings.iter().any(unplaced)
            || self.steps.iter().any(unknown)
    }

    fn line_obstacle(&self) -> Option<Obstacle> {
        // Once the client drops the first command, what is left starts with the continuation.
        if let [first, second, ..] = self.steps.as_slice()
            && first.idle
            && follows_continuation(self.text, second.command)
        {
            return Some(Obstacle::Opaque(Construct::Escape));
        }
        let mut cds = self.steps.iter().filter(|step| !step.idle).filter_map(Step::cd_target);
        let first = cds.next();
        if cds.next().is_some() {
            return Some(Obstacle::SeveralCds);
        }
        let runs_git = |step: &Step<'_>| {
            step.program() == "git"
                || (step.program() == "xargs" && step.words.iter().any(|word| word.raw == "git"))
        };
        if !self.steps.iter().any(runs_git) {
            return None;
        }
        if self.moves
            || first.is_some_and(|target| {
                target.is_empty() || target.starts_with('~') || target.contains("..")
            })
        {
            return Some(Obstacle::CdWithGit);
        }
        self.steps.iter().find_map(|step| {
            let made = step.operands.iter().filter(|operand| {
                matches!(operand.role, Role::Write | Role::Output)
                    && !step.program().starts_with("rm")
            });
            made.map(|operand| self.locate(step, operand.path)).find_map(|path| {
                let name = below(&self.context.place.cwd, &path)?.split('/').next()?;
                lists::GIT_INTERNALS
                    .has(&name.to_lowercase())
                    .then(|| Obstacle::GitInternals(name.to_owned()))
            })
        })
    }

    /// The outer commands with one space around each operator, and no redirections.
    fn normalised(&self, spell_first: bool) -> String {
        let (mut text, mut end) = (String::new(), 0);
        for command in self.steps.iter().filter(|step| !step.idle).map(|step| step.command) {
            let Some(gap) = self.text.get(end..command.span.start) else { continue };
            if text.is_empty() {
                text = if spell_first { allow_spelling(command) } else { command.text.clone() }
                    .into_owned();
            } else {
                let mut operators = ["&&", "||", "|&", "|", "&"].into_iter();
                let operator = operators.find(|operator| gap.trim_end().ends_with(operator));
                text.extend([" ", operator.unwrap_or(";"), " ", &command.text]);
            }
            end = command.span.end;
        }
        text
    }

    fn is_redirected(&self) -> bool {
        self.line.commands.iter().any(|command| command.redirected)
    }

    /// A deny or ask rule that matches the line as a whole, operators and all. The client tries
    /// patterns on it only where it cannot approve a pipeline, or something else is in the way.
    fn line_restriction(&self, troubled: bool, worst: Option<&Check>) -> Option<Check> {
        let (client, line, written) = (self.context.client, self.line, self.text.trim());
        if matches!(line.commands.as_slice(), [only] if only.text == written)
            || (client.deny.bash.is_empty() && client.ask.bash.is_empty())
        {
            return None;
        }
        let unread = line.opaque.or(line.exact_only).is_some();
        let mut spellings = vec![self.normalised(false)];
        let entire = |rules| {
            let rules: &Commands = rules;
            rules.entire(written).or_else(|| rules.entire(spellings.first()?))
        };
        let (denied, asked) = (entire(&client.deny.bash), entire(&client.ask.bash));
        let is_asked = worst.is_some_and(|finding| {
            finding.stance == Stance::Forced && finding.cause.rule().is_some()
        });
        let approved =
            self.is_analysed() && worst.is_none_or(|finding| finding.stance == Stance::Approve);
        let has_outer_pipe = line.has_pipe && line.unsplittable != Some(Construct::Subshell);
        let groups = line.groups.iter().filter(|_| line.opaque.or(line.unsplittable).is_some());
        let in_group = |rules| {
            let rules: &Commands = rules;
            groups.clone().find_map(|group| rules.any(group))
        };
        let (denied, group_asked) =
            (denied.or_else(|| in_group(&client.deny.bash)), in_group(&client.ask.bash));
        if !(unread || (!is_asked && (troubled || (has_outer_pipe && !approved)))) {
            return denied.or(group_asked).map(Check::by_rule);
        }
        let first = line.commands.first();
        spellings.push(self.normalised(true));
        spellings.extend(first.and_then(|command| {
            let (last, whole) = (command.assignments.last()?, spellings.first()?);
            Some(whole.split_once(last.raw)?.1.trim_start().to_owned())
        }));
        if line.opaque.is_some() && !self.is_redirected() {
            spellings.push(written.to_owned());
        }
        let pattern = |rules| {
            let rules: &Commands = rules;
            spellings.iter().find_map(|text| rules.pattern(text, |_| true))
        };
        let rule = denied.or_else(|| pattern(&client.deny.bash));
        rule.or(asked).or(group_asked).or_else(|| pattern(&client.ask.bash)).map(Check::by_rule)
    }

    /// An exact allow rule for the entire line.
    fn line_allowance(&self, obstructed: bool) -> Option<&Arc<Rule>> {
        let (line, rules) = (self.line, &self.context.client.allow.bash);
        let unread =
            line.opaque.or(line.exact_only).is_some() || self.steps.iter().any(exact_only::applies);
        let find = |text: &str| if unread { rules.exact(text) } else { rules.entire(text) };
        let rule = find(self.text.trim()).or_else(|| {
            (self.steps.len() > 1 && self.is_analysed() && !self.is_redirected())
                .then(|| find(&self.normalised(false)))?
        })?;
        if line.opaque == Some(Construct::Length)
            || line.unsplittable == Some(Construct::HereDocument)
        {
            return None;
        }
        if line.opaque.is_some() {
            return Some(rule);
        }
        let files_pass = self.steps.iter().all(|step| match self.operand_obstacle(step) {
            Some(Obstacle::Redirection(_)) => false,
            other => other.is_none() || self.steps.len() > 1,
        });
        let splits = !line.has_pipe && line.unsplittable.is_none() && !obstructed;
        (files_pass && (unread || splits)).then_some(rule)
    }
}
