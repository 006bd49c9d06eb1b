//! What replay needs from a client: reading its history, and suggesting rules that end prompts.

use serde_json::value::RawValue;

use super::Session;
use crate::base::{Action, Call};

/// Reads the lines of one history file, in order.
pub trait HistoryReader {
    /// Whether a file that starts with this line can only be this client's own.
    fn recognises(&self, _first_line: &str) -> bool {
        false
    }

    /// Returns what a line records (for most lines, nothing), or `None` if the line cannot be
    /// parsed. Updates `session` with any folder or mode that the line gives.
    fn read(&mut self, line: &str, session: &mut RecordedSession) -> Option<Recorded>;

    /// Whether this folder, relative to the project, is a working copy with settings of its own.
    fn is_separate_checkout(&self, folder: &str) -> bool;

    /// Says where the client keeps its history, for a user who chose the wrong files.
    fn help(&self) -> &'static str;
}

/// What one line of history records.
#[derive(Default)]
pub struct Recorded {
    pub calls: Vec<RecordedCall>,
    /// The ids of the calls that a person refused, or may have refused.
    pub refused: Vec<String>,
}

pub struct RecordedCall {
    /// Used to skip a call that is recorded more than once, and to find a call that was refused.
    pub id: Option<String>,
    pub call: Call,
}

/// A session's folders and mode, according to the records that have been read so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RecordedSession {
    pub project: Option<String>,
    /// The working folder of the latest record.
    pub folder: Option<String>,
    pub home: Option<String>,
    /// The latest recorded permission mode, unless that is the default mode.
    pub mode: Option<&'static str>,
}

impl RecordedSession {
    pub(crate) fn as_session(&self) -> Session<'_> {
        Session {
            mode: self.mode,
            cwd: self.project.as_deref(),
            home: self.home.as_deref(),
            shell_folder: self.folder.as_deref(),
            is_recorded: true,
        }
    }
}

/// Something that a call needs approval for, such as running `git push`. Replay groups calls with
/// equal needs into one kind of prompt.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Need {
    /// The tool that an allow rule for this need would name.
    pub tool: String,
    /// A program with its subcommand, a folder or a host; empty for a tool as a whole.
    pub stem: String,
}

/// Proposes allow rules. Replay tries each proposal on the recorded calls before it offers one.
pub trait RuleSuggester {
    /// The narrowest rules that let this one action run.
    fn rules_for_action(&self, action: Action<'_>, session: Session<'_>) -> Option<Vec<String>>;

    /// One narrow rule that covers all of the need's `subjects` (commands, paths or hosts).
    fn rule_for_need(&self, need: &Need, subjects: &[&str]) -> Option<String>;

    /// Adds these allow rules to a copy of the client, or returns the reason not to suggest them.
    fn try_rules(&self, rules: &[String]) -> Result<Box<dyn RuleTrial + '_>, &'static str>;

    /// The rules without those that another of them makes needless.
    fn without_covered(&self, rules: Vec<String>) -> Vec<String>;
}

/// A client with some allow rules added on trial.
pub trait RuleTrial {
    /// Whether an action that did not run before runs now. The error is a reason not to suggest the
    /// rules, such as that they approve something harmful in the action.
    fn lets_run(&self, action: Action<'_>, session: Session<'_>) -> Result<bool, &'static str>;
}

/// The text in a field of a record, or `None` if the field is missing or is not a string.
pub(super) fn text(raw: Option<&RawValue>) -> Option<String> {
    serde_json::from_str(raw?.get()).ok()
}
