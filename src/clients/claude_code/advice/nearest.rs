//! Finds the allow rule that came nearest to matching a call, and why it missed.

use std::sync::Arc;

use crate::base::Verdict;
use crate::clients::claude_code::decide::bash::allow_spelling;
use crate::clients::claude_code::line::Line;
use crate::clients::claude_code::{
    ClaudeCode, CommandPattern, Defect, Dropped, FileAccess, Matcher, Rule, Trace,
};

/// An allow rule that looks as if it should have matched.
#[derive(Clone, Debug, PartialEq)]
pub struct NearMiss {
    /// The command, path, host or tool that the rule missed.
    pub subject: String,
    pub rule: Arc<Rule>,
    pub why: Miss,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Miss {
    Dropped(Dropped),
    Defect(Defect),
    /// The rule matches, but something else takes precedence.
    Overruled,
    /// The rule has no `*`, and the command is longer.
    ExactOnly,
    /// The rule's prefix must be followed by a space.
    WordBoundary,
    /// The rule would match without the assignments, wrapper or folder before the program.
    Prefixed,
    Quotes,
    LetterCase,
    /// The rule covers this other path, given as an absolute pattern.
    OtherPath(String),
    /// The rule names another command, host or tool.
    Differs,
}

impl ClaudeCode {
    /// Returns the allow rule with the highest score. The earliest rule wins a tie.
    fn nearest(
        &self,
        subject: &str,
        score: impl Fn(&Rule) -> Option<(Miss, usize)>,
    ) -> Option<NearMiss> {
        let allowing = self.rules().iter().filter(|rule| rule.list == Verdict::Allow);
        let scored = allowing.rev().filter_map(|rule| Some((rule, score(rule)?)));
        let (rule, (why, _)) = scored.max_by_key(|(_, (_, closeness))| *closeness)?;
        let why = match (rule.dropped, &rule.form) {
            (Some(dropped), _) => Miss::Dropped(dropped),
            (None, Err(defect)) => Miss::Defect(*defect),
            (None, Ok(_)) => why,
        };
        Some(NearMiss { subject: subject.to_owned(), rule: rule.clone(), why })
    }

    pub(super) fn nearest_command(&self, shell: &str, text: &str) -> Option<NearMiss> {
        let line = Line::parse(text);
        let command = line.commands.first()?;
        let seen = allow_spelling(command);
        let program = command.words.first()?.value.rsplit('/').next()?;
        let from = |start: &str| text.get(text.find(start)?..);
        self.nearest(text, |rule| {
            let pattern = meant_pattern(rule, shell)?;
            let behind_wrapper = from(&format!(" {}", pattern.head())).map(str::trim_start);
            if pattern.matches(text) || pattern.matches(&seen) {
                Some((Miss::Overruled, usize::MAX))
            } else if from(program)
                .into_iter()
                .chain(behind_wrapper)
                .any(|rest| pattern.matches(rest))
            {
                Some((Miss::Prefixed, usize::MAX - 1))
            } else {
                // Skip an inactive rule here, since it would not have matched anyway.
                compare_start(&pattern, &seen).filter(|_| rule.active().is_some())
            }
        })
    }

    pub(super) fn nearest_other(&self, tool: &str, trace: &Trace) -> Option<NearMiss> {
        let subject = trace.subject.as_deref().unwrap_or(tool);
        let edits = matches!(tool, "Edit" | "Write" | "NotebookEdit");
        let reversed = |text: &str| text.chars().rev().collect::<String>();
        let nearest = self.nearest(subject, |rule| {
            let (why, closeness) = match rule.matcher() {
                Some(Matcher::Path(access, _))
                    if subject.starts_with('/') && (*access == FileAccess::Edit) == edits =>
                {
                    let resolved = self.resolve_rule(rule)?;
                    let closeness = shared_start(&resolved, subject)
                        .max(shared_start(rule.text.split_once('(')?.1, subject));
                    (Miss::OtherPath(resolved), closeness)
                }
                Some(Matcher::Domain(host)) if tool == "WebFetch" => {
                    // Two hosts count as similar only if they share more than an ending such as
                    // `le.com`.
                    let shared = shared_start(&reversed(host), &reversed(subject));
                    (Miss::Differs, Some(shared).filter(|&shared| shared > ".com".len() + 2)?)
                }
                _ if tool.starts_with("mcp__") => {
                    let server = tool.rfind("__").unwrap_or(0);
                    let shared = shared_start(&rule.text.replace(['.', ' '], "_"), tool);
                    (
                        Miss::Differs,
                        Some(shared).filter(|&shared| shared >= server || rule.text == "mcp__*")?,
                    )
                }
                _ if rule.text.split('(').next()?.trim().eq_ignore_ascii_case(tool) => {
                    (Miss::Differs, 1)
                }
                _ => return None,
            };
            let matches =
                trace.forced && self.bare_allowance(tool).is_some_and(|bare| bare.id == rule.id);
            Some((if matches { Miss::Overruled } else { why }, closeness))
        });
        nearest.filter(|miss| !trace.forced || miss.why == Miss::Overruled)
    }
}

/// Returns the pattern of a rule for this shell, even if its name or a parenthesis is mistyped.
fn meant_pattern(rule: &Rule, shell: &str) -> Option<CommandPattern> {
    let (name, rest) = rule.text.split_once('(')?;
    name.trim().eq_ignore_ascii_case(shell).then(|| match rule.matcher() {
        Some(Matcher::Command(pattern)) if name == "Bash" => pattern.clone(),
        _ => CommandPattern::parse(rest.strip_suffix(')').unwrap_or(rest)),
    })
}

/// Returns why a pattern misses a command, and how many leading bytes the two share. Returns `None`
/// if the shared bytes do not cover the command's program.
fn compare_start(pattern: &CommandPattern, command: &str) -> Option<(Miss, usize)> {
    let head = pattern.head();
    let [bare_head, bare_command] = [head, command].map(|text| text.replace(['\'', '"'], ""));
    let shared = shared_start(&bare_head.to_lowercase(), &bare_command.to_lowercase());
    let why = match command.strip_prefix(head) {
        Some(_) if pattern.is_exact() => Miss::ExactOnly,
        Some(rest) if !rest.is_empty() && !rest.starts_with(' ') => Miss::WordBoundary,
        None if bare_command.starts_with(&bare_head) => Miss::Quotes,
        None if shared == head.len() => Miss::LetterCase,
        _ => Miss::Differs,
    };
    (shared >= command.find(' ').unwrap_or(command.len())).then_some((why, shared))
}

fn shared_start(left: &str, right: &str) -> usize {
    left.bytes().zip(right.bytes()).take_while(|(a, b)| a == b).count()
}
