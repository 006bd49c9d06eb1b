//! Finds a reason to refuse one command or force a prompt, whatever the allow rules say.

use super::operands::Role;
use super::spelling::{base_name, restricted_spellings};
use super::{CommandStep, LineChecker};
use crate::clients::claude_code::decide::check::{Check, Stance};
use crate::clients::claude_code::decide::precedence::Tier;
use crate::clients::claude_code::decide::special_paths::{is_clients_own, is_protected};
use crate::clients::claude_code::line::Construct;
use crate::clients::claude_code::{Cause, DocumentationGap, FileAccess};
use crate::clients::paths::below;

impl LineChecker<'_> {
    pub(super) fn restriction(&self, step: &CommandStep<'_>) -> Option<Check> {
        let by_command = self.command_rule(step);
        if by_command.as_ref().is_some_and(|checked| checked.stance == Stance::Deny) {
            return by_command;
        }
        self.denied_file(step)
            .or(by_command)
            .or_else(|| self.removal(step))
            .or_else(|| self.protected_operand(step))
    }

    pub(super) fn denied_file(&self, step: &CommandStep<'_>) -> Option<Check> {
        self.denied_operand(step).or_else(|| self.denied_copy(step))
    }

    /// Returns the deny or ask rule, if any, that matches a spelling of the command.
    pub(super) fn command_rule(&self, step: &CommandStep<'_>) -> Option<Check> {
        let (deny, ask) = (&self.context.client.deny.bash, &self.context.client.ask.bash);
        if deny.is_empty() && ask.is_empty() {
            return None;
        }
        let spellings = restricted_spellings(step.command);
        let find = |tier: Tier| {
            spellings.iter().find_map(|text| {
                let rule = match tier {
                    Tier::EntireDeny => deny.entire(text),
                    Tier::EntireAsk => ask.entire(text),
                    Tier::PatternDeny => deny.pattern(text, |_| true),
                    Tier::PatternAsk => ask.pattern(text, |_| true),
                }?;
                let program = step.command.words.first().map_or("", |word| word.raw);
                let disguised = *text != step.command.text
                    && (program.contains('/') || matches!(program, "sudo" | "env"));
                let checked = Check { subject: Some(text.to_string()), ..Check::by_rule(rule) };
                Some(checked.differing_if(disguised, DocumentationGap::DenySeesThroughSpelling))
            })
        };
        let (tier, check) = Tier::ALL.into_iter().find_map(|tier| Some((tier, find(tier)?)))?;
        // An ask rule for the entire command beats a deny pattern, except on a line that the client
        // does not split into commands.
        Some(match (tier == Tier::EntireAsk).then(|| find(Tier::PatternDeny)).flatten() {
            Some(denied) if !self.line.is_split() => denied,
            denied => check.differing_if(denied.is_some(), DocumentationGap::ExactAskBeatsDeny),
        })
    }

    fn denied_operand(&self, step: &CommandStep<'_>) -> Option<Check> {
        let deny = &self.context.client.deny;
        if self.line.opaque.is_some() {
            return None;
        }
        step.operands.iter().find_map(|operand| {
            let accesses: &[FileAccess] = match operand.role {
                Role::Read | Role::Input | Role::CopySource => &[FileAccess::Read],
                Role::Write | Role::Output => &[FileAccess::Edit],
                Role::Rewrite if operand.has_glob() => &[FileAccess::Read],
                Role::Rewrite => &[FileAccess::Edit, FileAccess::Read],
            };
            let mut accesses = accesses.iter().filter(|&&access| !deny.paths(access).is_empty());
            accesses.find_map(|&access| {
                self.possible_paths(step, operand.checked_path()?).into_iter().find_map(|path| {
                    let rule = self.context.path_rule(deny, access, &path)?;
                    Some(Check { subject: Some(path), ..Check::by_rule(rule) })
                })
            })
        })
    }

    /// Checks `target/name` for each source of `cp` or `mv`, since the target may be a folder.
    fn denied_copy(&self, step: &CommandStep<'_>) -> Option<Check> {
        if !matches!(step.program(), "cp" | "mv") || self.line.opaque.is_some() {
            return None;
        }
        let named: Vec<_> = step
            .operands
            .iter()
            .filter(|operand| !matches!(operand.role, Role::Input | Role::Output))
            .collect();
        let (target, sources) = named.split_last()?;
        let folder = self.locate(step, target.checked_path()?);
        sources.iter().find_map(|source| {
            let path = format!("{folder}/{}", base_name(source.path.trim_end_matches('/')));
            let rule =
                self.context.path_rule(&self.context.client.deny, FileAccess::Edit, &path)?;
            Some(Check { subject: Some(path), ..Check::by_rule(rule) })
        })
    }

    /// Finds a write to a protected path. The client looks for one only if it can resolve the
    /// files.
    fn protected_operand(&self, step: &CommandStep<'_>) -> Option<Check> {
        let is_unread =
            self.line.opaque.is_some() || self.line.unsplittable == Some(Construct::Subshell);
        if is_unread || self.cannot_resolve_paths() || step.copies_with_options() {
            return None;
        }
        let folders = &self.context.folders;
        let mut changed = step
            .operands
            .iter()
            .filter(|operand| !operand.role.only_reads() && !operand.has_glob());
        let path = changed.find_map(|operand| {
            let path = self.locate(step, operand.checked_path()?);
            // The client's credentials would move with the home folder.
            let moves_home = step.program() == "mv"
                && operand.role == Role::Rewrite
                && below(&path, &folders.home).is_some();
            (moves_home
                || (is_protected(&path) && !is_clients_own(folders, &path, FileAccess::Edit)))
            .then_some(path)
        })?;
        Some(Check::new(Stance::Protected, Cause::ProtectedPath(path)))
    }
}
