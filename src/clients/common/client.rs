//! Any [`Model`] as a [`Client`].

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::trials::Trials;
use super::{Environment, Model, closing, config, goals, harms};
use crate::base::encoding::Encoding;
use crate::base::secrets::Known;
use crate::base::{
    Action, ClientKind, FileId, Layer, Pausing, Problem, Sentence, Verdict, Work, text,
};
use crate::clients::paths::{Folders, below};
use crate::clients::{
    AdviceReport, Client, Comparison, FileOutline, FileSystem, FixTrials, Goal, GoalSearch,
    HistoryReader, IgnoredFile, Outcome, PortableRule, Resemblance, RuleRef, RuleSuggester, Ruling,
    Session, StoredFile,
};
use crate::commands::Stack;
use crate::findings::{Exposure, FileEdit, Finding, Fix, Fixes, Lint};

/// The tools that calls can name in every client.
const BUILT_IN: [&str; 5] = ["Bash", "Read", "Edit", "Write", "WebFetch"];

/// Codex or opencode with its files read, ready to decide calls.
#[derive(Clone)]
pub struct Modelled(pub(super) Arc<dyn Model>);

impl Modelled {
    fn environment(&self) -> &Environment {
        self.0.environment()
    }

    /// The settings that are in force besides the rules, and what the model assumes.
    pub fn summary(&self) -> Vec<Sentence> {
        self.0.summary()
    }

    /// The id that a file at this path has, or would have.
    pub fn file_at(&self, path: &str) -> FileId {
        self.environment().id_of(path)
    }

    fn new_file(&self, name: &str, text: String) -> StoredFile<'static> {
        StoredFile { id: self.file_at(name), text: text.into(), json: None }
    }
}

impl Client for Modelled {
    fn kind(&self) -> ClientKind {
        self.environment().client.kind()
    }

