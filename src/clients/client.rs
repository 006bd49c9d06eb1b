//! The trait that every client implements. It is in terms of actions and rulings, so each client
//! keeps its own rule syntax.

use std::any::Any;
use std::path::Path;

use super::paths::Folders;
use super::{
    AdviceReport, FileOutline, FileSystem, FixTrials, Goal, GoalSearch, HistoryReader, Outcome,
    PortableRule, Resemblance, RuleRef, RuleSuggester, Ruling, StoredFile,
};
use crate::base::{
    Action, Call, ClientKind, FileId, Layer, Pausing, Problem, Sentence, Verdict, Work, secrets,
    sentence,
};
use crate::commands::Stack;
use crate::findings::{Exposure, FileEdit, Finding, Fix, Fixes, Lint};

/// A coding agent with its settings compiled, ready to rule on actions.
pub trait Client: Any + Send + Sync {
    fn kind(&self) -> ClientKind;

    /// The version of the client that is modelled.
    fn version(&self) -> &'static str;

    // Deciding

    /// Decides an action. If the real outcome depends on something that is not modelled, the ruling
    /// must not be an allow.
    fn decide(&self, action: Action<'_>, session: Session<'_>) -> Ruling;

    /// Explains why an action prompts, and which rules would let it run. The `known` secrets are
    /// masked in the result.
    fn advice(
        &self,
        action: Action<'_>,
        session: Session<'_>,
        known: &secrets::Known,
    ) -> Option<AdviceReport>;

    /// Whether this is one of the client's own tools, which no MCP server sees.
    fn is_built_in(&self, tool: &str) -> bool;

    /// The names of the tools that calls can be tried with, whether or not they are hidden.
    fn tool_names(&self) -> Vec<String>;

    /// The least strict outcome that any call to this MCP tool can get, whatever its arguments.
    /// Proofs about the gate rely on this bound.
    fn mildest_outcome(&self, tool: &str) -> Outcome;

    /// The rules that read this MCP tool's arguments. If there are none, every call to the tool
    /// must get [`Client::mildest_outcome`].
    fn rules_on_arguments(&self, tool: &str) -> Vec<RuleRef>;

    // Settings

    /// Every rule in the settings, including inactive ones, in order of id.
    fn list_rules(&self) -> Vec<RuleRef>;

    /// The rule with an id that a [`Ruling`] names.
    fn rule(&self, id: usize) -> Option<RuleRef>;

    /// The settings files that the client ignores, for example because they are not valid.
    fn ignored_files(&self) -> Vec<IgnoredFile>;

    /// The file that a suggested allow rule is added to. It need not exist yet.
    fn file_for_allow_rules(&self) -> FileId;

    /// Where the client would keep a file with this name and text, in each layer that can have such
    /// a file. The most likely place comes first.
    fn places_for(&self, name: &str, text: &str) -> Vec<FileId>;

    /// The settings file that a project has at this relative path, if the client reads one there.
    fn project_file(&self, path: &str) -> Option<FileId>;

    /// The project and home folders that paths are resolved against.
    fn folders(&self) -> &Folders;

    /// The names of the client's permission modes.
    fn modes(&self) -> Vec<&'static str>;

    /// How much a file of unknown kind looks like this client's settings.
    fn resemblance(&self, file: &FileOutline<'_>) -> Resemblance;

    /// The layer that a settings file's name or place implies.
    fn layer_of(&self, disk: &dyn FileSystem, path: &Path) -> Option<Layer>;

    /// Decodes a settings file's bytes exactly as the real client does, even if that is lossy.
    fn decode(&self, bytes: &[u8]) -> String;

    /// Like [`Client::decode`], but fails if that would lose a character.
    fn decode_whole(&self, bytes: &[u8]) -> Result<String, Problem>;

    /// A copy of the client with these edits applied to its settings. Returns `None` if the text
    /// that an edit replaces has changed.
    fn with_edits(&self, edits: &[FileEdit]) -> Option<Box<dyn Client>>;

    // Findings and diffs

    /// The client's lints, the most harmful first.
    fn lints(&self) -> Vec<&'static Lint>;

    /// Runs the lints. Each item is a small piece of work, so the page can pause between items.
    /// The fixes are not checked yet.
    fn findings(&self, fixes: Fixes) -> Box<dyn Iterator<Item = Vec<Finding>> + '_>;

    /// Like [`Client::findings`], but limited to rules that could be removed or rewritten.
    fn removable_rules(&self) -> Box<dyn Iterator<Item = Vec<Finding>> + '_>;

    /// The harms that run unasked with no allow rule. Those of rules are in [`Client::findings`].
    fn exposures_without_rules(&self) -> Vec<Exposure>;

    /// The wildcard allow rules for programs that the catalog lacks.
    fn unassessed_rules(&self) -> Vec<RuleRef>;

    fn fix_trials(&self) -> Box<dyn FixTrials + '_>;

    /// Compares this client's settings with those of `newer`, a client of the same kind.
    fn compare<'a>(&'a self, newer: &'a dyn Client) -> Comparison<'a>;

    // Goals

    /// Searches for the calls that break the goal.
    fn search_goal<'a>(&'a self, goal: &'a Goal, work: &'a Work) -> Pausing<'a, GoalSearch>;

