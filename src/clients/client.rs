//! The questions that every client answers. Clients share these, and not their rule syntax.

use std::any::Any;
use std::path::Path;

use super::paths::Folders;
use super::{
    AdviceReport, Attempt, FileOutline, FileSystem, Goal, HistoryReader, Outcome, Resemblance,
    RuleRef, RuleSuggester, Ruling,
};
use crate::base::{
    Action, Call, ClientKind, FileId, Layer, Problem, Sentence, Verdict, secrets, sentence,
};
use crate::findings::{FileEdit, Finding, Lint};

/// A coding agent with its settings compiled, ready to rule on actions.
pub trait Client: Any + Send + Sync {
    fn kind(&self) -> ClientKind;

    // Deciding

    /// What the client does with an action. What is not modelled must never come out as an allow.
    fn decide(&self, action: Action<'_>, session: Session<'_>) -> Ruling;

    /// Why an action prompts, and the rules that would let it run. `known` are the call's secrets.
    fn advice(
        &self,
        action: Action<'_>,
        session: Session<'_>,
        known: &secrets::Known,
    ) -> Option<AdviceReport>;

    /// Whether this is one of the client's own tools, which no MCP server sees.
    fn is_built_in(&self, tool: &str) -> bool;

    /// The mildest outcome that any call to this MCP tool gets. Proofs about the gate rely on it.
    fn mildest_outcome(&self, tool: &str) -> Outcome;

    /// The rules that read this MCP tool's arguments. If there are none, every call to the tool
    /// must get [`Client::mildest_outcome`].
    fn rules_on_arguments(&self, tool: &str) -> Vec<RuleRef>;

    // Settings

    /// Every rule, whether it works or not, in the order of their ids.
    fn list_rules(&self) -> Vec<RuleRef>;

    fn unread_files(&self) -> Vec<UnreadFile>;

    fn folders(&self) -> &Folders;

    /// The modes that a [`Session`] can name.
    fn modes(&self) -> Vec<&'static str>;

    fn resemblance(&self, file: &FileOutline<'_>) -> Resemblance;

    /// The layer that a settings file's name or place implies.
    fn layer_of(&self, disk: &dyn FileSystem, path: &Path) -> Option<Layer>;

    /// The text that the client gets from a settings file's bytes.
    fn decode(&self, bytes: &[u8]) -> String;

    /// Like [`Client::decode`], but fails if that would lose a character.
    fn decode_whole(&self, bytes: &[u8]) -> Result<String, Problem>;

    /// The same client after these edits. `None` if they no longer fit its files.
    fn with_edits(&self, edits: &[FileEdit]) -> Option<Box<dyn Client>>;

    /// The same client in the same folders, as it is when freshly installed.
    fn without_settings(&self) -> Box<dyn Client>;

    // Findings and diffs

    /// The client's lints, the most harmful first.
    fn lints(&self) -> Vec<&'static Lint>;

    /// Runs the lints. Each item is one small piece of work, so that the page can pause between them.
    fn findings(&self) -> Box<dyn Iterator<Item = Vec<Finding>> + '_>;

    /// Like [`Client::findings`], but only why each rule could be removed or rewritten.
    fn removable_rules(&self) -> Box<dyn Iterator<Item = Vec<Finding>> + '_>;

    /// What differs in `newer`, which is a client of the same kind.
    fn compare<'a>(&'a self, newer: &'a dyn Client) -> Comparison<'a>;

    // Goals

    /// Whether the client's rules can express the goal.
    fn supports(&self, goal: &Goal) -> bool;

    /// Calls that would defeat the goal if they ran.
    fn attempts(&self, goal: &Goal) -> Vec<Attempt>;

    /// Every allow rule that would let the call run, not only the one that decides it.
    fn rules_allowing(&self, call: &Call) -> Vec<RuleRef>;

    /// The file that a new deny or ask rule belongs in.
    fn file_for_restrictions(&self) -> FileId;

    // Replay

    /// A reader for one file of the client's history.
    fn history_reader(&self) -> Box<dyn HistoryReader>;

    /// Whether the user chose a mode, which then takes the place of the modes in a history.
    fn has_chosen_mode(&self) -> bool;

    fn rule_suggester(&self) -> Box<dyn RuleSuggester + '_>;
}

impl dyn Client + '_ {
    /// The verdict on a call in a session that has just started.
    pub(crate) fn verdict_on(&self, call: &Call) -> Verdict {
        self.decide(call.action(), Session::default()).outcome.verdict()
    }
}

/// How a running session differs from one that has just started.
#[derive(Clone, Copy, Debug, Default)]
pub struct Session<'a> {
    /// One of [`Client::modes`].
    pub mode: Option<&'a str>,
    /// The project folder.
    pub cwd: Option<&'a str>,
    /// Where an earlier `cd` has left the shell. Relative paths start there.
    pub shell_folder: Option<&'a str>,
    pub home: Option<&'a str>,
    /// The call really happened, so its tool was offered even if today's default is not to offer it.
    pub is_recorded: bool,
}

/// A settings file that the client does not read, so that its rules count for nothing.
pub struct UnreadFile {
    pub file: FileId,
    pub line: usize,
    /// What the client does and why, as words that follow the file's name.
    pub effect: Sentence,
}

impl UnreadFile {
    pub fn warning(&self, file_name: &str) -> Sentence {
        sentence!("{} {}", file_name, self.effect)
    }
}

/// What a client can say about two versions of its settings.
pub enum Comparison<'a> {
    /// It is proved that no verdict differs.
    Same,
    /// Trying these differences is a search, which proves nothing about the calls that it misses.
    Search(Box<dyn Iterator<Item = Difference> + 'a>),
}

/// A rule or setting that differs.
pub struct Difference {
    /// As in "Added to allow: `Bash(git *)`".
    pub description: Sentence,
    /// False only where the client can show that it allows nothing new.
    pub may_widen: bool,
    /// Calls whose verdict it may change.
    pub calls: Vec<Call>,
}
