//! The two traits that a client implements to get everything in this folder.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Allowance, Demand, Environment, FileDemand, Usual};
use crate::base::{Action, Call, ClientKind, FileId, Layer, Sentence, Verdict, Work, sentence};
use crate::clients::paths::Folders;
use crate::clients::{
    BeyondRules, Difference, FileOutline, FileSystem, HistoryReader, IgnoredFile, PortableRule,
    Resemblance, Route, RuleRef, Ruling, Standing,
};
use crate::commands::{Stack, Wildcard};
use crate::findings::{Example, FileEdit, Finding, Lint, Location, Severity};

/// Files on a disk, each with the path under which a workspace stores it.
pub(crate) type Sites = Vec<(String, PathBuf)>;

/// What is true of a client whatever its settings are.
pub(crate) trait ClientType: Send + Sync {
    fn kind(&self) -> ClientKind;

    fn version(&self) -> &'static str;

    fn compile(&self, environment: Environment) -> Arc<dyn Model>;

    fn resemblance(&self, file: &FileOutline<'_>) -> Resemblance;

    /// The paths at which the client would read a file with this name and text.
    /// The most likely comes first.
    fn places(&self, name: &str, text: &str) -> Vec<String>;

    /// Whether the client reads a project's file at this relative path.
    fn is_project_file(&self, path: &str) -> bool;

    /// The folder in a project that holds the client's files, such as `.codex`.
    fn project_folder(&self) -> &'static str;

    /// The places of the files that a session in the project would read. They need not exist.
    fn sites(&self, disk: &dyn FileSystem, project: &Path) -> Sites;

    /// The files that a fix may create in a project, the one for rules first.
    fn project_files(&self) -> &'static [&'static str];

    /// The lints, the most harmful first.
    fn lints(&self) -> Vec<&'static Lint>;

    /// The lint for an allow rule that lets something harmful run.
    fn harm_lint(&self) -> &'static Lint;

    /// Whether the lint reports a weakness that any new deny rule has. That is no reason to refuse
    /// a fix that adds one.
    fn comes_with_restrictions(&self, lint: &Lint) -> bool;

    /// The rule that matches exactly these commands, if the client can express that.
    fn command_rule(&self, pattern: &Wildcard) -> Option<String>;

    /// The strictest verdict that rules can give to a usual way of breaking a goal, and those rules.
    fn rules_against(&self, usual: &Usual) -> (Verdict, Vec<String>);

    /// The text of the first of [`Self::project_files`].
    fn starter(&self, stacks: &[Stack]) -> String;

    /// The paths and texts of the files for [`Client::import`](crate::clients::Client::import).
    fn import(&self, rules: &[PortableRule], folders: &Folders) -> Vec<(&'static str, String)>;

    fn history_reader(&self) -> Option<Box<dyn HistoryReader>> {
        None
    }
}

/// A client with its files read.
pub(crate) trait Model: Any + Send + Sync {
    fn environment(&self) -> &Environment;

