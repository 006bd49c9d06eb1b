//! Decides whether one command is approved: by an allow rule, as read-only, or by `acceptEdits`.

use super::operands::is_reader;
use super::spelling::{allow_spelling, unwrap_once};
use super::{CommandStep, LineChecker, blocked, exact_only, read_only, sed};
use crate::clients::claude_code::decide::check::{Check, Stance};
use crate::clients::claude_code::line::Word;
use crate::clients::claude_code::{
    Cause, CommandPattern, DocumentationGap, FileAccess, Mode, Obstacle, lists,
};
use crate::shell::is_name;

impl LineChecker<'_> {
    pub(super) fn approval(&self, step: &CommandStep<'_>) -> Check {
        let editing = self.context.accepts_edits() && matches!(step.program(), "mv" | "cp");
        if let Some(obstacle) = self.operand_obstacle(step) {
            let has_options = obstacle == Obstacle::CopyOptions;
            let check = blocked(obstacle.clone())
                .differing_if(editing && has_options, DocumentationGap::AcceptEditsPrompts);
            return match &obstacle {
                Obstacle::ReadsOutside(path) => {
                    self.context.noting_garbled_allow(check, FileAccess::Read, path)
                }
                Obstacle::WritesOutside(path) | Obstacle::Redirection(path) => {
                    self.context.noting_garbled_allow(check, FileAccess::Edit, path)
                }
                _ => check,
            };
        }
        if !self.has_exact_rule && exact_only::applies(step) {
            return blocked(Obstacle::NeedsExactRule);
        }
        let by_rule = self.allow_rule(step);
        if by_rule.stance == Stance::Approve {
            return by_rule
                .differing_if(self.skips_ask_rule(step), DocumentationGap::AskRuleIgnored);
        }
        let command = step.command;
        if command.words.is_empty() && !command.redirected {
            return Check::new(Stance::Approve, Cause::NoEffect);
        }
        if self.feeds_guarded_reader(step) {
            return blocked(Obstacle::ReadsFromInput);
        }
        let (cause, difference) = if read_only::covers(&command.words) {
            (Cause::ReadOnly, DocumentationGap::ReadOnlyNeedsPlainLine)
        } else if self.context.accepts_edits() && is_simple_edit(step) {
            (Cause::Mode(self.context.mode), DocumentationGap::AcceptEditsPrompts)
        } else {
            return by_rule.differing_if(editing, DocumentationGap::AcceptEditsPrompts);
        };
        match self.line.not_plain {
            None => Check::new(Stance::Approve, cause)
                .differing_if(self.skips_ask_rule(step), DocumentationGap::AskRuleIgnored),
            Some(construct) => Check::new(Stance::Undecided, Cause::NotPlain(construct))
                .differing_if(true, difference),
        }
    }

    fn allow_rule(&self, step: &CommandStep<'_>) -> Check {
        if step.words.first().is_some_and(|program| self.is_unclear_program(program)) {
            return Check::undecided();
        }
        let rules = &self.context.client.allow.bash;
        let (written, bare) = (step.command.text.as_ref(), allow_spelling(step.command));
        let spellings =
            [Some(written), (bare != written).then_some(bare.as_ref())].into_iter().flatten();
        let found =
            |text: &str, rule| Check { subject: Some(text.to_owned()), ..Check::by_rule(rule) };
        if let Some(checked) =
            spellings.clone().find_map(|text| Some(found(text, rules.exact(text)?)))
        {
            return checked;
        }
        // A command that is alone between pipes is also matched exactly with its original quotes.
        let own = step.command.before_requoting().filter(|_| self.stands_alone(step));
        if let Some(rule) = own
            .and_then(|own| rules.exact(&own.text).or_else(|| rules.exact(&allow_spelling(&own))))
        {
            return Check::by_rule(rule);
        }
        let behind_xargs = bare.strip_prefix("xargs ").filter(|rest| {
            let program = rest.split(' ').next().unwrap_or(rest);
            !(rest.starts_with('-')
                || lists::HIDDEN_BY_XARGS.has(program)
                || matches!(*rest, "git" | "git diff")
                || rest.starts_with("git grep")
                || self.feeds_guarded_reader(step))
        });
        let by_pattern = spellings.chain(behind_xargs).find_map(|text| {
            Some(found(
                text,
                rules.pattern(text, |pattern| {
                    let is_ignored = self.context.mode == Mode::Auto && pattern.runs_any_code();
                    !is_ignored
                        && !completes_variable(pattern, text)
                        && !climbs_out(pattern, text)
                        && !misses_tab(pattern, text)
                })?,
            ))
        });
        by_pattern.unwrap_or_else(Check::undecided)
    }

    /// Returns true if no other command is in the same stretch between pipes.
    fn stands_alone(&self, step: &CommandStep<'_>) -> bool {
        let stretch = |step: &CommandStep<'_>| self.line.stretch(step.command.span.start);
        let first = self.steps.partition_point(|other| stretch(other) < stretch(step));
        self.steps.get(first + 1).is_none_or(|next| stretch(next) > stretch(step))
    }

    /// Returns true if the word could run a program other than the one that it seems to name.
    fn is_unclear_program(&self, program: &Word<'_>) -> bool {
        let splits = program.value.contains([' ', '='])
            && !program.is_assignment()
            && !program.raw.starts_with(['"', '\'']);
        let is_pattern = program.glob && program.value.contains(['*', '?']);
        splits || (is_pattern && !program.value.contains('/'))
    }

    /// Returns true if `xargs` supplies the files that a program reads, while rules restrict
    /// reading.
    fn feeds_guarded_reader(&self, step: &CommandStep<'_>) -> bool {
        let client = self.context.client;
        let reads = |inner: &Word<'_>| is_reader(&inner.value) || inner.value == "tr";
        step.program() == "xargs"
            && (client.deny.concerns_reads() || client.ask.concerns_reads())
            && unwrap_once(step.words).and_then(<[_]>::first).is_some_and(reads)
    }

    /// Returns true if an ask rule for a path covers one of the command's files. The client ignores
    /// such rules for Bash.
    fn skips_ask_rule(&self, step: &CommandStep<'_>) -> bool {
        let ask = &self.context.client.ask;
        step.operands.iter().any(|operand| {
            let access =
                if operand.role.only_reads() { FileAccess::Read } else { FileAccess::Edit };
            !ask.paths(access).is_empty()
                && self.context.path_rule(ask, access, &self.locate(step, operand.path)).is_some()
        })
    }
}

