//! The Bash tool's own check: each command of the line against the rules, then the line as a whole.

mod approval;
mod cd;
mod exact_only;
mod files;
mod line;
mod line_rules;
mod operands;
mod outside;
mod past_limits;
mod read_only;
mod removal;
mod restriction;
mod sed;
mod spelling;

use super::check::{Check, Stance};
use crate::base::Verdict;
use crate::clients::Session;
use crate::clients::claude_code::client::Context;
use crate::clients::claude_code::line::{Command, Line, Redirection, Word};
use crate::clients::claude_code::{Cause, Caveat, ClaudeCode, Obstacle, Part, Unobserved};
use cd::Travel;

pub(crate) use spelling::allow_spelling;

/// One line under judgement.
struct Judge<'a> {
    context: &'a Context<'a>,
    text: &'a str,
    line: &'a Line<'a>,
    steps: Vec<Step<'a>>,
    travel: Travel,
    /// Where the line's `cd`s could lead, in the order that they come.
    possible_folders: Vec<String>,
    /// An exact allow rule names the whole line, which lifts the objections to what it could run.
    vouched: bool,
}

/// A command, with what the commands before it have done.
struct Step<'a> {
    command: &'a Command<'a>,
    /// Its words behind the wrappers that allow rules see through.
    words: &'a [Word<'a>],
    operands: Vec<operands::Operand<'a>>,
    /// Where an earlier `cd` has led.
    folder: Option<String>,
    /// How many of the line's possible folders come before it.
    folders_passed: usize,
    /// A `cd` to the shell's own folder by its full path, which the client drops from the line.
    idle: bool,
}

impl ClaudeCode {
    /// Other spellings of a line, whose allow rules keep its own exact rule from working.
    pub(crate) fn spellings_in_the_way(&self, text: &str) -> Vec<String> {
        let line = Line::parse_at_home(text, &self.place.home);
        Judge::new(&self.context(Session::default()), text, &line).spellings_in_the_way()
    }
}

impl Context<'_> {
    pub(crate) fn check_bash(&self, written: &str) -> Check {
        let text = self.without_idle_cd(written);
        let line = Line::parse_at_home(text, &self.place.home);
        let mut check = Judge::new(self, text, &line).check();
        if check.stance != Stance::Deny
            && let Some(denial) = self.denied_in_shell_folder(text)
        {
            check = Check { parts: check.parts, subject: None, ..denial };
        }
        let dropped = written.len() - text.len();
        for part in &mut check.parts {
            part.span = part.span.start + dropped..part.span.end + dropped;
        }
        if let Some(cd) = written.get(..dropped).and_then(|start| start.strip_suffix(" && ")) {
            let (text, span) = (cd.to_owned(), 0..cd.len());
            let (verdict, cause) = (Verdict::Allow, Cause::NoEffect);
            check.parts.insert(0, Part { text, span, verdict, cause, matched: None });
        }
        if self.place.windows {
            check.noting(Caveat::Documented(Unobserved::WindowsPaths))
        } else {
            check
        }
    }

    /// The client also looks for denied files with the shell's folder in place of `$PWD`.
    fn denied_in_shell_folder(&self, text: &str) -> Option<Check> {
        let text = self.with_folder_written_out(text)?;
        let line = Line::parse_at_home(&text, &self.place.home);
        let judge = Judge::new(self, &text, &line);
        let is_placed = judge.travel == Travel::None;
        judge.steps.iter().filter(|_| is_placed).find_map(|step| judge.denied_file(step))
    }
}

impl<'a> Judge<'a> {
    fn new(context: &'a Context<'a>, text: &'a str, line: &'a Line<'a>) -> Self {
        let step = |command: &'a Command<'a>| {
            let words = spelling::behind_harmless_wrappers(&command.words);
            let operands = operands::of(command, words);
            Step { command, words, operands, folder: None, folders_passed: 0, idle: false }
        };
        let steps = line.commands.iter().map(step).collect();
        let (travel, possible_folders, vouched) = (Travel::None, Vec::new(), false);
        let mut judge = Self { context, text, line, steps, travel, possible_folders, vouched };
        judge.follow_cds();
        judge.vouched = context.client.allow.bash.exact(text.trim()).is_some()
            && judge.spellings_in_the_way().is_empty();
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
            let (text, span) = (step.command.shown().to_owned(), step.command.span.clone());
            let matched = finding.subject.filter(|matched| *matched != text);
            check.parts.push(Part { text, span, verdict, cause, matched });
        }
        let blocks = self.context.client.switches.block_outside_reads;
        if blocks && check.stance != Stance::Deny && self.may_name_denied_file() {
            check = check.noting(Caveat::ExistingFile);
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
}

/// Whether the line runs nothing but read-only commands, whatever files they name.
pub(crate) fn only_reads(text: &str) -> bool {
    let line = Line::parse(text);
    let reads = |command: &Command<'_>| {
        let writes = |file: &Redirection<'_>| file.writes && file.target.value != "/dev/null";
        read_only::covers(&command.words) && !command.redirections.iter().any(writes)
    };
    line.not_plain.is_none() && line.background.is_empty() && line.commands.iter().all(reads)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn blocked(obstacle: Obstacle) -> Check {
    Check::new(Stance::Undecided, Cause::Obstacle(obstacle))
}
