//! Rules that match a line as a whole, operators and all.

use std::sync::Arc;

use super::line::is_harmless;
use super::spelling::allow_spelling;
use super::{Judge, exact_only};
use crate::clients::claude_code::Rule;
use crate::clients::claude_code::decide::check::{Check, Stance};
use crate::clients::claude_code::line::Construct;
use crate::clients::claude_code::rules::index::Commands;

impl Judge<'_> {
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
    pub(crate) fn line_restriction(&self, troubled: bool, worst: Option<&Check>) -> Option<Check> {
        let (client, line, written) = (self.context.client, self.line, self.text.trim());
        if matches!(line.commands.as_slice(), [only] if only.text == written)
            || (client.deny.bash.is_empty() && client.ask.bash.is_empty())
        {
            return None;
        }
        let unread = line.unreadable().is_some();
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
        let has_outer_pipe =
            line.has_pipe() && (line.unsplittable.is_none() || line.groups.is_empty());
        let groups = line.groups.iter().filter(|_| !line.is_split());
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

    fn needs_exact_rule(&self) -> bool {
        self.line.unreadable().is_some() || self.steps.iter().any(exact_only::applies)
    }

    /// The spellings of a line that needs an exact rule, whose own allow rules keep that one from
    /// working. The client takes the first rule that fits any spelling, and then turns it down if
    /// it is not for the line as written.
    pub(crate) fn spellings_in_the_way(&self) -> Vec<String> {
        let (rules, written) = (&self.context.client.allow.bash, self.text.trim());
        if rules.exact(written).is_none() || !self.needs_exact_rule() {
            return Vec::new();
        }
        // All that follows a here-document's delimiter goes with the redirection.
        let has_document = self.line.opaque == Some(Construct::HereDocument);
        let mut spellings = match written.split_once(" <<").filter(|_| has_document) {
            Some((before, _)) if !before.contains(['$', '`']) => vec![before.to_owned()],
            _ => vec![self.normalised(false)],
        };
        spellings.extend([self.normalised(true), written.to_owned()]);
        spellings.retain(|spelling| rules.comes_before(spelling, written));
        spellings
    }

    /// An exact allow rule for the entire line.
    pub(crate) fn line_allowance(
        &self,
        findings: &[Check],
        obstructed: bool,
    ) -> Option<&Arc<Rule>> {
        let (line, rules) = (self.line, &self.context.client.allow.bash);
        let unread = self.needs_exact_rule();
        let find = |text: &str| if unread { rules.exact(text) } else { rules.entire(text) };
        let rule = find(self.text.trim()).or_else(|| {
            (self.steps.len() > 1 && self.is_analysed() && !self.is_redirected())
                .then(|| find(&self.normalised(false)))?
        })?;
        if line.opaque == Some(Construct::Length)
            || line.unsplittable == Some(Construct::HereDocument)
            || !self.spellings_in_the_way().is_empty()
        {
            return None;
        }
        if line.opaque.is_some() {
            return Some(rule);
        }
        // A line's only open question goes to the person, if it is one about files.
        let mut open = self.steps.iter().zip(findings).filter(|(_, finding)| !is_harmless(finding));
        let is_about_files = match (open.next(), open.next()) {
            (Some((step, finding)), None) => {
                finding.stance == Stance::Protected
                    || step.changes_files()
                    || self.operand_obstacle(step).is_some()
            }
            _ => false,
        };
        (line.is_split() && !line.has_pipe() && !obstructed && !is_about_files).then_some(rule)
    }
}
