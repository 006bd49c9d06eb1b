//! For a prompt: why the nearest allow rule missed, and the narrowest rules that would end it.

use std::sync::Arc;

use serde_json::Value;

use super::bash::allow_spelling;
use super::paths::below;
use super::shell::{Construct, Line};
use super::{
    Access, Cause, Client, CommandPattern, Defect, Dropped, Form, Matcher, Obstacle, Outcome, Rule,
    Ruling, Session, main_field,
};
use crate::verdict::Verdict;

#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    /// At most one for each command, path or host that lacks approval.
    pub near_misses: Vec<NearMiss>,
    /// Allow rules that, added to the local layer, make the call run. Empty when none can, short
    /// of allowing the whole shell.
    pub rules: Vec<String>,
}

/// An allow rule that looks as if it should have matched.
#[derive(Clone, Debug, PartialEq)]
pub struct NearMiss {
    /// The command, path, host or tool that it missed.
    pub subject: String,
    pub rule: Arc<Rule>,
    pub why: Miss,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Miss {
    Dropped(Dropped),
    Defect(Defect),
    /// It matches, but the ruling's cause comes first.
    Overruled,
    /// It has no `*`, and the command goes on.
    ExactOnly,
    /// Its prefix must be followed by a space.
    WordBoundary,
    /// It would match without the assignments, wrapper or folder in front.
    Prefixed,
    Quotes,
    LetterCase,
    /// It points here, as an absolute pattern.
    OtherPath(String),
    /// It names another command, host or tool.
    Differs,
}

impl Client {
    /// Advice on a call that prompts, or that would but for `dontAsk`. It evaluates the call again
    /// for each candidate, so it costs far more than a decision.
    pub fn advise(&self, session: Session<'_>, tool: &str, input: &Value) -> Option<Advice> {
        let ruling = self.decide_in(session, tool, input);
        if ruling.outcome != Outcome::Ask && ruling.no_prompt.is_none() {
            return None;
        }
        let text = main_field(tool).and_then(|field| input.get(field)?.as_str()).unwrap_or("");
        let is_too_long = ruling.cause == Cause::Obstacle(Obstacle::Opaque(Construct::Length));
        let rules = if ruling.forced || is_too_long {
            Vec::new()
        } else {
            self.remedy(session, tool, input, text, &ruling)
        };
        let pending = ruling.parts.iter().filter(|part| part.verdict == Verdict::Ask);
        let near_misses = match ruling.parts.is_empty() {
            true => self.nearest_other(tool, &ruling).into_iter().collect(),
            false => pending
                .take(MOST_NEAR_MISSES)
                .filter_map(|part| self.nearest_command(shell_of(tool), &part.text))
                .collect(),
        };
        Some(Advice { near_misses, rules })
    }

    /// Adds rules until the call runs: approving a command can uncover a file that needs one too.
    fn remedy(
        &self,
        session: Session<'_>,
        tool: &str,
        input: &Value,
        text: &str,
        ruling: &Ruling,
    ) -> Vec<String> {
        let decide = |rules: &[String]| {
            self.with_rules(Verdict::Allow, rules).decide_in(session, tool, input)
        };
        let (mut rules, mut latest) = (Vec::new(), ruling.clone());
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
        let entire: Vec<String> = exact_rule(shell_of(tool), text.trim())
            .filter(|_| !ruling.parts.is_empty())
            .into_iter()
            .collect();
        if !entire.is_empty() && decide(&entire).outcome == Outcome::Allow {
            entire
        } else {
            Vec::new()
        }
    }

