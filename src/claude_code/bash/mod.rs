//! The Bash tool's own check: each command of the line against the rules, then the line as a whole.

mod approval;
mod exact_only;
mod files;
mod line;
mod operands;
mod read_only;
mod removal;
mod restriction;
mod sed;
mod spelling;

use super::check::{Check, Stance};
use super::client::Context;
use super::shell::{Command, Line, Word};
use super::{Cause, Caveat, Obstacle, Part, Unobserved};
use crate::verdict::Verdict;

pub(super) use spelling::allow_spelling;

/// One line under judgement.
struct Judge<'a> {
    context: &'a Context<'a>,
    text: &'a str,
    line: &'a Line<'a>,
    steps: Vec<Step<'a>>,
    /// Some command of the line leaves the project folder.
    moves: bool,
}

/// A command, with what the commands before it have done.
struct Step<'a> {
    command: &'a Command<'a>,
    /// Its words behind the wrappers that allow rules see through.
    words: &'a [Word<'a>],
    operands: Vec<operands::Operand<'a>>,
    /// Where an earlier `cd` has led.
    folder: Option<String>,
    /// A `cd` to the project folder by its full path, which the client drops from the line.
    idle: bool,
}

impl Context<'_> {
    pub fn check_bash(&self, text: &str) -> Check {
        let line = Line::parse_at_home(text, &self.place.home);
        let check = Judge::new(self, text, &line).check();
        if self.place.windows {
            check.noting(Caveat::Documented(Unobserved::WindowsPaths))
        } else {
            check
        }
    }
}

impl<'a> Judge<'a> {
    fn new(context: &'a Context<'a>, text: &'a str, line: &'a Line<'a>) -> Self {
        let steps = Vec::with_capacity(line.commands.len());
        let mut judge = Self { context, text, line, steps, moves: false };
        let (cwd, mut folder) = (context.place.cwd.as_str(), None);
        for command in &line.commands {
            let words = spelling::behind_harmless_wrappers(&command.words);
            // After a pipe the client no longer knows that a `cd` goes nowhere.
            let follows_pipe = line.has_pipe
                && text.get(..command.span.start).is_some_and(|before| before.contains('|'));
            let idle = line.commands.len() > 1
                && !command.redirected
                && !follows_pipe
                && !follows_continuation(text, command)
                && command.text.strip_prefix("cd ") == Some(cwd);
            let operands = operands::of(command, words);
            let step = Step { command, words, operands, folder: folder.clone(), idle };
            if let Some(target) = step.cd_target() {
                folder = Some(judge.locate(&step, target)).filter(|target| target != cwd);
                judge.moves |= folder.is_some() || follows_pipe;
            }
            judge.steps.push(step);
        }
        judge
    }

    fn check(&self) -> Check {
        let findings: Vec<Check> = self.steps.iter().map(|step| self.judge(step)).collect();
        let mut check = self.conclude(&findings);
        for (step, finding) in self.steps.iter().zip(findings) {
            if finding.cause == check.cause || check.stance == Stance::Approve {
                check = finding.caveats.iter().fold(check, |check, &caveat| check.noting(caveat));
            }
            let (verdict, cause) = match finding.stance.verdict() {
                Verdict::Ask if check.stance == Stance::Approve => {
                    (Verdict::Allow, check.cause.clone())
                }
                verdict => (verdict, finding.cause),
            };
            let (text, span) = (step.command.text.to_string(), step.command.span.clone());
            let matched = finding.subject.filter(|matched| *matched != text);
            check.parts.push(Part { text, span, verdict, cause, matched });
        }
        check
    }

    /// The check of one command, whose `subject` is what its rule matched.
    fn judge(&self, step: &Step<'_>) -> Check {
        if step.idle {
            return Check::new(Stance::Approve, Cause::NoEffect);
        }
        self.restriction(step).unwrap_or_else(|| self.approval(step))
    }
}

impl Step<'_> {
    fn program(&self) -> &str {
        self.words.first().map_or("", |word| &word.value)
    }

    /// The folder that the command changes to, as written.
    fn cd_target(&self) -> Option<&str> {
        let mut arguments = self.words.iter().skip(1).map(|word| word.value.as_ref());
        matches!(self.program(), "cd" | "pushd" | "popd")
            .then(|| arguments.find(|word| !word.starts_with('-')).unwrap_or("~"))
    }
}

fn follows_continuation(text: &str, command: &Command<'_>) -> bool {
    let before = text.get(..command.span.start);
    before.is_some_and(|before| before.trim_end_matches(' ').ends_with("\\\n"))
}

fn blocked(obstacle: Obstacle) -> Check {
    Check::new(Stance::Undecided, Cause::Obstacle(obstacle))
}