/// Returns true if the `*` of `folder/*` would have to match `..`, which the client does not allow.
fn climbs_out(pattern: &CommandPattern, text: &str) -> bool {
    let Some(folder) = pattern.folder_before_star() else { return false };
    let matched = text.get(folder.len()..).and_then(|rest| rest.split(' ').next());
    !folder.contains("://") && matched.is_some_and(|path| path.split('/').any(|name| name == ".."))
}

/// Returns true if the first star would have to match the rest of a variable's name, as that of
/// `NODE_* npm *` would in `NODE_ENV=test npm test`. The client does not allow that.
fn completes_variable(pattern: &CommandPattern, text: &str) -> bool {
    let head = pattern.head();
    let start = head.rfind(' ').map_or(0, |space| space + 1);
    let is_assignment = |word: &str| word.split_once('=').is_some_and(|(name, _)| is_name(name));
    let is_cut = head.get(start..).is_some_and(is_name) && pattern.as_prefix().is_none();
    is_cut && text.split(' ').take(head.split(' ').count()).all(is_assignment)
}

/// Returns true if the command has a tab where a pattern such as `git log*` has a space. When the
/// final star is attached to a word, the client does not treat the two as equal.
fn misses_tab(pattern: &CommandPattern, text: &str) -> bool {
    pattern.ends_in_attached_star()
        && text.get(..pattern.head().len()).is_some_and(|head| head.contains('\t'))
}

fn is_simple_edit(step: &CommandStep<'_>) -> bool {
    match step.words.split_first() {
        Some((program, arguments)) if program.value == "sed" => sed::is_simple_edit(arguments),
        Some((program, arguments)) if program.value == "touch" => {
            !arguments.iter().any(|word| word.value.starts_with('-'))
        }
        _ => lists::EDITING_COMMANDS.has(step.program()),
    }
}
