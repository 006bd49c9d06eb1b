//! Checks a Bash call: first each command of the line against the rules, then the line as a whole.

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
use crate::clients::claude_code::client::SessionContext;
use crate::clients::claude_code::line::{Command, Line, Redirection, Word};
use crate::clients::claude_code::{Cause, Caveat, ClaudeCode, Obstacle, Part, Unobserved};
use cd::CdTracking;

pub(crate) use read_only::read_only_patterns;
pub(crate) use spelling::allow_spelling;

/// The state for checking one line.
struct LineChecker<'a> {
    context: &'a SessionContext<'a>,
    text: &'a str,
    line: &'a Line<'a>,
    steps: Vec<CommandStep<'a>>,
    cd_tracking: CdTracking,
    /// The folders that the line's `cd` commands could lead to, in order.
    possible_folders: Vec<String>,
    /// An exact allow rule names the whole line, so commands that could run other code are
    /// accepted.
    has_exact_rule: bool,
}

/// One command of the line, with its files and the folder in which it runs.
struct CommandStep<'a> {
    command: &'a Command<'a>,
    /// The command's words without the wrappers that allow rules ignore, such as `timeout 5`.
    words: &'a [Word<'a>],
    operands: Vec<operands::Operand<'a>>,
    /// The folder that an earlier `cd` has changed to, if any.
    folder: Option<String>,
    /// The number of `possible_folders` that were recorded before this command.
    folders_passed: usize,
    /// The command is a `cd` to the full path of the shell's own folder, which the client drops.
    is_dropped: bool,
}

impl ClaudeCode {
    /// Returns the other spellings of a line whose allow rules stop its exact rule from working.
    pub(crate) fn blocking_spellings(&self, text: &str) -> Vec<String> {
        let line = Line::parse_at_home(text, &self.folders.home);
        LineChecker::new(&self.context(Session::default()), text, &line).blocking_spellings()
    }
}

impl SessionContext<'_> {
    pub(super) fn check_bash(&self, written: &str) -> Check {
        let text = self.without_redundant_cd(written);
        let line = Line::parse_at_home(text, &self.folders.home);
        let mut check = LineChecker::new(self, text, &line).check();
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
        if self.folders.windows {
            check.noting(Caveat::Documented(Unobserved::WindowsPaths))
        } else {
            check
        }
    }

    /// Looks for a denied file with the shell's folder in place of `$PWD`, as the client does.
    fn denied_in_shell_folder(&self, text: &str) -> Option<Check> {
        let text = self.with_folder_written_out(text)?;
        let line = Line::parse_at_home(&text, &self.folders.home);
        let checker = LineChecker::new(self, &text, &line);
        let is_placed = checker.cd_tracking == CdTracking::NoCd;
        checker.steps.iter().filter(|_| is_placed).find_map(|step| checker.denied_file(step))
    }
}

impl<'a> LineChecker<'a> {
    fn new(context: &'a SessionContext<'a>, text: &'a str, line: &'a Line<'a>) -> Self {
        let step = |command: &'a Command<'a>| {
            let words = spelling::behind_harmless_wrappers(&command.words);
            let operands = operands::of(command, words);
            CommandStep {
                command,
                words,
                operands,
                folder: None,
                folders_passed: 0,
                is_dropped: false,
            }
        };
        let steps = line.commands.iter().map(step).collect();
        let (cd_tracking, possible_folders, has_exact_rule) = (CdTracking::NoCd, Vec::new(), false);
        let mut checker =
            Self { context, text, line, steps, cd_tracking, possible_folders, has_exact_rule };
        checker.follow_cds();
        checker.has_exact_rule = context.client.allow.bash.exact(text.trim()).is_some()
            && checker.blocking_spellings().is_empty();
        checker
    }

    fn check(&self) -> Check {
        let checks: Vec<Check> = self.steps.iter().map(|step| self.check_command(step)).collect();
        let mut check = self.conclude(&checks);
        for (step, checked) in self.steps.iter().zip(checks) {
            if checked.cause == check.cause || check.stance == Stance::Approve {
                check = checked.caveats.iter().fold(check, |check, &caveat| check.noting(caveat));
            }
            let (verdict, cause) = match checked.stance.verdict() {
                Verdict::Ask if check.stance == Stance::Approve => {
                    (Verdict::Allow, check.cause.clone())
                }
                verdict => (verdict, checked.cause),
            };
            let (text, span) = (step.command.shown().to_owned(), step.command.span.clone());
            let matched = checked.subject.filter(|matched| *matched != text);
            check.parts.push(Part { text, span, verdict, cause, matched });
        }
        let blocks = self.context.client.switches.block_outside_reads;
        if blocks && check.stance != Stance::Deny && self.may_name_denied_file() {
            check = check.noting(Caveat::ExistingFile);
        }
        check
    }

    /// Checks one command. The result's `subject` is the text that a rule matched.
    fn check_command(&self, step: &CommandStep<'_>) -> Check {
        if step.is_dropped {
            return Check::new(Stance::Approve, Cause::NoEffect);
        }
        self.restriction(step).unwrap_or_else(|| self.approval(step))
    }
}

impl CommandStep<'_> {
    fn program(&self) -> &str {
        self.words.first().map_or("", |word| &word.value)
    }
}

/// Returns true if the line runs nothing but read-only commands, whatever files they name.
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