    fn candidates(&self, tool: &str, text: &str, ruling: &Ruling) -> Vec<String> {
        let subject = ruling.subject.as_deref().unwrap_or(text);
        match tool {
            "Bash" | "Monitor" | "PowerShell" => {
                let pending = ruling.parts.iter().filter(|part| part.verdict == Verdict::Ask);
                let rule = |part: &super::Part| match &part.cause {
                    Cause::Obstacle(Obstacle::ReadsOutside(path)) => {
                        Some(self.path_rule("Read", path))
                    }
                    Cause::Obstacle(
                        Obstacle::WritesOutside(path) | Obstacle::Redirection(path),
                    ) => Some(self.path_rule("Edit", path)),
                    _ => exact_rule(shell_of(tool), &part.text),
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
        let place = self.place();
        let anchored = match (below(&place.cwd, path), below(&place.home, path)) {
            (Some(rest), _) if !rest.is_empty() => format!("/{rest}"),
            (_, Some(rest)) if !rest.is_empty() => format!("~/{rest}"),
            _ => format!("/{path}"),
        };
        let escape =
            |c: char| matches!(c, '*' | '?' | '[' | '\\').then_some('\\').into_iter().chain([c]);
        Form::write(tool, &anchored.chars().flat_map(escape).collect::<String>())
    }

    fn allow_rules(&self) -> impl DoubleEndedIterator<Item = &Arc<Rule>> {
        self.rules().iter().filter(|rule| rule.list == Verdict::Allow)
    }

    fn nearest_command(&self, shell: &str, text: &str) -> Option<NearMiss> {
        let line = Line::parse(text);
        let command = line.commands.first()?;
        let seen = allow_spelling(command);
        let program = command.words.first()?.value.rsplit('/').next()?;
        let from_program = text.find(program).and_then(|at| text.get(at..)).unwrap_or(text);
        let scored = self.allow_rules().filter_map(|rule| {
            let (name, specifier) = rule
                .text
                .split_once('(')
                .filter(|(name, _)| name.trim().eq_ignore_ascii_case(shell))?;
            let written = CommandPattern::parse(specifier.strip_suffix(')').unwrap_or(specifier));
            let pattern = match rule.matcher() {
                Some(Matcher::Command(pattern)) if name == "Bash" => pattern,
                _ => &written,
            };
            let head = pattern.head();
            let unquoted = |text: &str| text.replace(['\'', '"'], "");
            let behind_wrapper = text.split_once(&format!(" {head}")).filter(|_| !head.is_empty());
            let (why, closeness) = if pattern.matches(text) || pattern.matches(&seen) {
                (Miss::Overruled, usize::MAX)
            } else if pattern.matches(from_program)
                || behind_wrapper.is_some_and(|(_, rest)| pattern.matches(&format!("{head}{rest}")))
            {
                (Miss::Prefixed, usize::MAX - 1)
            } else {
                let shared =
                    shared_start(&unquoted(head).to_lowercase(), &unquoted(&seen).to_lowercase());
                let why = match pattern {
                    CommandPattern::Exact(_) if seen.starts_with(head) => Miss::ExactOnly,
                    _ if seen.starts_with(head)
                        && head.len() < seen.len()
                        && !seen.starts_with(&format!("{head} ")) =>
                    {
                        Miss::WordBoundary
                    }
                    _ if seen.starts_with(head) => Miss::Differs,
                    _ if unquoted(&seen).starts_with(&unquoted(head)) => Miss::Quotes,
                    _ if shared == head.len() => Miss::LetterCase,
                    _ => Miss::Differs,
                };
                (
                    why,
                    Some(shared)
                        .filter(|&shared| shared >= seen.find(' ').unwrap_or(seen.len()))?,
                )
            };
            Some((closeness, near_miss(text, rule, why)))
        });
        scored.rev().max_by_key(|(closeness, _)| *closeness).map(|(_, miss)| miss)
    }

    fn nearest_other(&self, tool: &str, ruling: &Ruling) -> Option<NearMiss> {
        let subject = ruling.subject.as_deref().unwrap_or(tool);
        let edits = matches!(tool, "Edit" | "Write" | "NotebookEdit");
        let reversed = |text: &str| text.chars().rev().collect::<String>();
        let scored = self.allow_rules().filter_map(|rule| {
            let (why, closeness) = match rule.matcher() {
                Some(Matcher::Path(access, _))
                    if subject.starts_with('/') && (*access == Access::Edit) == edits =>
                {
                    let resolved = self.resolve_rule(rule)?;
                    let closeness = shared_start(&resolved, subject)
                        .max(shared_start(rule.text.split_once('(')?.1, subject));
                    (Miss::OtherPath(resolved), closeness)
                }
                Some(Matcher::Domain(host)) if tool == "WebFetch" => {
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
                ruling.forced && self.allowing(tool).is_some_and(|bare| bare.id == rule.id);
            Some((closeness, near_miss(subject, rule, if matches { Miss::Overruled } else { why })))
        });
        let nearest = scored.rev().max_by_key(|(closeness, _)| *closeness).map(|(_, miss)| miss);
        nearest.filter(|miss| !ruling.forced || miss.why == Miss::Overruled)
    }
}

const MOST_ROUNDS: usize = 6;
const MOST_NEAR_MISSES: usize = 20;

fn near_miss(subject: &str, rule: &Arc<Rule>, why: Miss) -> NearMiss {
    let why = rule
        .dropped
        .map(Miss::Dropped)
        .or(rule.form.as_ref().err().copied().map(Miss::Defect))
        .unwrap_or(why);
    NearMiss { subject: subject.to_owned(), rule: rule.clone(), why }
}

fn shell_of(tool: &str) -> &str {
    if tool == "Monitor" { "Bash" } else { tool }
}

/// A rule for this command alone. There is none if it has a `*`, which a rule takes for a wildcard.
fn exact_rule(shell: &str, command: &str) -> Option<String> {
    (!command.contains('*') && !command.is_empty()).then(|| Form::write(shell, command))
}

fn shared_start(left: &str, right: &str) -> usize {
    left.bytes().zip(right.bytes()).take_while(|(a, b)| a == b).count()
}
