//! Finds the narrowest allow rules that would end a prompt.

use serde_json::Value;

use super::shell_of;
use crate::base::{Verdict, main_field};
use crate::clients::claude_code::line::{Command, Line, StandIn, is_like_option};
use crate::clients::claude_code::rules::path_pattern::escape;
use crate::clients::claude_code::{Cause, ClaudeCode, Form, Obstacle, Part, Trace};
use crate::clients::paths::below;
use crate::clients::{Outcome, Session};

const MOST_ROUNDS: usize = 6;

impl ClaudeCode {
    /// Returns allow rules that make the call run, or an empty list if none are found. Rules are
    /// added in rounds, because approving a command can reveal a file that also needs a rule.
    pub(crate) fn remedy(
        &self,
        session: Session<'_>,
        tool: &str,
        input: &Value,
        text: &str,
        trace: &Trace,
    ) -> Vec<String> {
        let decide = |rules: &[String]| {
            self.with_rules(Verdict::Allow, rules).trace_in(session, tool, input)
        };
        let (mut rules, mut latest) = (Vec::new(), trace.clone());
        for _ in 0..MOST_ROUNDS {
            let before = rules.len();
            for rule in self.candidates(tool, text, &latest) {
                if !rules.contains(&rule) {
                    rules.push(rule);
                }
            }
            if rules.len() == before {
                break;
            }
            latest = decide(&rules);
            if latest.outcome == Outcome::Allow {
                return rules;
            }
        }
        let entire = exact_rule(shell_of(tool), text.trim()).filter(|_| !trace.parts.is_empty());
        let works = |rule: &String| decide(std::slice::from_ref(rule)).outcome == Outcome::Allow;
        Vec::from_iter(entire.filter(works))
    }

    fn candidates(&self, tool: &str, text: &str, trace: &Trace) -> Vec<String> {
        let subject = trace.subject.as_deref().unwrap_or(text);
        match tool {
            "Bash" | "Monitor" | "PowerShell" => {
                let pending = trace.parts.iter().filter(|part| part.verdict == Verdict::Ask);
                let line = Line::parse_at_home(text, &self.folders.home);
                let rule = |part: &Part| match &part.cause {
                    Cause::Obstacle(Obstacle::ReadsOutside(path)) => {
                        Some(self.path_rule("Read", path))
                    }
                    Cause::Obstacle(
                        Obstacle::WritesOutside(path) | Obstacle::Redirection(path),
                    ) => Some(self.path_rule("Edit", path)),
                    _ if tool == "PowerShell" => exact_rule(tool, &part.text),
                    _ => command_rule(line.commands.iter().find(|it| it.shown() == part.text)?),
                };
                pending.filter_map(rule).collect()
            }
            "Read" | "Grep" | "Glob" => vec![self.path_rule("Read", subject)],
            "Edit" | "Write" | "NotebookEdit" => vec![self.path_rule("Edit", subject)],
            "WebFetch" if !subject.contains('*') => vec![format!("WebFetch(domain:{subject})")],
            "Skill" if !subject.contains('*') => vec![Form::write(tool, subject)],
            _ if main_field(tool).is_none() && !tool.contains('*') => vec![tool.to_owned()],
            _ => Vec::new(),
        }
    }

    fn path_rule(&self, tool: &str, path: &str) -> String {
        let folders = &self.folders;
        let anchored = match (below(&folders.cwd, path), below(&folders.home, path)) {
            (Some(rest), _) if !rest.is_empty() => format!("/{rest}"),
            (_, Some(rest)) if !rest.is_empty() => format!("~/{rest}"),
            _ => format!("/{path}"),
        };
        Form::write(tool, &escape(&anchored))
    }
}

/// Returns a rule for the command as the client sees it. The client replaces a multi-line message
/// with a placeholder. If the message follows an option, the rule has a star in its place, as in
/// `git commit -m *`.
fn command_rule(command: &Command<'_>) -> Option<String> {
    let rule = exact_rule("Bash", &command.text)?;
    let message = format!("'{}'", StandIn::Message.as_str());
    let follows_option =
        |before: &str| before.split_whitespace().last().is_some_and(is_like_option);
    // Without an option before it, the star would match any arguments at all.
    let is_value = rule.split_once(&message).is_some_and(|(before, _)| follows_option(before));
    Some(if is_value { rule.replace(&message, "*") } else { rule })
}

/// Returns a rule for just this command, unless it has a `*`, which would be a wildcard in a rule.
fn exact_rule(shell: &str, command: &str) -> Option<String> {
    (!command.contains('*') && !command.is_empty()).then(|| Form::write(shell, command))
}