    /// Plans the next fix on the way to the goal, using only the files that `can_edit` allows. The
    /// caller checks the fix.
    fn close_goal<'a>(
        &'a self,
        goal: &'a Goal,
        can_edit: &'a dyn Fn(&FileId) -> bool,
        work: &'a Work,
    ) -> Pausing<'a, Option<Fix>>;

    /// A project's settings that let the stacks' tests, builds and linters run, and that ask before
    /// pushing, installing and publishing.
    fn starter(&self, stacks: &[Stack], has_sandbox: bool) -> StoredFile<'static>;

    // Converting

    /// The client's defaults and rules, in an order in which the last match wins.
    fn export(&self) -> Vec<PortableRule>;

    /// A project's files that come closest to these rules, the main one first. Where the client
    /// has no equal of a rule, they are stricter if they can be.
    fn import(&self, rules: &[PortableRule], folders: &Folders) -> Vec<StoredFile<'static>>;

    // Replay

    /// A reader for one file of the client's history, if Toolgate can read that.
    fn history_reader(&self) -> Option<Box<dyn HistoryReader>>;

    /// Whether the workspace or a flag sets the mode. If so, replay ignores the recorded modes.
    fn has_chosen_mode(&self) -> bool;

    fn rule_suggester(&self) -> Box<dyn RuleSuggester + '_>;
}

impl dyn Client + '_ {
    /// The verdict on a call in a session that has just started.
    pub(crate) fn verdict_on(&self, call: &Call) -> Verdict {
        self.ruling_on(call).outcome.verdict()
    }

    pub fn ruling_on(&self, call: &Call) -> Ruling {
        self.decide(call.action(), Session::default())
    }

    /// A warning for each ignored settings file, which calls the file by its usual name.
    pub(crate) fn ignored_file_warnings(&self) -> Vec<Sentence> {
        self.ignored_files().iter().map(|ignored| ignored.warning(&ignored.file.name)).collect()
    }
}

/// The state of a running session. A field that is `None` takes its value from the settings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Session<'a> {
    /// One of [`Client::modes`].
    pub mode: Option<&'a str>,
    /// The project folder.
    pub cwd: Option<&'a str>,
    /// Where an earlier `cd` has left the shell. Relative paths start there.
    pub shell_folder: Option<&'a str>,
    pub home: Option<&'a str>,
    /// The call comes from a history, so its tool is treated as available even if the current
    /// version of the client hides that tool by default.
    pub is_recorded: bool,
}

/// A settings file that the client ignores, so that none of its rules apply.
#[derive(Clone)]
pub struct IgnoredFile {
    pub file: FileId,
    pub line: usize,
    /// What the client does with the file and why, worded to follow the file's name.
    pub effect: Sentence,
}

impl IgnoredFile {
    pub fn warning(&self, file_name: &str) -> Sentence {
        sentence!("{} {}", file_name, self.effect)
    }
}

/// The result of comparing two versions of a client's settings.
pub enum Comparison<'a> {
    /// It is proved that no verdict differs.
    Same,
    /// The differences, each of which is worked out when it is asked for.
    Search(Box<dyn Iterator<Item = Difference<'a>> + 'a>),
}

impl Comparison<'_> {
    pub(super) fn of_different_clients(old: &dyn Client, new: &dyn Client) -> Self {
        let description = sentence!("{} takes the place of {}", new.kind(), old.kind());
        Self::Search(Box::new(std::iter::once(Difference::new(description, true, Vec::new()))))
    }
}

/// A rule or setting that differs between two versions of a client's settings.
pub struct Difference<'a> {
    /// For example, "Added to allow: `Bash(git *)`".
    pub description: Sentence,
    /// False only if a quick look at the rules shows that the difference allows nothing new.
    pub may_widen: bool,
    pub evidence: Box<dyn Evidence + 'a>,
}

impl Difference<'_> {
    /// A difference for which there is nothing to try but these calls.
    pub(crate) fn new(description: Sentence, may_widen: bool, calls: Vec<Call>) -> Self {
        Self { description, may_widen, evidence: Box::new(calls) }
    }
}

/// Builds calls whose verdict a [`Difference`] may change. The caller decides them.
pub trait Evidence {
    /// Calls that are cheap to build, the plainest first.
    fn samples(&self) -> Vec<Call>;

    /// The most harmful call that is known to have become milder.
    fn worst(&self, _: &Work) -> Option<Call> {
        None
    }

    /// Searches for a call that became milder, which is worth its cost if no sample did.
    fn search(&self, _: &Work) -> Suspects {
        Suspects::default()
    }
}

impl Evidence for Vec<Call> {
    fn samples(&self) -> Vec<Call> {
        self.clone()
    }
}

/// The calls that a difference may have made milder.
#[derive(Default)]
pub struct Suspects {
    pub calls: Vec<Call>,
    /// If none of the calls is milder in any mode, it is proved that the difference allows nothing.
    pub is_complete: bool,
}

impl Suspects {
    pub(crate) fn only(calls: Vec<Call>) -> Self {
        Self { calls, is_complete: true }
    }

    pub(crate) fn among_others(calls: Vec<Call>) -> Self {
        Self { calls, is_complete: false }
    }
}