    fn version(&self) -> &'static str {
        self.environment().client.version()
    }

    fn decide(&self, action: Action<'_>, session: Session<'_>) -> Ruling {
        // A recorded session may be in another folder. Its files then stand for this project's.
        let is_file_tool = matches!(action.tool, "Read" | "Edit" | "Write");
        let (Some(cwd), Some(path)) = (session.cwd, action.subject().filter(|_| is_file_tool))
        else {
            return self.0.decide(action);
        };
        let folders = Folders::new(cwd, session.home.unwrap_or(&self.folders().home));
        let path = folders.resolve_from(session.shell_folder.unwrap_or(&folders.cwd), path);
        let path = below(&folders.cwd, &path).map_or(path.clone(), |rest| format!("./{rest}"));
        self.0.decide(Action { input: &json!({"file_path": path}), ..action })
    }

    fn advice(
        &self,
        action: Action<'_>,
        session: Session<'_>,
        known: &Known,
    ) -> Option<AdviceReport> {
        self.advise(action, session, known)
    }

    fn is_built_in(&self, tool: &str) -> bool {
        BUILT_IN.contains(&tool)
    }

    fn tool_names(&self) -> Vec<String> {
        BUILT_IN
            .map(str::to_owned)
            .into_iter()
            .chain(self.environment().mcp_tools().map(|it| it.call_name()))
            .collect()
    }

    /// Neither client looks at an MCP tool's arguments.
    fn mildest_outcome(&self, tool: &str) -> Outcome {
        self.0.decide(Action { tool, input: &json!({}) }).outcome
    }

    fn rules_on_arguments(&self, _: &str) -> Vec<RuleRef> {
        Vec::new()
    }

    fn list_rules(&self) -> Vec<RuleRef> {
        self.0.rules().cloned().collect()
    }

    fn rule(&self, id: usize) -> Option<RuleRef> {
        self.0.rule(id).cloned()
    }

    fn ignored_files(&self) -> Vec<IgnoredFile> {
        self.0.ignored_files()
    }

    fn file_for_allow_rules(&self) -> FileId {
        let first =
            || self.file_at(self.environment().client.project_files().first().unwrap_or(&""));
        self.0.files_for_rules().into_iter().next().unwrap_or_else(first)
    }

    fn places_for(&self, name: &str, text: &str) -> Vec<FileId> {
        self.environment().client.places(name, text).iter().map(|it| self.file_at(it)).collect()
    }

    fn project_file(&self, path: &str) -> Option<FileId> {
        self.environment().client.is_project_file(path).then(|| self.file_at(path))
    }

    fn folders(&self) -> &Folders {
        &self.environment().folders
    }

    fn modes(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn resemblance(&self, file: &FileOutline<'_>) -> Resemblance {
        self.environment().client.resemblance(file)
    }

    fn layer_of(&self, disk: &dyn FileSystem, path: &Path) -> Option<Layer> {
        config::layer_of(self.environment().client, disk, path)
    }

    fn decode(&self, bytes: &[u8]) -> String {
        config::decode(bytes)
    }

    fn decode_whole(&self, bytes: &[u8]) -> Result<String, Problem> {
        text::decode(bytes)?;
        if Encoding::of(bytes).0 != Encoding::Utf8 {
            let message =
                format!("the file is encoded as UTF-16, which {} cannot read", self.kind());
            return Err(Problem::new(message).help("save the file as UTF-8"));
        }
        Ok(self.decode(bytes))
    }

    fn with_edits(&self, edits: &[FileEdit]) -> Option<Box<dyn Client>> {
        Some(Box::new(Self(self.0.edited(edits)?)))
    }

    fn lints(&self) -> Vec<&'static Lint> {
        self.environment().client.lints()
    }

    fn findings(&self, fixes: Fixes) -> Box<dyn Iterator<Item = Vec<Finding>> + '_> {
        let model = &*self.0;
        let of_rule = move |rule: &RuleRef| {
            Vec::from_iter(model.idle_rule(rule.id).or_else(|| harms::finding(model, rule, fixes)))
        };
        Box::new(
            std::iter::once_with(|| model.general_findings()).chain(model.rules().map(of_rule)),
        )
    }

    fn removable_rules(&self) -> Box<dyn Iterator<Item = Vec<Finding>> + '_> {
        Box::new(self.0.rules().map(|rule| Vec::from_iter(self.0.idle_rule(rule.id))))
    }

    fn exposures_without_rules(&self) -> Vec<Exposure> {
        harms::without_rules(&*self.0)
    }

    fn unassessed_rules(&self) -> Vec<RuleRef> {
        let is_unassessed = |rule: &&RuleRef| {
            rule.list == Verdict::Allow
                && self.0.allowances(Some(rule.id)).iter().any(|it| it.is_unassessed())
        };
        self.0.rules().filter(is_unassessed).cloned().collect()
    }

    fn fix_trials(&self) -> Box<dyn FixTrials + '_> {
        Box::new(Trials::new(self))
    }

    fn compare<'a>(&'a self, newer: &'a dyn Client) -> Comparison<'a> {
        match (newer as &dyn Any).downcast_ref::<Self>().filter(|it| it.kind() == self.kind()) {
            Some(newer) => {
                let [old, new] = [self, newer].map(Self::environment);
                let is_unused = old.setup.files.is_empty() && old.setup.mcp.is_empty();
                match old.setup == new.setup && (is_unused || old.tools == new.tools) {
                    true => Comparison::Same,
                    false => {
                        Comparison::Search(Box::new(self.0.differences(&*newer.0).into_iter()))
                    }
                }
            }
            None => Comparison::of_different_clients(self, newer),
        }
    }

    fn search_goal<'a>(&'a self, goal: &'a Goal, work: &'a Work) -> Pausing<'a, GoalSearch> {
        Box::pin(goals::search(&*self.0, goal, work))
    }

    fn close_goal<'a>(
        &'a self,
        goal: &'a Goal,
        can_edit: &'a dyn Fn(&FileId) -> bool,
        work: &'a Work,
    ) -> Pausing<'a, Option<Fix>> {
        Box::pin(closing::close(&*self.0, goal, can_edit, work))
    }

    /// Codex's sandbox is always on, and opencode has none.
    fn starter(&self, stacks: &[Stack], _: bool) -> StoredFile<'static> {
        let client = self.environment().client;
        self.new_file(client.project_files().first().unwrap_or(&""), client.starter(stacks))
    }

    fn export(&self) -> Vec<PortableRule> {
        self.0.export()
    }

    fn import(&self, rules: &[PortableRule], folders: &Folders) -> Vec<StoredFile<'static>> {
        self.environment()
            .client
            .import(rules, folders)
            .into_iter()
            .map(|(name, text)| self.new_file(name, text))
            .collect()
    }

    fn history_reader(&self) -> Option<Box<dyn HistoryReader>> {
        self.environment().client.history_reader()
    }

    fn has_chosen_mode(&self) -> bool {
        true
    }

    fn rule_suggester(&self) -> Box<dyn RuleSuggester + '_> {
        Box::new(self.clone())
    }
}
