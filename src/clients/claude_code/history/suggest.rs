//! Chooses and vets the allow rules that replay suggests.

use std::cell::LazyCell;

use crate::base::{Action, Verdict, main_field};
use crate::clients::claude_code::advice::harm_of;
use crate::clients::claude_code::lints::Audit;
use crate::clients::claude_code::{Cause, ClaudeCode, Form, Matcher, Rule};
use crate::clients::{Need, Outcome, RuleSuggester, RuleTrial, Session};
use crate::commands::is_routine;

const HARMFUL: &str = "This can do harm, so consider keeping the prompt.";

impl RuleSuggester for Audit {
    fn rules_for_action(&self, action: Action<'_>, session: Session<'_>) -> Option<Vec<String>> {
        Some(self.advise(session, action.tool, action.input)?.rules)
    }

    fn try_rules(&self, rules: &[String]) -> Result<Box<dyn RuleTrial + '_>, &'static str> {
        if rules.iter().any(|rule| reaches_too_far(rule)) {
            return Err(
                "This uses a hidden file or changes something outside the project, so consider keeping the prompt.",
            );
        }
        let trial = Trial { before: self, after: self.with_rules(Verdict::Allow, rules) };
        let mut commands = trial.added().filter_map(|rule| match rule.active()? {
            Form { matcher: Matcher::Command(_), specifier, .. } => specifier.as_deref(),
            _ => None,
        });
        if commands.any(|command| is_harmful(command.trim_end_matches(" *"))) {
            return Err(HARMFUL);
        }
        drop(commands);
        if self.would_flag(rules).is_some() {
            return Err(
                "No rule is suggested, because `toolgate lint` would report a finding for the rule that avoids this prompt.",
            );
        }
        Ok(Box::new(trial))
    }

    fn without_covered(&self, rules: Vec<String>) -> Vec<String> {
        let trial = Trial { before: self, after: self.with_rules(Verdict::Allow, &rules) };
        let is_needed = |rule: &&Rule| !trial.after.coverage().is_needless(rule);
        trial.added().filter(is_needed).map(|rule| rule.text.clone()).collect()
    }

    fn rule_for_need(&self, need: &Need, subjects: &[&str]) -> Option<String> {
        let first = *subjects.first()?;
        let all_equal = subjects.iter().all(|subject| *subject == first);
        let specifier = match need.tool.as_str() {
            "Bash" | "PowerShell" | "Read" | "Edit" if all_equal => literal(first)?.to_owned(),
            "Bash" | "PowerShell" => {
                let start = shared(subjects, ' ');
                format!("{} *", literal(&start).filter(|_| is_routine(&need.stem))?)
            }
            "Edit" => {
                let folder = shared(subjects, '/');
                let is_folder = !folder.trim_matches(['/', '~']).is_empty();
                format!("{}/**", literal(&folder).filter(|_| is_folder)?)
            }
            _ => return None,
        };
        Some(Form::write(&need.tool, &specifier))
    }
}

/// A client before and after allow rules were appended to its own.
struct Trial<'a> {
    before: &'a ClaudeCode,
    after: ClaudeCode,
}

impl Trial<'_> {
    fn added(&self) -> impl Iterator<Item = &Rule> {
        self.after.rules().iter().skip(self.before.rules().len()).map(AsRef::as_ref)
    }

    fn is_added(&self, cause: &Cause) -> bool {
        cause.rule().is_some_and(|rule| rule.id >= self.before.rules().len())
    }

    /// Returns false only if no added rule can take part in deciding the action. This costs far
    /// less than a decision.
    fn may_decide(&self, action: Action<'_>) -> bool {
        let (is_shell, text) = (is_shell(action.tool), action.subject().unwrap_or(""));
        // A variable that the line sets, or a continued line, could supply any word.
        let is_literal = !(text.contains('$') && text.contains('=') || text.contains("\\\n"));
        let unquoted = LazyCell::new(|| text.replace(['"', '\'', '\\'], ""));
        let is_there =
            |word: &str| !word.chars().all(char::is_alphanumeric) || unquoted.contains(word);
        self.added().filter_map(Rule::active).any(|form| match &form.matcher {
            Matcher::Command(pattern) if form.tool == "Bash" && is_literal => {
                is_shell && pattern.head().split(' ').all(is_there)
            }
            Matcher::Command(_) => is_shell,
            Matcher::Path(..) => !matches!(action.tool, "WebFetch" | "PowerShell"),
            _ => !is_shell,
        })
    }
}

impl RuleTrial for Trial<'_> {
    fn lets_run(&self, action: Action<'_>, session: Session<'_>) -> Result<bool, &'static str> {
        if !self.may_decide(action) {
            return Ok(false);
        }
        let trace = self.after.trace_in(session, action.tool, action.input);
        let runs = trace.outcome == Outcome::Allow;
        // A part counts even while the line prompts, since a later rule may approve the rest.
        let parts = trace.parts.iter().filter(|part| self.is_added(&part.cause));
        let mut lines = Vec::from_iter(parts.map(|part| part.text.as_str()));
        lines
            .extend(action.subject().filter(|_| runs && lines.is_empty() && is_shell(action.tool)));
        if lines.into_iter().any(is_harmful) {
            return Err(HARMFUL);
        }
        if runs && self.before.missed_restriction(action, session).is_some() {
            return Err(
                "A deny or ask rule is meant to stop this call but does not match it. Fix that rule instead.",
            );
        }
        Ok(runs)
    }
}

fn is_shell(tool: &str) -> bool {
    main_field(tool) == Some("command")
}

fn is_harmful(line: &str) -> bool {
    harm_of(line).is_some()
}

/// Returns the text if it is not empty and has no character that is special in a pattern.
fn literal(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty() && !text.contains(['*', '?', '[', '\\']))
}

/// Returns the leading words or path segments that all the subjects share.
fn shared(subjects: &[&str], separator: char) -> String {
    let mut start: Vec<&str> = subjects.iter().take(1).flat_map(|s| s.split(separator)).collect();
    for subject in subjects {
        let equal = start.iter().zip(subject.split(separator)).take_while(|(a, b)| *a == b);
        start.truncate(equal.count());
    }
    start.join(&separator.to_string())
}

/// Returns true if a path rule names a hidden file or folder, or allows edits outside the project.
/// Keys and configuration are kept in such places, so their prompts are worth keeping.
fn reaches_too_far(rule: &str) -> bool {
    match rule.split_once('(') {
        Some(("Edit", path)) if path.starts_with('~') || path.starts_with("//") => true,
        Some(("Edit" | "Read", path)) => path.contains("/."),
        _ => false,
    }
}