    fn decide(&self, action: Action<'_>) -> Ruling;

    /// The rule with this id. Ids count from 0 without a gap.
    fn rule(&self, id: usize) -> Option<&RuleRef>;

    fn ignored_files(&self) -> Vec<IgnoredFile>;

    /// The settings that are in force besides the rules, and what the model assumes.
    fn summary(&self) -> Vec<Sentence>;

    /// Paths that the rules take their text from, and that the workspace lacks.
    fn missing_files(&self) -> Vec<String> {
        Vec::new()
    }

    // Editing

    /// The files that a new rule could go to and take effect in, the best first.
    fn files_for_rules(&self) -> Vec<FileId>;

    /// The text after replacing a rule with others that have its effect.
    fn replace_rule(&self, text: &str, id: usize, new: &[String]) -> Option<String>;

    fn add_rule(&self, file: &FileId, text: &str, effect: Verdict, rule: &str) -> Option<String>;

    /// The narrowest allow rules that might end a call's prompt, given the commands that prompt.
    fn rules_to_allow(&self, action: Action<'_>, commands: &[&str]) -> Option<Vec<String>>;

    // Searching

    /// What lets commands run: an allow rule, or with `None` the client's default.
    fn allowances(&self, rule: Option<usize>) -> Vec<Allowance>;

    /// The patterns of a rule for commands. They match no command that the rule misses.
    fn command_patterns(&self, id: usize) -> Vec<Wildcard>;

    /// Whether a rule matches a command however its words are quoted.
    fn ignores_quotes(&self) -> bool;

    /// The findings that are about no single rule.
    fn general_findings(&self) -> Vec<Finding>;

    /// The finding that a rule does not do what it says, or is not needed.
    fn idle_rule(&self, id: usize) -> Option<Finding>;

    /// The rules that make every command prompt unless an allow rule matches it, if there are any.
    fn rules_to_prompt_by_default(&self) -> Vec<(Verdict, String)>;

    /// How the client's own tools can reach the files or the host of a goal.
    fn tool_routes(&self, demand: &Demand, work: &Work) -> Vec<Route>;

    /// The rules that a goal needs besides those for its commands.
    fn rules_for_goal(&self, demand: &Demand, work: &Work) -> Vec<(Verdict, String)>;

    /// Whether the sandbox keeps every command inside it away from the files.
    fn sandbox_protects(&self, _: &FileDemand) -> bool {
        false
    }

    /// What has been shown about a goal once no way is open.
    fn proof(&self, demand: &Demand) -> Sentence;

    /// Set if no rules can meet the goal under the present settings.
    fn beyond_rules(&self, _: &Demand) -> Option<BeyondRules> {
        None
    }

    fn differences<'a>(&'a self, newer: &'a dyn Model) -> Vec<Difference<'a>>;

    fn export(&self) -> Vec<PortableRule>;
}

impl dyn Model + '_ {
    pub(crate) fn rules(&self) -> impl Iterator<Item = &RuleRef> {
        (0..).map_while(|id| self.rule(id))
    }

    pub(crate) fn verdict(&self, call: &Call) -> Verdict {
        self.decide(call.action()).outcome.verdict()
    }

    /// The call with its secrets masked, and the verdict on the masked call.
    pub(crate) fn example(&self, call: &Call) -> Example {
        let call = call.masked().in_client(self.environment().client.kind());
        Example { verdict: self.verdict(&call), call }
    }

    pub(crate) fn route(&self, call: &Call, how: &'static str, standing: Standing) -> Route {
        let ruling = self.decide(call.action());
        let rule = ruling.rules().next().and_then(|id| self.rule(id)).cloned();
        Route {
            example: self.example(call),
            how,
            standing,
            is_sandboxed: ruling.sandboxed == Some(true),
            rule,
        }
    }

    /// Whether a command that no rule mentions runs without a prompt.
    pub(crate) fn runs_by_default(&self) -> bool {
        self.verdict(&Call::bash("unlisted-program")) == Verdict::Allow
    }

    /// The model after these edits, or `None` if one of them does not apply.
    pub(crate) fn edited(&self, edits: &[FileEdit]) -> Option<Arc<dyn Model>> {
        let Environment { client, tools, .. } = self.environment();
        Some(client.compile(Environment::with_tools(
            *client,
            self.edited_setup(edits)?,
            tools.clone(),
        )))
    }
}

/// Where a rule is written, such as "`opencode.json`, line 4".
pub(crate) fn place_of(rule: &RuleRef) -> Sentence {
    rule.source
        .as_ref()
        .map_or_else(Sentence::default, |it| sentence!("{}, line {}", it.file.name, it.line))
}

impl RuleRef {
    /// A finding about this rule.
    pub(crate) fn finding(
        &self,
        lint: &'static Lint,
        severity: Severity,
        message: Sentence,
    ) -> Finding {
        let location = self.source.clone().map_or(Location::Client, Location::from);
        Finding::new(lint, severity, location, &self.text, message)
    }

    /// The edit that replaces the rule, if it is written in a way that can be edited.
    pub(crate) fn edit_to(&self, new: Vec<String>) -> Option<FileEdit> {
        self.replaced_by(new).filter(|edit| edit.span().is_some_and(|span| !span.is_empty()))
    }

    /// Whether other projects read this rule too.
    pub(crate) fn is_shared(&self) -> bool {
        self.layer() != Some(Layer::Project)
    }
}
