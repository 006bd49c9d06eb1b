//! What replay needs from a client: reading its history, and suggesting rules that end prompts.

use super::{Client, Session};
use crate::base::{Action, Call};

/// Reads the lines of one history file, in order.
pub trait HistoryReader {
    /// The calls in a line, which are mostly none, or `None` if the line cannot be read. What the
    /// line says about its session is written to `session`.
    fn read(&mut self, line: &str, session: &mut RecordedSession) -> Option<Vec<RecordedCall>>;

    /// Whether this folder, relative to the project, is a working copy with settings of its own.
    fn is_separate_checkout(&self, folder: &str) -> bool;

    /// Tells someone who chose the wrong files where the history is kept.
    fn help(&self) -> &'static str;
}

pub struct RecordedCall {
    /// The id by which a repeat of the call is recognised.
    pub id: Option<String>,
    pub call: Call,
}

/// Where and how a session runs, as far as its records have said.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RecordedSession {
    pub project: Option<String>,
    /// The folder that the last record was made in.
    pub folder: Option<String>,
    pub home: Option<String>,
    /// A mode that someone switched on.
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

/// Something that a call lacks approval for. Calls with equal needs count as one kind of prompt.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Need {
    /// The tool that a rule for it would name.
    pub tool: String,
    /// A program with its subcommand, a folder or a host; empty for a tool as a whole.
    pub stem: String,
}

/// Proposes allow rules. Replay tries each proposal on the recorded calls before it offers one.
pub trait RuleSuggester {
    /// The narrowest rules that let this one action run.
    fn rules_for_action(&self, action: Action<'_>, session: Session<'_>) -> Option<Vec<String>>;

    /// One narrow rule that covers all of these commands or paths, if there is one.
    fn rule_for_need(&self, need: &Need, subjects: &[&str]) -> Option<String>;

    /// The client with these allow rules added, or why they should not be suggested.
    fn try_rules(&self, rules: &[String]) -> Result<Box<dyn Client>, &'static str>;
}
