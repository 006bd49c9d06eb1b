//! Rules that match a line as a whole, operators and all.

use std::sync::Arc;

use super::line::is_harmless;
use super::spelling::allow_spelling;
use super::{LineChecker, exact_only};
use crate::clients::claude_code::Rule;
use crate::clients::claude_code::decide::check::{Check, Stance};
use crate::clients::claude_code::line::Construct;
use crate::clients::claude_code::rules::index::Commands;

impl<'a> LineChecker<'a> {
    /// Returns the line without its redirections, and with one space on each side of an operator.
    /// With `spell_first`, the first command is in its [`allow_spelling`].
    fn normalised(&self, spell_first: bool) -> String {
        let (mut text, mut end) = (String::new(), 0);
        for command in self.steps.iter().filter(|step| !step.is_dropped).map(|step| step.command) {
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

    /// Returns a deny or ask rule that matches the whole line, or a group in a line that is not
    /// split. The client tries patterns on the whole line only if the line is unreadable, has an
    /// obstacle, or is an unapproved pipeline.
    pub(super) fn line_restriction(
        &self,
        has_obstacle: bool,
        worst: Option<&Check>,
    ) -> Option<Check> {
        let (client, line, written) = (self.context.client, self.line, self.text.trim());
        if matches!(line.commands.as_slice(), [only] if only.text == written)
            || (client.deny.bash.is_empty() && client.ask.bash.is_empty())
        {
            return None;
        }
        let unread = line.unreadable().is_some();
        let mut spellings = vec![self.normalised(false)];
        let entire = |rules: &'a Commands| {
            rules.entire(written).or_else(|| rules.entire(spellings.first()?))
        };
        let (denied, asked) = (entire(&client.deny.bash), entire(&client.ask.bash));
        let is_asked = worst.is_some_and(|checked| {
            checked.stance == Stance::Forced && checked.cause.rule().is_some()
        });
        let approved =
            self.is_analysed() && worst.is_none_or(|checked| checked.stance == Stance::Approve);
        let has_outer_pipe =
            line.has_pipe() && (line.unsplittable.is_none() || line.groups.is_empty());
        let groups = line.groups.iter().filter(|_| !line.is_split());
        let in_group = |rules: &'a Commands| groups.clone().find_map(|group| rules.any(group));
        let (denied, group_asked) =
            (denied.or_else(|| in_group(&client.deny.bash)), in_group(&client.ask.bash));
        if !(unread || (!is_asked && (has_obstacle || (has_outer_pipe && !approved)))) {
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
        let pattern =
            |rules: &'a Commands| spellings.iter().find_map(|text| rules.pattern(text, |_| true));
        let rule = denied.or_else(|| pattern(&client.deny.bash));
        rule.or(asked).or(group_asked).or_else(|| pattern(&client.ask.bash)).map(Check::by_rule)
    }

    fn needs_exact_rule(&self) -> bool {
        self.line.unreadable().is_some() || self.steps.iter().any(exact_only::applies)
    }

    /// Returns the other spellings of this line whose allow rules stop its exact rule from working.
    /// The client takes the first rule that fits any spelling, and then rejects that rule if it is
    /// not for the line as written.
    pub(super) fn blocking_spellings(&self) -> Vec<String> {
        let (rules, written) = (&self.context.client.allow.bash, self.text.trim());
        if rules.exact(written).is_none() || !self.needs_exact_rule() {
            return Vec::new();
        }
        // The client drops everything from `<<` on as part of the redirection.
        let has_document = self.line.opaque == Some(Construct::HereDocument);
        let mut spellings = match written.split_once(" <<").filter(|_| has_document) {
            Some((before, _)) if !before.contains(['$', '`']) => vec![before.to_owned()],
            _ => vec![self.normalised(false)],
        };
        spellings.extend([self.normalised(true), written.to_owned()]);
        spellings.retain(|spelling| rules.comes_before(spelling, written));
        spellings
    }

    /// Returns the allow rule, if any, that approves the entire line.
    pub(super) fn line_allowance(&self, checks: &[Check], obstructed: bool) -> Option<&Arc<Rule>> {
        let (line, rules) = (self.line, &self.context.client.allow.bash);
        let unread = self.needs_exact_rule();
        let find = |text: &str| if unread { rules.exact(text) } else { rules.entire(text) };
        let rule = find(self.text.trim()).or_else(|| {
            (self.steps.len() > 1 && self.is_analysed() && !self.is_redirected())
                .then(|| find(&self.normalised(false)))?
        })?;
        if line.opaque == Some(Construct::Length)
            || line.unsplittable == Some(Construct::HereDocument)
            || !self.blocking_spellings().is_empty()
        {
            return None;
        }
        if line.opaque.is_some() {
            return Some(rule);
        }
        // If just one command lacks approval, and its files are the reason, the client still
        // prompts.
        let mut open = self.steps.iter().zip(checks).filter(|(_, checked)| !is_harmless(checked));
        let is_about_files = match (open.next(), open.next()) {
            (Some((step, checked)), None) => {
                checked.stance == Stance::Protected
                    || step.changes_files()
                    || self.operand_obstacle(step).is_some()
            }
            _ => false,
        };
        (line.is_split() && !line.has_pipe() && !obstructed && !is_about_files).then_some(rule)
    }
}
